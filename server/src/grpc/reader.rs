//! Reads a call's requests from its HTTP/2 stream.

use bytes::{Buf, Bytes};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use prost::Message;
use tonic::Status;

use super::{Rope, decode};
use crate::Limits;

/// A flag for compression, and a 32-bit length.
const PREFIX_BYTES: usize = 5;

pub(crate) struct Reader {
    body: Incoming,
    unread: Rope,
    /// The length of the request whose prefix has been read.
    announced: Option<usize>,
    limits: Limits,
}

impl Reader {
    pub fn new(body: Incoming, limits: Limits) -> Self {
        Self {
            body,
            unread: Rope::default(),
            announced: None,
            limits,
        }
    }

    /// The next request and its `data`, or `None` once the client has closed its side.
    /// Dropping the future loses nothing.
    pub async fn next<M: Message + Default>(&mut self) -> Result<Option<(M, Rope)>, Status> {
        let encoded = self.next_encoded().await?;
        (encoded.map(|encoded| decode::with_data(encoded, &self.limits))).transpose()
    }

    /// The one request of a unary call, and its `data`.
    pub async fn only<M: Message + Default>(mut self) -> Result<(M, Rope), Status> {
        decode::with_data(self.only_encoded().await?, &self.limits)
    }

    /// The one request of a batch call, and its `items`.
    pub async fn only_batch<M: Message + Default>(mut self) -> Result<(M, Vec<Bytes>), Status> {
        decode::with_items(self.only_encoded().await?, &self.limits)
    }

    /// The next bytes of a plain HTTP body, or `None` at its proper end.
    pub async fn next_unframed(&mut self) -> Result<Option<Rope>, Status> {
        Ok(self
            .fill(1)
            .await?
            .then(|| std::mem::take(&mut self.unread)))
    }

    async fn only_encoded(&mut self) -> Result<Rope, Status> {
        match self.next_encoded().await? {
            Some(request) if !self.fill(1).await? => Ok(request),
            _ => Err(Status::invalid_argument(
                "this call takes exactly one request",
            )),
        }
    }

    async fn next_encoded(&mut self) -> Result<Option<Rope>, Status> {
        while self.fill(self.announced.unwrap_or(PREFIX_BYTES)).await? {
            match self.announced.take() {
                Some(len) => return Ok(Some(self.unread.split_to(len))),
                None => self.announced = Some(self.take_prefix()?),
            }
        }
        if self.announced.is_some() || self.unread.has_remaining() {
            return Err(Status::invalid_argument(
                "the stream ended in the middle of a request",
            ));
        }
        Ok(None)
    }

    fn take_prefix(&mut self) -> Result<usize, Status> {
        let (compressed, len) = (self.unread.get_u8(), self.unread.get_u32() as usize);
        if compressed != 0 {
            return Err(Status::unimplemented(
                "compressed requests are not taken; turn compression off in the client",
            ));
        }
        if len > self.limits.max_encoded_bytes() {
            return Err(decode::too_large(len, &self.limits));
        }
        Ok(len)
    }

    /// Reads until `len` bytes are at hand. `false` means that the client closed its side first.
    async fn fill(&mut self, len: usize) -> Result<bool, Status> {
        while self.unread.remaining() < len {
            let idle = self.limits.idle_timeout;
            match tokio::time::timeout(idle, self.body.frame()).await {
                Ok(Some(Ok(frame))) => self.unread.push(frame.into_data().unwrap_or_default()),
                Ok(None) => return Ok(false),
                Ok(Some(Err(_))) => return Err(super::client_left()),
                Err(_) => {
                    return Err(Status::deadline_exceeded(format!(
                        "the client sent nothing for {idle:?}, which is the server's idle_timeout"
                    )));
                }
            }
        }
        Ok(true)
    }
}
