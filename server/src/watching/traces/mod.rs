//! OpenTelemetry traces: one span for each call, exported by OTLP from a thread of its own.

mod exporter;
mod span;

pub(crate) use self::{exporter::Traces, span::Parent};
