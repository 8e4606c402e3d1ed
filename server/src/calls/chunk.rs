//! `Chunk`.

use bytes::Bytes;
use hashlane_proto::v1::{ChunkInfo, ChunkRequest, ChunkResponse, ChunkSummary};
use tonic::Status;

use super::{response::with_receipt, upload::ClientStream};
use crate::{
    admission::call::Call,
    reading::Reader,
    replying::{grpc::frame, pages::Replies, status::from_engine},
};

pub(super) async fn chunk(call: &Call, reader: Reader, replies: &Replies) -> Result<(), Status> {
    let mut upload = ClientStream::<ChunkRequest>::begin(reader).await?;
    let options = &upload.options;
    let algorithm = upload.from.algorithm();
    let chunker = options.to_chunker().map_err(from_engine)?;
    let stream =
        call.engine
            .open_chunks(algorithm, &options.backend, chunker, options.whole_digest);
    let mut stream = stream.map_err(from_engine)?;

    let mut ended = false;
    while !(ended && stream.is_idle()) {
        upload
            .reader
            .retain(stream.held_bytes(), !stream.is_idle())?;
        tokio::select! {
            // Reading first makes for full lanes and long pages.
            biased;
            data = upload.next(), if !ended && !stream.is_full() => match data? {
                Some(segments) => stream.write(segments).await.map_err(from_engine)?,
                None => {
                    ended = true;
                    stream.end();
                }
            },
            page = stream.next_page(), if !stream.is_idle() => {
                let chunks = page.map_err(from_engine)?.iter().map(chunk_info).collect();
                replies.send(call, frame(&ChunkResponse { chunks, summary: None })).await?;
            }
        }
    }

    let summary = stream.summary().await.map_err(from_engine)?;
    let digest = summary.digest.as_deref().unwrap_or_default();
    let summary = Some(with_receipt!(summary.receipt => ChunkSummary {
        digest: Bytes::copy_from_slice(digest),
        hex: summary.digest.map(|digest| digest.to_string()).unwrap_or_default(),
        chunk_count: summary.chunk_count,
    }));
    let chunks = Vec::new();
    replies
        .send(call, frame(&ChunkResponse { chunks, summary }))
        .await
}

fn chunk_info(chunk: &hashlane_engine::Chunk) -> ChunkInfo {
    ChunkInfo {
        offset: chunk.offset,
        size_bytes: chunk.size_bytes,
        digest: Bytes::copy_from_slice(&chunk.digest),
    }
}
