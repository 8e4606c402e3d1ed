//! The engine as the [`Hasher`] of a request.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use bytes::Bytes;
use hashlane_types::{
    Checkpoint, Chunk, ChunkSink, ChunkSummary, Cutter, Cutting, Error, ErrorKind, Hashed,
    HashedBatch, Hasher, Receipt, Request, Segments, Sink,
};

use crate::{ChunkStream, Engine, Stream};

impl Hasher for Engine {
    type Error = Error;
    type Sink = Stream;

    fn sink(&self, request: &Request, from: &Checkpoint) -> Result<Stream, Error> {
        self.resume(from, &request.backend)
    }

    async fn hash_items(&self, request: &Request, items: Vec<Bytes>) -> Result<HashedBatch, Error> {
        let (first, others) = request
            .algorithms
            .split_first()
            .expect("it has an algorithm");
        self.hash_batch_with(*first, others, &request.backend, items)
            .await
    }

    fn is_busy(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::LimitExceeded
    }
}

impl Sink for Stream {
    type Error = Error;

    fn append(&mut self, data: impl Segments) -> impl Future<Output = Result<(), Error>> + Send {
        self.write(data)
    }

    fn end(self, data: impl Segments) -> impl Future<Output = Result<Hashed, Error>> + Send {
        self.finish_with(data)
    }

    fn pause(self) -> impl Future<Output = Result<(Checkpoint, Receipt), Error>> + Send {
        self.suspend()
    }
}

impl Cutter for Engine {
    type Chunks = ChunkStream;

    fn chunk_sink(&self, cutting: &Cutting) -> Result<ChunkStream, Error> {
        self.open_chunks(
            cutting.algorithm,
            &cutting.backend,
            cutting.chunker,
            cutting.whole_digest,
        )
    }
}

impl ChunkSink for ChunkStream {
    type Error = Error;

    async fn push(&mut self, data: Bytes) -> Result<Vec<Chunk>, Error> {
        self.write([data]).await?;
        let mut chunks = match pin!(self.next_page()).poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(page) => page?,
            Poll::Pending => Vec::new(),
        };
        while self.is_full() {
            chunks.extend(self.next_page().await?);
        }
        Ok(chunks)
    }

    async fn close(mut self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        self.end();
        let mut chunks = Vec::new();
        while !self.is_idle() {
            chunks.extend(self.next_page().await?);
        }
        Ok((chunks, self.summary().await?))
    }
}
