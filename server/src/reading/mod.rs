//! Reads a call's requests, from gRPC's frames or from a plain HTTP body, at its tenant's pace.
//!
//! The framing is done here and not by tonic, whose decoder copies every payload byte into a buffer
//! that an idle stream then keeps.

pub(crate) mod batch_json;
mod decode;
pub(crate) mod digest_fields;
pub(crate) mod discard;
mod frames;
pub(crate) mod grpc_head;
mod inflow;
mod plain;
mod rope;
pub(crate) mod transcode;

use std::sync::Arc;

use bytes::{Buf, Bytes};
use hashlane_engine::Engine;
use hashlane_proto::{packed::END_BYTES, v1::HashBatchRequest};
use hyper::body::Incoming;
use prost::Message;
use tokio::sync::oneshot;
use tonic::Status;

use self::{
    digest_fields::StatedDigests,
    frames::Frames,
    grpc_head::RequestEncoding,
    inflow::{Awaited, Inflow},
};
pub(crate) use self::{plain::PlainBody, rope::Rope};
use crate::{
    access::caller::Caller,
    admission::{budget::Charge, call::Call, limits::ITEM_BYTES},
};

enum BodyForm {
    Grpc(Frames),
    /// The engine checks the digests that the request's fields state.
    Plain(PlainBody, Engine),
}

pub(crate) struct Reader {
    inflow: Inflow,
    form: BodyForm,
    caller: Arc<Caller>,
    held_back: Option<Box<HeldBack>>,
}

/// A request that waits for its tenant's byte rate.
struct HeldBack {
    request: Rope,
    unpaid_bytes: usize,
}

impl Reader {
    pub fn grpc(call: &Call, body: Incoming, encoding: RequestEncoding) -> Self {
        Self::new(call, body, BodyForm::Grpc(Frames::new(encoding)))
    }

    /// If the reader is dropped before the body's end, the receiver gets the rest.
    pub fn plain(
        call: &Call,
        body: Incoming,
        form: PlainBody,
        stated: StatedDigests,
    ) -> (Self, oneshot::Receiver<Incoming>) {
        let mut reader = Self::new(call, body, BodyForm::Plain(form, call.engine.clone()));
        let (rest_sender, rest) = oneshot::channel();
        reader.inflow.stated_digests = stated;
        reader.inflow.body.rest_sender = Some(rest_sender);
        (reader, rest)
    }

    fn new(call: &Call, body: Incoming, form: BodyForm) -> Self {
        Self {
            inflow: Inflow::new(body, call.state.limits, call.charge()),
            form,
            caller: call.caller.clone(),
            held_back: None,
        }
    }

    /// The next request and its `data`, or `None` once the client has closed its side.
    /// Dropping the future loses nothing.
    pub async fn next<M: Message + Default>(&mut self) -> Result<Option<(M, Rope)>, Status> {
        let encoded = self.next_encoded().await?;
        encoded.map(|encoded| self.with_data(encoded)).transpose()
    }

    /// The one request of a unary call, and its `data`.
    pub async fn only<M: Message + Default>(mut self) -> Result<(M, Rope), Status> {
        let encoded = self.only_encoded().await?;
        self.with_data(encoded)
    }

    /// The one request of a batch call, its `items`, and the charge for holding them.
    pub async fn only_batch(mut self) -> Result<(HashBatchRequest, Vec<Bytes>, Charge), Status> {
        let encoded = self.only_encoded().await?;
        let encoded_bytes = encoded.remaining();
        let (request, items) = decode::with_items(encoded, &self.inflow.limits)?;
        let item_bytes: usize = items.iter().map(Bytes::len).sum();
        self.caller.count(item_bytes + request.packed_items.len());
        let count = items.len() + request.packed_ends.len() / END_BYTES;
        let mut charge = self.inflow.charge;
        charge.try_set(encoded_bytes + count * ITEM_BYTES)?;
        Ok((request, items, charge))
    }

    /// The one request of a call that has a list in place of data.
    pub async fn only_list<M: Message + Default>(mut self, max_values: usize) -> Result<M, Status> {
        decode::with_list(self.only_encoded().await?, max_values)
    }

    /// Charges for what the call holds, and for the client's window if the call may stop reading.
    pub fn retain(&mut self, bytes: usize, may_wait: bool) -> Result<(), Status> {
        self.inflow.retained_bytes = bytes;
        self.inflow.update_charge(may_wait)
    }

    fn with_data<M: Message + Default>(&self, encoded: Rope) -> Result<(M, Rope), Status> {
        let (request, data) = decode::with_data(encoded, &self.inflow.limits)?;
        self.caller.count(data.remaining());
        Ok((request, data))
    }

    async fn only_encoded(&mut self) -> Result<Rope, Status> {
        let request = self.next_encoded().await?;
        // It stays in memory for as long as the client keeps its side open.
        self.inflow.retained_bytes = request.as_ref().map_or(0, Rope::remaining);
        match request {
            Some(request) if !self.inflow.fill(1, Awaited::Start).await? => Ok(request),
            _ => Err(Status::invalid_argument(
                "this call takes exactly one request",
            )),
        }
    }

    async fn next_encoded(&mut self) -> Result<Option<Rope>, Status> {
        if self.held_back.is_none() {
            let request = match &mut self.form {
                BodyForm::Grpc(frames) => frames.next(&mut self.inflow).await?,
                BodyForm::Plain(plain, engine) => {
                    Box::pin(plain.next(&mut self.inflow, engine, &self.caller)).await?
                }
            };
            match request {
                Some(request) if self.caller.has_byte_rate() => self.hold_back(request)?,
                request => return Ok(request),
            }
        }
        let held = self.held_back.as_mut().expect("a request is held back");
        // Boxed, so that the calls of other tenants do not pay for its size.
        Box::pin(self.caller.pay(&mut held.unpaid_bytes)).await;
        self.inflow.in_hand_bytes = 0;
        Ok(self.held_back.take().map(|held| held.request))
    }

    fn hold_back(&mut self, request: Rope) -> Result<(), Status> {
        let len = request.remaining();
        self.held_back = Some(Box::new(HeldBack {
            request,
            unpaid_bytes: len,
        }));
        self.inflow.in_hand_bytes = len;
        self.inflow.update_charge(!self.inflow.body.is_at_end())
    }
}
