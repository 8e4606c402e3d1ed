//! One stream as a `Chunk` call.

use std::{mem, sync::mpsc};

use bytes::Bytes;
use hashlane_engine::{Chunk, ChunkSummary, Chunker};
use hashlane_proto::v1::{self, ChunkInfo, ChunkRequest};
use tonic::{Response, Status};

use super::{MESSAGE_BYTES, Remote, call::Call, convert};
use crate::{Error, Options};

pub(crate) struct RemoteChunks {
    call: Call<ChunkRequest, v1::ChunkSummary>,
    /// The next request: at first it has the options.
    request: ChunkRequest,
    /// A task reads the pages as they come, so that sending can never wait for reading.
    pages: mpsc::Receiver<Vec<ChunkInfo>>,
}

impl RemoteChunks {
    pub fn new(remote: &Remote, options: &Options, chunker: Chunker, whole_digest: bool) -> Self {
        let (mut stub, (sender, pages)) = (remote.stub.clone(), mpsc::channel());
        let call = Call::start(&remote.runtime, |requests| async move {
            let mut replies = stub.chunk(requests).await?.into_inner();
            let mut summary = None;
            while let Some(page) = replies.message().await? {
                let _ = sender.send(page.chunks);
                summary = page.summary;
            }
            (summary.map(Response::new))
                .ok_or_else(|| Status::internal("the server sent no summary"))
        });
        let [min_bytes, average_bytes, max_bytes] = chunker.sizes().map(|size| size as u32);
        let request = ChunkRequest {
            algorithm: options.algorithm.to_string(),
            backend: options.backend.clone(),
            chunker: chunker.name().into(),
            min_bytes,
            average_bytes,
            max_bytes,
            whole_digest,
            ..ChunkRequest::default()
        };
        Self {
            call,
            request,
            pages,
        }
    }

    pub async fn write(&mut self, mut data: Bytes) -> Result<Vec<Chunk>, Error> {
        while !data.is_empty() {
            self.request.data = data.split_to(data.len().min(MESSAGE_BYTES));
            self.call.send(mem::take(&mut self.request)).await?;
        }
        arrived(&self.pages)
    }

    pub async fn finish(mut self) -> Result<(Vec<Chunk>, ChunkSummary), Error> {
        self.request.finish = true;
        self.call.send(self.request).await?;
        let reply = self.call.close().await?;
        let has_digest = !reply.digest.is_empty();
        let summary = ChunkSummary {
            chunk_count: reply.chunk_count,
            digest: has_digest
                .then(|| convert::digest(&reply.digest))
                .transpose()?,
            receipt: convert::receipt!(reply),
        };
        Ok((arrived(&self.pages)?, summary))
    }
}

fn arrived(pages: &mpsc::Receiver<Vec<ChunkInfo>>) -> Result<Vec<Chunk>, Error> {
    let chunk = |info: ChunkInfo| {
        Ok(Chunk {
            offset: info.offset,
            size_bytes: info.size_bytes,
            digest: convert::digest(&info.digest)?,
        })
    };
    pages.try_iter().flatten().map(chunk).collect()
}
