//! One of the two places that are compared.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_files::{
    FileTask, Parts, Paths, Place, Shard, SourceServer, Trees, as_folder, name_in_source,
};
use hashlane_hashes::Algorithm;
use hashlane_storage::{Bucket, Checksum, Links, Source};

use crate::{
    contents::{Contents, Sum},
    finding::Progress,
    walk::{Listing, Walk},
};

/// The places of the sides, in every array that has one thing of each.
pub(super) const ORIGINAL: usize = 0;
pub(super) const COPY: usize = 1;

/// A folder of a source, which may be all of this machine or of a bucket.
pub struct Side<H> {
    /// As the user named it.
    pub label: String,
    /// Its place is a source, of this process or of a server.
    pub paths: Paths<H>,
    /// The folder's name there, which is empty for the whole source.
    pub folder: Vec<u8>,
    /// The patterns of `--exclude`.
    pub exclude: Vec<String>,
    /// What becomes of symbolic links.
    pub links: Links,
}

/// The name of a side itself is empty.
pub(super) fn path_of(name: &[u8]) -> PathBuf {
    OsStr::from_bytes(if name.is_empty() { b"." } else { name }).into()
}

/// What a listing's ETag says, if it may be an MD5.
pub(super) fn e_tag_of(listing: &Listing) -> Option<Contents> {
    let checksum = Checksum::of_e_tag(listing.e_tag.as_deref()?)?;
    Some(Contents {
        size_bytes: listing.size_bytes?,
        sums: vec![Sum::from(checksum)],
    })
}

impl<H: SourceServer> Side<H>
where
    anyhow::Error: From<H::Error>,
{
    fn source(&self) -> Option<&Source> {
        match &self.paths.place {
            Place::Source(source) => Some(source),
            _ => None,
        }
    }

    pub(super) fn is_remote(&self) -> bool {
        self.source().is_none()
    }

    pub(super) fn bucket(&self) -> Option<&Bucket> {
        self.source()?.bucket()
    }

    /// A file's name in the source.
    pub(super) fn whole_name(&self, name: &[u8]) -> Vec<u8> {
        [&as_folder(&self.folder), name].concat()
    }

    fn is_local(&self) -> bool {
        !self.is_remote() && self.bucket().is_none()
    }

    /// Whether a name is a symbolic link to one of the other side's files.
    pub(super) fn links_into(&self, other: &Self, name: &[u8]) -> bool {
        if !(self.is_local() && other.is_local()) {
            return false;
        }
        let path = path_of(&self.whole_name(name));
        let Ok(target) = path.read_link().and_then(|_| path.canonicalize()) else {
            return false;
        };
        let [own, others] = [self, other].map(|side| path_of(&side.folder));
        // One folder may lie inside the other, and then the inner one counts.
        target.starts_with(&others) && (!target.starts_with(&own) || others.starts_with(&own))
    }

    /// Says on which side a name has a fault.
    pub(super) fn about(&self, name: &[u8], cause: &str) -> String {
        match name {
            [] => format!("{}: {cause}", self.label),
            _ => format!("in {}: {cause}", self.label),
        }
    }

    pub(super) fn task(
        &self,
        id: usize,
        name: &[u8],
        algorithm: Algorithm,
        parts: Parts,
    ) -> FileTask {
        FileTask {
            id,
            source: self.source().cloned(),
            is_regular: true,
            ..FileTask::new(path_of(&self.whole_name(name)), vec![algorithm], parts)
        }
    }

    pub(super) async fn walk(&self, tell: &impl Fn(Progress) -> Result<()>) -> Result<Walk> {
        let trees = Trees {
            arguments: vec![path_of(&self.folder)],
            descends: true,
            exclude: self.exclude.clone(),
            links: self.links,
        };
        let start = as_folder(&self.folder);
        // A prefix with nothing below it comes back as the name of an object.
        let name_of = |path: &Path| {
            let name = name_in_source(path).strip_prefix(&start[..])?;
            (!name.is_empty()).then(|| name.to_vec())
        };
        let mut walk = Walk::default();
        let on_step = |step| walk.add(step, name_of)?.map_or(Ok(()), tell);
        let listed: Result<()> = self.paths.list(&trees, Shard::default(), on_step).await;
        listed.map_err(|error| error.context(self.label.clone()))?;
        Ok(walk)
    }
}
