//! Plain HTTP. Each route is a gRPC call's handler behind a conversion to and from JSON.

mod query;
mod route;

use std::{convert::Infallible, future::ready, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryFutureExt, stream};
use http::{HeaderValue, Response, StatusCode, header::CONTENT_TYPE, request::Parts};
use http_body::Frame;
use http_body_util::StreamBody;
use hyper::body::Incoming;
use serde_json::json;
use tokio::sync::oneshot;
use tonic::{Code, Status, body::Body};

use self::route::{ROUTES, Route};
use crate::{
    admission::call::{Call, Method},
    calls::{self, Handler},
    listening::peer::Peer,
    reading::{Reader, digest_fields, discard},
    replying::{
        json,
        pages::{Page, Pages},
    },
};

const OPENAPI_PATH: &str = "/v1/openapi.json";

/// What the request counts as, if its path is one of these.
pub(crate) fn method_at(path: &str) -> Option<Method> {
    let document = (path == OPENAPI_PATH).then_some(Method::not_hashing("HttpOpenApi"));
    Route::at(path).map(|route| route.method).or(document)
}

/// Answers every request that is not gRPC.
pub(crate) async fn answer(
    call: Call,
    peer: &Arc<Peer>,
    head: &Parts,
    mut body: Incoming,
) -> Response<Body> {
    let route = Route::at(head.uri.path());
    let refuse = |status: Status, rest: Option<Incoming>| {
        let refusal = match status.code() {
            Code::Unimplemented => {
                json::refusal_of_method(&status, route.map_or("GET", Route::http_methods))
            }
            _ => json::refusal(&status),
        };
        match rest {
            Some(rest) => discard::rest_of_body(rest, head.version, peer, refusal),
            None => refusal,
        }
    };
    let Some(route) = route else {
        let outcome = document(&call, head, &mut body).await;
        return call
            .end(outcome)
            .unwrap_or_else(|status| refuse(status, Some(body)));
    };
    let (reader, mut rest) = match call.caller.check().and_then(|()| route.form_of(head)) {
        Ok((form, stated)) => Reader::plain(&call, body, form, stated),
        Err(status) => {
            return call
                .end(Err(status))
                .unwrap_or_else(|status| refuse(status, Some(body)));
        }
    };
    let (_, handler) = calls::find(Some(route.call));
    let status = match handler {
        Handler::Single(run) => {
            let answer =
                run(&call, reader).and_then(|framed| route.to_json().convert(&call, framed));
            let outcome = call
                .supervise(answer.boxed())
                .await
                .map(|json| call.track(json));
            match call.end(outcome) {
                Ok(reply) => return json::reply(StatusCode::OK, reply),
                Err(status) => status,
            }
        }
        Handler::Paged(thread, run) => {
            let mut pages = calls::start_paged(call, reader, thread, run, Some(route.to_json()));
            // The head waits for the first page, so that a refusal has an HTTP status of its own.
            match pages.next().await {
                Some(Page::End(Err(status))) => status,
                first => {
                    return lines(stream::iter(first).chain(pages).boxed(), rest, peer.clone());
                }
            }
        }
    };
    refuse(status, rest.try_recv().ok())
}

async fn document(
    call: &Call,
    head: &Parts,
    body: &mut Incoming,
) -> Result<Response<Body>, Status> {
    call.caller.check()?;
    if head.uri.path() != OPENAPI_PATH {
        let paths = ROUTES.each_ref().map(|route| route.path).join(", ");
        return Err(Status::not_found(format!(
            "no such route; choose {paths} or {OPENAPI_PATH}, or call the gRPC service"
        )));
    }
    if head.method != http::Method::GET {
        return Err(Status::unimplemented(format!(
            "{OPENAPI_PATH} takes only GET"
        )));
    }
    let time_limit = call.state.limits.first_message_timeout;
    digest_fields::refuse_any_for_page(&head.headers, body, time_limit).await?;
    let document = Bytes::from_static(hashlane_proto::OPENAPI.as_bytes());
    Ok(json::reply(StatusCode::OK, document))
}

/// Newline-delimited JSON. A failure after the first page is the last line.
fn lines(pages: Pages, mut rest: oneshot::Receiver<Incoming>, peer: Arc<Peer>) -> Response<Body> {
    let lines = pages.filter_map(move |page| {
        ready(match page {
            Page::More(line) => Some(line),
            Page::End(Ok(())) => None,
            Page::End(Err(status)) => {
                if let Ok(rest) = rest.try_recv() {
                    discard::in_background(rest, &peer);
                }
                Some(format!("{}\n", json!({ "error": json::error(&status) })).into())
            }
        })
    });
    let body = StreamBody::new(lines.map(|line| Ok::<_, Infallible>(Frame::data(line))));
    let mut response = json::reply(StatusCode::OK, Bytes::new()).map(|_| Body::new(body));
    response.headers_mut().insert(
        CONTENT_TYPE,
        HeaderValue::from_static("application/x-ndjson"),
    );
    response
}
