//! One message as a chain of `HashStream` calls, each from the checkpoint of the one before.
//! When a call fails, only its own data is sent again.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use futures_util::stream;
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::{ExtraDigest, HashStreamRequest, HashStreamResponse};
use hashlane_types::{Checkpoint, Hashed, Receipt, Request};

use super::{
    attempts::Attempts,
    call::Call,
    convert, extras,
    requests::Framed,
    server::{MESSAGE_BYTES, Remote},
};
use crate::Error;

/// The data of one call, which is kept until the call ends.
const SEGMENT_BYTES: usize = 8 << 20;
/// A client's uploads share this much for their segments, as long as each gets the least.
const SHARED_BYTES: usize = 16 << 20;
const LEAST_SEGMENT_BYTES: usize = 1 << 20;
/// A shorter message counts as this long, so that many of them cannot pin many large buffers.
const LEAST_MESSAGE_BYTES: usize = MESSAGE_BYTES / 4;
/// The caller goes on reading while the server ends a segment, so the next starts with a full window.
/// It reads this fraction of a segment.
const READ_AHEAD_DIVISOR: usize = 8;

pub struct RemoteUpload {
    remote: Remote,
    request: Request,
    /// All of the message's, with those that only an expectation or the checkpoint names.
    extra_algorithms: Vec<Algorithm>,
    /// Where this segment starts; empty at the start of the message.
    checkpoint: Bytes,
    /// Written, but in no segment yet. It is kept here so that a cancelled write loses nothing.
    waiting: VecDeque<Bytes>,
    /// This segment's data, its cost, and how many of its messages `call` has had.
    messages: Vec<Bytes>,
    segment_bytes: usize,
    /// What this segment may cost.
    full_bytes: usize,
    open: OpenUpload,
    sent: usize,
    call: Option<Call<HashStreamResponse>>,
    attempts: Attempts,
    /// Of the segments so far.
    receipt: Receipt,
    /// Once the retries are used up, everything fails with this.
    failure: Option<Error>,
}

/// Counts among a client's uploads until it is dropped.
struct OpenUpload(Arc<AtomicUsize>);

impl OpenUpload {
    fn among(uploads: &Arc<AtomicUsize>) -> Self {
        uploads.fetch_add(1, Relaxed);
        Self(uploads.clone())
    }
}

impl Drop for OpenUpload {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl RemoteUpload {
    pub(crate) fn new(remote: &Remote, request: &Request, from: &Checkpoint) -> Self {
        Self {
            remote: remote.clone(),
            request: request.clone(),
            extra_algorithms: from.extra_algorithms(),
            checkpoint: match from.size_bytes() {
                0 => Bytes::new(),
                _ => from.to_bytes().into(),
            },
            waiting: VecDeque::new(),
            messages: Vec::new(),
            segment_bytes: 0,
            full_bytes: SEGMENT_BYTES,
            open: OpenUpload::among(&remote.uploads),
            sent: 0,
            call: None,
            attempts: remote.attempts(),
            receipt: Receipt::default(),
            failure: None,
        }
    }

    pub async fn write(&mut self, pieces: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        for mut data in pieces {
            while !data.is_empty() {
                self.waiting
                    .push_back(data.split_to(data.len().min(MESSAGE_BYTES)));
            }
        }
        self.flush(self.full_bytes / READ_AHEAD_DIVISOR / MESSAGE_BYTES)
            .await
    }

    /// Up to `may_wait` messages stay behind while a checkpoint is on its way.
    async fn flush(&mut self, may_wait: usize) -> Result<(), Error> {
        while !self.waiting.is_empty() {
            if self.is_full() {
                if let Some(call) = &mut self.call
                    && self.sent == self.messages.len()
                    && self.waiting.len() <= may_wait
                {
                    call.send_last(&ending(false)).await;
                    return Ok(());
                }
                self.end_segment(false).await?;
            }
            let message = self.waiting.pop_front().unwrap_or_default();
            self.segment_bytes += message.len().max(LEAST_MESSAGE_BYTES);
            self.messages.push(message);
            if let Err(error) = self.catch_up().await {
                self.recover(error).await?;
                // Only a checkpoint counts as progress, and a slow writer may not reach the next.
                self.end_segment(false).await?;
            }
        }
        Ok(())
    }

