//! The sources of a client that hashes in its own process.

use std::collections::BTreeMap;

use hashlane_engine::Engine;
use hashlane_files::{Job, Place, SharedReaders};
use hashlane_hashes::Quoted;
use hashlane_storage::Source;
use hashlane_types::Objects;

use crate::{Error, ErrorKind, ObjectPages, Options, objects::Work};

#[derive(Clone, Default)]
pub(crate) struct OwnSources {
    by_name: BTreeMap<String, Source>,
    readers: SharedReaders,
}

impl OwnSources {
    pub fn add(&mut self, name: &str, source: Source) {
        self.by_name.insert(name.into(), source);
    }

    pub fn names(&self) -> Vec<String> {
        self.by_name.keys().cloned().collect()
    }

    pub fn hash(
        &self,
        engine: &Engine,
        options: &Options,
        objects: Objects,
    ) -> Result<ObjectPages, Error> {
        let unknown = || {
            Error::new(
                ErrorKind::NotFound,
                format!(
                    "unknown source {}; add it with with_source",
                    Quoted(&objects.source)
                ),
            )
        };
        let place = Place {
            engine: engine.clone(),
            source: self
                .by_name
                .get(&objects.source)
                .ok_or_else(unknown)?
                .clone(),
            readers: self.readers.clone(),
            on_read: Box::new(|_| Box::pin(async {})),
        };
        let start = options.wanted().start(options.algorithm)?;
        let job = Job::new(place, start, &options.backend, objects)?;
        Ok(ObjectPages(Work::Local(Box::new(job))))
    }
}
