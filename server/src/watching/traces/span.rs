//! A call's span. It is made when the call has ended, so that an open call holds only its parent.

use std::collections::HashMap;

use hashlane_engine::{Activity, Engine};
use hashlane_proto::SERVICE_NAME;
use http::HeaderMap;
use opentelemetry::{
    Array, Context, KeyValue, StringValue, Value,
    propagation::TextMapPropagator,
    trace::{Span, SpanKind, Status, Tracer},
};
use opentelemetry_sdk::propagation::TraceContextPropagator;

use super::exporter::Traces;
use crate::watching::record::CallRecord;

/// By OpenTelemetry's conventions, the other codes are the client's failures and not the server's.
const SERVER_FAILURES: [&str; 6] = [
    "UNKNOWN",
    "DEADLINE_EXCEEDED",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
];

/// The caller's span, if it named one.
pub(crate) struct Parent(Context);

impl Parent {
    pub fn named_in(headers: &HeaderMap) -> Self {
        let propagator = TraceContextPropagator::new();
        let field = |name: &str| Some((name.into(), headers.get(name)?.to_str().ok()?.into()));
        let fields: HashMap<String, String> = propagator.fields().filter_map(field).collect();
        Self(propagator.extract_with_context(&Context::new(), &fields))
    }
}

impl Traces {
    /// Gives the trace's id, if the span is sampled.
    pub fn export(
        &self,
        parent: &Parent,
        call: &CallRecord<'_>,
        activity: &Activity,
        engine: &Engine,
    ) -> Option<String> {
        let mut span = self
            .tracer
            .span_builder(format!("{SERVICE_NAME}/{}", call.method))
            .with_kind(SpanKind::Server)
            .with_start_time(call.end - call.duration)
            .start_with_context(&self.tracer, &parent.0);
        if !span.is_recording() {
            return None;
        }
        span.set_attributes(attributes(call, activity));
        for failover in &activity.failovers {
            let name = |backend| engine.backend_name(backend).to_owned();
            let attributes = vec![
                KeyValue::new("hashlane.from", name(failover.from)),
                KeyValue::new("hashlane.to", name(failover.to)),
                KeyValue::new("hashlane.fault", failover.fault.to_string()),
            ];
            span.add_event_with_timestamp(
                "failover",
                call.end - failover.time.elapsed(),
                attributes,
            );
        }
        if SERVER_FAILURES.contains(&call.status) {
            span.set_status(Status::error(call.status));
        }
        let context = span.span_context();
        let trace_id = context.is_sampled().then(|| context.trace_id().to_string());
        span.end_with_timestamp(call.end);
        trace_id
    }
}

fn attributes(call: &CallRecord<'_>, activity: &Activity) -> impl Iterator<Item = KeyValue> {
    let known = [
        ("hashlane.tenant", call.tenant),
        ("hashlane.source", call.source),
    ];
    let known = known.map(|(key, value)| Some(KeyValue::new(key, value?.to_owned())));
    [
        KeyValue::new("rpc.method", call.method),
        KeyValue::new("rpc.response.status_code", call.status),
        KeyValue::new("hashlane.request_id", call.id.to_string()),
        KeyValue::new("hashlane.peer", call.peer.to_owned()),
        KeyValue::new("hashlane.algorithms", texts(call.algorithms)),
        KeyValue::new("hashlane.backends", texts(call.backends)),
        KeyValue::new("hashlane.bytes", call.bytes as i64),
        KeyValue::new("hashlane.queue_wait_seconds", call.queue_wait.as_secs_f64()),
        KeyValue::new("hashlane.failover_count", activity.failover_count as i64),
    ]
    .into_iter()
    .chain(known.into_iter().flatten())
}

fn texts(items: &[impl ToString]) -> Value {
    let texts = items.iter().map(|item| StringValue::from(item.to_string()));
    Value::Array(Array::String(texts.collect()))
}
