//! `GET /metrics`, and `GET /healthz` for probes that have no credentials.

use std::{future::ready, sync::Arc};

use http::{Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};

use crate::{app::App, health, listener::Socket};

pub(crate) async fn serve(socket: Socket, app: Arc<App>) {
    let service = service_fn(|request: Request<_>| {
        let (status, text) = match request.uri().path() {
            health::PATH => return ready(Ok(health::reply(&app))),
            "/metrics" => (StatusCode::OK, app.metrics.render(&app)),
            _ => (
                StatusCode::NOT_FOUND,
                "The metrics are at /metrics.\n".into(),
            ),
        };
        let response = Response::builder().status(status);
        ready(
            (response.header(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")).body(text),
        )
    });
    // The timer closes connections that send no request.
    let mut builder = http1::Builder::new();
    let _ = (builder.timer(TokioTimer::new()))
        .serve_connection(TokioIo::new(socket), service)
        .await;
}
