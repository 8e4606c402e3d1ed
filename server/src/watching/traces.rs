//! OpenTelemetry traces: one span for each call, exported by OTLP from a thread of its own.

use std::{collections::HashMap, env, time::Duration};

use hashlane_engine::{Activity, Engine};
use hashlane_proto::SERVICE_NAME;
use http::HeaderMap;
use opentelemetry::{
    Array, Context, KeyValue, StringValue, Value,
    propagation::TextMapPropagator,
    trace::{Span, SpanKind, Status, Tracer, TracerProvider},
};
use opentelemetry_otlp::{SpanExporter, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    resource::EnvResourceDetector,
    trace::{SdkTracer, SdkTracerProvider},
};
use tonic::transport::ClientTlsConfig;

use super::record::CallRecord;
use crate::{StartError, access::crypto_provider};

/// How long the last spans may hold up the exit.
const FLUSH_TIME: Duration = Duration::from_secs(1);

/// The exporter, set up from OpenTelemetry's standard variables.
pub(crate) struct Traces {
    provider: SdkTracerProvider,
    pub(super) tracer: SdkTracer,
}

impl Traces {
    /// `None` unless the variables name a collector, or ask for OTLP.
    pub fn start() -> Result<Option<Self>, StartError> {
        let is = |name, wanted: &str| {
            variable(name).is_some_and(|value| value.eq_ignore_ascii_case(wanted))
        };
        let is_wanted = match variable("OTEL_TRACES_EXPORTER") {
            Some(names) => names
                .split(',')
                .any(|name| name.trim().eq_ignore_ascii_case("otlp")),
            None => exporter_setting("ENDPOINT").is_some(),
        };
        if !is_wanted || is("OTEL_SDK_DISABLED", "true") {
            return Ok(None);
        }
        let exporter = exporter().map_err(|error| StartError::Traces(error.to_string()))?;
        let provider = SdkTracerProvider::builder()
            .with_resource(resource())
            .with_batch_exporter(exporter)
            .build();
        tracing::info!("exports traces");
        Ok(Some(Self {
            tracer: provider.tracer("hashlane"),
            provider,
        }))
    }

    /// Sends the spans that still wait.
    pub async fn close(&self) {
        let provider = self.provider.clone();
        let _ =
            tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(FLUSH_TIME)).await;
    }
}

fn exporter() -> Result<SpanExporter, opentelemetry_otlp::ExporterBuildError> {
    // The HTTP client needs a TLS provider, and a bucket's client may have installed it already.
    let _ = crypto_provider().install_default();
    let is_grpc =
        exporter_setting("PROTOCOL").is_some_and(|protocol| protocol.eq_ignore_ascii_case("grpc"));
    let is_plain =
        exporter_setting("ENDPOINT").is_none_or(|endpoint| endpoint.starts_with("http://"));
    match is_grpc && !is_plain {
        // Left alone, it would trust no authority.
        true => SpanExporter::builder()
            .with_tonic()
            .with_tls_config(ClientTlsConfig::new().with_enabled_roots())
            .build(),
        false => SpanExporter::builder().build(),
    }
}

/// The variables come last, so that they win.
fn resource() -> Resource {
    let mut resource = Resource::builder()
        .with_service_name("hashlane")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_detector(Box::new(EnvResourceDetector::new()));
    if let Some(name) = variable("OTEL_SERVICE_NAME") {
        resource = resource.with_service_name(name);
    }
    resource.build()
}

fn exporter_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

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

// A call's span is made when the call has ended, so that an open call holds only its parent.
impl Traces {
    /// Gives the trace's id, if the span is sampled.
    pub fn export(
        &self,
        parent: &Parent,
        call: &CallRecord<'_>,
        activity: &Activity,
        engine: &Engine,
    ) -> Option<String> {
        let is_known = call.method != "other";
        let (name, method) = match is_known {
            true => (format!("{SERVICE_NAME}/{}", call.method), None),
            false => ("grpc".into(), Some("_OTHER".into())),
        };
        let for_samplers = [
            KeyValue::new("rpc.system.name", "grpc"),
            KeyValue::new("rpc.method", method.unwrap_or_else(|| name.clone())),
        ];
        let mut span = self
            .tracer
            .span_builder(name)
            .with_kind(SpanKind::Server)
            .with_attributes(for_samplers)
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
            span.set_attribute(KeyValue::new("error.type", call.status));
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
