//! Pruning a bucket, around the claims in it.

use std::{
    collections::{BTreeMap, HashSet},
    thread::sleep,
    time::{Duration, Instant, SystemTime},
};

use hashlane_storage::Stored;
use tokio::time::timeout;

use super::{
    bucket_access::{
        BucketAccess, CLAIMS, DELETIONS_AT_ONCE, MARK_LIFE, MARK_POLL, PRUNE_MARK, WHOLE,
        random_word,
    },
    interface::{ListedChunk, Pruning, decode_ids},
};
use crate::{ChunkId, Error};

/// An unfinished `add` that has claimed nothing for this long counts as dead. If it is not, it fails.
const DEAD_ADD_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// A listing's times are rounded down to this.
const TIME_STEP: Duration = Duration::from_secs(1);
/// A prune gives up after so many turns in a row have failed, or outlasted their mark.
const MAX_TRIES: u32 = 6;

pub struct BucketPruning<'a> {
    access: &'a BucketAccess,
    cutoff: SystemTime,
    /// The claims that were over when the prune began, by the prefix of their `add`.
    expired: BTreeMap<String, Vec<String>>,
    /// Those that it has read, and all that they hold.
    read: HashSet<String>,
    claimed: HashSet<ChunkId>,
    /// What it last wrote as its mark.
    mark: Option<String>,
    /// Whether a deletion had no answer. It may yet take effect, so the mark must stay.
    may_be_deleting: bool,
}

impl<'a> BucketPruning<'a> {
    pub fn begin(access: &'a BucketAccess, grace: Duration) -> Result<Self, Error> {
        let now = SystemTime::now();
        let is_older = |claims: &[(String, Stored)], age| {
            let age_of = |time| now.duration_since(time).unwrap_or_default();
            claims.iter().all(|(_, claim)| {
                claim
                    .modified
                    .is_some_and(|time| age_of(time) >= age + TIME_STEP)
            })
        };
        let mut by_add = BTreeMap::<_, Vec<_>>::new();
        access.list(CLAIMS, |name, claim| {
            by_add
                .entry(add_of(&name).to_string())
                .or_default()
                .push((name, claim))
        })?;
        by_add.retain(
            |_, claims| match claims.iter().any(|(name, _)| name.ends_with(WHOLE)) {
                true => is_older(claims, grace),
                false => is_older(claims, grace.max(DEAD_ADD_AGE)),
            },
        );
        let names = |(add, claims): (_, Vec<(String, _)>)| {
            (add, claims.into_iter().map(|(name, _)| name).collect())
        };
        Ok(Self {
            access,
            cutoff: now.checked_sub(grace).unwrap_or(SystemTime::UNIX_EPOCH),
            expired: by_add.into_iter().map(names).collect(),
            read: HashSet::new(),
            claimed: HashSet::new(),
            mark: None,
            may_be_deleting: false,
        })
    }

    fn read_claims(&mut self) -> Result<(), Error> {
        loop {
            let mut names = Vec::new();
            self.access.list(CLAIMS, |name, _| names.push(name))?;
            // An `add` that has woken up is not dead.
            self.expired.retain(|add, old| {
                names
                    .iter()
                    .all(|name| add_of(name) != add || old.contains(name))
            });
            names.retain(|name| {
                !self.read.contains(name) && !self.expired.contains_key(add_of(name))
            });
            let mut has_all = true;
            for name in names {
                match self.access.read(&name)? {
                    Some(claim) => self.claimed.extend(decode_ids(&claim)),
                    // Its `add` has just joined its parts.
                    None => has_all = false,
                }
                self.read.insert(name);
            }
            if has_all {
                return Ok(());
            }
        }
    }

    fn write_mark(&mut self) -> Result<(), Error> {
        let BucketAccess {
            bucket, requests, ..
        } = self.access;
        let mark = random_word();
        if self.mark.is_none() && self.access.wait_for_prune(None)?.is_none() {
            requests.wait(bucket.try_upload(PRUNE_MARK, mark.clone().into(), true))?;
            if self
                .access
                .read(PRUNE_MARK)?
                .is_some_and(|found| found != mark)
            {
                return Err(Error::Unsafe(self.access.about("another prune is running")));
            }
        }
        self.mark = Some(mark.clone());
        requests.wait(bucket.upload(PRUNE_MARK, mark.into()))
    }

