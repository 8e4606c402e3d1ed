//! One try of a request: it limits silence rather than the whole time, and names each [`Fault`].

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::DateTime;
use http::{
    HeaderMap, Method, StatusCode,
    header::{CONTENT_LENGTH, RETRY_AFTER},
};
use http_body::{Body, Frame, SizeHint};
use http_body_util::{BodyExt, Limited};
use object_store::{
    ClientConfigKey, ClientOptions, PutPayload,
    client::{
        HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpResponseBody,
        HttpService,
    },
};
use reqwest::{Certificate, NoProxy, Proxy, redirect::Policy};
use tokio::{
    sync::oneshot,
    time::{Sleep, sleep},
};

use super::fault::{Fault, of_request, root_cause};

/// An upload that has left this process may still be crawling through the buffers of the kernel
/// or of a proxy, unseen. So its answer gets one more timeout for each this many bytes.
const BUFFERED_BYTES_PER_TIMEOUT: usize = 32 << 10;
/// Those buffers are finite, so the wait does not grow with the upload for ever.
const MAX_TIMEOUTS: usize = 10;
pub const MAX_ERROR_PAGE_BYTES: usize = 64 << 10;
const BUCKET_REGION: &str = "x-amz-bucket-region";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// The start of each HTTP client. It speaks HTTP/1.1, and follows no redirect.
pub fn http_client() -> reqwest::ClientBuilder {
    // An error means that the program has chosen a provider already.
    #[allow(deprecated, reason = "only for its lack of post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("hashlane/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .http1_only()
}

/// Makes clients that follow no redirect, which the library's own cannot be told.
#[derive(Clone, Debug)]
pub struct Connector {
    pub timeout: Duration,
    /// Those to trust in place of the system's.
    pub authorities: Option<Vec<Certificate>>,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Transport {
            client: HttpClient::new(client(options, self.authorities.clone()).map_err(of_request)?),
            timeout: self.timeout,
        }))
    }
}

fn client(
    options: &ClientOptions,
    authorities: Option<Vec<Certificate>>,
) -> reqwest::Result<reqwest::Client> {
    let option = |key| options.get_config_value(&key);
    let allows_http = option(ClientConfigKey::AllowHttp).is_some_and(|value| is_true(&value));
    let mut builder = http_client().https_only(!allows_http);
    if let Some(authorities) = authorities {
        builder = builder.tls_certs_only(authorities);
    }
    if let Some(address) = option(ClientConfigKey::ProxyUrl) {
        let excluded = option(ClientConfigKey::ProxyExcludes).unwrap_or_default();
        builder = builder.proxy(Proxy::all(address)?.no_proxy(NoProxy::from_string(&excluded)));
    }
    if let Some(authority) = option(ClientConfigKey::ProxyCaCertificate) {
        builder = builder.tls_certs_merge([Certificate::from_pem(authority.as_bytes())?]);
    }
    builder.build()
}

/// The spellings that the library takes in its variables.
pub fn is_true(value: &str) -> bool {
    ["1", "true", "on", "yes", "y"].contains(&&*value.to_lowercase())
}

#[derive(Debug)]
struct Transport {
    client: HttpClient,
    timeout: Duration,
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let is_upload = request.method() == Method::PUT;
        let response = self.send(request).await?.map(|body| {
            HttpResponseBody::new(TimedBody {
                body,
                timeout: self.timeout,
                silence: None,
            })
        });
        if is_upload && response.status() == StatusCode::NOT_IMPLEMENTED {
            return Err(Fault::Unimplemented.into());
        }
        check_status(response).await
    }
}

impl Transport {
    /// No timer runs while a body is being written. reqwest sets `TCP_USER_TIMEOUT`, so the kernel
    /// ends a connection whose peer takes no bytes for 30 s.
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (mut head, body) = request.into_parts();
        let bytes = body.collect().await?.to_bytes();
        let timeouts = (1 + bytes.len() / BUFFERED_BYTES_PER_TIMEOUT).min(MAX_TIMEOUTS);
        let limit = self.timeout.saturating_mul(timeouts as u32);
        let (_on_drop, written) = oneshot::channel();
        let upload = RequestBody { bytes, _on_drop };
        let body = if upload.bytes.is_empty() {
            drop(upload);
            Bytes::new().into()
        } else {
            // S3 refuses a body of unstated length.
            head.headers
                .insert(CONTENT_LENGTH, upload.bytes.len().into());
            // A payload is streamed. Of plain bytes, reqwest would keep a copy until the answer.
            PutPayload::from(Bytes::from_owner(upload)).into()
        };
        let silence = async {
            let _ = written.await;
            sleep(limit).await;
        };
        let cause = tokio::select! {
            biased;
            response = self.client.execute(HttpRequest::from_parts(head, body)) => match response {
                Ok(response) => return Ok(response),
                Err(error) => root_cause(&error),
            },
            () = silence => silent_for(limit),
        };
        Err(Fault::Unanswered(cause).into())
    }
}

