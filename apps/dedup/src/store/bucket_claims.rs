//! The claims of an `add` in a bucket.

use bytes::Bytes;
use hashlane_storage::{Presence, PutOutcome};
use tokio::time::timeout;

use super::{
    bucket_access::{BucketAccess, CLAIMS, MARK_LIFE, WHOLE, random_word},
    interface::{Claims, encode_ids},
};
use crate::{ChunkId, Error};

pub struct BucketClaims<'a> {
    access: &'a BucketAccess,
    prefix: String,
    /// The names of the claims so far, and all that they hold.
    parts: Vec<String>,
    ids: Vec<ChunkId>,
    dead_mark: Option<Bytes>,
}

impl<'a> BucketClaims<'a> {
    pub fn new(access: &'a BucketAccess) -> Self {
        Self {
            access,
            prefix: format!("{CLAIMS}{}-", random_word()),
            parts: Vec::new(),
            ids: Vec::new(),
            dead_mark: None,
        }
    }
}

impl Claims for BucketClaims<'_> {
    fn claim(&mut self, ids: &[ChunkId]) -> Result<(), Error> {
        let BucketAccess {
            bucket, requests, ..
        } = self.access;
        let name = format!("{}{:08}", self.prefix, self.parts.len());
        if requests.wait(bucket.try_upload(&name, encode_ids(ids), false))? == PutOutcome::Denied {
            let problem = "the service answered 403 Forbidden to a write; an add must write its claims there, or a prune could delete its chunks";
            return Err(Error::Unsafe(self.access.about(problem)));
        }
        self.parts.push(name);
        self.ids.extend(ids);
        self.dead_mark = self.access.wait_for_prune(self.dead_mark.as_ref())?;
        Ok(())
    }

    fn confirm(&mut self) -> Result<(), Error> {
        let Some(first) = self.parts.first().cloned() else {
            return Ok(());
        };
        // One more claim shows any later prune that it lives.
        let again = self.ids[0];
        self.claim(&[again])?;
        let found = self.access.requests.wait(self.access.bucket.look(&first))?;
        let problem = "this add paused for so long that a prune took it for dead; run it again";
        match found {
            Presence::Missing => Err(Error::Unsafe(self.access.about(problem))),
            _ => Ok(()),
        }
    }

    fn release(&mut self) {
        let BucketAccess {
            bucket, requests, ..
        } = self.access;
        // Keys need not allow the deletion, and a prune clears what is left.
        let join_parts = async {
            bucket
                .upload(&format!("{}{WHOLE}", self.prefix), encode_ids(&self.ids))
                .await?;
            bucket.delete(&self.parts).await
        };
        if !self.parts.is_empty() {
            let _ = requests.wait(async { Ok(timeout(MARK_LIFE, join_parts).await) });
        }
    }
}
