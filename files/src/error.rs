/// Why a job ended early.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong, or a backend failed.
    #[error(transparent)]
    Engine(#[from] hashlane_engine::Error),
    /// The source failed as a whole.
    #[error(transparent)]
    Source(#[from] hashlane_storage::Error),
}
