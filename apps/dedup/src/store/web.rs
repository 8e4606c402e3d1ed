//! A store that a web server or a CDN serves.

use hashlane_storage::{Presence, Web};
use tokio::runtime::Handle;

use super::{
    interface::{Held, ReadStore},
    remote::Requests,
};
use crate::{ChunkFlaw, Entry, Error};

/// Each call has many requests under way, so a few calls keep every connection busy.
const CALLS_AT_ONCE: usize = 4;

pub struct WebStore {
    web: Web,
    requests: Requests,
}

impl WebStore {
    pub fn new(web: Web, runtime: Handle) -> Self {
        let requests = Requests::new(runtime);
        Self { web, requests }
    }
}

impl ReadStore for WebStore {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        self.requests.get(entries, async |name, limit| {
            self.web.download(name, limit).await
        })
    }

    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        self.requests
            .look(entries, async |name| self.web.look(name).await)
    }

    fn shows(&self, entries: &[Entry]) -> Result<Vec<bool>, Error> {
        let found = self.requests.each(entries, async |entry, form| {
            let is_shown = self.web.shows(&entry.id.path_in(form)).await?;
            Ok(is_shown.then_some(()).ok_or(ChunkFlaw::Missing))
        })?;
        Ok(found.iter().map(Result::is_ok).collect())
    }

    fn concurrency(&self) -> usize {
        CALLS_AT_ONCE
    }
}
