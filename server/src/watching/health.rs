//! Keeps gRPC's health service in step with the server, and answers `/healthz`.

use std::{collections::HashMap, sync::Arc, time::Duration};

use hashlane_engine::Observer;
use hashlane_hashes::Fault;
use hashlane_proto::SERVICE_NAME;
use http::{Response, StatusCode, header::RETRY_AFTER};
use tokio::{sync::Notify, time::sleep};
use tonic_health::{ServingStatus, server::HealthReporter};

use crate::{replying::status::RETRY_AFTER_SECONDS, state::ServerState};

pub(crate) const PATH: &str = "/healthz";
const BACKEND_PREFIX: &str = "hashlane.backend.";
const SOURCE_PREFIX: &str = "hashlane.source.";
const SOURCE_WATCH_PERIOD: Duration = Duration::from_millis(500);

pub(crate) fn reply(state: &ServerState) -> Response<String> {
    if state.is_healthy() {
        return Response::new("serving\n".into());
    }
    Response::builder()
        .status(StatusCode::SERVICE_UNAVAILABLE)
        .header(RETRY_AFTER, RETRY_AFTER_SECONDS)
        .body("not serving\n".into())
        .expect("the header is valid")
}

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
    pub async fn follow(&mut self, state: &ServerState) {
        let mut stage = state.stage.subscribe();
        let has_sources = state.sources.open_to(None).next().is_some();
        loop {
            self.publish(state).await;
            tokio::select! {
                () = self.changed.notified() => {}
                _ = stage.changed() => {}
                () = sleep(SOURCE_WATCH_PERIOD), if has_sources => {}
            }
        }
    }

    pub async fn publish(&mut self, state: &ServerState) {
        for backend in state.engine.backends() {
            let is_up = backend.unavailable_reason.is_none() && !state.is_stopping();
            self.set(&format!("{BACKEND_PREFIX}{}", backend.name), is_up)
                .await;
        }
        // A stuck source leaves the server healthy, or one volume would take every replica out.
        for served in state.sources.open_to(None) {
            served.watch();
            let is_up = !served.is_stuck() && !state.is_stopping();
            self.set(&format!("{SOURCE_PREFIX}{}", served.name), is_up)
                .await;
        }
        for service in ["", SERVICE_NAME] {
            self.set(service, state.is_healthy()).await;
        }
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
