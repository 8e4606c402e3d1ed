/// How to reach a server, beyond its address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Connection {
    /// How often a call is tried again without making progress. The pauses start at 0.1 s and
    /// double up to 4 s, so the default of 8 rides out about 14 s.
    pub retries: u32,
}

impl Default for Connection {
    fn default() -> Self {
        Self { retries: 8 }
    }
}
