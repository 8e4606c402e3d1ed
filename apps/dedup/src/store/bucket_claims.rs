//! The claims of an `add` in a bucket.

use bytes::Bytes;
use hashlane_storage::Upload;
use tokio::time::timeout;

use super::{
    bucket_access::{BucketAccess, CLAIMS, MARK_LIFE, WHOLE, random_word},
    interface::{Claims, encode_claim},
};
use crate::{ChunkId, Error};

pub struct BucketClaims<'a> {
    access: &'a BucketAccess,
    prefix: String,
    /// The names of the claims so far, and all that they hold.
    parts: Vec<String>,
    ids: Vec<ChunkId>,
    dead_mark: Option<Bytes>,
    /// Keys that only read can still index what the store has.
    is_denied: bool,
}

impl<'a> BucketClaims<'a> {
    pub fn new(access: &'a BucketAccess) -> Self {
        Self {
            access,
            prefix: format!("{CLAIMS}{}-", random_word()),
            parts: Vec::new(),
            ids: Vec::new(),
            dead_mark: None,
            is_denied: false,
        }
    }
}

impl Claims for BucketClaims<'_> {
    fn claim(&mut self, ids: &[ChunkId]) -> Result<(), Error> {
        if self.is_denied {
            return Ok(());
        }
        let BucketAccess {
            bucket,
            requests,
            warn,
        } = self.access;
        let name = format!("{}{:08}", self.prefix, self.parts.len());
        if requests.wait(bucket.try_upload(&name, encode_claim(ids), false))? == Upload::Denied {
            warn(
                &self
                    .access
                    .about("these keys may not write, so no prune must run beside this add"),
            );
            self.is_denied = true;
            return Ok(());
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
        let found = self
            .access
            .requests
            .wait(self.access.bucket.size_of(&first))?;
        let problem = "this add paused for so long that a prune took it for dead; run it again";
        found
            .map(drop)
            .ok_or_else(|| Error::Unsafe(self.access.about(problem)))
    }

    fn release(&mut self) {
        let BucketAccess {
            bucket, requests, ..
        } = self.access;
        // Keys need not allow the deletion, and a prune clears what is left.
        let join_parts = async {
            bucket
                .upload(&format!("{}{WHOLE}", self.prefix), encode_claim(&self.ids))
                .await?;
            bucket.delete(&self.parts).await
        };
        if !self.parts.is_empty() {
            let _ = requests.wait(async { Ok(timeout(MARK_LIFE, join_parts).await) });
        }
    }
}
