//! One call from its head to its status: who makes it, its admission, and the record of its end.

use std::{
    sync::{Arc, OnceLock, atomic::Ordering::Relaxed},
    time::{Duration, Instant, SystemTime},
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use hashlane_engine::Engine;
use http::request::Parts;
use tonic::{Code, Status, metadata::MetadataValue};

use super::{budget::Charge, deadline::Deadline};
use crate::{
    access::caller::Caller,
    listening::peer::{OpenCall, Peer},
    replying::status::{code_name, overloaded},
    state::ServerState,
    watching::{
        record::{CallRecord, REQUEST_ID, RequestId},
        traces::Parent,
    },
};

/// Boxed, so that an open call pays for its own state and not for the largest call's.
pub(crate) type Running<'a, T> = BoxFuture<'a, Result<T, Status>>;

/// If it is dropped before `end`, the client cancelled it.
pub(crate) struct Call {
    pub state: Arc<ServerState>,
    pub caller: Arc<Caller>,
    /// The server's engine, working for this caller.
    pub engine: Engine,
    /// Only if a log or a trace will have it.
    pub id: Option<RequestId>,
    /// The source that the call reads, for its record.
    pub source: OnceLock<String>,
    peer: Arc<Peer>,
    method: Method,
    deadline: Deadline,
    parent: Option<Box<Parent>>,
    start: Instant,
    code: Code,
    _open: OpenCall,
}

impl Call {
    pub fn begin(
        state: &Arc<ServerState>,
        peer: Arc<Peer>,
        method: Method,
        head: &Parts,
        is_grpc: bool,
    ) -> Self {
        let caller = state.identify(&peer, head, is_grpc);
        let is_recorded = state.request_log.is_some() || state.traces.is_some();
        let tenant = caller.usage().map(|usage| {
            usage.turns.visit();
            usage.in_engine.clone()
        });
        // A stranger must not decide what is sampled.
        let has_parent = state.traces.is_some() && caller.check().is_ok();
        Self {
            state: state.clone(),
            caller: Arc::new(caller),
            engine: state.engine.for_call(tenant, is_recorded),
            id: is_recorded.then(RequestId::random),
            source: OnceLock::new(),
            method,
            deadline: Deadline::of(&head.headers),
            parent: has_parent.then(|| Box::new(Parent::named_in(&head.headers))),
            start: Instant::now(),
            code: Code::Cancelled,
            _open: peer.begin_call(),
            peer,
        }
    }

    /// An empty charge, which counts for the caller's tenant too.
    pub fn charge(&self) -> Charge {
        self.state.budget.charge(self.caller.usage().cloned())
    }

    /// Makes a reply count until the transport has sent it.
    pub fn track(&self, reply: Bytes) -> Bytes {
        self.peer.track(reply, self.charge())
    }

    /// The order matters. Credentials come before admission, so that strangers take no permit. The
    /// deadline encloses the handler, so that passing it drops the handler and with it the work.
    pub async fn supervise<T>(&self, handler: Running<'_, T>) -> Result<T, Status> {
        self.caller.check()?;
        if self.peer.is_excess {
            return Err(overloaded(format!(
                "the server has {} connections, which is its max_connections; retry later",
                self.state.limits.max_connections
            )));
        }
        let tenant = self.caller.tenant().filter(|_| self.method.hashes);
        let free = self.state.free_streams();
        let all = self.state.limits.max_streams;
        let _tenant_permit = tenant
            .map(|tenant| tenant.admit(free, all as usize))
            .transpose()?;
        let _permit = self.method.hashes.then(|| self.state.admit()).transpose()?;
        self.deadline.enforce(handler).await
    }

    /// Records the outcome. A failure gets the call's id, since clients look for it in the trailers.
    pub fn end<T>(mut self, outcome: Result<T, Status>) -> Result<T, Status> {
        self.code = outcome.as_ref().err().map_or(Code::Ok, Status::code);
        outcome.map_err(|mut status| {
            if let Some(id) = self.id {
                let value = MetadataValue::try_from(id.as_str()).expect("digits are ASCII");
                status.metadata_mut().insert(REQUEST_ID, value);
            }
            status
        })
    }

    fn record(&self, id: RequestId, duration: Duration) {
        let activity = self.engine.take_activity();
        let name = |&backend: &usize| self.engine.backend_name(backend);
        let mut record = CallRecord {
            id,
            end: SystemTime::now(),
            tenant: self.caller.usage().map(|usage| &*usage.name),
            peer: &self.peer.address,
            method: self.method.name,
            algorithms: &activity.algorithms,
            backends: &activity.backends.iter().map(name).collect::<Vec<_>>(),
            source: self.source.get().map(String::as_str),
            bytes: self.caller.bytes(),
            queue_wait: activity.queue_wait,
            duration,
            status: code_name(self.code),
            trace_id: None,
        };
        if let (Some(traces), Some(parent)) = (&self.state.traces, &self.parent) {
            record.trace_id = traces.export(parent, &record, &activity, &self.engine);
        }
        if let Some(log) = &self.state.request_log {
            log(&record);
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let duration = self.start.elapsed();
        self.state
            .metrics
            .call_ended(self.method.name, self.code, duration);
        if let Some(usage) = self.caller.usage() {
            usage.calls[self.code as usize].fetch_add(1, Relaxed);
        }
        if let Some(id) = self.id {
            self.record(id, duration);
        }
    }
}

/// What a call is, for the metrics, the log and the limits.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub name: &'static str,
    /// Whether it counts against `max_streams`.
    pub hashes: bool,
}

impl Method {
    pub const OTHER: Self = Self::not_hashing("other");

    pub const fn hashing(name: &'static str) -> Self {
        Self { name, hashes: true }
    }

    pub const fn not_hashing(name: &'static str) -> Self {
        Self {
            name,
            hashes: false,
        }
    }
}
