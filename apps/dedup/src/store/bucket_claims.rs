//! Claims in a bucket, which has no locks.
//!
//! An `add` writes a claim and then looks for a prune's mark. A prune writes its mark and then reads
//! the claims. So at least one sees the other: the prune spares the chunks, or the `add` waits.
//! A prune rewrites its mark as it goes, and deletes only just after that, so a mark that stays
//! unchanged is that of a dead prune.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant, SystemTime},
};

use bytes::Bytes;
use hashlane_storage::{Bucket, BucketListing, Download, Stored, Upload};
use tokio::time::timeout;

use super::{
    interface::{Claims, Listed, Pruning, decode_claim, encode_claim},
    remote::Requests,
};
use crate::{ChunkId, Error};

pub const PRUNE_MARK: &str = ".hashlane/prune";
/// A claim's name goes on with a random word for its `add`, and then its own number or `whole`.
const CLAIMS: &str = ".hashlane/add-";
/// It sorts after the numbers, so a listing that misses the parts finds the whole.
const WHOLE: &str = "whole";
/// A prune sends no deletion later than this after it began to write its mark.
const MARK_LIFE: Duration = Duration::from_secs(20);
/// A mark that is unchanged for this long is dead. It exceeds `MARK_LIFE`, for a deletion on its way.
const DEAD_MARK_AGE: Duration = Duration::from_secs(60);
const MARK_POLL: Duration = Duration::from_millis(250);
/// An unfinished `add` that has claimed nothing for this long counts as dead. If it is not, it fails.
const DEAD_ADD_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// A listing's times are rounded down to this.
const TIME_STEP: Duration = Duration::from_secs(1);
/// The most objects that one request deletes.
const DELETIONS_AT_ONCE: usize = 1000;
/// A prune gives up after so many turns in a row have failed, or outlasted their mark.
const MAX_TRIES: u32 = 6;

pub struct Objects {
    pub bucket: Arc<Bucket>,
    pub requests: Requests,
    pub warn: fn(&str),
}

impl Objects {
    fn read(&self, name: &str) -> Result<Option<Bytes>, Error> {
        match self
            .requests
            .wait(self.bucket.download(name, u32::MAX.into()))?
        {
            Download::Whole(data) => Ok(Some(data)),
            Download::Missing => Ok(None),
            _ => Err(Error::Request(
                self.about(&format!("{name} cannot be read")),
            )),
        }
    }

    fn list(&self, prefix: &str, mut each: impl FnMut(String, Stored)) -> Result<(), Error> {
        let mut listing = BucketListing::new(self.bucket.clone(), prefix.into(), Vec::new());
        let mut next = || {
            self.requests.wait(async {
                listing
                    .next_page()
                    .await
                    .map_err(|it| self.about(&it.to_string()))
            })
        };
        while let Some(page) = next()? {
            for object in page {
                each(String::from_utf8_lossy(&object.name).into(), object);
            }
        }
        Ok(())
    }

    /// Returns once there is no mark, or with that of a dead prune.
    fn wait_for_prune(&self, known_dead: Option<&Bytes>) -> Result<Option<Bytes>, Error> {
        let mut watched: Option<(Bytes, Instant)> = None;
        while let Some(mark) = self.read(PRUNE_MARK)? {
            match &watched {
                _ if known_dead == Some(&mark) => return Ok(Some(mark)),
                Some((old, since)) if *old == mark && since.elapsed() > DEAD_MARK_AGE => {
                    return Ok(Some(mark));
                }
                Some((old, _)) if *old == mark => {}
                Some(_) => watched = Some((mark, Instant::now())),
                None => {
                    (self.warn)(
                        &self.about("waiting for a prune to end, or for a minute if it was killed"),
                    );
                    watched = Some((mark, Instant::now()));
                }
            }
            sleep(MARK_POLL);
        }
        Ok(None)
    }

    fn about(&self, problem: &str) -> String {
        format!("{}: {problem}", self.bucket.address())
    }
}

fn random_word() -> String {
    format!("{:032x}", fastrand::u128(..))
}

pub struct BucketClaims<'a> {
    objects: &'a Objects,
    prefix: String,
    /// The names of the claims so far, and all that they hold.
    parts: Vec<String>,
    ids: Vec<ChunkId>,
    dead_mark: Option<Bytes>,
    /// Keys that only read can still index what the store has.
    is_denied: bool,
}

