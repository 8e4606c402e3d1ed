//! The network edge: it turns requests into calls on the engine, within limits, and counts them.
//!
//! The folders follow a request:
//!
//! 1. `listening` accepts its connection.
//! 2. `dispatch` finds the handler for its path, in gRPC or plain HTTP.
//! 3. `access` says who the caller is, and what it may use.
//! 4. `admission` lets the call in if there is room for it.
//! 5. `reading` turns its body into messages.
//! 6. One of `calls` has the engine do the work.
//! 7. `replying` sends the replies and the status.
//! 8. `watching` counts, logs and traces it.
//!
//! `server` starts and stops all this, and `state` holds what all calls share.

mod access;
mod admission;
mod calls;
mod dispatch;
mod listening;
mod reading;
mod replying;
mod server;
mod start_error;
mod state;
mod watching;

pub use access::{AccessFiles, TlsFiles};
pub use admission::limits::Limits;
pub use listening::socket::Address;
pub use listening::threads::MAX_BLOCKING_THREADS;
pub use server::{Server, Settings};
pub use start_error::StartError;
pub use watching::record::{CallRecord, RequestId, RequestLog};
