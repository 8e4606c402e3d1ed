//! The network edge: it turns requests into calls on the engine, within limits, and counts them.
//!
//! A request passes through `listener`, `connection`, `router`, `grpc` (framing) and one of `calls`.

mod access;
mod app;
mod budget;
mod calls;
mod connection;
mod grpc;
mod health;
mod json;
mod limits;
mod listener;
mod metrics;
mod peer;
mod router;
mod server;
mod socket;
mod standard;
mod threads;

pub use access::{AccessFiles, TlsFiles};
pub use limits::Limits;
pub use listener::Address;
pub use server::{Server, Settings, StartError};
