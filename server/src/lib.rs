//! The network edge: it turns requests into calls on the engine, within limits, and counts them.
//!
//! A request passes through `listener`, `connection`, `dispatch`, `grpc` (framing) or `routes` (plain
//! HTTP), and one of `calls`. Each knows only those after it. What one call has is in `call`, and what
//! all share is in `state`.

mod access;
mod address;
mod browser;
mod budget;
mod call;
mod caller;
mod calls;
mod connection;
mod deadline;
mod digest_fields;
mod discard;
mod dispatch;
mod grpc;
mod health;
mod json;
mod limits;
mod listener;
mod method;
mod metrics;
mod pages;
mod peer;
mod reader;
mod record;
mod routes;
mod scrape;
mod server;
mod socket;
mod sources;
mod standard;
mod start_error;
mod state;
mod status;
mod tenants;
mod threads;
mod token;
mod traces;
mod transcode;

pub use access::{AccessFiles, TlsFiles};
pub use address::Address;
pub use limits::Limits;
pub use record::{CallRecord, RequestId, RequestLog};
pub use server::{Server, Settings};
pub use start_error::StartError;
