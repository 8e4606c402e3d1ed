//! Gets an object's bytes as they are stored, and not as a service inflates them.
//!
//! Some services inflate an object with `Content-Encoding: gzip` unless the request accepts gzip.
//! Others, and proxies, compress a plain object if it does. So a request accepts gzip only after a
//! reply has shown signs of inflation.

use async_trait::async_trait;
use http::{
    HeaderMap, HeaderValue, Method,
    header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, ETAG},
};
use object_store::{
    ClientOptions,
    client::{HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService},
};

use crate::http::transport::{Connector, content_length};

const GZIP: HeaderValue = HeaderValue::from_static("gzip");
/// Google's own word for how the object is stored.
const STORED_ENCODING: &str = "x-goog-stored-content-encoding";

/// Wraps a connector, and then each client of it.
#[derive(Debug)]
pub struct AsStored<T>(pub T);

impl HttpConnector for AsStored<Connector> {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(AsStored(self.0.connect(options)?)))
    }
}

#[async_trait]
impl HttpService for AsStored<HttpClient> {
    async fn call(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let reads_object = matches!(*request.method(), Method::GET | Method::HEAD)
            && request.uri().query().is_none();
        if !reads_object {
            return self.0.execute(request).await;
        }
        let mut first = self.0.execute(request.clone()).await?;
        if !first.status().is_success() || !may_be_inflated(first.headers()) {
            return Ok(first);
        }
        // It is added after the signature, since Google rewrites this header before it checks that.
        request.headers_mut().insert(ACCEPT_ENCODING, GZIP);
        let second = self.0.execute(request).await?;
        if !second.status().is_success() || is_stored_gzip(second.headers()) {
            return Ok(second);
        }
        if says_gzip_is_stored(first.headers()) {
            // No reader takes a body without its length, so these bytes are refused.
            first.headers_mut().remove(CONTENT_LENGTH);
        }
        Ok(first)
    }
}

fn may_be_inflated(reply: &HeaderMap) -> bool {
    let is_changed_object = reply.contains_key(ETAG) && !is_verbatim(reply);
    !reply.contains_key(CONTENT_ENCODING) && (is_changed_object || says_gzip_is_stored(reply))
}

fn is_stored_gzip(reply: &HeaderMap) -> bool {
    reply.get(CONTENT_ENCODING) == Some(&GZIP) && is_verbatim(reply)
}

fn says_gzip_is_stored(reply: &HeaderMap) -> bool {
    reply.get(STORED_ENCODING) == Some(&GZIP)
}

/// Whatever recodes a body on its way drops its length, or weakens its ETag.
fn is_verbatim(reply: &HeaderMap) -> bool {
    content_length(reply).is_some() && !reply.get(ETAG).is_some_and(is_weak)
}

pub(super) fn is_weak(e_tag: &HeaderValue) -> bool {
    e_tag.as_bytes().starts_with(b"W/")
}
