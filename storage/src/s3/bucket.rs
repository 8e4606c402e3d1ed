//! A prefix of a bucket, and the requests to it.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Method, Request, StatusCode};
use object_store::{
    ObjectStore, ObjectStoreExt, PutMode, PutPayload,
    aws::AwsAuthorizer,
    client::{HttpRequestBody, HttpResponse},
    path::Path,
    signer::Signer,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tokio::sync::OnceCell;

use super::settings::{BucketSettings, Clients, clients};
use crate::http::{
    Presence,
    fault::{Fault, of_request},
    retry::Retrier,
    transport::{content_length, error_code, error_page},
};

/// What a signature needs escaped.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// The objects under a prefix of a bucket. Its public calls take plain names, and their errors name it.
pub struct Bucket {
    pub(super) clients: Clients,
    pub(crate) retrier: Retrier,
    prefix: Path,
    address: String,
    /// The bucket's own URL, which ends in `/`.
    url: OnceCell<String>,
    /// Its name and its endpoint, unless errors must not tell them.
    place: Option<String>,
    is_versioned: AtomicBool,
    /// Whether the service has shown that it does not know `GetObjectAttributes`.
    pub(super) lacks_attributes: AtomicBool,
}

/// What became of writing an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PutOutcome {
    /// It is there.
    Done,
    /// It was to be new, and its name is taken. That may be by an earlier try of the same upload.
    Exists,
    /// The credentials may not write it.
    Denied,
}

