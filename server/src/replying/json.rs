//! Replies to plain HTTP requests.

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};
use http_body_util::Full;
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};

use super::status::{RETRY_AFTER_SECONDS, code_name, is_overload};

pub(crate) fn reply(status: StatusCode, json: Bytes) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(json)));
    *response.status_mut() = status;
    let mut set = |name, value| {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value))
    };
    set(header::CONTENT_TYPE, "application/json");
    set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    match status {
        StatusCode::UNAUTHORIZED => set(header::WWW_AUTHENTICATE, "Bearer"),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
            set(header::RETRY_AFTER, RETRY_AFTER_SECONDS)
        }
        _ => None,
    };
    response
}

pub(crate) fn refusal(status: &Status) -> Response<Body> {
    let http = match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition | Code::Cancelled => {
            StatusCode::BAD_REQUEST
        }
        Code::DataLoss => StatusCode::UNPROCESSABLE_ENTITY,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Unimplemented => StatusCode::METHOD_NOT_ALLOWED,
        Code::DeadlineExceeded => StatusCode::REQUEST_TIMEOUT,
        Code::ResourceExhausted if is_overload(status) => StatusCode::TOO_MANY_REQUESTS,
        Code::ResourceExhausted => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    refusal_as(http, status)
}

/// A refusal whose `Allow` header lists the methods that would do.
pub(crate) fn refusal_of_method(status: &Status, allowed: &'static str) -> Response<Body> {
    let mut response = refusal(status);
    response
        .headers_mut()
        .insert(header::ALLOW, HeaderValue::from_static(allowed));
    response
}

pub(crate) fn refusal_as(http: StatusCode, status: &Status) -> Response<Body> {
    reply(http, format!("{}\n", error(status)).into())
}

pub(crate) fn error(status: &Status) -> Value {
    json!({ "code": code_name(status.code()), "message": status.message() })
}
