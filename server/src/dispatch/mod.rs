//! Finds the handler for a request's path.

mod routes;
mod standard;

use std::sync::Arc;

use futures_util::FutureExt;
use http::{Request, Response, request::Parts};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use tonic::{Status, body::Body};
use tonic_health::server::HealthReporter;

use self::standard::StandardService;
use crate::{
    admission::call::{Call, Method},
    calls::{self, Handler},
    listening::peer::Peer,
    reading::{
        Reader, digest_fields, discard,
        grpc_head::{self, RequestEncoding},
    },
    replying::{
        grpc,
        heartbeat::Heartbeat,
        json,
        status::{overloaded, silence},
    },
    state::ServerState,
    watching::{health, record::REQUEST_ID, scrape},
};

const GRPC_ADVICE: &str = "over gRPC, use expected_digests";

#[derive(Clone)]
pub(crate) struct Dispatcher(Arc<Routes>);

struct Routes {
    state: Arc<ServerState>,
    standard: [StandardService; 3],
    serves_metrics: bool,
}

impl Dispatcher {
    pub fn new(state: Arc<ServerState>, health: HealthReporter, serves_metrics: bool) -> Self {
        let standard = standard::services(health);
        Self(Arc::new(Routes {
            state,
            standard,
            serves_metrics,
        }))
    }

    pub async fn dispatch(self, peer: Arc<Peer>, request: Request<Incoming>) -> Response<Body> {
        let state = &self.0.state;
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        if path == health::PATH || path == scrape::PATH && self.0.serves_metrics {
            let page = Box::pin(self.page(&peer, &head, body)).await;
            return page.unwrap_or_else(|status| json::refusal(&status));
        }
        let standard = self
            .0
            .standard
            .iter()
            .find(|service| path.starts_with(service.path_prefix));
        let name = calls::name_in(path);
        let route = routes::method_at(path);
        let is_grpc = standard.is_some()
            || name.is_some()
            || route.is_none() && grpc_head::claims_to_be_call(&head.headers);
        let begin = |method| Call::begin(state, peer.clone(), method, &head, is_grpc);
        // The rarer kinds are boxed, so that their size is not paid for by every open stream.
        let encoding = RequestEncoding::of(&head.headers);
        let (id, mut reply) = if !is_grpc {
            let call = begin(route.unwrap_or(Method::OTHER));
            (
                call.id,
                Box::pin(routes::answer(call, &peer, &head, body)).await,
            )
        } else if let Some(refusal) = grpc_head::refusal_of_head(&head.method, &head.headers) {
            let call = begin(Method::OTHER);
            let id = call.id;
            // The refusal is an HTTP status, so the metrics and the log get the nearest code.
            let _ = call.end::<()>(Err(Status::unimplemented("")));
            (
                id,
                discard::rest_of_body(body, head.version, &peer, refusal),
            )
        } else if let Err(refusal) = digest_fields::refuse_any(&head.headers, GRPC_ADVICE) {
            let call = begin(calls::find(name).0);
            let outcome = call.caller.check().and(Err(refusal));
            (call.id, call.end(outcome).unwrap_or_else(Status::into_http))
        } else if let Some(service) = standard {
            let reply =
                Box::pin(self.call_standard(service, &peer, Request::from_parts(head, body)));
            (None, reply.await.unwrap_or_else(Status::into_http))
        } else {
            let (method, handler) = calls::find(name);
            let call = begin(method);
            let reader = Reader::grpc(&call, body, encoding);
            let heartbeat = Heartbeat::asked_in(&head.headers);
            (call.id, call_grpc(call, reader, handler, heartbeat).await)
        };
        if is_grpc && encoding != RequestEncoding::Identity {
            grpc_head::name_accepted_encodings(reply.headers_mut());
        }
        if let Some(id) = id {
            reply.headers_mut().insert(REQUEST_ID, id.header());
        }
        reply
    }

    /// Health or the metrics.
    async fn page(
        &self,
        peer: &Peer,
        head: &Parts,
        mut body: Incoming,
    ) -> Result<Response<Body>, Status> {
        let state = &self.0.state;
        let _open = peer.begin_call();
        let time_limit = state.limits.first_message_timeout;
        digest_fields::refuse_any_for_page(&head.headers, &mut body, time_limit).await?;
        match head.uri.path() {
            health::PATH => Ok(health::reply(state).map(Body::new)),
            _ => self.scrape(peer, head),
        }
    }

    /// For a load generator, which knows only this port.
    fn scrape(&self, peer: &Peer, head: &Parts) -> Result<Response<Body>, Status> {
        let state = &self.0.state;
        let caller = state.identify(peer, head, false);
        caller.check()?;
        let (head, page) = scrape::reply(state, Some(&caller)).into_parts();
        let mut charge = state.budget.charge(caller.usage().cloned());
        charge.try_set(page.len())?;
        let page = Full::new(peer.track(page.into(), charge));
        Ok(Response::from_parts(head, Body::new(page)))
    }

    async fn call_standard(
        &self,
        service: &StandardService,
        peer: &Peer,
        request: Request<Incoming>,
    ) -> Result<Response<Body>, Status> {
        let state = &self.0.state;
        let open = peer.begin_call();
        if service.needs_credentials {
            state
                .access
                .check(request.headers(), peer.certificate_names.as_deref())?;
        }
        let permit = peer
            .standard_calls
            .clone()
            .try_acquire_owned()
            .map_err(|_| {
                overloaded("this connection has too many health or reflection calls open".into())
            })?;
        let time_limit = state.limits.first_message_timeout;
        let reply = tokio::time::timeout(time_limit, (service.call)(request)).await;
        let reply = reply.map_err(|_| silence(time_limit, "first_message_timeout"))?;
        Ok(reply.map(|body| {
            Body::new(body.map_frame(move |frame| {
                let _held_by_the_body = (&open, &permit);
                frame
            }))
        }))
    }
}

async fn call_grpc(
    call: Call,
    reader: Reader,
    handler: Handler,
    heartbeat: Option<Heartbeat>,
) -> Response<Body> {
    match (handler, heartbeat) {
        (Handler::Single(run), Some(heartbeat)) => {
            heartbeat
                .before(calls::run_single(call, reader, run).boxed())
                .await
        }
        (Handler::Single(run), None) => {
            let outcome = calls::run_single(call, reader, run).await;
            outcome.map_or_else(Status::into_http, grpc::single_reply)
        }
        (Handler::Paged(thread, run), _) => {
            let pages = calls::start_paged(call, reader, thread, run, None);
            grpc::streaming_reply(match heartbeat {
                Some(heartbeat) => heartbeat.between(pages),
                None => pages,
            })
        }
    }
}