impl Bucket {
    /// Takes `s3://BUCKET/PREFIX`, and the rest from the `AWS_*` variables. Sends nothing yet.
    pub fn open(address: &str, settings: &BucketSettings) -> Result<Self, String> {
        let rest = address.strip_prefix("s3://").unwrap_or_default();
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err("expected a folder, or s3://BUCKET/PREFIX".into());
        }
        if name.ends_with("--x-s3") || name.ends_with("--xa-s3") {
            return Err("it is a directory bucket, which lists in no order and cannot resume a listing; use a general purpose bucket".into());
        }
        let clients = clients(name, settings)?;
        let label = format!("{address} at {}", clients.endpoint);
        Ok(Self {
            prefix: Path::parse(prefix).map_err(|error| error.to_string())?,
            place: (!settings.is_private).then(|| format!("bucket {name} at {}", clients.endpoint)),
            is_versioned: AtomicBool::new(false),
            lacks_attributes: AtomicBool::new(false),
            clients,
            retrier: Retrier::new(label, settings.retry_time, settings.warn),
            address: address.into(),
            url: OnceCell::new(),
        })
    }

    /// It downloads nothing.
    pub async fn look(&self, name: &str) -> Result<Presence, String> {
        let target = self.target(name)?;
        let head = async || self.ask(Method::HEAD, &target, HeaderMap::new()).await;
        let reply = self
            .retrier
            .run(head)
            .await
            .map_err(|error| self.failure(&error))?;
        match reply.status() {
            StatusCode::OK if is_archived(reply.headers()) => Ok(Presence::Archived),
            StatusCode::OK => {
                Ok(content_length(reply.headers()).map_or(Presence::Unsized, Presence::Sized))
            }
            StatusCode::NOT_FOUND => Ok(Presence::Missing),
            _ => Err(format!(
                "{}: {}",
                self.address,
                self.placed(&refusal(reply).await)
            )),
        }
    }

    /// The object appears whole or not at all, and only if the service finds its checksum right.
    pub async fn upload(&self, name: &str, data: Vec<u8>) -> Result<(), String> {
        let path = self.path(name)?;
        let data = PutPayload::from(data);
        let reply = self
            .retrier
            .run(async || self.clients.s3.put(&path, data.clone()).await)
            .await;
        let stored = reply.map_err(|error| self.failure(&error))?;
        self.note_version(stored.version.as_deref().map(str::as_bytes));
        Ok(())
    }

    /// As `upload`, for a caller that can go on without it. Not every service heeds `must_be_new`.
    pub async fn try_upload(
        &self,
        name: &str,
        data: Vec<u8>,
        must_be_new: bool,
    ) -> Result<PutOutcome, String> {
        let path = self.path(name)?;
        let data = PutPayload::from(data);
        let put = async |mode: PutMode| {
            let s3 = &self.clients.s3;
            self.retrier
                .run(async || s3.put_opts(&path, data.clone(), mode.clone().into()).await)
                .await
        };
        let is_unimplemented =
            |error: &_| matches!(Fault::within(error), Some(Fault::Unimplemented));
        let reply = match must_be_new {
            true => match put(PutMode::Create).await {
                Err(error) if is_unimplemented(&error) => put(PutMode::Overwrite).await,
                reply => reply,
            },
            false => put(PutMode::Overwrite).await,
        };
        match reply {
            Ok(_) => Ok(PutOutcome::Done),
            Err(object_store::Error::AlreadyExists { .. }) => Ok(PutOutcome::Exists),
            Err(object_store::Error::PermissionDenied { .. }) => Ok(PutOutcome::Denied),
            Err(error) => Err(self.failure(&error)),
        }
    }

    /// Deletes the objects. An absent one is no failure. It tries only once, since a request that
    /// has failed may yet take effect, and the caller must know that.
    pub async fn delete(&self, names: &[String]) -> Result<(), String> {
        let paths = names.iter().map(|name| self.path(name).map(Ok));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let deleted = self.clients.s3.delete_stream(stream::iter(paths).boxed());
        self.if_present(deleted.try_for_each(|_| async { Ok(()) }).await)
            .map(drop)
    }

    /// The address that `open` was given.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The service's address.
    pub fn endpoint(&self) -> &str {
        &self.clients.endpoint
    }

    /// `Path::from` would escape the name, and so make it another key.
    pub(super) fn path(&self, name: &str) -> Result<Path, String> {
        let below = Path::parse(name).map_err(|error| format!("{}: {error}", self.address))?;
        Ok(self.prefix.parts().chain(below.parts()).collect())
    }

    /// What `ask` takes for the object of this name.
    pub(crate) fn target(&self, name: &str) -> Result<String, String> {
        Ok(escape(self.path(name)?.as_ref().as_bytes()))
    }

    /// The name under which release 0.2 stored an index, if that is not the name as it was typed.
    pub fn escaped_name(name: &str) -> Option<String> {
        Some(Path::from(name).to_string()).filter(|escaped| escaped != name)
    }

    pub(super) fn failure(&self, error: &object_store::Error) -> String {
        let words = Fault::within(error).map_or_else(|| error.to_string(), Fault::to_string);
        format!("{}: {}", self.address, self.placed(&words))
    }

    /// Adds where a failure was, unless that is private.
    pub(super) fn placed(&self, words: &str) -> String {
        match &self.place {
            Some(place) => format!("{words} ({place})"),
            None => words.into(),
        }
    }

    /// For a failure of the whole bucket. Where a private one is goes to a warning.
    pub(super) fn report(&self, words: &str) -> String {
        if self.place.is_none() {
            self.retrier.warn_sometimes(words);
        }
        self.placed(words)
    }

    /// The same, once retries have run out.
    pub(super) fn given_up(&self, error: &object_store::Error) -> crate::Error {
        let words = self.report(&Fault::words_for(error));
        match Fault::within(error) {
            // A credential process may print anything.
            Some(Fault::NoCredentials(_)) if self.place.is_none() => crate::Error::Unusable(
                "the server gets no credentials for it, and its log says why".into(),
            ),
            Some(Fault::NoCredentials(_) | Fault::WrongRegion(_)) => crate::Error::Unusable(words),
            _ => crate::Error::Unavailable(words),
        }
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.retrier.is_failing()
    }

    /// Whether a reply has shown that a deleted object stays as an old version.
    pub fn is_versioned(&self) -> bool {
        self.is_versioned.load(Relaxed)
    }

    fn note_version(&self, version: Option<&[u8]>) {
        if version.is_some_and(|version| version != b"null") {
            self.is_versioned.store(true, Relaxed);
        }
    }

    fn if_present<T>(&self, found: object_store::Result<T>) -> Result<Option<T>, String> {
        found.map(Some).or_else(|error| match error {
            object_store::Error::NotFound { .. } if !error.to_string().contains("NoSuchBucket") => {
                Ok(None)
            }
            _ => Err(self.failure(&error)),
        })
    }

    pub(super) fn key(&self, name: &[u8]) -> Vec<u8> {
        match self.prefix.as_ref() {
            "" => name.to_vec(),
            prefix => [prefix.as_bytes(), b"/", name].concat(),
        }
    }

    /// One try of a GET or a HEAD for an escaped key or a query.
    ///
    /// The library's own calls take only tidy names: it drops a key's outer slashes, and one key
    /// with a tab or `//` fails a whole listing. So it only signs and sends these.
    pub(crate) async fn ask(
        &self,
        method: Method,
        target: &str,
        headers: HeaderMap,
    ) -> object_store::Result<HttpResponse> {
        let Clients {
            s3,
            http,
            region,
            requester_pays,
            ..
        } = &self.clients;
        let url = self
            .url
            .get_or_try_init(|| async {
                let mut url = s3
                    .signed_url(Method::GET, &Path::default(), Duration::from_secs(1))
                    .await?;
                url.set_query(None);
                object_store::Result::<String>::Ok(url.into())
            })
            .await?;
        // A query is for the bucket itself.
        let url = if target.starts_with('?') {
            url.trim_end_matches('/')
        } else {
            url
        };
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{url}{target}"))
            .body(HttpRequestBody::empty())
            .map_err(of_request)?;
        *request.headers_mut() = headers;
        let credential = s3.credentials().get_credential().await?;
        AwsAuthorizer::new(&credential, "s3", region)
            .with_request_payer(*requester_pays)
            .try_authorize(&mut request, None)?;
        let response = http.execute(request).await.map_err(of_request)?;
        self.retrier.has_succeeded();
        self.note_version(
            response
                .headers()
                .get("x-amz-version-id")
                .map(|id| id.as_bytes()),
        );
        Ok(response)
    }
}

/// Intelligent-Tiering has a header of its own for that.
fn is_archived(headers: &HeaderMap) -> bool {
    let class = headers.get("x-amz-storage-class");
    class.is_some_and(|class| class == "GLACIER" || class == "DEEP_ARCHIVE")
        || headers.contains_key("x-amz-archive-status")
}

pub(super) fn escape(key: &[u8]) -> String {
    percent_encode(key, ESCAPED).to_string()
}

/// An HTTP client or a service would resolve `..`, and some services take `\` for `/`.
pub(super) fn has_dot_segment(name: &[u8]) -> bool {
    name.split(|byte| b"/\\".contains(byte))
        .any(|segment| matches!(segment, b"." | b".."))
}

/// Describes a reply that is not the one asked for, by its status and its error code.
pub(crate) async fn refusal(response: HttpResponse) -> String {
    let status = response.status();
    let page = error_page(response.into_body()).await;
    let detail = error_code(&page)
        .map(|code| format!(" ({code:.64})"))
        .unwrap_or_default();
    match status.is_redirection() {
        _ if error_code(&page) == Some("InvalidObjectState") => {
            format!("it is archived{detail}, and must be restored before it can be read")
        }
        true => format!(
            "the service answered {status}{detail}, and a bucket's redirects are not followed; check its endpoint and region"
        ),
        false => format!("the service answered {status}{detail}"),
    }
}
