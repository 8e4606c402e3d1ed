//! Results as the replies have them.

use bytes::Bytes;
use hashlane_hashes::Digest;
use hashlane_types::{HashedObject, ObjectFailure, ObjectPage, ObjectSummary, Objects, Request};

use crate::v1::{self, ExtraDigest, HashObjectsResponse};

/// One more algorithm's digest of a message.
pub fn extra_digest(algorithm: String, digest: &Digest) -> ExtraDigest {
    ExtraDigest {
        algorithm,
        digest: Bytes::copy_from_slice(digest),
        hex: digest.to_string(),
    }
}

/// Makes the replies of one `HashObjects` call. Each shows which fields were heeded.
pub struct ObjectReplies {
    heeded: HashObjectsResponse,
    extra_algorithms: Vec<String>,
}

impl ObjectReplies {
    /// For a call that asks for this.
    pub fn new(request: &Request, objects: &Objects) -> Self {
        let mut names: Vec<_> = request.algorithms.iter().map(ToString::to_string).collect();
        Self {
            heeded: HashObjectsResponse {
                algorithm: names.remove(0),
                affix_bytes: request.affixes.len() as u32,
                exclude_count: objects.exclude.len() as u32,
                lists_links: !objects.skip_links,
                head_bytes: objects.head_bytes,
                as_uploaded: objects.as_uploaded,
                ..Default::default()
            },
            extra_algorithms: names,
        }
    }

    /// Any reply but the last.
    pub fn page(&self, page: ObjectPage) -> HashObjectsResponse {
        let objects = page.objects.into_iter();
        HashObjectsResponse {
            objects: objects
                .map(|object| on_wire(object, &self.extra_algorithms))
                .collect(),
            read_bytes: page.read_bytes,
            skipped_link_count: page.skipped_link_count,
            special_file_count: page.special_file_count,
            ..self.heeded.clone()
        }
    }

    /// The one that says that the job is complete.
    pub fn last(&self, totals: ObjectSummary, read_bytes: u64) -> HashObjectsResponse {
        let summary = v1::ObjectSummary {
            object_count: totals.object_count,
            failed_count: totals.failed_count,
            size_bytes: totals.size_bytes,
            found_any: totals.found_any,
        };
        HashObjectsResponse {
            summary: Some(summary),
            read_bytes,
            ..self.heeded.clone()
        }
    }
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
            (wire.device, wire.inode) = hashed.identity.unwrap_or_default();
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
