//! Sockets and connections, up to the point where a request has arrived.

pub(crate) mod connection;
pub(crate) mod listener;
pub(crate) mod peer;
pub(crate) mod socket;
pub(crate) mod threads;
