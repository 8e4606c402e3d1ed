use std::io;

use crate::listening::socket::Address;

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The address is in use, or is not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(Address, io::Error),
    /// Anyone on the network could call.
    #[error(
        "{0} is open to other machines; add --token-file, --tenant-file or --tls-client-ca, or else --allow-unauthenticated"
    )]
    Unauthenticated(Address),
    /// A file of tokens, tenants, certificates or a key is of no use.
    #[error("{0}")]
    Access(String),
    /// An `OTEL_` variable is wrong.
    #[error("cannot export traces: {0}")]
    Traces(String),
    /// The system gave no threads.
    #[error("cannot start the workers: {0}")]
    Workers(io::Error),
}
