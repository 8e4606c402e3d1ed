//! A store in an S3-compatible bucket.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use hashlane_storage::Presence;

use super::{
    bucket_access::{BucketAccess, DELETIONS_AT_ONCE, PRUNE_MARK},
    bucket_claims::BucketClaims,
    bucket_pruning::BucketPruning,
    interface::{Claims, Held, NOTES, Pruning, ReadStore, Store},
    remote::{REQUESTS_AT_ONCE, Requests, contents_of},
};
use crate::{ChunkFlaw, ChunkId, Entry, Error, Readers, compression::max_frame_bytes};

/// Chunks under a prefix of a bucket, laid out as in a folder.
pub struct BucketStore(BucketAccess);

impl BucketStore {
    pub fn new(
        bucket: hashlane_storage::Bucket,
        runtime: tokio::runtime::Handle,
        warn: fn(&str),
    ) -> Self {
        Self(BucketAccess {
            bucket: Arc::new(bucket),
            requests: Requests::new(runtime),
            warn,
        })
    }
}

impl ReadStore for BucketStore {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        let BucketAccess {
            bucket, requests, ..
        } = &self.0;
        let found = requests.get(entries, async |name, limit| {
            bucket.download(name, limit).await
        })?;
        if found
            .iter()
            .any(|chunk| matches!(chunk, Err(ChunkFlaw::Refused(_))))
        {
            // With wrong keys this fails too, and then no chunk is to blame.
            requests.wait(bucket.look(PRUNE_MARK))?;
        }
        Ok(found)
    }

    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        self.0
            .requests
            .look(entries, async |name| self.0.bucket.look(name).await)
    }

    fn concurrency(&self) -> usize {
        REQUESTS_AT_ONCE
    }
}

impl Store for BucketStore {
    /// A prefix needs no creating, and the bucket's own policy says who may read it.
    fn create(&self, _: Readers) -> Result<bool, Error> {
        Ok(false)
    }

    fn frame(&self, entry: &Entry) -> Result<Result<Bytes, ChunkFlaw>, Error> {
        let name = entry.id.relative_path();
        let download = self
            .0
            .bucket
            .download(&name, max_frame_bytes(entry.size_bytes));
        Ok(contents_of(self.0.requests.wait(download)?, entry))
    }

    /// An upload that breaks off leaves no object, so it is enough that there is one.
    fn has(&self, entry: &Entry) -> Result<Result<(), ChunkFlaw>, Error> {
        Ok(
            match self
                .0
                .requests
                .wait(self.0.bucket.look(&entry.id.relative_path()))?
            {
                Presence::Missing => Err(ChunkFlaw::Missing),
                Presence::Sized(0) => Err(ChunkFlaw::Unreadable("it is empty".into())),
                Presence::Archived => Err(ChunkFlaw::Unreadable("it is archived".into())),
                Presence::Sized(_) | Presence::Unsized => Ok(()),
            },
        )
    }

    /// Two writers of one name write the same contents, so either may win.
    fn put(&self, id: &ChunkId, frame: Vec<u8>, _replace: bool) -> Result<(), Error> {
        self.0
            .requests
            .wait(self.0.bucket.upload(&id.relative_path(), frame))
    }

    /// An object is durable when its upload is answered.
    fn sync(&self) -> Result<(), Error> {
        Ok(())
    }

    fn list_notes(&self, start: &str) -> Result<Vec<(String, SystemTime)>, Error> {
        let mut notes = Vec::new();
        self.0.list(&note(start), |name, object| {
            let modified = object.modified.unwrap_or_else(SystemTime::now);
            notes.push((name[note("").len()..].into(), modified));
        })?;
        Ok(notes)
    }

    fn read_note(&self, name: &str) -> Result<Option<Bytes>, Error> {
        self.0.read(&note(name))
    }

    fn write_note(&self, name: &str, contents: Vec<u8>) -> Result<(), Error> {
        self.0
            .requests
            .wait(self.0.bucket.upload(&note(name), contents))
    }

    fn remove_notes(&self, names: &[String]) -> Result<(), Error> {
        let names: Vec<_> = names.iter().map(|name| note(name)).collect();
        names
            .chunks(DELETIONS_AT_ONCE)
            .try_for_each(|turn| self.0.requests.wait(self.0.bucket.delete(turn)))
    }

    fn is_versioned(&self) -> bool {
        self.0.bucket.is_versioned()
    }

    fn claims(&self) -> Box<dyn Claims + '_> {
        Box::new(BucketClaims::new(&self.0))
    }

    fn pruning(&self, grace: Duration) -> Result<Box<dyn Pruning + '_>, Error> {
        Ok(Box::new(BucketPruning::begin(&self.0, grace)?))
    }
}

fn note(name: &str) -> String {
    format!("{NOTES}/{name}")
}
