//! The network edge: it turns requests into calls on the engine, within limits, and counts them.
//!
//! A request passes through `connection`, `router`, `grpc` (framing) and one of `calls`.

mod app;
mod calls;
mod connection;
mod grpc;
mod health;
mod json;
mod limits;
mod metrics;
mod router;
mod server;

pub use limits::Limits;
pub use server::{Server, Settings, StartError};
