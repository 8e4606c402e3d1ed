//! The asynchronous client, for threads that also read, write and compress.

use bytes::Bytes;
use hashlane_client::{Client, Options};
use tokio::runtime::Handle;

use crate::{ChunkId, Error, Naming};

/// The most data that a server takes in one request.
pub const REQUEST_BYTES: usize = 4 << 20;

/// What cuts and hashes: a server, or an engine in this process.
#[derive(Clone)]
pub struct Hasher {
    pub(crate) client: Client,
    pub(crate) runtime: Handle,
    backend: String,
}

impl Hasher {
    /// The runtime must have threads of its own. An empty backend means `auto`.
    pub fn new(client: Client, runtime: Handle, backend: impl Into<String>) -> Self {
        let backend = backend.into();
        Self {
            client,
            runtime,
            backend,
        }
    }

    pub(crate) fn options(&self, naming: Naming) -> Options {
        Options::new(naming.algorithm()).on(&self.backend)
    }

    /// Chunks that fit one request share the lanes.
    pub(crate) fn ids(&self, naming: Naming, chunks: Vec<Bytes>) -> Result<Vec<ChunkId>, Error> {
        let (options, count) = (self.options(naming), chunks.len());
        let digests = self.runtime.block_on(async {
            if (1..=REQUEST_BYTES).contains(&chunks.iter().map(Bytes::len).sum()) {
                return Ok(self.client.hash_batch(&options, chunks).await?.digests);
            }
            let mut digests = Vec::new();
            for chunk in chunks {
                let mut upload = self.client.upload(&options)?;
                upload.write(chunk).await?;
                digests.push(upload.finish().await?.digest);
            }
            Ok::<_, Error>(digests)
        })?;
        if digests.len() != count {
            return Err(Error::Reply("the wrong number of digests"));
        }
        digests.iter().map(ChunkId::from_digest).collect()
    }
}
