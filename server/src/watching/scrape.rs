//! `GET /metrics`, and `GET /healthz` for probes that have no credentials.

use std::sync::Arc;

use http::{HeaderValue, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};

use super::{
    health,
    metrics::{Levels, SourceFigures},
};
use crate::{
    access::{LocalUser, caller::Caller},
    listening::socket::AcceptedSocket,
    reading::digest_fields,
    state::ServerState,
};

pub(crate) const PATH: &str = "/metrics";

/// A caller sees only its own tenant and sources. Without a caller, the page shows all.
pub(crate) fn reply(state: &ServerState, caller: Option<&Caller>) -> Response<String> {
    let levels = Levels {
        open_streams: state.open_streams(),
        open_connections: state.open_connections(),
        buffered_bytes: state.budget.used(),
        buffered_limit_bytes: state.budget.refusal_bytes(),
    };
    let sources = state.sources.open_to(caller);
    let sources: Vec<_> = sources
        .map(|served| SourceFigures {
            name: &served.name,
            counters: &served.counters,
            is_stuck: served.is_stuck(),
        })
        .collect();
    let tenants = match caller {
        Some(caller) => caller.tenant().into_iter().cloned().collect(),
        None => state.access.tenants(),
    };
    let page = state
        .metrics
        .render(&levels, state.engine.backends(), &sources, &tenants);
    let mut response = Response::new(page);
    let kind = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, kind);
    response
}

pub(crate) async fn serve(socket: AcceptedSocket, state: Arc<ServerState>) {
    let Ok((socket, user)) = socket.adopt() else {
        return;
    };
    let user = Arc::new(user);
    let service = service_fn(|request| answer(&state, &user, request));
    // The timer closes connections that send no request.
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new());
    let _ = builder
        .serve_connection(TokioIo::new(socket), service)
        .await;
}

async fn answer(
    state: &ServerState,
    user: &Arc<LocalUser>,
    request: Request<Incoming>,
) -> http::Result<Response<String>> {
    let (head, mut body) = request.into_parts();
    let time_limit = state.limits.first_message_timeout;
    let checked = digest_fields::refuse_any_for_page(&head.headers, &mut body, time_limit).await;
    if let Err(status) = checked {
        return refusal(StatusCode::BAD_REQUEST, status.message());
    }
    match head.uri.path() {
        health::PATH => Ok(health::reply(state)),
        PATH if state.keeps_sources_to_own_user => {
            let caller = Caller::new(state.without_credentials(user, &head, false));
            Ok(reply(state, Some(&caller)))
        }
        PATH => Ok(reply(state, None)),
        _ => refusal(StatusCode::NOT_FOUND, "The metrics are at /metrics."),
    }
}

fn refusal(status: StatusCode, text: &str) -> http::Result<Response<String>> {
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, "text/plain")
        .body(format!("{text}\n"))
}
