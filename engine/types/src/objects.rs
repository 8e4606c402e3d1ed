//! Which objects of a source to hash, and what comes of each.

use hashlane_hashes::Digest;

use crate::{Error, Request};

/// Some objects of a source. A name is relative to it, and has `/` between folders.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Objects {
    /// The source's name.
    pub source: String,
    /// The objects, in the order of their results. With `None`, the source is listed in byte order.
    pub paths: Option<Vec<Vec<u8>>>,
    /// What the listed names start with.
    pub prefix: Vec<u8>,
    /// What the listed names come after.
    pub start_after: Vec<u8>,
    /// The size of the parts whose digests are joined and hashed, or 0 for a digest of the whole.
    pub part_bytes: u64,
    /// With parts: whether an object smaller than one stays whole, and so does a CRC-64/NVME, as in S3.
    pub as_uploaded: bool,
    /// Only so many bytes at the start of each object are hashed. Its size is still that of the whole.
    pub head_bytes: Option<u64>,
    /// The shard to take, from 0.
    pub shard_index: u32,
    /// How many shards there are. With 0, every name is taken.
    pub shard_count: u32,
    /// Patterns for what a listing leaves out. They see a name from the last `/` of the prefix on.
    pub exclude: Vec<String>,
    /// Whether a listing leaves out the symbolic links to files.
    pub skip_links: bool,
}

impl Objects {
    /// The least size of a part. The digests of smaller ones would tell too much, too cheaply.
    pub const MIN_PART_BYTES: u64 = 1 << 20;
    /// The most parts of one object, as in S3.
    pub const MAX_PARTS: u32 = 10_000;
    /// The most paths in one call to a server. The client makes as many calls as it needs.
    pub const MAX_PATHS: usize = 10_000;
    /// The longest name.
    pub const MAX_NAME_BYTES: usize = 4096;
    /// The most that the patterns of one call may have together.
    pub const MAX_EXCLUDE_BYTES: usize = 16_384;

    /// Those whose names start with the prefix. For a folder, end it with `/`.
    pub fn under(source: impl Into<String>, prefix: impl Into<Vec<u8>>) -> Self {
        Self {
            source: source.into(),
            prefix: prefix.into(),
            ..Self::default()
        }
    }

    /// Those with these names.
    pub fn named(source: impl Into<String>, paths: impl IntoIterator<Item: Into<Vec<u8>>>) -> Self {
        Self {
            paths: Some(paths.into_iter().map(Into::into).collect()),
            ..Self::under(source, "")
        }
    }

    /// Continues a listing from the last name that it gave.
    #[must_use]
    pub fn after(mut self, name: impl Into<Vec<u8>>) -> Self {
        self.start_after = name.into();
        self
    }