    /// Uploads that began together learn of each other only as they go, so a segment's limit may
    /// shrink. It never grows again, since the segment's end may have been sent.
    fn is_full(&mut self) -> bool {
        let uploads = self.open.0.load(Relaxed);
        let share = (SHARED_BYTES / uploads).max(LEAST_SEGMENT_BYTES);
        self.full_bytes = self.full_bytes.min(share);
        self.segment_bytes >= self.full_bytes
    }

    pub async fn finish(mut self) -> Result<Hashed, Error> {
        self.flush(0).await?;
        let (digest, extra_digests) = self.end_segment(true).await?;
        let digest = convert::digest(&digest)?;
        self.receipt.extra_digests = extras::of_message(&self.extra_algorithms, &extra_digests)?;
        Ok(Hashed {
            digest,
            receipt: self.receipt,
        })
    }

    pub async fn suspend(mut self) -> Result<(Checkpoint, Receipt), Error> {
        self.flush(0).await?;
        self.end_segment(false).await?;
        Ok((Checkpoint::from_bytes(&self.checkpoint)?, self.receipt))
    }

    /// Returns the digests, which are empty unless `finish`.
    async fn end_segment(&mut self, finish: bool) -> Result<(Bytes, Vec<ExtraDigest>), Error> {
        let reply = loop {
            match self.try_to_end(finish).await {
                Ok(reply) => break reply,
                Err(error) => self.recover(error).await?,
            }
        };
        let earlier = std::mem::replace(&mut self.receipt, convert::receipt!(reply));
        self.receipt.include(earlier);
        self.checkpoint = reply.checkpoint;
        self.messages.clear();
        self.segment_bytes = 0;
        self.full_bytes = SEGMENT_BYTES;
        self.attempts.progressed();
        Ok((reply.digest, reply.extra_digests))
    }

    async fn try_to_end(&mut self, finish: bool) -> Result<HashStreamResponse, Error> {
        self.catch_up().await?;
        let call = self.call.take().expect("catching up starts a call");
        let reply = call.close(&ending(finish)).await?;
        let names = reply.extra_digests.iter().map(|extra| &extra.algorithm);
        let counts = (
            self.request.expected_digests.len(),
            reply.expected_digest_count,
        );
        extras::check_answered(&self.extra_algorithms, names, counts)?;
        Ok(reply)
    }

    /// Starts a call if there is none, and sends what it has not had.
    async fn catch_up(&mut self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let call = match &mut self.call {
            Some(call) => call,
            none => {
                let mut call = Call::start(&self.remote, |mut stub| async move {
                    stub.hash_stream(stream::empty()).await
                });
                let first = HashStreamRequest {
                    algorithm: self.request.algorithms[0].to_string(),
                    backend: self.request.backend.clone(),
                    checkpoint: self.checkpoint.clone(),
                    extra_algorithms: extras::to_strings(&self.extra_algorithms),
                    expected_digests: extras::to_strings(&self.request.expected_digests),
                    ..Default::default()
                };
                call.send(Framed::message(&first)).await?;
                self.sent = 0;
                none.insert(call)
            }
        };
        while let Some(data) = self.messages.get(self.sent).cloned() {
            call.send(Framed::data(data)).await?;
            self.sent += 1;
        }
        Ok(())
    }

    async fn recover(&mut self, error: Error) -> Result<(), Error> {
        self.call = None;
        self.failure = self.attempts.after(error).await.err();
        self.failure.clone().map_or(Ok(()), Err)
    }
}

fn ending(finish: bool) -> HashStreamRequest {
    HashStreamRequest {
        finish,
        suspend: !finish,
        ..Default::default()
    }
}
