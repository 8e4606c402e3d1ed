use bytes::Bytes;
use futures_util::FutureExt;
use hashlane_engine::{Chunk, ChunkStream, ChunkSummary};

use crate::{Error, remote::RemoteChunks};

/// A stream that is being cut into chunks. Dropping it cancels the work.
pub struct ChunkUpload(Sink);

enum Sink {
    Local(Box<ChunkStream>),
    Remote(RemoteChunks),
}

impl ChunkUpload {
    pub(crate) fn local(stream: ChunkStream) -> Self {
        Self(Sink::Local(Box::new(stream)))
    }

    pub(crate) fn remote(chunks: RemoteChunks) -> Self {
        Self(Sink::Remote(chunks))
    }

    /// Appends data, and returns the next chunks that are ready. They lag by a few MiB.
    pub async fn write(&mut self, data: impl Into<Bytes>) -> Result<Vec<Chunk>, Error> {
        let stream = match &mut self.0 {
            Sink::Local(stream) => stream,
            Sink::Remote(remote) => return remote.write(data.into()).await,
        };
        stream.write(data.into()).await?;
        let mut chunks = stream
            .next_page()
            .now_or_never()
            .unwrap_or(Ok(Vec::new()))?;
        while stream.is_full() {
            chunks.extend(stream.next_page().await?);
        }
        Ok(chunks)
    }

    /// Ends the stream, and returns the remaining chunks.
    pub async fn finish(self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        let mut stream = match self.0 {
            Sink::Local(stream) => stream,
            Sink::Remote(remote) => return remote.finish().await,
        };
        stream.end();
        let mut chunks = Vec::new();
        while !stream.is_idle() {
            chunks.extend(stream.next_page().await?);
        }
        Ok((chunks, stream.summary().await?))
    }
}