    /// Leaves out of a listing the files and folders that match, as `--exclude` does.
    #[must_use]
    pub fn excluding(mut self, patterns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.exclude.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Leaves every symbolic link out of a listing.
    #[must_use]
    pub fn without_links(mut self) -> Self {
        self.skip_links = true;
        self
    }

    /// Takes one of `count` shards, which together have each name once.
    #[must_use]
    pub fn shard(mut self, index: u32, count: u32) -> Self {
        self.shard_index = index;
        self.shard_count = count;
        self
    }

    /// Gives S3's multipart ETags and composite checksums, for parts of this size.
    #[must_use]
    pub fn in_parts(mut self, part_bytes: u64) -> Self {
        self.part_bytes = part_bytes;
        self
    }

    /// Refuses what no source could answer.
    pub fn check(&self) -> Result<(), Error> {
        let Self {
            shard_index,
            shard_count,
            part_bytes,
            ..
        } = *self;
        let bounds = [&self.prefix, &self.start_after];
        let longest = self
            .paths
            .iter()
            .flatten()
            .chain(bounds)
            .map(Vec::len)
            .max()
            .unwrap_or(0);
        let exclude_bytes: usize = self.exclude.iter().map(String::len).sum();
        let problem = if self.paths.is_some() && bounds.iter().any(|bound| !bound.is_empty()) {
            "paths go with neither a prefix nor start_after".into()
        } else if shard_index >= shard_count.max(1) {
            format!(
                "shard_index is {shard_index}, and must be below shard_count, which is {shard_count}"
            )
        } else if (1..Self::MIN_PART_BYTES).contains(&part_bytes) {
            format!(
                "part_bytes is {part_bytes}, and must be at least {}",
                Self::MIN_PART_BYTES
            )
        } else if part_bytes > 0 && self.head_bytes.is_some() {
            "part_bytes and head_bytes do not go together".into()
        } else if part_bytes == 0 && self.as_uploaded {
            "as_uploaded needs part_bytes".into()
        } else if self.paths.is_some() && (self.skip_links || !self.exclude.is_empty()) {
            "paths go with neither exclude nor skip_links".into()
        } else if exclude_bytes > Self::MAX_EXCLUDE_BYTES {
            format!(
                "the patterns have {exclude_bytes} bytes, and the most is {}",
                Self::MAX_EXCLUDE_BYTES
            )
        } else if longest > Self::MAX_NAME_BYTES {
            format!(
                "a name has {longest} bytes, and the most is {}",
                Self::MAX_NAME_BYTES
            )
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }

    /// Also refuses a request that does not go with them.
    #[doc(hidden)]
    pub fn check_for(&self, request: &Request) -> Result<(), Error> {
        let problem = if !request.expected_digests.is_empty() {
            "objects take no expected digests"
        } else if self.part_bytes > 0 && !request.affixes.is_empty() {
            "parts go with no prefix or suffix of the data"
        } else {
            return request.start().and_then(|_| self.check());
        };
        Err(Error::Invalid(problem.into()))
    }
}

/// The result for one object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HashedObject {
    /// Its name, which may not be UTF-8. That of a folder which could not be listed ends in `/`.
    pub path: Vec<u8>,
    /// Its digests, or why it has none.
    pub outcome: Result<ObjectDigests, ObjectError>,
}

/// The digests of an object that was read whole and unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectDigests {
    /// The object's size.
    pub size_bytes: u64,
    /// One for each algorithm, in the order of the request.
    pub digests: Vec<Digest>,
    /// 0 unless parts were asked for.
    pub part_count: u32,
    /// With a head, of a file: its device and inode, which its hard links share.
    pub identity: Option<(u64, u64)>,
}

/// Why one object has no digests.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ObjectError {
    /// What a program can tell.
    pub kind: ObjectFailure,
    /// The cause, without the object's name.
    pub message: String,
}

/// The kind of an [`ObjectError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectFailure {
    /// There is no such object.
    Missing,
    /// It may not be read, or its name leads out of the source.
    Denied,
    /// It is a folder.
    Folder,
    /// It changed while it was read.
    Changed,
    /// Anything else.
    Other,
}

/// The next results of a job.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ObjectPage {
    /// There may be none, while large objects are being read.
    pub objects: Vec<HashedObject>,
    /// What the job has read so far, unfinished objects and repeated reads included.
    pub read_bytes: u64,
    /// The links that the listing passed over here, since they lead to no file in the source.
    pub skipped_link_count: u64,
    /// The pipes, sockets and devices that it passed over.
    pub special_file_count: u64,
}

/// The totals of a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectSummary {
    /// The results, failed ones included.
    pub object_count: u64,
    /// The results without digests.
    pub failed_count: u64,
    /// The size of the objects that have digests.
    pub size_bytes: u64,
    /// Whether there was any name at all, in this shard or another. Those that were left out count,
    /// and so does the folder that the prefix names.
    pub found_any: bool,
    /// The links that the listing passed over, since they lead to no file in the source.
    pub skipped_link_count: u64,
    /// The pipes, sockets and devices that it passed over.
    pub special_file_count: u64,
}

impl ObjectSummary {
    /// Counts one more page.
    #[doc(hidden)]
    pub fn add(&mut self, page: &ObjectPage) {
        self.skipped_link_count = self
            .skipped_link_count
            .saturating_add(page.skipped_link_count);
        self.special_file_count = self
            .special_file_count
            .saturating_add(page.special_file_count);
        for object in &page.objects {
            self.found_any = true;
            self.object_count += 1;
            match &object.outcome {
                Ok(hashed) => self.size_bytes = self.size_bytes.saturating_add(hashed.size_bytes),
                Err(_) => self.failed_count += 1,
            }
        }
    }
}
