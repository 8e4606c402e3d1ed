use bytes::Bytes;
#[cfg(feature = "engine")]
use hashlane_engine::ChunkStream;
use hashlane_types::{Chunk, ChunkSink, ChunkSummary};

use crate::{Error, error::refuse_if, remote::RemoteChunks};

/// A stream that is being cut into chunks. Dropping it cancels the work.
pub struct ChunkUpload {
    sink: Receiver,
    /// A write that failed or was dropped may have lost data or chunks.
    is_broken: bool,
}

enum Receiver {
    #[cfg(feature = "engine")]
    Local(Box<ChunkStream>),
    Remote(Box<RemoteChunks>),
}

impl ChunkUpload {
    #[cfg(feature = "engine")]
    pub(crate) fn local(stream: ChunkStream) -> Self {
        Self {
            sink: Receiver::Local(Box::new(stream)),
            is_broken: false,
        }
    }

    pub(crate) fn remote(chunks: RemoteChunks) -> Self {
        Self {
            sink: Receiver::Remote(Box::new(chunks)),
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
            Receiver::Local(stream) => stream.push(data.into()).await?,
            Receiver::Remote(remote) => remote.write(data.into()).await?,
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
            Receiver::Local(stream) => Ok(stream.close().await?),
            Receiver::Remote(remote) => remote.finish().await,
        }
    }
}

#[doc(hidden)]
impl ChunkSink for ChunkUpload {
    type Error = Error;

    async fn push(&mut self, data: Bytes) -> Result<Vec<Chunk>, Error> {
        self.write(data).await
    }

    async fn close(self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        self.finish().await
    }
}
