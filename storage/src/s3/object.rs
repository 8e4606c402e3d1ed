//! Reads ranges of one version of an object, and resumes where a body breaks off.

use std::{io::ErrorKind, mem, ops::Range, sync::Arc};

use antidote::Mutex;
use bytes::Bytes;
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{CONTENT_RANGE, ETAG, IF_MATCH, RANGE},
};
use http_body_util::BodyExt;
use object_store::client::{HttpResponse, HttpResponseBody};

use super::{
    as_stored::is_weak,
    bucket::{Bucket, escape, has_dot_segment, refusal},
};
use crate::{
    Error,
    http::{
        Download,
        fault::{Fault, of_request},
        transport::content_length,
    },
};

/// The outer error is of one try, and the inner is one that another would not mend.
type Tried<T> = object_store::Result<Result<T, Error>>;

pub struct BucketObject {
    bucket: Arc<Bucket>,
    target: String,
    size_bytes: u64,
    /// Its ETag, unless that is weak. Without one, no second request is known to get the same bytes.
    version: Option<HeaderValue>,
    /// The body of the request that opened it, for whoever reads from the start.
    first_body: Mutex<Option<HttpResponseBody>>,
}

impl BucketObject {
    pub async fn open(bucket: Arc<Bucket>, name: &[u8]) -> Result<Self, Error> {
        if has_dot_segment(name) {
            return Err(Error::of_file(
                ErrorKind::PermissionDenied,
                "a name in a bucket may have no . or .. in it",
            ));
        }
        let key = bucket.key(name);
        // The bucket's own address would give a listing.
        if key.iter().all(|byte| b"/\\".contains(byte)) {
            return Err(Error::of_file(
                ErrorKind::NotFound,
                "it is not the name of an object",
            ));
        }
        let target = escape(&key);
        let mut tries = bucket.retrier.begin();
        let response = loop {
            match bucket.ask(Method::GET, &target, HeaderMap::new()).await {
                Ok(response) => break response,
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(given_up(&bucket, &error)),
            }
        };
        if response.status() != StatusCode::OK {
            return Err(refused(&bucket, response).await);
        }
        let length = content_length(response.headers());
        Ok(Self {
            size_bytes: length.ok_or_else(|| {
                other("the service does not give it as it is stored, with its size")
            })?,
            version: response
                .headers()
                .get(ETAG)
                .filter(|tag| !is_weak(tag))
                .cloned(),
            first_body: Mutex::new(Some(response.into_body())),
            bucket,
            target,
        })
    }

    pub fn size_bytes(&self) -> u64 {
        self.size_bytes
    }

    pub fn version(&self) -> Option<String> {
        let tag = self.version.as_ref()?.as_bytes().escape_ascii();
        Some(format!("{}.{tag}", self.size_bytes))
    }

    async fn request(&self, range: &Range<u64>) -> Tried<HttpResponseBody> {
        let Some(version) = &self.version else {
            return Ok(Err(Error::of_file(
                ErrorKind::ConnectionAborted,
                "it needs a second request, and has no ETag to show that it is unchanged",
            )));
        };
        let span = format!("{}-{}", range.start, range.end - 1);
        let asked = format!("bytes={span}").parse().expect("it is ASCII");
        let headers = HeaderMap::from_iter([(RANGE, asked), (IF_MATCH, version.clone())]);
        let response = self.bucket.ask(Method::GET, &self.target, headers).await?;
        let header = |name| response.headers().get(name);
        let is_range = |given: &HeaderValue| *given == *format!("bytes {span}/{}", self.size_bytes);
        Ok(match response.status().as_u16() {
            404 | 412 | 416 => Err(Error::changed()),
            // A service may ignore either header.
            200 | 206 if header(ETAG) != Some(version) => Err(Error::changed()),
            200 if range.start == 0 => Ok(response.into_body()),
            206 if header(CONTENT_RANGE).is_some_and(is_range) => Ok(response.into_body()),
            200 | 206 => Err(other(
                "the service did not give the range that was asked for",
            )),
            _ => Err(refused(&self.bucket, response).await),
        })
    }
}

pub struct BucketPieces {
    object: Arc<BucketObject>,
    rest: Range<u64>,
    body: Option<HttpResponseBody>,
    /// Whether that body has given any bytes.
    has_advanced: bool,
}

