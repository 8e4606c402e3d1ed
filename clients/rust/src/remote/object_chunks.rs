//! Has a server cut an object of its source, in as many calls as it takes, each from the last cut.

use bytes::Bytes;
use futures_util::stream;
use hashlane_proto::v1::{ChunkRequest, ChunkResponse};
use hashlane_types::{Chunk, ChunkSummary, Cutting};
use tonic::Streaming;

use super::{
    attempts::Attempts,
    chunks::{first_request, summary_of},
    convert::{self, bad_reply},
    server::Remote,
};
use crate::{
    Error,
    error::{from_status, older_release},
};

pub(crate) struct RemoteObjectChunks {
    remote: Remote,
    /// That of the next call, whose `start_offset` is the last cut.
    request: ChunkRequest,
    pages: Option<Streaming<ChunkResponse>>,
    attempts: Attempts,
    chunk_count: u64,
    pub summary: Option<ChunkSummary>,
}

impl RemoteObjectChunks {
    pub fn new(remote: &Remote, cutting: &Cutting, source: &str, name: Vec<u8>) -> Self {
        Self {
            remote: remote.clone(),
            request: ChunkRequest {
                source: source.into(),
                path_bytes: name.into(),
                finish: true,
                ..first_request(cutting)
            },
            pages: None,
            attempts: remote.attempts(),
            chunk_count: 0,
            summary: None,
        }
    }

    pub async fn next_page(&mut self) -> Result<Option<Vec<Chunk>>, Error> {
        while self.summary.is_none() {
            let error = match self.try_next_page().await {
                Ok(page) => return Ok(Some(page)),
                Err(error) => error,
            };
            self.pages = None;
            let request = &self.request;
            if request.start_offset > 0 && (request.whole_digest || request.version.is_empty()) {
                return Err(error);
            }
            self.attempts.after(error).await?;
        }
        Ok(None)
    }

    async fn try_next_page(&mut self) -> Result<Vec<Chunk>, Error> {
        let pages = match &mut self.pages {
            Some(pages) => pages,
            none => {
                let requests = stream::iter([self.request.clone()]);
                let call = self.remote.stub.clone().chunk(requests).await;
                none.insert(call.map_err(from_status)?.into_inner())
            }
        };
        let reply = loop {
            match pages.message().await.map_err(from_status)? {
                None => return Err(bad_reply("no summary")),
                Some(heartbeat) if heartbeat == ChunkResponse::default() => {}
                Some(reply) => break reply,
            }
        };
        if reply.source != self.request.source {
            return Err(older_release("ignored the source"));
        }
        let mut chunks = Vec::with_capacity(reply.chunks.len());
        let mut end = self.request.start_offset;
        for chunk in reply.chunks {
            if chunk.offset != end
                || !(1..=self.request.max_bytes.into()).contains(&chunk.size_bytes)
            {
                return Err(bad_reply("a chunk of the wrong place or size"));
            }
            end += chunk.size_bytes;
            chunks.push(Chunk {
                offset: chunk.offset,
                size_bytes: chunk.size_bytes,
                digest: convert::digest(&chunk.digest)?,
            });
        }
        if !chunks.is_empty() {
            self.request.start_offset = end;
            self.request.version = Bytes::copy_from_slice(&reply.version);
            self.chunk_count += chunks.len() as u64;
            self.attempts.progressed();
        }
        if let Some(summary) = reply.summary {
            if summary.size_bytes != end {
                return Err(bad_reply("too few chunks"));
            }
            self.summary = Some(summary_of(summary, self.chunk_count, end)?);
            self.attempts.progressed();
            // A call that is left unread would count as cancelled.
            let _ = pages.message().await;
        }
        Ok(chunks)
    }
}
