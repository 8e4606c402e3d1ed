//! `Chunk`, of an upload or of an object in a source.

use bytes::{Buf, Bytes};
use hashlane_engine::{Chunk, Engine};
use hashlane_files::{ChunkJob, ChunkedObject, Error, FileCutter};
use hashlane_proto::v1::{ChunkInfo, ChunkRequest, ChunkResponse, ChunkSummary};
use hashlane_types::{Cutter, Cutting};
use tonic::Status;

use super::{
    response::with_receipt,
    source_job::{Admission, from_job, from_object},
    upload::ClientStream,
};
use crate::{
    admission::call::Call,
    reading::Reader,
    replying::{grpc::frame, pages::Replies, status::from_engine},
};

/// What one range of an object holds beside its greatest chunk: its window, and its chunks' digests.
const RANGE_BYTES: usize = 6 << 20;

pub(super) async fn chunk(call: &Call, reader: Reader, replies: &Replies) -> Result<(), Status> {
    let upload = ClientStream::<ChunkRequest>::begin(reader).await?;
    let cutting = upload.options.cutting().map_err(from_engine)?;
    match upload.options.object_name().map_err(from_engine)? {
        None => of_upload(call, upload, &cutting, replies).await,
        Some(name) => Box::pin(of_object(call, upload, cutting, name, replies)).await,
    }
}

async fn of_upload(
    call: &Call,
    mut upload: ClientStream<ChunkRequest>,
    cutting: &Cutting,
    replies: &Replies,
) -> Result<(), Status> {
    let mut stream = call.engine.chunk_sink(cutting).map_err(from_engine)?;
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
            chunks = stream.next_page(), if !stream.is_idle() => {
                replies.send(call, frame(&page(&chunks.map_err(from_engine)?))).await?;
            }
        }
    }
    let summary = stream.summary().await.map_err(from_engine)?;
    replies.send(call, frame(&last_page(summary))).await
}

async fn of_object(
    call: &Call,
    mut requests: ClientStream<ChunkRequest>,
    cutting: Cutting,
    name: Vec<u8>,
    replies: &Replies,
) -> Result<(), Status> {
    // It is the object's size that is expected, and not that of the requests' data.
    let expected_size_bytes = requests.options.expected_size_bytes.take();
    while let Some(data) = requests.next().await? {
        if data.has_remaining() {
            return Err(Status::invalid_argument("a source goes with no data"));
        }
    }
    let options = requests.options;
    drop(requests.reader);

    let range_bytes = RANGE_BYTES + cutting.chunker.sizes()[2];
    let admission = Admission::to(call, &options.source, range_bytes).await?;
    let useful = FileCutter::<Engine>::useful_ranges(&call.engine.backends());
    let mut spare = call.charge();
    let has_room = |ranges: &usize| spare.try_set_spare((ranges - 1) * range_bytes);
    let ranges = (1..=useful).rev().find(has_room).unwrap_or(1);
    let object = ChunkedObject {
        start_offset: options.start_offset,
        version: options.version.into(),
        expected_size_bytes,
        ..ChunkedObject::new(admission.served.source.clone(), name.clone())
    };
    let cutter = FileCutter::new(call.engine.clone(), cutting, ranges);
    let mut job = ChunkJob::new(cutter, object, admission.sponsor.clone());
    {
        // Its reading and cutting spread over the pool, and hold up no connection.
        let _in_pool = call.state.pool.enter();
        job.start();
    }

    let counters = &admission.served.counters;
    let explain = |error| match error {
        Error::Source(hashlane_storage::Error::File(error)) => {
            counters.failed.inc();
            from_object(&name, &error.into())
        }
        error => from_job(error),
    };
    let of_source = |reply, job: &ChunkJob<_>| {
        frame(&ChunkResponse {
            source: options.source.clone(),
            version: Bytes::copy_from_slice(job.version()),
            ..reply
        })
    };
    while let Some(chunks) = job.next_page().await.map_err(explain)? {
        admission.served.check_answers()?;
        replies.send(call, of_source(page(&chunks), &job)).await?;
    }
    counters.hashed.inc();
    let summary = job.summary().expect("it has ended well").clone();
    replies
        .send(call, of_source(last_page(summary), &job))
        .await
}

fn page(chunks: &[Chunk]) -> ChunkResponse {
    let on_wire = |chunk: &Chunk| ChunkInfo {
        offset: chunk.offset,
        size_bytes: chunk.size_bytes,
        digest: Bytes::copy_from_slice(&chunk.digest),
    };
    ChunkResponse {
        chunks: chunks.iter().map(on_wire).collect(),
        ..Default::default()
    }
}

fn last_page(summary: hashlane_engine::ChunkSummary) -> ChunkResponse {
    let digest = summary.digest.as_deref().unwrap_or_default();
    let summary = Some(with_receipt!(summary.receipt => ChunkSummary {
        digest: Bytes::copy_from_slice(digest),
        hex: summary.digest.map(|digest| digest.to_string()).unwrap_or_default(),
        chunk_count: summary.chunk_count,
    }));
    ChunkResponse {
        summary,
        ..Default::default()
    }
}
