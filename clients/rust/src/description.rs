use hashlane_types::BackendStatus;

/// What a server, or an engine in this process, has to offer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// Every backend, available or not.
    pub backends: Vec<BackendStatus>,
    /// The names of the sources that this client may use.
    pub sources: Vec<String>,
}
