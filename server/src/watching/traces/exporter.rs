//! Sets the exporter up from OpenTelemetry's standard variables.

use std::{env, time::Duration};

use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_otlp::{SpanExporter, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    resource::EnvResourceDetector,
    trace::{SdkTracer, SdkTracerProvider},
};
use tonic::transport::ClientTlsConfig;

use crate::{StartError, access::crypto_provider};

/// How long the last spans may hold up the exit.
const FLUSH_TIME: Duration = Duration::from_secs(1);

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
