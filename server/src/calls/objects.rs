//! `HashObjects`.

use bytes::Bytes;
use hashlane_proto::v1::{self, HashObjectsRequest, HashObjectsResponse};
use hashlane_types::{Affixes, HashedObject, ObjectFailure, ObjectPage, Objects};
use tonic::Status;

use super::{
    hash::request_of,
    response::extra_digest,
    source_job::{AdmittedJob, text_or_bytes},
};
use crate::{
    admission::call::Call,
    reading::Reader,
    replying::{grpc::frame, pages::Replies, status::from_engine},
};

pub(super) async fn hash_objects(
    call: &Call,
    reader: Reader,
    replies: &Replies,
) -> Result<(), Status> {
    let fields: HashObjectsRequest = reader.only_list(Objects::MAX_PATHS).await?;
    let mut request = request_of(
        &fields.algorithm,
        &fields.backend,
        &fields.extra_algorithms,
        &[],
    )?;
    request.affixes =
        Affixes::new(&fields.data_prefix, &fields.data_suffix).map_err(from_engine)?;
    let names: Vec<_> = request.algorithms.iter().map(ToString::to_string).collect();
    // Each reply shows which of the newer fields were heeded.
    let heeded = HashObjectsResponse {
        algorithm: names[0].clone(),
        affix_bytes: request.affixes.len() as u32,
        exclude_count: fields.exclude.len() as u32,
        lists_links: !fields.skip_links,
        ..Default::default()
    };
    let reply = |page: ObjectPage, summary| {
        let objects = page.objects.into_iter();
        frame(&HashObjectsResponse {
            objects: objects.map(|object| on_wire(object, &names[1..])).collect(),
            summary,
            read_bytes: page.read_bytes,
            skipped_link_count: page.skipped_link_count,
            special_file_count: page.special_file_count,
            ..heeded.clone()
        })
    };
    let mut running = AdmittedJob::start(call, request, objects_of(fields)?).await?;
    while let Some(page) = running.next_page().await? {
        replies.send(call, reply(page, None)).await?;
    }
    let totals = running.job.summary();
    let summary = v1::ObjectSummary {
        object_count: totals.object_count,
        failed_count: totals.failed_count,
        size_bytes: totals.size_bytes,
        found_any: totals.found_any,
    };
    let mut last = ObjectPage::default();
    last.read_bytes = running.job.read_bytes();
    replies.send(call, reply(last, Some(summary))).await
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
    objects.exclude = request.exclude;
    objects.skip_links = request.skip_links;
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
            wire.digest = Bytes::copy_from_slice(main);
            wire.hex = main.to_string();
            wire.size_bytes = hashed.size_bytes;
            wire.part_count = hashed.part_count;
            wire.extra_digests = extras
                .iter()
                .zip(others)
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
