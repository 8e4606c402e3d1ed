//! A request's body as it arrives, within the time limits and the memory budget.

use std::time::Duration;

use bytes::Buf;
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::{
    sync::oneshot,
    time::{Instant, timeout},
};
use tonic::Status;

use super::{digest_fields::StatedDigests, rope::Rope};
use crate::{
    Limits,
    admission::{budget::Charge, limits::STREAM_WINDOW_BYTES},
    replying::status::{client_left, silence},
};

/// A stream that has sent less than this cannot be made to wait, so nothing piles up behind it.
const NEVER_WAITS_BYTES: usize = 128 * 1024;
/// After this long without data, a stream gives back what it does not need.
const STALL: Duration = Duration::from_millis(100);

pub(super) struct Inflow {
    pub body: RequestBody,
    pub unread: Rope,
    pub limits: Limits,
    /// All that has arrived, and all that was inflated from it.
    pub received_bytes: usize,
    /// What the reader holds beside `unread`: a request that it inflates, converts or holds back.
    pub in_hand_bytes: usize,
    /// What the call holds outside the reader and the engine's queues.
    pub retained_bytes: usize,
    /// When the call first had to wait for the rest of the request that is arriving.
    pub incomplete_since: Option<Instant>,
    pub charge: Charge,
    pub stated_digests: StatedDigests,
}

/// Whether the bytes that are waited for are the rest of a request that has begun.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Awaited {
    Start,
    Rest,
}

pub(super) struct RequestBody {
    /// `None` once it has ended.
    incoming: Option<Incoming>,
    /// Hands the unread rest of the body on, when the call lets go of it.
    pub rest_sender: Option<oneshot::Sender<Incoming>>,
}

impl RequestBody {
    pub fn is_at_end(&self) -> bool {
        self.incoming.as_ref().is_none_or(Incoming::is_end_stream)
    }

    /// What its `Content-Length` says is still to come.
    pub fn announced_bytes(&self) -> u64 {
        self.incoming
            .as_ref()
            .map_or(0, |body| body.size_hint().lower())
    }
}

impl Drop for RequestBody {
    fn drop(&mut self) {
        if let Some((rest_sender, rest)) = self.rest_sender.take().zip(self.incoming.take()) {
            let _ = rest_sender.send(rest);
        }
    }
}

impl Inflow {
    pub fn new(body: Incoming, limits: Limits, charge: Charge) -> Self {
        Self {
            body: RequestBody {
                incoming: Some(body),
                rest_sender: None,
            },
            unread: Rope::default(),
            limits,
            received_bytes: 0,
            in_hand_bytes: 0,
            retained_bytes: 0,
            incomplete_since: None,
            charge,
            stated_digests: StatedDigests::default(),
        }
    }

    /// Reads until `len` bytes are at hand. `false` means that the client closed its side first.
    pub async fn fill(&mut self, len: usize, awaited: Awaited) -> Result<bool, Status> {
        while self.unread.remaining() < len {
            if awaited == Awaited::Rest {
                self.check_pace()?;
            }
            let other_bytes = self.in_hand_bytes + self.retained_bytes;
            let Some(body) = &mut self.body.incoming else {
                return Ok(false);
            };
            let frame = match timeout(STALL, body.frame()).await {
                Ok(frame) => frame,
                Err(_) => {
                    self.unread.compact();
                    self.charge.set(self.unread.remaining() + other_bytes);
                    let (time_limit, name) = match self.received_bytes {
                        0 => (self.limits.first_message_timeout, "first_message_timeout"),
                        _ => (self.limits.idle_timeout, "idle_timeout"),
                    };
                    let waited = timeout(time_limit.saturating_sub(STALL), body.frame()).await;
                    waited.map_err(|_| silence(time_limit, name))?
                }
            };
            let Some(frame) = frame.transpose().map_err(|_| client_left())? else {
                self.body.incoming = None;
                return Ok(false);
            };
            if let Some(trailers) = frame.trailers_ref() {
                self.stated_digests.take_trailers(trailers)?;
            }
            let data = frame.into_data().unwrap_or_default();
            self.received_bytes = self.received_bytes.saturating_add(data.len());
            self.unread.push(data);
            self.update_charge(self.may_wait_after(0))?;
        }
        Ok(true)
    }

    /// Whether the call may stop reading, once it has had this much more.
    pub fn may_wait_after(&self, bytes: usize) -> bool {
        self.received_bytes.saturating_add(bytes) > NEVER_WAITS_BYTES
    }

    /// Charges for what the call holds, and for the client's window if the call may stop reading.
    pub fn update_charge(&mut self, may_wait: bool) -> Result<(), Status> {
        let window = usize::from(may_wait) * STREAM_WINDOW_BYTES as usize;
        let held = self.unread.remaining() + self.in_hand_bytes + self.retained_bytes;
        self.charge.try_set(held + window)
    }

    /// Limits the time for one request to arrive, or a byte now and then would hold a large
    /// request's memory for ever.
    fn check_pace(&mut self) -> Result<(), Status> {
        let time_limit = self.limits.idle_timeout;
        let since = self.incomplete_since.get_or_insert_with(Instant::now);
        if since.elapsed() <= time_limit {
            return Ok(());
        }
        Err(Status::deadline_exceeded(format!(
            "a request took over {time_limit:?} to arrive, which is the server's idle_timeout; send smaller ones"
        )))
    }
}
