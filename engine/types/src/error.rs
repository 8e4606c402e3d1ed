use hashlane_hashes::{Algorithm, Fault, Quoted};

/// Why a request gave no digest. `choices` are the backends that would have taken it.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    #[error("{0}")]
    Invalid(String),

    #[error("expected {expected}, but the data has {actual}")]
    Mismatch { expected: String, actual: String },

    #[error("unknown backend {}; choose {}{}", Quoted(name), choices.join(", "), variant_hint(name))]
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

    #[error("backend {name} takes only whole messages, and cannot {what}")]
    WholeMessagesOnly { name: String, what: String },

    #[error("backend {name} failed: {fault}")]
    BackendFailed { name: String, fault: Fault },

    #[error("backend {name} is quarantined: {fault}; retry later, or choose another")]
    Quarantined { name: String, fault: Fault },

    #[error("the route has no backend left for {algorithm}; {}", causes.join("; "))]
    NobodyLeft {
        algorithm: Algorithm,
        causes: Vec<String>,
    },

    #[error(
        "the backlog of {} has reached max_backlog_bytes, {max_backlog_bytes}; retry later",
        names.join(" and ")
    )]
    Overloaded {
        names: Vec<String>,
        max_backlog_bytes: usize,
    },

    #[error(
        "the tenant's backlog on {} has reached its share of max_backlog_bytes, {max_backlog_bytes}; retry later",
        names.join(" and ")
    )]
    TenantOverloaded {
        names: Vec<String>,
        max_backlog_bytes: usize,
    },
}

fn variant_hint(name: &str) -> &'static str {
    match name.contains('/') {
        true => "; a server has only the variants that its --variant names",
        false => "",
    }
}

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request is wrong for any engine.
    InvalidArgument,
    /// It needs something that this engine lacks.
    Unsupported,
    /// The backend is down. It may work later.
    Unavailable,
    /// Too much work is waiting. It may work later.
    LimitExceeded,
    /// The data does not have a digest that was expected of it.
    DataLoss,
}

impl Error {
    /// What a caller can do about it.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Mismatch { .. } => ErrorKind::DataLoss,
            Self::Invalid(_) | Self::UnknownBackend { .. } => ErrorKind::InvalidArgument,
            Self::MissingBackend { .. }
            | Self::UnsupportedAlgorithm { .. }
            | Self::WholeMessagesOnly { .. } => ErrorKind::Unsupported,
            Self::BackendFailed { .. } | Self::Quarantined { .. } | Self::NobodyLeft { .. } => {
                ErrorKind::Unavailable
            }
            Self::Overloaded { .. } | Self::TenantOverloaded { .. } => ErrorKind::LimitExceeded,
        }
    }
}
