use std::sync::Arc;

use hashlane_engine::Engine;
use http::request::Parts;
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore, watch},
};
use tonic::Status;

use crate::{
    Limits,
    access::{
        Access, LocalUser, browser,
        caller::{Caller, CallerKind},
        sources::Sources,
    },
    admission::budget::Budget,
    listening::peer::Peer,
    replying::status::overloaded,
    watching::{metrics::Metrics, record::RequestLog, traces::Traces},
};

/// A server's life only moves forward through these.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Serving,
    /// Connections are told to go, and their calls go on.
    Draining,
}

/// What every request shares.
pub(crate) struct ServerState {
    pub engine: Engine,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
    pub access: Arc<Access>,
    pub budget: Arc<Budget>,
    pub sources: Sources,
    /// The names by which a caller without credentials may reach sources over HTTP.
    pub allowed_hosts: Vec<String>,
    /// It has sources and asks for no credentials, and was not told to let everybody in.
    pub keeps_sources_to_own_user: bool,
    pub request_log: Option<Box<RequestLog>>,
    pub traces: Option<Traces>,
    pub stage: watch::Sender<Stage>,
    /// For calls that compute, and would hold up their connection's thread.
    pub pool: Handle,
    streams: Arc<Semaphore>,
    connections: Arc<Semaphore>,
}

impl ServerState {
    pub fn new(
        engine: Engine,
        limits: Limits,
        metrics: Arc<Metrics>,
        access: Access,
        sources: Sources,
    ) -> Self {
        Self {
            sources,
            budget: Budget::new(limits.max_buffered_bytes, engine.clone()),
            allowed_hosts: Vec::new(),
            keeps_sources_to_own_user: true,
            request_log: None,
            traces: None,
            engine,
            limits,
            metrics,
            access: Arc::new(access),
            stage: watch::Sender::new(Stage::Serving),
            pool: Handle::current(),
            streams: Arc::new(Semaphore::new(limits.max_streams as usize)),
            connections: Arc::new(Semaphore::new(limits.max_connections as usize)),
        }
    }

    pub fn identify(&self, peer: &Peer, head: &Parts, is_grpc: bool) -> Caller {
        let tenant = self
            .access
            .check(&head.headers, peer.certificate_names.as_deref());
        Caller::new(match tenant {
            Err(status) => CallerKind::Refused(status),
            Ok(Some(tenant)) => CallerKind::Tenant(tenant),
            Ok(None) if self.access.authenticates() => CallerKind::Anyone,
            Ok(None) => self.without_credentials(&peer.user, head, is_grpc),
        })
    }

    /// What a caller is to a server that asks for no credentials.
    pub fn without_credentials(
        &self,
        user: &Arc<LocalUser>,
        head: &Parts,
        is_grpc: bool,
    ) -> CallerKind {
        match browser::foreign_page_reason(head, is_grpc, &self.allowed_hosts) {
            Some(reason) => CallerKind::ForeignPage(reason),
            None if self.keeps_sources_to_own_user => CallerKind::Local(user.clone()),
            None => CallerKind::Anyone,
        }
    }

    /// Takes a permit for one more open call, or refuses at once.
    pub fn admit(&self) -> Result<OwnedSemaphorePermit, Status> {
        self.streams.clone().try_acquire_owned().map_err(|_| {
            overloaded(format!(
                "the server has {} calls open, which is its max_streams; retry later",
                self.limits.max_streams
            ))
        })
    }

    pub fn admit_connection(&self) -> Option<OwnedSemaphorePermit> {
        self.connections.clone().try_acquire_owned().ok()
    }

    pub fn free_streams(&self) -> usize {
        self.streams.available_permits()
    }

    pub fn open_streams(&self) -> usize {
        self.limits.max_streams as usize - self.free_streams()
    }

    pub fn open_connections(&self) -> usize {
        self.limits.max_connections as usize - self.connections.available_permits()
    }

    pub fn is_stopping(&self) -> bool {
        *self.stage.borrow() != Stage::Serving
    }

    /// Completes once the server has been told to stop.
    pub async fn stopping(&self) {
        let mut stage = self.stage.subscribe();
        let _ = stage.wait_for(|&stage| stage == Stage::Draining).await;
    }

    /// Whether an `auto` call would find a backend.
    pub fn is_healthy(&self) -> bool {
        let route = self.engine.route();
        let mut routed = self
            .engine
            .backends()
            .into_iter()
            .filter(|backend| route.contains(&backend.name));
        !self.is_stopping() && routed.any(|backend| backend.unavailable_reason.is_none())
    }
}
