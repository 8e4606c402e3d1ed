/// What a call is, for the metrics, the log and the limits.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub name: &'static str,
    /// Whether it counts against `max_streams`.
    pub hashes: bool,
}

impl Method {
    pub const OTHER: Self = Self::not_hashing("other");

    pub const fn hashing(name: &'static str) -> Self {
        Self { name, hashes: true }
    }

    pub const fn not_hashing(name: &'static str) -> Self {
        Self {
            name,
            hashes: false,
        }
    }
}
