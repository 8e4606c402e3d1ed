//! What an `add` and a prune share in a bucket, which has no locks.
//!
//! An `add` writes a claim and then looks for a prune's mark. A prune writes its mark and then reads
//! the claims. So at least one sees the other: the prune spares the chunks, or the `add` waits.
//! A prune rewrites its mark as it goes, and deletes only just after that, so a mark that stays
//! unchanged is that of a dead prune.

use std::{
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant},
};

use bytes::Bytes;
use hashlane_storage::{Bucket, BucketListing, Download, Stored};

use super::remote::Requests;
use crate::Error;

pub const PRUNE_MARK: &str = ".hashlane/prune";
/// A claim's name goes on with a random word for its `add`, and then its own number or `whole`.
pub const CLAIMS: &str = ".hashlane/add-";
/// It sorts after the numbers, so a listing that misses the parts finds the whole.
pub const WHOLE: &str = "whole";
/// A prune sends no deletion later than this after it began to write its mark.
pub const MARK_LIFE: Duration = Duration::from_secs(20);
/// A mark that is unchanged for this long is dead. It exceeds `MARK_LIFE`, for a deletion on its way.
const DEAD_MARK_AGE: Duration = Duration::from_secs(60);
/// The most objects that one request deletes.
pub const DELETIONS_AT_ONCE: usize = 1000;
pub const MARK_POLL: Duration = Duration::from_millis(250);

pub struct BucketAccess {
    pub bucket: Arc<Bucket>,
    pub requests: Requests,
    pub warn: fn(&str),
}

impl BucketAccess {
    pub fn read(&self, name: &str) -> Result<Option<Bytes>, Error> {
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

    pub fn list(&self, prefix: &str, mut each: impl FnMut(String, Stored)) -> Result<(), Error> {
        let mut listing = BucketListing::new(self.bucket.clone(), prefix.into(), b"");
        let mut next = || {
            self.requests.wait(async {
                listing
                    .next_page()
                    .await
                    .map_err(|error| self.about(&error.to_string()))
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
    pub fn wait_for_prune(&self, known_dead: Option<&Bytes>) -> Result<Option<Bytes>, Error> {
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

    pub fn about(&self, problem: &str) -> String {
        format!("{}: {problem}", self.bucket.address())
    }
}

pub fn random_word() -> String {
    format!("{:032x}", fastrand::u128(..))
}
