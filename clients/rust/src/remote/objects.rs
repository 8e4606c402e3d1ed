//! Hashes a source's objects in as many calls as it takes, each from where the last one stopped.

use std::{collections::VecDeque, iter};

use bytes::Bytes;
use hashlane_proto::v1::{self, HashObjectsRequest, HashObjectsResponse};
use hashlane_types::{
    HashedObject, ObjectDigests, ObjectError, ObjectFailure, ObjectPage, ObjectSummary, Objects,
    Request,
};
use tonic::{Code, Status, Streaming};

use super::{
    attempts::Attempts,
    convert::{self, bad_reply},
    extras,
    server::Remote,
};
use crate::{
    Error,
    error::{from_status, older_release},
};

/// Every server takes this much in one request, beside its options.
const PATHS_BYTES: usize = 240 * 1024;
/// A path's key and length, at most.
const PATH_HEADER_BYTES: usize = 8;

pub(crate) struct RemoteObjects {
    remote: Remote,
    request: Request,
    /// Its `start_after` is the last listed name that has a result.
    objects: Objects,
    /// The paths that have no result yet, unless the source is listed.
    paths: Option<VecDeque<Vec<u8>>>,
    call: Option<OpenCall>,
    attempts: Attempts,
    has_ended: bool,
    read_bytes: u64,
    pub summary: ObjectSummary,
}

struct OpenCall {
    pages: Streaming<HashObjectsResponse>,
    /// How many of the first remaining paths it was given.
    paths_left: usize,
    /// What earlier calls read.
    read_before: u64,
}

impl RemoteObjects {
    pub fn new(remote: &Remote, request: Request, mut objects: Objects) -> Self {
        let paths = objects.paths.take().map(VecDeque::from);
        Self {
            remote: remote.clone(),
            request,
            has_ended: false,
            objects,
            paths,
            call: None,
            attempts: remote.attempts(),
            read_bytes: 0,
            summary: ObjectSummary::default(),
        }
    }

    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Error> {
        // A request without paths would ask for the whole source.
        let has_no_paths =
            |job: &Self| job.call.is_none() && job.paths.as_ref().is_some_and(VecDeque::is_empty);
        while !self.has_ended && !has_no_paths(self) {
            match self.try_next_page().await {
                Ok(page) => return Ok(Some(page)),
                Err(error) => {
                    self.call = None;
                    self.attempts.after(error).await?;
                }
            }
        }
        Ok(None)
    }

    async fn try_next_page(&mut self) -> Result<ObjectPage, Error> {
        if self.call.is_none() {
            let fields = self.fields();
            let paths_left = fields.paths_bytes.len();
            let pages = self
                .remote
                .stub
                .clone()
                .hash_objects(fields)
                .await
                .map_err(explain)?
                .into_inner();
            self.call = Some(OpenCall {
                pages,
                paths_left,
                read_before: self.read_bytes,
            });
        }
        let call = self.call.as_mut().expect("it was just opened");
        let reply = loop {
            let reply = call.pages.message().await.map_err(explain)?;
            match reply.ok_or_else(|| bad_reply("no summary"))? {
                heartbeat if heartbeat == v1::HashObjectsResponse::default() => {}
                page => break page,
            }
        };
        if reply.algorithm.parse().ok() != Some(self.request.algorithms[0]) {
            return Err(bad_reply("another algorithm"));
        }
        if reply.affix_bytes as usize != self.request.affixes.len() {
            return Err(older_release("ignored the data's prefix and suffix"));
        }
        if reply.head_bytes != self.objects.head_bytes {
            return Err(older_release("ignored head_bytes"));
        }
        if reply.as_uploaded != self.objects.as_uploaded {
            return Err(older_release("ignored as_uploaded"));
        }
        if reply.exclude_count as usize != self.objects.exclude.len() {
            return Err(older_release("ignored exclude"));
        }
        if self.paths.is_none() && reply.lists_links == self.objects.skip_links {
            return Err(older_release("does not list links as asked"));
        }
        let mut page = ObjectPage::default();
        page.skipped_link_count = reply.skipped_link_count;
        page.special_file_count = reply.special_file_count;
        page.objects = reply
            .objects
            .into_iter()
            .map(|object| from_wire(object, &self.request))
            .collect::<Result<_, _>>()?;
        self.read_bytes = call.read_before.saturating_add(reply.read_bytes);
        page.read_bytes = self.read_bytes;
        if let Some(paths) = &mut self.paths {
            let is_sharded = self.objects.shard_count > 1;
            let mut given = paths.iter().take(call.paths_left);
            // The paths of other shards get no result.
            let mut is_next = |object: &HashedObject| match is_sharded {
                true => given.any(|path| *path == object.path),
                false => given.next() == Some(&object.path),
            };
            if !page.objects.iter().all(&mut is_next)
                || reply.summary.is_some() && !is_sharded && given.len() > 0
            {
                return Err(bad_reply("results that do not follow the paths"));
            }
            let left = if reply.summary.is_some() {
                0
            } else {
                given.len()
            };
            paths.drain(..std::mem::replace(&mut call.paths_left, left) - left);
        } else if let Some(last) = page.objects.last() {
            self.objects.start_after.clone_from(&last.path);
        }
        self.summary.add(&page);
        if reply.summary.is_some() || !page.objects.is_empty() {
            self.attempts.progressed();
        }
        if let Some(summary) = reply.summary {
            self.summary.found_any |= summary.found_any;
            self.call = None;
            self.has_ended = self.paths.is_none();
        }
        Ok(page)
    }

