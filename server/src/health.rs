//! Keeps gRPC's health service in step with the engine.

use std::{collections::HashMap, sync::Arc};

use hashlane_core::Fault;
use hashlane_engine::{Engine, Observer};
use hashlane_proto::SERVICE_NAME;
use tokio::sync::Notify;
use tonic_health::{ServingStatus, server::HealthReporter};

const BACKEND_PREFIX: &str = "hashlane.backend.";

#[derive(Default)]
pub(crate) struct Health {
    pub reporter: HealthReporter,
    changed: Arc<Notify>,
    /// What each service last said, so that watchers hear only of changes.
    published: HashMap<String, bool>,
}

impl Health {
    /// Logs each quarantine and return, and wakes `follow`.
    pub fn observer(&self) -> Arc<Observer> {
        let changed = self.changed.clone();
        Arc::new(move |backend: &str, cause: Option<Fault>| {
            match cause {
                Some(cause) => tracing::warn!(%backend, %cause, "quarantined"),
                None => tracing::info!(%backend, "passed its retest, and is back in use"),
            }
            changed.notify_one();
        })
    }

    /// Publishes each change, for ever.
    pub async fn follow(&mut self, engine: &Engine) {
        loop {
            self.changed.notified().await;
            self.publish(engine).await;
        }
    }

    pub async fn publish(&mut self, engine: &Engine) {
        let (route, mut route_is_up) = (engine.route(), false);
        for backend in engine.backends() {
            let is_up = backend.unavailable_reason.is_none();
            route_is_up |= is_up && route.contains(&backend.name);
            let service = format!("{BACKEND_PREFIX}{}", backend.name);
            self.set(&service, is_up).await;
        }
        self.set("", route_is_up).await;
        self.set(SERVICE_NAME, route_is_up).await;
    }

    async fn set(&mut self, service: &str, is_up: bool) {
        if self.published.insert(service.into(), is_up) != Some(is_up) {
            let status = if is_up {
                ServingStatus::Serving
            } else {
                ServingStatus::NotServing
            };
            self.reporter.set_service_status(service, status).await;
        }
    }
}
