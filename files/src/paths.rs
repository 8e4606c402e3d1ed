//! Runs the pipeline for a command, on the paths that its user has named.

use std::{
    collections::HashMap,
    convert::Infallible,
    future::ready,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, poll_immediate},
    stream,
};
use hashlane_hashes::Algorithm;
use hashlane_storage::{BucketSettings, Entry, Source};
use hashlane_types::{BackendStatus, Cutting, ObjectDigests, Request};

use crate::{
    chunk_job::{ChunkJob, ChunkedObject},
    chunks::FileCutter,
    digests::{Bookmarks, Digests, useful_readers},
    parts::Parts,
    pipeline::{Error, Input, Inputs, Pipeline, Reading, Step, Window, Work},
    readers::SharedReaders,
    server_source::{ServerSource, SourceServer},
    sponsor::{Effort, Sponsor},
    task::{Event, FileTask, ListedFile, OnEvent, Order},
    trees::{Aside, Locator, Shard, TreeWalk, Trees},
};

/// Even a tree with few large files then has enough of them at hand to fill the lanes.
const WINDOW: Window = Window {
    group_steps: 256,
    groups: 32,
};

/// Each keeps what it has sent. The server's lanes are fuller with more, but the caller loses more
/// than that to page faults and cache misses.
const MAX_UPLOADS: usize = 16;

/// Where a command's paths are looked up.
#[derive(Clone)]
pub enum Place {
    /// On this machine, or in a bucket if they start with `s3://`.
    Machine(BucketSettings),
    /// In a folder or a bucket that this process reads.
    Source(Source),
    /// In the server's source of this name.
    Server(String),
}

/// Decides whether a file that a walk has found counts. Unless a server reads them, the others are
/// never opened.
pub type Filter = Box<dyn FnMut(&Path) -> bool + Send>;

/// A command's way to its files. Each call ends at the first error of the service or of its
/// listener. An unreadable file is not one.
#[derive(Clone)]
pub struct Paths<H> {
    /// What hashes.
    pub hasher: H,
    /// Its backends, whose lanes say how many files to read at once.
    pub backends: Vec<BackendStatus>,
    /// A file that a task names has that task's algorithms instead of this one's.
    pub request: Request,
    /// Where the files are.
    pub place: Place,
    /// What the digests of a tree's files are of.
    pub parts: Parts,
    /// The other shards' files get no event.
    pub shard: Shard,
    /// That of the results.
    pub order: Order,
    /// Where a large file is gone on with, if an earlier process was stopped in it.
    pub bookmarks: Option<Arc<dyn Bookmarks>>,
    /// Hears the size of each piece that has been read, on any thread.
    pub on_read: Arc<dyn Fn(usize) + Send + Sync>,
}

struct ByteCounter(Arc<dyn Fn(usize) + Send + Sync>);

impl Sponsor for ByteCounter {
    fn pay(&self, effort: Effort) -> BoxFuture<'_, ()> {
        (self.0)(effort.bytes);
        ready(()).boxed()
    }
}

/// A key that starts with `./` would be looked up without that, as another object.
fn is_mistakable(listed: &Path) -> bool {
    let name = listed.as_os_str().as_bytes();
    name.starts_with(b"./") && name != b"./-"
}