    /// `names` gives what to delete once the claims are known.
    fn delete_in_turn(&mut self, names: impl Fn(&Self) -> Vec<String>) -> Result<(), Error> {
        let BucketAccess {
            bucket, requests, ..
        } = self.access;
        let mut failure = self
            .access
            .about("the service is too slow to prune safely; try again later");
        for tries in 0..MAX_TRIES {
            sleep(MARK_POLL * tries * tries);
            let deadline = Instant::now() + MARK_LIFE;
            self.write_mark()?;
            self.read_claims()?;
            let names = names(self);
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                continue;
            }
            match requests.wait(async { Ok(timeout(left, bucket.delete(&names)).await) })? {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(cause)) => failure = cause,
                Err(_) => {}
            }
            self.may_be_deleting = true;
        }
        Err(Error::Request(failure))
    }
}

fn add_of(claim: &str) -> &str {
    claim.rsplit_once('-').map_or(claim, |(add, _)| add)
}

impl Pruning for BucketPruning<'_> {
    fn is_recent(&self, time: SystemTime) -> bool {
        time + TIME_STEP > self.cutoff
    }

    fn list(&mut self, each: &mut dyn FnMut(ListedChunk)) -> Result<(), Error> {
        self.access.list("", |name, object| {
            if let Some((id, form)) = ChunkId::at_path(&name) {
                let modified = object.modified.unwrap_or_else(SystemTime::now);
                each(ListedChunk {
                    id,
                    form,
                    stored_bytes: object.size_bytes,
                    modified,
                });
            }
        })
    }

    fn delete(
        &mut self,
        mut chunks: Vec<ListedChunk>,
        is_dry_run: bool,
    ) -> Result<Vec<ListedChunk>, Error> {
        self.read_claims()?;
        chunks.retain(|chunk| chunk.modified <= self.cutoff && !self.claimed.contains(&chunk.id));
        if is_dry_run {
            return Ok(chunks);
        }
        // They go first, so that an `add` that was taken for dead finds out.
        let expired = |this: &Self| -> Vec<_> {
            this.expired
                .values()
                .flatten()
                .take(DELETIONS_AT_ONCE)
                .cloned()
                .collect()
        };
        let has_dead_mark = self.access.read(PRUNE_MARK)?.is_some();
        if has_dead_mark && self.expired.is_empty() {
            self.write_mark()?;
        }
        while !self.expired.is_empty() {
            self.delete_in_turn(expired)?;
            let gone: HashSet<_> = expired(self).into_iter().collect();
            self.expired.retain(|_, names| {
                names.retain(|name| !gone.contains(name));
                !names.is_empty()
            });
        }
        let mut deleted = Vec::new();
        while !chunks.is_empty() {
            let mut turn = chunks.split_off(chunks.len().saturating_sub(DELETIONS_AT_ONCE));
            self.delete_in_turn(|this| {
                let unclaimed = turn
                    .iter()
                    .filter(|chunk| !this.claimed.contains(&chunk.id));
                unclaimed
                    .map(|chunk| chunk.id.path_in(chunk.form))
                    .collect()
            })?;
            turn.retain(|chunk| !self.claimed.contains(&chunk.id));
            deleted.append(&mut turn);
        }
        Ok(deleted)
    }
}

impl Drop for BucketPruning<'_> {
    fn drop(&mut self) {
        let is_own = |mark: &String| {
            self.access
                .read(PRUNE_MARK)
                .is_ok_and(|found| found.is_some_and(|content| content == mark))
        };
        if !self.may_be_deleting && self.mark.as_ref().is_some_and(is_own) {
            // If this fails, the mark counts as dead within a minute.
            let _ = self
                .access
                .requests
                .wait(self.access.bucket.delete(&[PRUNE_MARK.into()]));
        }
    }
}