/// A request's body. The HTTP client drops it once it is written, which closes the channel.
struct RequestBody {
    bytes: Bytes,
    _on_drop: oneshot::Sender<()>,
}

impl AsRef<[u8]> for RequestBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A reply's body, which fails if its reader waits too long for the next bytes.
struct TimedBody {
    body: HttpResponseBody,
    timeout: Duration,
    silence: Option<Pin<Box<Sleep>>>,
}

impl Body for TimedBody {
    type Data = Bytes;
    type Error = HttpError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, HttpError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) {
            self.silence = None;
            let broken = |error| Fault::BrokenOff(root_cause(&error)).into();
            return Poll::Ready(frame.map(|frame| frame.map_err(broken)));
        }
        let timeout = self.timeout;
        let silence = self.silence.get_or_insert_with(|| Box::pin(sleep(timeout)));
        ready!(silence.as_mut().poll(context));
        Poll::Ready(Some(Err(Fault::BrokenOff(silent_for(timeout)).into())))
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

fn silent_for(time: Duration) -> String {
    format!("nothing arrived for {time:?}")
}

/// Makes a fault of a status that may pass, and leaves the others to the library.
async fn check_status(response: HttpResponse) -> Result<HttpResponse, HttpError> {
    let status = response.status();
    let may_pass = match status.as_u16() {
        // These two say that the service lacks a feature, which waiting does not change.
        501 | 505 => return Ok(response),
        408 | 429 | 500..=599 => true,
        400 => false,
        301 | 307 if response.headers().contains_key(BUCKET_REGION) => false,
        _ => return Ok(response),
    };
    let (head, body) = response.into_parts();
    let page = error_page(body).await;
    let code = error_code(&page);
    let detail = code
        .map(|code| format!(" ({code:.64})"))
        .unwrap_or_default();
    // S3 reports an upload that paused for too long as a bad request.
    if may_pass || code == Some("RequestTimeout") {
        let pause = retry_after(&head.headers);
        let wish = pause.map(|pause| format!(", and asks for a pause of {} s", pause.as_secs()));
        let words = format!("{status}{detail}{}", wish.unwrap_or_default());
        return Err(Fault::Unavailable(words, pause).into());
    }
    if let Some(region) = region_to_use(status, &head.headers, &page) {
        return Err(Fault::WrongRegion(format!(
            "the service answered {status}{detail}, since the bucket is in region {region:.64}; set AWS_REGION to that"
        )).into());
    }
    Ok(HttpResponse::from_parts(head, page.into()))
}

/// It is seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || {
        let date = SystemTime::from(DateTime::parse_from_rfc2822(text).ok()?);
        date.duration_since(SystemTime::now()).ok()
    };
    text.parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}

/// The bucket's own, if the request was refused for having another.
fn region_to_use<'a>(
    status: StatusCode,
    headers: &'a HeaderMap,
    page: &'a [u8],
) -> Option<&'a str> {
    let is_wrong_region = matches!(
        error_code(page),
        None | Some("AuthorizationHeaderMalformed" | "IllegalLocationConstraintException")
    );
    let in_header = headers
        .get(BUCKET_REGION)
        .and_then(|region| region.to_str().ok());
    let region = in_header.or_else(|| element(page, "Region"));
    region.filter(|_| status.is_redirection() || is_wrong_region)
}

pub fn content_length(headers: &HeaderMap) -> Option<u64> {
    headers.get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

/// The body of a refusal, or nothing if it is too long or breaks off.
pub async fn error_page(body: HttpResponseBody) -> Bytes {
    let page = Limited::new(body, MAX_ERROR_PAGE_BYTES).collect().await;
    page.map(|page| page.to_bytes()).unwrap_or_default()
}

/// S3's name for the error on such a page.
pub fn error_code(page: &[u8]) -> Option<&str> {
    element(page, "Code")
}

fn element<'a>(page: &'a [u8], name: &str) -> Option<&'a str> {
    let (_, rest) = str::from_utf8(page)
        .ok()?
        .split_once(&format!("<{name}>"))?;
    Some(rest.split_once('<')?.0)
}
