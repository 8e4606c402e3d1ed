use hashlane_core::{Algorithm, Fault, Quoted};

/// Why a request gave no digest. `choices` are the backends that would have taken it.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("unknown backend {}; choose {}", Quoted(name), choices.join(", "))]
    UnknownBackend { name: String, choices: Vec<String> },

    #[error("backend {name} is not available: {reason}; choose {}", choices.join(", "))]
    MissingBackend {
        name: String,
        reason: String,
        choices: Vec<String>,
    },

    #[error("backend {name} does not have {algorithm}; choose {}", choices.join(", "))]
    UnsupportedAlgorithm {
        name: String,
        algorithm: Algorithm,
        choices: Vec<String>,
    },

    #[error("backend {name} failed: {fault}")]
    BackendFailed { name: String, fault: Fault },
}

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request is wrong for any engine.
    Invalid,
    /// It needs something that this engine lacks.
    Unsupported,
    /// It may work later.
    Unavailable,
}

impl Error {
    /// What a caller can do about it.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownBackend { .. } => ErrorKind::Invalid,
            Self::MissingBackend { .. } | Self::UnsupportedAlgorithm { .. } => {
                ErrorKind::Unsupported
            }
            Self::BackendFailed { .. } => ErrorKind::Unavailable,
        }
    }
}