impl<H: SourceServer> Paths<H> {
    /// Hashes the file of each task.
    pub async fn hash_named<E>(
        &self,
        tasks: Vec<FileTask>,
        on_event: &mut OnEvent<'_, FileTask, ObjectDigests, Infallible, E>,
    ) -> Result<(), E>
    where
        E: From<H::Error> + From<hashlane_storage::Error>,
    {
        if let Some(source) = self.server_source() {
            return source.hash_named(tasks, on_event).await;
        }
        let mut locator = self.locator();
        let paths = self.clone();
        let mut works = HashMap::<_, Arc<_>>::new();
        let mut input_of = move |task: FileTask| {
            let mut work_for = |algorithms: Vec<Algorithm>| {
                let work = works.entry((algorithms, task.parts.clone()));
                work.or_insert_with_key(|(algorithms, parts)| {
                    paths.digests(algorithms, parts.clone())
                })
                .clone()
            };
            let work = work_for(task.algorithms.clone());
            let work_of_pipe = (!task.later_algorithms.is_empty())
                .then(|| work_for([&task.algorithms[..], &task.later_algorithms].concat()));
            let (source, mut entry) = match &task.source {
                Some(source) => (
                    source.clone(),
                    Entry::named(task.path.as_os_str().as_bytes().into()),
                ),
                None => match locator.locate(&task.path)? {
                    target if target.is_in(paths.shard) => target.into_entry(),
                    _ => return Ok(None),
                },
            };
            if task.is_regular {
                entry = Entry::listed(entry.name);
            }
            Ok(Some(Step::File(Input {
                source,
                entry,
                work,
                work_of_pipe,
                tag: task,
            })))
        };
        let runs = stream::iter(tasks).chunks(WINDOW.group_steps);
        let inputs = runs.map(move |run| {
            run.into_iter()
                .map(&mut input_of)
                .filter_map(Result::transpose)
                .collect()
        });
        self.report(inputs.boxed(), self.readers(), on_event).await
    }

    /// Hashes each argument, or the files under it. `work` is that of [`digests`](Self::digests).
    pub async fn hash_trees<E>(
        &self,
        trees: &Trees,
        mut filter: Filter,
        work: Arc<Digests<H>>,
        on_event: &mut OnEvent<'_, PathBuf, ObjectDigests, Aside, E>,
    ) -> Result<(), E>
    where
        E: From<H::Error> + From<hashlane_storage::Error>,
    {
        let Some(source) = self.server_source() else {
            return self
                .work_on_trees(trees, filter, work, self.readers(), on_event)
                .await;
        };
        let mut on_wanted = |event: Event<PathBuf, _, _>| match &event {
            Event::File(path, _) if !filter(path) => Ok(()),
            _ => on_event(event),
        };
        source.hash_trees(trees, &mut on_wanted).await
    }