    fn fields(&self) -> HashObjectsRequest {
        let mut room = PATHS_BYTES;
        let fitting = self
            .paths
            .iter()
            .flatten()
            .take(Objects::MAX_PATHS)
            .map_while(|path| {
                room = room.checked_sub(path.len() + PATH_HEADER_BYTES)?;
                Some(Bytes::copy_from_slice(path))
            });
        HashObjectsRequest {
            algorithm: self.request.algorithms[0].to_string(),
            extra_algorithms: extras::to_strings(&self.request.algorithms[1..]),
            backend: self.request.backend.clone(),
            source: self.objects.source.clone(),
            paths_bytes: fitting.collect(),
            prefix_bytes: self.objects.prefix.clone().into(),
            start_after_bytes: self.objects.start_after.clone().into(),
            part_bytes: self.objects.part_bytes,
            shard_index: self.objects.shard_index,
            shard_count: self.objects.shard_count,
            data_prefix: self.request.affixes.prefix(),
            data_suffix: self.request.affixes.suffix(),
            exclude: self.objects.exclude.clone(),
            skip_links: self.objects.skip_links,
            head_bytes: self.objects.head_bytes,
            as_uploaded: self.objects.as_uploaded,
            ..Default::default()
        }
    }
}

fn explain(status: Status) -> Error {
    match status.code() {
        Code::Unimplemented => older_release("lacks HashObjects"),
        _ => from_status(status),
    }
}

fn from_wire(object: v1::HashedObject, request: &Request) -> Result<HashedObject, Error> {
    let kind = match object.failure() {
        v1::ObjectFailure::Missing => ObjectFailure::Missing,
        v1::ObjectFailure::Denied => ObjectFailure::Denied,
        v1::ObjectFailure::Folder => ObjectFailure::Folder,
        v1::ObjectFailure::Changed => ObjectFailure::Changed,
        _ => ObjectFailure::Other,
    };
    let outcome = if object.error.is_empty() {
        let names = object.extra_digests.iter().map(|extra| &extra.algorithm);
        extras::check_answered(&request.algorithms[1..], names, (0, 0))?;
        let digests = iter::once(&object.digest)
            .chain(object.extra_digests.iter().map(|extra| &extra.digest));
        Ok(ObjectDigests {
            size_bytes: object.size_bytes,
            digests: digests
                .map(|digest| convert::digest(digest))
                .collect::<Result<_, _>>()?,
            part_count: object.part_count,
            identity: (object.inode != 0).then_some((object.device, object.inode)),
        })
    } else {
        Err(ObjectError {
            kind,
            message: object.error,
        })
    };
    let path = match object.path_bytes.is_empty() {
        true => object.path.into(),
        false => object.path_bytes.into(),
    };
    Ok(HashedObject { path, outcome })
}
