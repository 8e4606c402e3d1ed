//! Finds the requests in gRPC's framing, and inflates those that are compressed.

use std::io::Read;

use bytes::{Buf, buf};
use flate2::bufread::MultiGzDecoder;
use tokio::task::yield_now;
use tonic::Status;

use super::{
    decode,
    grpc_head::RequestEncoding,
    inflow::{Awaited, Inflow},
    rope::Rope,
};
use crate::replying::grpc::PREFIX_BYTES;

/// What comes before each request.
#[derive(Clone, Copy)]
struct Prefix {
    is_compressed: bool,
    len: usize,
}

pub(super) struct Frames {
    encoding: RequestEncoding,
    /// The prefix of the request that is arriving.
    announced: Option<Prefix>,
    /// A request that has arrived, and is not yet wholly inflated.
    inflater: Option<Box<Inflater>>,
}

impl Frames {
    pub fn new(encoding: RequestEncoding) -> Self {
        Self {
            encoding,
            announced: None,
            inflater: None,
        }
    }

    pub async fn next(&mut self, inflow: &mut Inflow) -> Result<Option<Rope>, Status> {
        if self.inflater.is_none() {
            match self.next_as_sent(inflow).await? {
                Some((prefix, request)) if prefix.is_compressed => {
                    self.inflater = Some(Box::new(Inflater::new(request)));
                }
                other => return Ok(other.map(|(_, request)| request)),
            }
        }
        self.inflate(inflow).await.map(Some)
    }

    /// Finishes the request in `inflater`, within the size limit and the memory budget.
    async fn inflate(&mut self, inflow: &mut Inflow) -> Result<Rope, Status> {
        loop {
            let inflater = self.inflater.as_mut().expect("a request is being inflated");
            let is_whole = inflater.advance()?;
            let len = inflater.inflated.remaining();
            if len > inflow.limits.max_encoded_bytes() {
                return Err(Status::resource_exhausted(format!(
                    "a request inflates to over the server's max_message_bytes of {}; \
                     send the data in smaller requests of a stream",
                    inflow.limits.max_message_bytes
                )));
            }
            inflow.in_hand_bytes = inflater.held_bytes();
            inflow.update_charge(inflow.may_wait_after(len))?;
            if let Some(inflater) = self.inflater.take_if(|_| is_whole) {
                inflow.received_bytes = inflow.received_bytes.saturating_add(len);
                inflow.in_hand_bytes = 0;
                return Ok(inflater.inflated);
            }
            // The other connections of this thread must not wait for a large request.
            yield_now().await;
        }
    }

    async fn next_as_sent(
        &mut self,
        inflow: &mut Inflow,
    ) -> Result<Option<(Prefix, Rope)>, Status> {
        loop {
            let (len, awaited) = self
                .announced
                .map_or((PREFIX_BYTES, Awaited::Start), |next| {
                    (next.len, Awaited::Rest)
                });
            if !inflow.fill(len, awaited).await? {
                break;
            }
            match self.announced.take() {
                Some(prefix) => return Ok(Some((prefix, inflow.unread.split_to(prefix.len)))),
                None => self.announced = Some(self.take_prefix(inflow)?),
            }
        }
        if self.announced.is_some() || inflow.unread.has_remaining() {
            return Err(Status::invalid_argument(
                "the stream ended in the middle of a request",
            ));
        }
        Ok(None)
    }

    fn take_prefix(&self, inflow: &mut Inflow) -> Result<Prefix, Status> {
        inflow.incomplete_since = None;
        let flag = inflow.unread.get_u8();
        let len = inflow.unread.get_u32() as usize;
        let is_compressed = self.encoding.is_compressed(flag)?;
        if len > inflow.limits.max_encoded_bytes() {
            return Err(decode::too_large(len, &inflow.limits));
        }
        Ok(Prefix { is_compressed, len })
    }
}

const INFLATED_PIECE_BYTES: usize = 128 * 1024;
/// Deflate's window and tables.
const DECODER_BYTES: usize = 48 * 1024;

/// Inflates a gzip request a piece at a time, so that its size can be judged as it grows.
struct Inflater {
    decoder: MultiGzDecoder<buf::Reader<Rope>>,
    pub inflated: Rope,
}

impl Inflater {
    pub fn new(compressed: Rope) -> Self {
        Self {
            decoder: MultiGzDecoder::new(compressed.reader()),
            inflated: Rope::default(),
        }
    }

    /// Inflates one more piece. Returns whether that was the last.
    pub fn advance(&mut self) -> Result<bool, Status> {
        let mut piece = Vec::new();
        let read = self
            .decoder
            .by_ref()
            .take(INFLATED_PIECE_BYTES as u64)
            .read_to_end(&mut piece);
        let len = read.map_err(|error| {
            Status::invalid_argument(format!("the request is not valid gzip: {error}"))
        })?;
        self.inflated.push(piece.into_boxed_slice().into());
        Ok(len < INFLATED_PIECE_BYTES)
    }

    pub fn held_bytes(&self) -> usize {
        DECODER_BYTES + self.decoder.get_ref().get_ref().remaining() + self.inflated.remaining()
    }
}