impl BucketPieces {
    pub fn new(object: Arc<BucketObject>, range: Range<u64>) -> Self {
        let body = object.first_body.lock().take_if(|_| range.start == 0);
        Self {
            object,
            rest: range,
            body,
            has_advanced: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.rest.is_empty()
    }

    /// Each piece has a whole retry time of its own, so only a lack of progress ends the read.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        if self.rest.is_empty() {
            self.body = None;
            return Ok(None);
        }
        let object = self.object.clone();
        let mut tries = object.bucket.retrier.begin();
        loop {
            match self.try_next().await {
                Ok(piece) => return piece.map(Some),
                Err(_) if mem::take(&mut self.has_advanced) => {}
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(given_up(&object.bucket, &error)),
            }
        }
    }

    async fn try_next(&mut self) -> Tried<Bytes> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => match self.object.request(&self.rest).await? {
                Ok(body) => body,
                Err(error) => return Ok(Err(error)),
            },
        };
        let early = || of_request(Fault::BrokenOff("it ended early".into()));
        let frame = body.frame().await.ok_or_else(early)?.map_err(of_request)?;
        let mut piece = frame.into_data().unwrap_or_default();
        piece.truncate(usize::try_from(self.rest.end - self.rest.start).unwrap_or(usize::MAX));
        self.rest.start += piece.len() as u64;
        self.has_advanced |= !piece.is_empty();
        self.body = Some(body);
        Ok(Ok(piece))
    }
}

impl Bucket {
    /// Reads a whole object into memory. It starts over if a broken read cannot be resumed.
    pub async fn download(
        self: &Arc<Self>,
        name: &str,
        max_bytes: u64,
    ) -> Result<Download, String> {
        let mut tries = self.retrier.begin();
        loop {
            let error = match self.read_start(name, max_bytes, u64::MAX).await {
                Ok(Some(data)) => return Ok(Download::Whole(data)),
                Ok(None) => return Ok(Download::TooLong),
                Err(Error::File(error)) => error,
                Err(error) => return Err(self.about(&error)),
            };
            let broken = of_request(Fault::BrokenOff(error.message.clone()));
            match error.kind {
                ErrorKind::NotFound => return Ok(Download::Missing),
                ErrorKind::PermissionDenied => return Ok(Download::Refused(error.message)),
                ErrorKind::Interrupted | ErrorKind::ConnectionAborted
                    if tries.again(&broken).await => {}
                _ => return Err(self.about(&Error::File(error))),
            }
        }
    }

    /// Whether the object is known to start with these bytes. It reads little more than that.
    pub async fn starts_with(self: &Arc<Self>, name: &str, start: &[u8]) -> Result<bool, String> {
        match self.read_start(name, u64::MAX, start.len() as u64).await {
            Ok(found) => Ok(found.as_deref() == Some(start)),
            Err(Error::File(error))
                if matches!(
                    error.kind,
                    ErrorKind::NotFound | ErrorKind::PermissionDenied
                ) =>
            {
                Ok(false)
            }
            Err(error) => Err(self.about(&error)),
        }
    }

    /// Up to `wanted_bytes` of an object, or `None` if it has more than `max_bytes`.
    async fn read_start(
        self: &Arc<Self>,
        name: &str,
        max_bytes: u64,
        wanted_bytes: u64,
    ) -> Result<Option<Bytes>, Error> {
        let object = BucketObject::open(self.clone(), name.as_bytes()).await?;
        if object.size_bytes > max_bytes {
            return Ok(None);
        }
        let end = object.size_bytes.min(wanted_bytes);
        let mut pieces = BucketPieces::new(Arc::new(object), 0..end);
        let mut data = Vec::with_capacity(end as usize);
        while let Some(piece) = pieces.next().await? {
            data.extend_from_slice(&piece);
        }
        Ok(Some(data.into()))
    }

    fn about(&self, error: &Error) -> String {
        match error {
            Error::Unavailable(cause) | Error::Unusable(cause) => {
                format!("{}: {cause}", self.address())
            }
            error => format!("{}: {error}", self.address()),
        }
    }
}

fn other(cause: &str) -> Error {
    Error::of_file(ErrorKind::Other, cause)
}

/// The error once retries have run out. If the service never answered, the whole source fails,
/// since the next object would only wait as long again.
pub(super) fn given_up(bucket: &Bucket, error: &object_store::Error) -> Error {
    match Fault::within(error) {
        Some(fault @ (Fault::Unavailable(..) | Fault::BrokenOff(_))) => {
            other(&bucket.placed(&fault.to_string()))
        }
        _ => bucket.given_up(error),
    }
}

async fn refused(bucket: &Bucket, response: HttpResponse) -> Error {
    let status = response.status();
    let words = refusal(response).await;
    let kind = match status {
        StatusCode::NOT_FOUND if !words.contains("NoSuchBucket") => ErrorKind::NotFound,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::PermissionDenied,
        _ => ErrorKind::Other,
    };
    Error::of_file(kind, bucket.placed(&words))
}
