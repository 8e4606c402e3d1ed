//! One stream as `Chunk` calls. A cut depends only on the data after the cut before it, so when a
//! call fails, the next starts from the last cut that the server confirmed.

use std::{collections::VecDeque, mem, sync::mpsc};

use bytes::{Buf, Bytes};
use futures_util::stream;
use hashlane_proto::v1::{self, ChunkInfo, ChunkRequest};
use hashlane_types::{Chunk, ChunkSummary, Cutting};
use tonic::{Response, Status};

use super::{
    attempts::Attempts,
    call::Call,
    convert,
    requests::Framed,
    server::{MESSAGE_BYTES, Remote},
};
use crate::{Error, retry::Retries};

type ChunkCall = Call<v1::ChunkSummary>;

pub(crate) struct RemoteChunks {
    remote: Remote,
    /// The first request of each call.
    options: ChunkRequest,
    attempts: Attempts,
    call: Option<ChunkCall>,
    /// A task reads the call's pages as they come, so that sending can never wait for reading.
    pages: mpsc::Receiver<Vec<ChunkInfo>>,
    /// Where the call's offsets count from.
    call_start: u64,
    /// The data since the last cut, as messages: those that the call has had, and the others.
    sent: VecDeque<Bytes>,
    unsent: VecDeque<Bytes>,
    written_bytes: u64,
    last_cut: u64,
    chunk_count: u64,
    /// Confirmed, and not yet returned.
    ready: Vec<Chunk>,
    /// No call starts before this much is written, unless the stream ends.
    start_at_bytes: u64,
}

impl RemoteChunks {
    pub fn new(remote: &Remote, cutting: &Cutting) -> Self {
        Self {
            remote: remote.clone(),
            options: first_request(cutting),
            attempts: Attempts::new(Retries::for_chunks(remote.retries), &remote.progress),
            call: None,
            pages: mpsc::channel().1,
            call_start: 0,
            sent: VecDeque::new(),
            unsent: VecDeque::new(),
            written_bytes: 0,
            last_cut: 0,
            chunk_count: 0,
            ready: Vec::new(),
            start_at_bytes: 1,
        }
    }

    pub async fn write(&mut self, mut data: Bytes) -> Result<Vec<Chunk>, Error> {
        self.written_bytes += data.len() as u64;
        while !data.is_empty() {
            self.unsent
                .push_back(data.split_to(data.len().min(MESSAGE_BYTES)));
        }
        while self.written_bytes >= self.start_at_bytes
            && let Err(error) = self.catch_up().await
        {
            self.recover(error).await?;
        }
        self.take_pages()?;
        Ok(mem::take(&mut self.ready))
    }

    pub async fn finish(mut self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        let reply = loop {
            match self.try_to_finish().await {
                Ok(reply) => break reply,
                Err(error) => self.recover(error).await?,
            }
        };
        self.take_pages()?;
        if self.last_cut != self.written_bytes {
            return Err(convert::bad_reply("too few chunks"));
        }
        let summary = summary_of(reply, self.chunk_count, self.written_bytes)?;
        Ok((self.ready, summary))
    }

    async fn try_to_finish(&mut self) -> Result<v1::ChunkSummary, Error> {
        self.catch_up().await?;
        let call = self.call.take().expect("catching up starts a call");
        let last = ChunkRequest {
            finish: true,
            ..ChunkRequest::default()
        };
        call.close(&last).await
    }

    /// Starts a call if there is none, and sends what it has not had.
    async fn catch_up(&mut self) -> Result<(), Error> {
        let call = match &mut self.call {
            Some(call) => call,
            none => {
                let (sender, pages) = mpsc::channel();
                self.pages = pages;
                self.call_start = self.last_cut;
                let call = none.insert(start_call(&self.remote, sender));
                call.send(Framed::message(&self.options)).await?;
                call
            }
        };
        while let Some(data) = self.unsent.pop_front() {
            self.sent.push_back(data.clone());
            call.send(Framed::data(data)).await?;
        }
        Ok(())
    }

    /// Prepares for another call, or gives the error back.
    async fn recover(&mut self, error: Error) -> Result<(), Error> {
        self.call = None;
        self.take_pages()?;
        self.pages = mpsc::channel().1;
        if self.options.whole_digest && self.last_cut > 0 {
            return Err(error);
        }
        self.sent.append(&mut self.unsent);
        mem::swap(&mut self.sent, &mut self.unsent);
        // This much is sure to give a cut, so a slow writer's every attempt makes progress.
        self.start_at_bytes = self.last_cut + u64::from(self.options.max_bytes);
        self.attempts.after(error).await
    }

    fn take_pages(&mut self) -> Result<(), Error> {
        let before = self.last_cut;
        while let Ok(page) = self.pages.try_recv() {
            page.iter().try_for_each(|chunk| self.confirm(chunk))?;
        }
        if self.last_cut > before {
            self.attempts.progressed();
        }
        Ok(())
    }

    /// Lets go of a chunk's data.
    fn confirm(&mut self, chunk: &ChunkInfo) -> Result<(), Error> {
        let misplaced = || convert::bad_reply("a chunk of the wrong place or size");
        if chunk.offset != self.last_cut - self.call_start || chunk.size_bytes == 0 {
            return Err(misplaced());
        }
        let mut left = chunk.size_bytes as usize;
        while left > 0 {
            let message = self.sent.front_mut().ok_or_else(misplaced)?;
            let taken = left.min(message.len());
            message.advance(taken);
            left -= taken;
            if message.is_empty() {
                self.sent.pop_front();
            }
        }
        self.ready.push(Chunk {
            offset: self.last_cut,
            size_bytes: chunk.size_bytes,
            digest: convert::digest(&chunk.digest)?,
        });
        self.last_cut += chunk.size_bytes;
        self.chunk_count += 1;
        Ok(())
    }
}

pub(super) fn first_request(cutting: &Cutting) -> ChunkRequest {
    let [min_bytes, average_bytes, max_bytes] = cutting.chunker.sizes().map(|size| size as u32);
    ChunkRequest {
        algorithm: cutting.algorithm.to_string(),
        backend: cutting.backend.clone(),
        chunker: cutting.chunker.name().into(),
        min_bytes,
        average_bytes,
        max_bytes,
        whole_digest: cutting.whole_digest,
        ..ChunkRequest::default()
    }
}

/// A call that has resumed counts only its own chunks, so the totals are given.
pub(super) fn summary_of(
    reply: v1::ChunkSummary,
    chunk_count: u64,
    size_bytes: u64,
) -> Result<ChunkSummary, Error> {
    let has_digest = !reply.digest.is_empty();
    let mut summary = ChunkSummary {
        chunk_count,
        digest: has_digest
            .then(|| convert::digest(&reply.digest))
            .transpose()?,
        receipt: convert::receipt!(reply),
    };
    summary.receipt.size_bytes = size_bytes;
    Ok(summary)
}

fn start_call(remote: &Remote, pages: mpsc::Sender<Vec<ChunkInfo>>) -> ChunkCall {
    Call::start(remote, |mut stub| async move {
        let mut replies = stub.chunk(stream::empty()).await?.into_inner();
        let mut summary = None;
        while let Some(page) = replies.message().await? {
            let _ = pages.send(page.chunks);
            summary = page.summary.or(summary);
        }
        summary
            .map(Response::new)
            .ok_or_else(|| Status::internal("the server sent no summary"))
    })
}
