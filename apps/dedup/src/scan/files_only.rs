//! Finds identical files by reading as little as it can: sizes, then samples, then the whole of
//! those that are still alike. Only that last step ever calls two files equal.

use std::{io::ErrorKind, mem, path::Path, sync::Arc};

use hashlane_client::{Algorithm, ObjectDigests};
use hashlane_files::{Event, FileTask, Parts, Paths, Place, Reading, SmallFile, Work};
use hashlane_storage::{Facts, Object};
use hashlane_types::is_auto;

use super::{
    Found, READERS, Scan, Seen,
    found::{Key, key_of},
};
use crate::Error;

const SAMPLE_BYTES: u64 = 1024;
/// So many tasks are held at once.
const ROUND_FILES: usize = 8192;

/// The work of reading no file.
struct Sizes;

impl Work for Sizes {
    type Output = Facts;
    type Error = Error;

    fn head_bytes(&self) -> Option<u64> {
        Some(0)
    }

    async fn of_small(&self, files: Vec<SmallFile>) -> Result<Vec<Facts>, Error> {
        Ok(files.iter().map(|file| file.facts).collect())
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        _: Arc<Reading>,
    ) -> Result<Facts, hashlane_files::Error<Error>> {
        let why = "it is not a regular file, so it has no size to compare";
        let size_bytes = object.size_bytes();
        Ok(Facts {
            size_bytes: size_bytes
                .ok_or_else(|| hashlane_storage::Error::of_file(ErrorKind::Other, why))?,
            identity: None,
        })
    }
}

impl Scan<'_> {
    /// Finds the identical files, and cuts no chunks.
    pub async fn files_only(mut self) -> Result<Found, Error> {
        let mut found = self.sizes().await?;
        found.keep_shared();
        // A sample only rules files out, so a CRC will do. But a named backend may have none.
        let of_samples = match is_auto(&self.paths.request.backend) {
            true => Algorithm::named("crc32c"),
            false => self.algorithm(),
        };
        self.hash(&mut found, of_samples, Parts::Head(SAMPLE_BYTES))
            .await?;
        found.keep_shared();
        self.hash(&mut found, self.algorithm(), Parts::Whole)
            .await?;
        found.sort_by_contents();
        Ok(found)
    }

    async fn sizes(&mut self) -> Result<Found, Error> {
        let Self { paths, trees, .. } = *self;
        let mut found = Found::default();
        let mut seen = Seen::default();
        let mut add = |path: &Path, facts: Facts| {
            if seen.is_new(path, facts.identity) {
                found.add(path, facts.size_bytes, Key::default(), false);
            }
        };
        let all = Box::new(|_: &_| true);
        if let Place::Server(_) = paths.place {
            let paths = Paths {
                parts: Parts::Head(0),
                ..paths.clone()
            };
            let work = paths.digests(&paths.request.algorithms, paths.parts.clone());
            let mut on_event = |event| {
                if let Some((path, file)) = self.file_of::<ObjectDigests>(event) {
                    add(
                        &path,
                        Facts {
                            size_bytes: file.size_bytes,
                            identity: file.identity,
                        },
                    );
                }
                Ok::<_, Error>(())
            };
            paths.hash_trees(trees, all, work, &mut on_event).await?;
        } else {
            let mut on_event = |event| {
                if let Some((path, facts)) = self.file_of(event) {
                    add(&path, facts);
                }
                Ok::<_, Error>(())
            };
            paths
                .work_on_trees(trees, all, Arc::new(Sizes), READERS, &mut on_event)
                .await?;
        }
        Ok(found)
    }

    /// Gives each file its digest as its key, and drops it if that fails.
    async fn hash(
        &mut self,
        found: &mut Found,
        algorithm: Algorithm,
        parts: Parts,
    ) -> Result<(), Error> {
        let mut records = mem::take(&mut found.records);
        for round in records.chunks_mut(ROUND_FILES) {
            let tasks = round.iter().map(|record| FileTask {
                is_regular: true,
                ..FileTask::new(found.path_of(record).into(), vec![algorithm], parts.clone())
            });
            let tasks = tasks.collect();
            let mut due = round.iter_mut();
            let paths = self.paths;
            let mut on_event = |event| {
                let Event::File(task, outcome) = event else {
                    return Ok(());
                };
                let FileTask { path, .. } = task;
                let record = due.next().expect("each task has one event");
                let hashed = self.file_of::<ObjectDigests>(Event::File(path, outcome));
                // A file that has failed is marked as empty.
                (record.size_bytes, record.key) = hashed
                    .map_or_else(Default::default, |(_, file)| {
                        (file.size_bytes, key_of(&file.digests[0]))
                    });
                Ok::<_, Error>(())
            };
            paths.hash_named(tasks, &mut on_event).await?;
        }
        records.retain(|record| record.size_bytes > 0);
        found.records = records;
        Ok(())
    }
}
