//! What buckets and web servers share: many requests at once, and two names for each chunk.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytes::Bytes;
use futures_util::future::try_join_all;
use hashlane_storage::{Download, Presence};
use tokio::{runtime::Handle, sync::Semaphore};

use super::interface::Held;
use crate::{ChunkFlaw, Entry, Error, compression::max_frame_bytes, id::ChunkForm};

/// Requests mostly wait, so the number of cores does not matter.
pub const REQUESTS_AT_ONCE: usize = 16;

pub struct Requests {
    runtime: Handle,
    permits: Semaphore,
    /// Whether the last chunk that was found was uncompressed. The next is likely to be too.
    prefers_plain: AtomicBool,
}

impl Requests {
    pub fn new(runtime: Handle) -> Self {
        Self {
            runtime,
            permits: Semaphore::new(REQUESTS_AT_ONCE),
            prefers_plain: AtomicBool::new(false),
        }
    }

    pub fn wait<T>(&self, request: impl Future<Output = Result<T, String>>) -> Result<T, Error> {
        self.runtime.block_on(request).map_err(Error::Request)
    }

    pub fn get(
        &self,
        entries: &[Entry],
        download: impl AsyncFn(&str, u64) -> Result<Download, String>,
    ) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        self.each(entries, async |entry, form| {
            let found =
                download(&entry.id.path_in(form), max_frame_bytes(entry.size_bytes)).await?;
            Ok(contents_of(found, entry).map(|data| Held { form, data }))
        })
    }

    pub fn look(
        &self,
        entries: &[Entry],
        look: impl AsyncFn(&str) -> Result<Presence, String>,
    ) -> Result<Vec<Presence>, Error> {
        let found = self.each(entries, async |entry, form| {
            Ok(match look(&entry.id.path_in(form)).await? {
                Presence::Missing => Err(ChunkFlaw::Missing),
                found => Ok(found),
            })
        })?;
        Ok(found
            .into_iter()
            .map(|found| found.unwrap_or(Presence::Missing))
            .collect())
    }

    /// Asks for each chunk in one form, and then in the other. Some servers refuse what they lack.
    pub fn each<T>(
        &self,
        entries: &[Entry],
        ask: impl AsyncFn(&Entry, ChunkForm) -> Result<Result<T, ChunkFlaw>, String>,
    ) -> Result<Vec<Result<T, ChunkFlaw>>, Error> {
        let in_either_form = async |entry| {
            let _permit = self.permits.acquire().await;
            let is_plain = self.prefers_plain.load(Relaxed);
            let [first, second] = [is_plain, !is_plain].map(|plain| {
                if plain {
                    ChunkForm::Plain
                } else {
                    ChunkForm::Compressed
                }
            });
            let found = ask(entry, first).await?;
            if !matches!(found, Err(ChunkFlaw::Missing | ChunkFlaw::Refused(_))) {
                return Ok(found);
            }
            let other = ask(entry, second).await?;
            if other.is_err() {
                return Ok(found);
            }
            self.prefers_plain.store(!is_plain, Relaxed);
            Ok(other)
        };
        self.wait(try_join_all(entries.iter().map(in_either_form)))
    }
}

pub fn contents_of(download: Download, entry: &Entry) -> Result<Bytes, ChunkFlaw> {
    match download {
        Download::Whole(data) => Ok(data),
        Download::Missing => Err(ChunkFlaw::Missing),
        Download::TooLong => Err(ChunkFlaw::TooLong(entry.size_bytes)),
        Download::Refused(words) => Err(ChunkFlaw::Refused(words)),
    }
}
