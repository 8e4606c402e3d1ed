//! `HashObjects`.

use bytes::Bytes;
use hashlane_engine::Wanted;
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::{self, HashObjectsRequest, HashObjectsResponse};
use hashlane_types::{Affixes, HashedObject, ObjectFailure, Objects};
use tonic::Status;

use super::{
    response::extra_digest,
    source_job::{SourceJob, text_or_bytes},
};
use crate::{
    admission::call::Call,
    reading::Reader,
    replying::{
        grpc::frame,
        pages::Replies,
        status::{algorithm_or, from_engine},
    },
};

pub(super) async fn hash_objects(
    call: &Call,
    reader: Reader,
    replies: &Replies,
) -> Result<(), Status> {
    let request: HashObjectsRequest = reader.only_list(Objects::MAX_PATHS).await?;
    let algorithm = algorithm_or(&request.algorithm, Algorithm::default())?;
    let wanted = Wanted::parse(&request.extra_algorithms, &[]).map_err(from_engine)?;
    let start = wanted.start(algorithm).map_err(from_engine)?;
    let extras: Vec<_> = (start.extra_algorithms().iter().map(ToString::to_string)).collect();
    let (backend, objects) = (request.backend.clone(), objects_of(request)?);
    let affix_bytes = objects.affixes.len() as u32;
    let mut running = SourceJob::start(call, start, &backend, objects).await?;
    let reply = |read_bytes, objects, summary| {
        frame(&HashObjectsResponse {
            objects,
            summary,
            read_bytes,
            algorithm: algorithm.to_string(),
            affix_bytes,
        })
    };
    while let Some(page) = running.next_page().await? {
        let objects = (page.objects.into_iter().map(|it| on_wire(it, &extras))).collect();
        (replies.send(call, reply(page.read_bytes, objects, None))).await?;
    }
    let totals = running.job.summary();
    let summary = v1::ObjectSummary {
        object_count: totals.object_count,
        failed_count: totals.failed_count,
        size_bytes: totals.size_bytes,
        found_any: totals.found_any,
    };
    let last = reply(running.job.read_bytes(), Vec::new(), Some(summary));
    replies.send(call, last).await
}

fn objects_of(request: HashObjectsRequest) -> Result<Objects, Status> {
    let prefix = text_or_bytes("prefix", request.prefix.into(), request.prefix_bytes.into())?;
    let start_after = text_or_bytes(
        "start_after",
        request.start_after.into(),
        request.start_after_bytes.into(),
    )?;
    let paths: Vec<Vec<u8>> = text_or_bytes(
        "paths",
        request.paths.into_iter().map(Vec::from).collect(),
        request.paths_bytes.into_iter().map(Vec::from).collect(),
    )?;
    if paths.len() > Objects::MAX_PATHS {
        return Err(Status::invalid_argument(format!(
            "the request has over {} paths; split it",
            Objects::MAX_PATHS
        )));
    }
    let mut objects = Objects::under(request.source, prefix)
        .after(start_after)
        .in_parts(request.part_bytes)
        .shard(request.shard_index, request.shard_count);
    objects.paths = Some(paths).filter(|paths| !paths.is_empty());
    objects.affixes =
        Affixes::new(&request.data_prefix, &request.data_suffix).map_err(from_engine)?;
    Ok(objects)
}

fn on_wire(object: HashedObject, extras: &[String]) -> v1::HashedObject {
    let mut wire = v1::HashedObject::default();
    match String::from_utf8(object.path) {
        Ok(path) => wire.path = path,
        Err(error) => {
            wire.path = String::from_utf8_lossy(error.as_bytes()).into();
            wire.path_bytes = error.into_bytes().into();
        }
    }
    match object.outcome {
        Ok(hashed) => {
            let (main, others) = hashed
                .digests
                .split_first()
                .expect("a job has an algorithm");
            (wire.digest, wire.hex) = (Bytes::copy_from_slice(main), main.to_string());
            (wire.size_bytes, wire.part_count) = (hashed.size_bytes, hashed.part_count);
            wire.extra_digests = (extras.iter().zip(others))
                .map(|(algorithm, digest)| extra_digest(algorithm.clone(), digest))
                .collect();
        }
        Err(error) => {
            wire.error = error.message;
            wire.set_failure(match error.kind {
                ObjectFailure::Missing => v1::ObjectFailure::Missing,
                ObjectFailure::Denied => v1::ObjectFailure::Denied,
                ObjectFailure::Folder => v1::ObjectFailure::Folder,
                ObjectFailure::Changed => v1::ObjectFailure::Changed,
                _ => v1::ObjectFailure::Other,
            });
        }
    }
    wire
}