impl<'a> BucketClaims<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        Self {
            objects,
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
        let Objects {
            bucket,
            requests,
            warn,
        } = self.objects;
        let name = format!("{}{:08}", self.prefix, self.parts.len());
        if requests.wait(bucket.try_upload(&name, encode_claim(ids), false))? == Upload::Denied {
            warn(
                &self
                    .objects
                    .about("these keys may not write, so no prune must run beside this add"),
            );
            self.is_denied = true;
            return Ok(());
        }
        self.parts.push(name);
        self.ids.extend(ids);
        self.dead_mark = self.objects.wait_for_prune(self.dead_mark.as_ref())?;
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
            .objects
            .requests
            .wait(self.objects.bucket.size_of(&first))?;
        let problem = "this add paused for so long that a prune took it for dead; run it again";
        found
            .map(drop)
            .ok_or_else(|| Error::Unsafe(self.objects.about(problem)))
    }

    fn release(&mut self) {
        let Objects {
            bucket, requests, ..
        } = self.objects;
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

pub struct BucketPruning<'a> {
    objects: &'a Objects,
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
    pub fn begin(objects: &'a Objects, grace: Duration) -> Result<Self, Error> {
        let now = SystemTime::now();
        let is_older = |claims: &[(String, Stored)], age| {
            let age_of = |time| now.duration_since(time).unwrap_or_default();
            claims.iter().all(|(_, it)| {
                it.modified
                    .is_some_and(|time| age_of(time) >= age + TIME_STEP)
            })
        };
        let mut by_add = BTreeMap::<_, Vec<_>>::new();
        objects.list(CLAIMS, |name, claim| {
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
            (add, claims.into_iter().map(|it| it.0).collect())
        };
        Ok(Self {
            objects,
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
            self.objects.list(CLAIMS, |name, _| names.push(name))?;
            // An `add` that has woken up is not dead.
            self.expired
                .retain(|add, old| names.iter().all(|it| add_of(it) != add || old.contains(it)));
            names.retain(|name| {
                !self.read.contains(name) && !self.expired.contains_key(add_of(name))
            });
            let mut has_all = true;
            for name in names {
                match self.objects.read(&name)? {
                    Some(claim) => self.claimed.extend(decode_claim(&claim)),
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
        let Objects {
            bucket, requests, ..
        } = self.objects;
        let mark = random_word();
        if self.mark.is_none() && self.objects.wait_for_prune(None)?.is_none() {
            requests.wait(bucket.try_upload(PRUNE_MARK, mark.clone().into(), true))?;
            if self
                .objects
                .read(PRUNE_MARK)?
                .is_some_and(|found| found != mark)
            {
                return Err(Error::Unsafe(
                    self.objects.about("another prune is running"),
                ));
            }
        }
        self.mark = Some(mark.clone());
        requests.wait(bucket.upload(PRUNE_MARK, mark.into()))
    }

    /// `names` gives what to delete once the claims are known.
    fn delete_in_turn(&mut self, names: impl Fn(&Self) -> Vec<String>) -> Result<(), Error> {
        let Objects {
            bucket, requests, ..
        } = self.objects;
        let mut failure = self
            .objects
            .about("the service is too slow to prune safely; try again later");
        for tries in 0..MAX_TRIES {
            sleep(MARK_POLL * tries * tries);
            let deadline = Instant::now() + MARK_LIFE;
            self.write_mark()?;
            self.read_claims()?;
            let (names, left) = (
                names(self),
                deadline.saturating_duration_since(Instant::now()),
            );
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
    fn list(&mut self, each: &mut dyn FnMut(Listed)) -> Result<(), Error> {
        self.objects.list("", |name, object| {
            if let Some((id, form)) = ChunkId::at_path(&name) {
                let modified = object.modified.unwrap_or_else(SystemTime::now);
                each(Listed {
                    id,
                    form,
                    stored_bytes: object.size_bytes,
                    modified,
                });
            }
        })
    }

    fn delete(&mut self, mut chunks: Vec<Listed>, is_dry_run: bool) -> Result<Vec<Listed>, Error> {
        self.read_claims()?;
        chunks.retain(|it| it.modified <= self.cutoff && !self.claimed.contains(&it.id));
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
        let has_dead_mark = self.objects.read(PRUNE_MARK)?.is_some();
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
                let unclaimed = turn.iter().filter(|it| !this.claimed.contains(&it.id));
                unclaimed.map(|it| it.id.path_in(it.form)).collect()
            })?;
            turn.retain(|it| !self.claimed.contains(&it.id));
            deleted.append(&mut turn);
        }
        Ok(deleted)
    }
}

impl Drop for BucketPruning<'_> {
    fn drop(&mut self) {
        let is_own = |mark: &String| {
            self.objects
                .read(PRUNE_MARK)
                .is_ok_and(|found| found.is_some_and(|it| it == mark))
        };
        if !self.may_be_deleting && self.mark.as_ref().is_some_and(is_own) {
            // If this fails, the mark counts as dead within a minute.
            let _ = self
                .objects
                .requests
                .wait(self.objects.bucket.delete(&[PRUNE_MARK.into()]));
        }
    }
}
