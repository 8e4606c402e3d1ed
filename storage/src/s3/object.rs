//! Reads ranges of one version of an object, and resumes where a body breaks off.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use hashlane_types::ObjectFailure;
use http::{
    HeaderMap, HeaderValue, StatusCode,
    header::{CONTENT_RANGE, ETAG, IF_MATCH, RANGE},
};
use http_body_util::BodyExt;
use object_store::client::{HttpResponse, HttpResponseBody};
use parking_lot::Mutex;

use super::{
    as_stored::is_weak,
    bucket::{Bucket, escape, has_dot_segment, refusal},
};
use crate::{
    Error,
    http::{
        fault::{Fault, of_request},
        transport::content_length,
    },
};

/// The outer error is of one try, and the inner is one that another would not mend.
type Tried<T> = object_store::Result<Result<T, Error>>;

pub struct Object {
    bucket: Arc<Bucket>,
    target: String,
    size_bytes: u64,
    /// Its ETag, unless that is weak. Without one, no second request is known to get the same bytes.
    version: Option<HeaderValue>,
    /// The body of the request that opened it, for whoever reads from the start.
    first_body: Mutex<Option<HttpResponseBody>>,
}

impl Object {
    pub async fn open(bucket: Arc<Bucket>, name: &[u8]) -> Result<Self, Error> {
        if has_dot_segment(name) {
            return Err(Error::of_object(
                ObjectFailure::Denied,
                "a name in a bucket may have no . or .. in it",
            ));
        }
        let key = bucket.key(name);
        // The bucket's own address would give a listing.
        if key.iter().all(|byte| b"/\\".contains(byte)) {
            return Err(Error::of_object(
                ObjectFailure::Missing,
                "it is not the name of an object",
            ));
        }
        let (target, mut tries) = (escape(&key), bucket.retrier.begin());
        let response = loop {
            match bucket.get(&target, HeaderMap::new()).await {
                Ok(response) => break response,
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(given_up(&error)),
            }
        };
        if response.status() != StatusCode::OK {
            return Err(refused(response).await);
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

    async fn request(&self, range: &Range<u64>) -> Tried<HttpResponseBody> {
        let Some(version) = &self.version else {
            return Ok(Err(other(
                "it needs a second request, and has no ETag to show that it is unchanged",
            )));
        };
        let span = format!("{}-{}", range.start, range.end - 1);
        let asked = format!("bytes={span}").parse().expect("it is ASCII");
        let headers = HeaderMap::from_iter([(RANGE, asked), (IF_MATCH, version.clone())]);
        let response = self.bucket.get(&self.target, headers).await?;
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
            _ => Err(refused(response).await),
        })
    }
}

pub struct Pieces {
    object: Arc<Object>,
    rest: Range<u64>,
    body: Option<HttpResponseBody>,
}

impl Pieces {
    pub fn new(object: Arc<Object>, range: Range<u64>) -> Self {
        let body = object.first_body.lock().take_if(|_| range.start == 0);
        Self {
            object,
            rest: range,
            body,
        }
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
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(given_up(&error)),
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
        self.body = Some(body);
        Ok(Ok(piece))
    }
}

fn other(cause: &str) -> Error {
    Error::of_object(ObjectFailure::Other, cause)
}

/// The error once retries have run out. If the service never answered, the whole source fails,
/// since the next object would only wait as long again.
fn given_up(error: &object_store::Error) -> Error {
    match Fault::within(error) {
        Some(Fault::Unanswered(_)) | None => Error::Unavailable(Fault::words_for(error)),
        Some(fault) => other(&fault.to_string()),
    }
}

async fn refused(response: HttpResponse) -> Error {
    let (status, words) = (response.status(), refusal(response).await);
    let kind = match status {
        StatusCode::NOT_FOUND if !words.contains("NoSuchBucket") => ObjectFailure::Missing,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ObjectFailure::Denied,
        _ => ObjectFailure::Other,
    };
    Error::of_object(kind, words)
}