    /// Gives what `hash_trees` would hash, of this shard, and reads none of it. A bucket's names come in
    /// its service's order.
    pub async fn list<E>(
        &self,
        trees: &Trees,
        shard: Shard,
        mut on_step: impl FnMut(Step<ListedFile, Aside>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        E: From<H::Error> + From<hashlane_storage::Error>,
    {
        let is_source = !matches!(self.place, Place::Machine(_));
        let mut on_step = |step| match step {
            Step::File(ListedFile { path, .. }) if is_source && is_mistakable(&path) => {
                let error = io::Error::other("a name in a bucket may have no . or .. in it");
                on_step(Step::Note(Aside::Unlistable(path, error)))
            }
            step => on_step(step),
        };
        if let Some(source) = self.server_source() {
            let parts = &Parts::Head(0);
            let mut on_event = |event: Event<_, ObjectDigests, _>| match event {
                Event::File(path, head) => on_step(Step::File(ListedFile {
                    path,
                    size_bytes: head.ok().map(|head| head.size_bytes),
                    e_tag: None,
                })),
                Event::Note(aside) => on_step(Step::Note(aside)),
                Event::Pause => Ok(()),
            };
            return ServerSource {
                parts,
                shard,
                ..source
            }
            .hash_trees(trees, &mut on_event)
            .await;
        }
        let mut walk = TreeWalk::new(trees, self.locator(), shard)?;
        while let Some(run) = walk.next_run().await? {
            for step in run {
                on_step(match step {
                    Step::File(found) => Step::File(ListedFile {
                        path: found.shown,
                        size_bytes: found.entry.size_bytes,
                        e_tag: found.entry.e_tag,
                    }),
                    Step::Note(aside) => Step::Note(aside),
                })?;
            }
        }
        Ok(())
    }

    /// As `hash_trees`, with any work, which so many files get at once. The place is no server's.
    pub async fn work_on_trees<W: Work, E>(
        &self,
        trees: &Trees,
        mut filter: Filter,
        work: Arc<W>,
        readers: usize,
        on_event: &mut OnEvent<'_, PathBuf, W::Output, Aside, E>,
    ) -> Result<(), E>
    where
        E: From<W::Error> + From<hashlane_storage::Error>,
    {
        let walk = TreeWalk::new(trees, self.locator(), self.shard)?;
        let runs = stream::try_unfold(walk, |mut walk| async {
            Ok(walk.next_run().await?.map(|run| (run, walk)))
        });
        let inputs = runs.map_ok(move |run| {
            let wanted = run.into_iter().filter_map(|step| match step {
                Step::File(found) => filter(&found.shown).then(|| {
                    Step::File(Input {
                        source: found.source,
                        entry: found.entry,
                        work: work.clone(),
                        work_of_pipe: None,
                        tag: found.shown,
                    })
                }),
                Step::Note(aside) => Some(Step::Note(aside)),
            });
            wanted.collect()
        });
        self.report(inputs.boxed(), readers, on_event).await
    }

    async fn report<W: Work, T, N, E>(
        &self,
        inputs: Inputs<W, T, N>,
        readers: usize,
        on_event: &mut OnEvent<'_, T, W::Output, N, E>,
    ) -> Result<(), E>
    where
        T: Send + 'static,
        N: Send + 'static,
        E: From<W::Error> + From<hashlane_storage::Error>,
    {
        let counter = Arc::new(ByteCounter(self.on_read.clone()));
        let mut reading = Reading::new(SharedReaders::for_command(), readers, counter);
        if let Some(bookmarks) = &self.bookmarks {
            reading = reading.with_bookmarks(bookmarks.clone());
        }
        let mut pipeline = Pipeline::new(inputs, reading.into(), WINDOW, self.order);
        loop {
            let next = match poll_immediate(pipeline.next()).await {
                Some(next) => next,
                None => {
                    on_event(Event::Pause)?;
                    pipeline.next().await
                }
            };
            on_event(match next {
                Ok(Some(Step::File(file))) => {
                    Event::File(file.tag, file.outcome.map_err(Into::into))
                }
                Ok(Some(Step::Note(note))) => Event::Note(note),
                Ok(None) => return Ok(()),
                Err(Error::Hasher(error)) => return Err(error.into()),
                Err(Error::Source(error)) => return Err(error.into()),
            })?;
        }
    }

    fn readers(&self) -> usize {
        let useful = useful_readers(&self.backends, &self.request.algorithms);
        match self.hasher.is_remote() {
            true => useful.min(MAX_UPLOADS),
            false => useful,
        }
    }

    /// The work of hashing a file with these algorithms.
    pub fn digests(&self, algorithms: &[Algorithm], parts: Parts) -> Arc<Digests<H>> {
        let request = self.request.by(algorithms);
        let work = Digests::new(self.hasher.clone(), request, parts, &self.backends);
        Arc::new(match self.hasher.is_remote() {
            true => work,
            false => work.on_all_cores(),
        })
    }

    /// The work of cutting a file into chunks.
    pub fn cutter(&self, cutting: Cutting) -> Arc<FileCutter<H>> {
        let ranges_at_once = match self.hasher.is_remote() {
            true => 1,
            false => FileCutter::<H>::useful_ranges(&self.backends),
        };
        FileCutter::new(self.hasher.clone(), cutting, ranges_at_once)
    }

    /// Cuts one file. The place is no server's.
    pub fn chunk_job(
        &self,
        path: &Path,
        cutting: Cutting,
    ) -> Result<ChunkJob<H::Error>, hashlane_storage::Error> {
        let (source, entry) = self.locator().locate(path)?.into_entry();
        let object = ChunkedObject::new(source, entry.name);
        Ok(ChunkJob::new(self.cutter(cutting), object, Arc::new(())))
    }

    fn locator(&self) -> Locator {
        match &self.place {
            Place::Machine(settings) => {
                Locator::new(Source::this_machine(), Some(settings.clone()))
            }
            Place::Source(source) => Locator::new(source.clone(), None),
            Place::Server(_) => unreachable!("a server looks its own names up"),
        }
    }

    fn server_source(&self) -> Option<ServerSource<'_, H>> {
        let Place::Server(name) = &self.place else {
            return None;
        };
        Some(ServerSource {
            server: &self.hasher,
            name,
            request: &self.request,
            parts: &self.parts,
            shard: self.shard,
            on_read: &*self.on_read,
        })
    }
}
