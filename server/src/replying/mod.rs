//! A call's replies and its status, for gRPC and for plain HTTP.

pub(crate) mod grpc;
pub(crate) mod heartbeat;
pub(crate) mod json;
pub(crate) mod pages;
pub(crate) mod status;
