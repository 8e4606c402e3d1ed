//! Lets a later process go on in the middle of a large file.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::TryStreamExt;
use hashlane_hashes::Digest;
use hashlane_storage::Object;
use hashlane_types::{Checkpoint, Hasher, Message};
use sha2::{Digest as _, Sha256};

use super::{Digests, ranges_of};
use crate::{
    parts::Parts,
    pipeline::{Error, Reading},
};

/// It stands for one version of one file, and for what is computed of it.
pub type BookmarkKey = [u8; 16];

/// Keeps how far the files in hand have been hashed. It is called on any thread.
pub trait Bookmarks: Send + Sync {
    /// How much of a file's time may be lost.
    fn period(&self) -> Duration;

    /// The latest that an earlier process has kept.
    fn find(&self, key: BookmarkKey) -> Option<Checkpoint>;

    /// It may be dropped.
    fn keep(&self, key: BookmarkKey, checkpoint: &Checkpoint);
}

/// The place in one file.
pub(super) struct Bookmark {
    all: Arc<dyn Bookmarks>,
    key: BookmarkKey,
    /// Where this process starts.
    pub start: Checkpoint,
    kept_at: Instant,
}

impl Bookmark {
    pub fn is_due(&self) -> bool {
        self.kept_at.elapsed() >= self.all.period()
    }
}

impl<H: Hasher> Digests<H> {
    /// `None` if none are kept, or if nothing would show that the file has changed.
    pub(super) fn bookmark(&self, object: &Object, reading: &Reading) -> Option<Bookmark> {
        let all = reading.bookmarks.clone()?;
        let is_possible = match self.parts {
            Parts::Whole => true,
            Parts::Of(_) | Parts::Uneven(_) => self.request.algorithms.len() == 1,
            _ => false,
        };
        if !is_possible || self.takes_only_whole_messages || !self.request.affixes.is_empty() {
            return None;
        }
        // The files of /proc state a size of 0.
        let size_bytes = object.size_bytes().filter(|&size| size > 0)?;
        let names: Vec<_> = self
            .request
            .algorithms
            .iter()
            .map(ToString::to_string)
            .collect();
        let part_sizes = self.parts.sizes_in(size_bytes).ok()?;
        let mut key = Sha256::new();
        for field in [
            object.address(),
            &object.version()?,
            names.join(",").as_bytes(),
        ] {
            key.update(Sha256::digest(field));
        }
        part_sizes
            .iter()
            .for_each(|size| key.update(size.to_be_bytes()));
        let key = *key.finalize().first_chunk().expect("it has 32 bytes");
        Some(Bookmark {
            start: all.find(key).or_else(|| self.request.start().ok())?,
            all,
            key,
            kept_at: Instant::now(),
        })
    }

    /// Keeps the message's state, and gives the message back.
    pub(super) async fn mark(
        &self,
        bookmark: &mut Bookmark,
        message: Message<H::Sink>,
    ) -> Result<Message<H::Sink>, Error<H::Error>> {
        let (checkpoint, _) = message.suspend().await.map_err(Error::Hasher)?;
        bookmark.all.keep(bookmark.key, &checkpoint);
        bookmark.kept_at = Instant::now();
        self.resume(&checkpoint).await
    }

    /// The digest of the parts' digests. The state of that message says how many parts are done.
    pub(super) async fn parts_from(
        self: Arc<Self>,
        mut bookmark: Bookmark,
        object: Object,
        sizes: &[u64],
        reading: Arc<Reading>,
    ) -> Result<Vec<Digest>, Error<H::Error>> {
        let done_count =
            bookmark.start.size_bytes() as usize / self.request.algorithms[0].digest_bytes();
        let rest = ranges_of(sizes).into_iter().skip(done_count).collect();
        let mut parts = self.parts_side_by_side(object, rest, reading);
        let mut joined = self.resume(&bookmark.start).await?;
        while let Some(part) = parts.try_next().await? {
            joined
                .write([Bytes::copy_from_slice(&part[0])])
                .await
                .map_err(Error::Hasher)?;
            if bookmark.is_due() {
                joined = self.mark(&mut bookmark, joined).await?;
            }
        }
        Ok(joined.finish([]).await.map_err(Error::Hasher)?.digests())
    }
}
