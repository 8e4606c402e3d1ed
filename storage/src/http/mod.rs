//! What buckets and web servers share: time limits, and retries that outlast outages.

pub(crate) mod fault;
pub(crate) mod retry;
pub(crate) mod transport;

use bytes::Bytes;

/// What a service says of an object, without sending it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// There is no such object.
    Missing,
    /// It has this many bytes.
    Sized(u64),
    /// It is there, and the service does not tell its size.
    Unsized,
    /// It cannot be read until somebody restores it, or will be so again.
    Archived,
}

/// What became of reading an object into memory.
pub enum Download {
    /// All of one version.
    Whole(Bytes),
    /// There is no such object.
    Missing,
    /// It is over the limit, and no more than that was read.
    TooLong,
    /// The service will not give this object, in these words.
    Refused(String),
}
