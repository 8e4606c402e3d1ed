use bytes::Bytes;
#[cfg(feature = "engine")]
use hashlane_engine::ChunkStream;
use hashlane_types::{Chunk, ChunkSummary};

use crate::{Error, error::refuse_if, remote::RemoteChunks};

/// A stream that is being cut into chunks. Dropping it cancels the work.
pub struct ChunkUpload {
    sink: ChunkSink,
    /// A write that failed or was dropped may have lost data or chunks.
    is_broken: bool,
}

enum ChunkSink {
    #[cfg(feature = "engine")]
    Local(Box<ChunkStream>),
    Remote(Box<RemoteChunks>),
}

impl ChunkUpload {
    #[cfg(feature = "engine")]
    pub(crate) fn local(stream: ChunkStream) -> Self {
        Self {
            sink: ChunkSink::Local(Box::new(stream)),
            is_broken: false,
        }
    }

    pub(crate) fn remote(chunks: RemoteChunks) -> Self {
        Self {
            sink: ChunkSink::Remote(Box::new(chunks)),
            is_broken: false,
        }
    }

    /// Appends data, and returns the next chunks that are ready. They lag by a few MiB.
    /// If it fails, or its future is dropped, so does all that follows.
    pub async fn write(&mut self, data: impl Into<Bytes>) -> Result<Vec<Chunk>, Error> {
        self.check()?;
        self.is_broken = true;
        let chunks = match &mut self.sink {
            #[cfg(feature = "engine")]
            ChunkSink::Local(stream) => local::write(stream, data.into()).await?,
            ChunkSink::Remote(remote) => remote.write(data.into()).await?,
        };
        self.is_broken = false;
        Ok(chunks)
    }

    fn check(&self) -> Result<(), Error> {
        refuse_if(
            self.is_broken,
            "an earlier write did not complete; start a new upload",
        )
    }

    /// Ends the stream, and returns the remaining chunks.
    pub async fn finish(self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        self.check()?;
        match self.sink {
            #[cfg(feature = "engine")]
            ChunkSink::Local(stream) => Ok(local::finish(*stream).await?),
            ChunkSink::Remote(remote) => remote.finish().await,
        }
    }
}

#[cfg(feature = "engine")]
mod local {
    use bytes::Bytes;
    use futures_util::FutureExt;
    use hashlane_engine::{Chunk, ChunkStream, ChunkSummary, Error};

    pub async fn write(stream: &mut ChunkStream, data: Bytes) -> Result<Vec<Chunk>, Error> {
        stream.write([data]).await?;
        let mut chunks = stream
            .next_page()
            .now_or_never()
            .unwrap_or(Ok(Vec::new()))?;
        while stream.is_full() {
            chunks.extend(stream.next_page().await?);
        }
        Ok(chunks)
    }

    pub async fn finish(mut stream: ChunkStream) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        stream.end();
        let mut chunks = Vec::new();
        while !stream.is_idle() {
            chunks.extend(stream.next_page().await?);
        }
        Ok((chunks, stream.summary().await?))
    }
}
