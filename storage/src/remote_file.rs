//! One file on a web server or in a bucket, read by range. Each request asks for one range.
//!
//! Only its size shows whether it has been replaced meanwhile, since the servers of one CDN may
//! give it different ETags. So whoever reads it must check what they get.

use std::{
    mem,
    ops::Range,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use bytes::{Buf, Bytes};
use http::{
    HeaderMap, Method, StatusCode,
    header::{CONTENT_RANGE, RANGE},
};
use http_body_util::BodyExt;
use object_store::client::{HttpResponse, HttpResponseBody};

use crate::{
    Bucket, Web,
    http::{
        fault::{Fault, of_request},
        retry::Retrier,
        transport::content_length,
    },
    s3::refusal,
};

/// The outer error is of one try, and the inner is one that another would not mend.
type Tried<T> = object_store::Result<Result<T, String>>;

/// It is not touched before a range is read. Its errors do not name it.
pub struct RemoteFile {
    host: Host,
    size_bytes: OnceLock<u64>,
    ignores_ranges: AtomicBool,
    received_bytes: AtomicU64,
}

enum Host {
    Web(Web),
    /// With the object's escaped key.
    Bucket(Bucket, String),
}

impl RemoteFile {
    /// The file at that very address.
    pub fn on_web(web: Web) -> Arc<Self> {
        Self::on(Host::Web(web))
    }

    /// The object of that name.
    pub fn in_bucket(bucket: Bucket, name: &str) -> Result<Arc<Self>, String> {
        let target = bucket.target(name)?;
        Ok(Self::on(Host::Bucket(bucket, target)))
    }

    fn on(host: Host) -> Arc<Self> {
        Arc::new(Self {
            host,
            size_bytes: OnceLock::new(),
            ignores_ranges: false.into(),
            received_bytes: 0.into(),
        })
    }

    /// The range's bytes, or as many as the file has.
    pub fn read(self: &Arc<Self>, range: Range<u64>) -> RangePieces {
        RangePieces {
            file: self.clone(),
            rest: range,
            reply: None,
            has_advanced: false,
        }
    }

    /// Once a reply has told it.
    pub fn size_bytes(&self) -> Option<u64> {
        self.size_bytes.get().copied()
    }

    /// Whether a reply has begun at the file's start, whatever was asked for.
    pub fn ignores_ranges(&self) -> bool {
        self.ignores_ranges.load(Relaxed)
    }

    /// All that was taken from the replies' bodies, whether it was wanted or not.
    pub fn received_bytes(&self) -> u64 {
        self.received_bytes.load(Relaxed)
    }

    fn retrier(&self) -> &Retrier {
        match &self.host {
            Host::Web(web) => &web.retrier,
            Host::Bucket(bucket, _) => &bucket.retrier,
        }
    }

    /// `None` if the file ends before the range begins.
    async fn request(&self, range: &Range<u64>) -> Tried<Option<Reply>> {
        let asked = format!("bytes={}-{}", range.start, range.end - 1);
        let headers = HeaderMap::from_iter([(RANGE, asked.parse().expect("it is ASCII"))]);
        let response = match &self.host {
            Host::Web(web) => web.ask(Method::GET, "", &headers).await?,
            Host::Bucket(bucket, target) => bucket.ask(Method::GET, target, headers).await?,
        };
        self.retrier().has_succeeded();
        let is_whole = response.status() == StatusCode::OK;
        let (position, size_bytes) = match (response.status().as_u16(), given_range(&response)) {
            (200, _) => (0, content_length(response.headers())),
            (206, Some(given @ (start, _))) if start <= range.start => given,
            (206, _) => {
                return Ok(Err(
                    "the server gave another range than was asked for".into()
                ));
            }
            (416, _) => return Ok(Ok(None)),
            _ if matches!(self.host, Host::Web(_)) => {
                return Ok(Err(format!("the server answered {}", response.status())));
            }
            _ => return Ok(Err(refusal(response).await)),
        };
        if size_bytes.is_some_and(|size| *self.size_bytes.get_or_init(|| size) != size) {
            return Ok(Err("it changed while it was read".into()));
        }
        self.ignores_ranges.fetch_or(is_whole, Relaxed);
        Ok(Ok(Some(Reply {
            body: response.into_body(),
            position,
            is_whole,
        })))
    }
}

/// Where the body starts in the file, and the file's size if it is given.
fn given_range(response: &HttpResponse) -> Option<(u64, Option<u64>)> {
    let given = response.headers().get(CONTENT_RANGE)?.to_str().ok()?;
    let (start, rest) = given.strip_prefix("bytes ")?.split_once('-')?;
    Some((start.parse().ok()?, rest.split_once('/')?.1.parse().ok()))
}

struct Reply {
    body: HttpResponseBody,
    /// That of the body's next byte, in the file.
    position: u64,
    is_whole: bool,
}

/// One range on its way. It resumes where a body breaks off.
pub struct RangePieces {
    file: Arc<RemoteFile>,
    rest: Range<u64>,
    reply: Option<Reply>,
    /// Whether that reply has given any of the range.
    has_advanced: bool,
}

impl RangePieces {
    /// Each piece has a whole retry time of its own, so only a lack of progress ends the read.
    pub async fn next(&mut self) -> Result<Option<Bytes>, String> {
        let file = self.file.clone();
        let mut tries = file.retrier().begin();
        loop {
            match self.try_next().await {
                Ok(piece) => return piece,
                Err(_) if mem::take(&mut self.has_advanced) => {}
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(Fault::words_for(&error)),
            }
        }
    }

    async fn try_next(&mut self) -> Tried<Option<Bytes>> {
        if self.rest.start
            >= self
                .rest
                .end
                .min(self.file.size_bytes().unwrap_or(u64::MAX))
        {
            return Ok(Ok(None));
        }
        let mut reply = match self.reply.take() {
            Some(reply) => reply,
            None => match self.file.request(&self.rest).await? {
                Ok(Some(reply)) => reply,
                ended => return Ok(ended.map(|_| None)),
            },
        };
        while let Some(frame) = reply.body.frame().await {
            let mut piece = frame.map_err(of_request)?.into_data().unwrap_or_default();
            let (start, size) = (reply.position, piece.len() as u64);
            self.file.received_bytes.fetch_add(size, Relaxed);
            reply.position += size;
            if reply.position > self.rest.start {
                piece.truncate(size.min(self.rest.end - start) as usize);
                piece.advance((self.rest.start - start) as usize);
                self.rest.start += piece.len() as u64;
                self.reply = Some(reply);
                self.has_advanced = true;
                return Ok(Ok(Some(piece)));
            }
        }
        match reply.is_whole {
            true => Ok(Ok(None)),
            false => Err(of_request(Fault::BrokenOff("it ended early".into()))),
        }
    }
}
