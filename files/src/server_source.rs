//! Has a server read the files of one of its sources, and reports on them as the pipeline does.

use std::{convert::Infallible, io, path::PathBuf, slice};

use futures_util::{TryStreamExt, stream::BoxStream};
use hashlane_hashes::Algorithm;
use hashlane_storage::{FileError, Links};
use hashlane_types::{
    Cutter, HashedObject, ObjectDigests, ObjectError, ObjectPage, ObjectSummary, Objects, Request,
};

use crate::{
    parts::{Parts, usual_sizes},
    task::{Event, FileTask, OnEvent},
    trees::{Aside, Shard, Trees, as_folder, name_in_source, shown_in_source},
};

/// Enough for a call to be worth its wait.
const CALL_NAMES: usize = 8192;
/// Larger than any file.
const ONE_PART: Parts = Parts::Of(1 << 62);

/// Each page comes with the totals so far.
pub type ServerPages<E> = BoxStream<'static, Result<(ObjectPage, ObjectSummary), E>>;

/// A hasher that may have sources of its own.
pub trait SourceServer: Cutter + Clone {
    /// Whether data has to be sent to it, and kept until it has been acknowledged.
    fn is_remote(&self) -> bool;

    /// Begins a `HashObjects` call, whose results follow the names that it was given.
    fn pages(
        &self,
        request: &Request,
        objects: Objects,
    ) -> Result<ServerPages<Self::Error>, Self::Error>;
}

pub(crate) struct ServerSource<'a, H> {
    pub server: &'a H,
    pub name: &'a str,
    pub request: &'a Request,
    pub parts: &'a Parts,
    pub shard: Shard,
    pub on_read: &'a (dyn Fn(usize) + Send + Sync),
}

impl<H: SourceServer> ServerSource<'_, H> {
    /// Neighbours that ask for the same digests share a call.
    pub async fn hash_named<E: From<H::Error>>(
        &self,
        mut tasks: Vec<FileTask>,
        on_event: &mut OnEvent<'_, FileTask, ObjectDigests, Infallible, E>,
    ) -> Result<(), E> {
        tasks.retain(|task| self.shard.has_name(name_of(task)));
        let is_too_long = |task: &FileTask| name_of(task).len() > Objects::MAX_NAME_BYTES;
        let alike = tasks.chunk_by(|one, next| {
            let is_alone = |task| is_too_long(task) || matches!(task.parts, Parts::Counting(_));
            one.algorithms == next.algorithms
                && one.parts == next.parts
                && !is_alone(one)
                && !is_alone(next)
        });
        for call in alike.flat_map(|alike| alike.chunks(CALL_NAMES)) {
            let first = &call[0];
            let outcome = match &first.parts {
                _ if is_too_long(first) => Err(io::Error::other("File name too long")),
                &Parts::Counting(count) => self.hash_counting(first, count).await?,
                parts => {
                    self.call_for(call, parts, on_event).await?;
                    continue;
                }
            };
            on_event(Event::File(first.clone(), outcome))?;
            on_event(Event::Pause)?;
        }
        Ok(())
    }

    /// A call takes one part size, and only a call tells the file's size. So each is a read.
    async fn hash_counting(
        &self,
        task: &FileTask,
        count: u32,
    ) -> Result<io::Result<ObjectDigests>, H::Error> {
        let mut all = match self.hash_one(task, &ONE_PART).await? {
            Ok(all) if count > 1 => all,
            outcome => return Ok(outcome),
        };
        all.digests.clear();
        for part_bytes in usual_sizes(all.size_bytes, count) {
            let mut cut = match self.hash_one(task, &Parts::Of(part_bytes)).await? {
                Ok(cut) => cut,
                failed => return Ok(failed),
            };
            all.digests.append(&mut cut.digests);
            all.part_count = cut.part_count;
        }
        Ok(Ok(all))
    }

    async fn hash_one(
        &self,
        task: &FileTask,
        parts: &Parts,
    ) -> Result<io::Result<ObjectDigests>, H::Error> {
        let mut result = None;
        let mut keep = |event| {
            if let Event::File(_, outcome) = event {
                result = Some(outcome);
            }
            Ok::<_, H::Error>(())
        };
        self.call_for(slice::from_ref(task), parts, &mut keep)
            .await?;
        Ok(result.expect("each name has a result"))
    }

    async fn call_for<E: From<H::Error>>(
        &self,
        tasks: &[FileTask],
        parts: &Parts,
        on_event: &mut OnEvent<'_, FileTask, ObjectDigests, Infallible, E>,
    ) -> Result<(), E> {
        let names = tasks.iter().map(|task| name_of(task).to_vec());
        let objects = Objects::named(self.name, names.collect::<Vec<_>>());
        let mut unanswered = tasks.iter();
        self.run(&tasks[0].algorithms, objects, parts, |page| {
            for object in page.objects {
                let task = unanswered.next().expect("each result has a name");
                on_event(Event::File(task.clone(), outcome_of(object.outcome)))?;
            }
            on_event(Event::Pause)
        })
        .await?;
        assert!(unanswered.next().is_none(), "each name has a result");
        Ok(())
    }

    /// Takes each argument in turn.
    pub async fn hash_trees<E: From<H::Error>>(
        &self,
        trees: &Trees,
        on_event: &mut OnEvent<'_, PathBuf, ObjectDigests, Aside, E>,
    ) -> Result<(), E> {
        if !trees.descends {
            return self.hash_arguments(&trees.arguments, on_event).await;
        }
        for argument in &trees.arguments {
            let name = name_in_source(argument);
            let mut listing = Objects::under(self.name, as_folder(name))
                .excluding(trees.patterns_below(argument))
                .shard(self.shard.index, self.shard.count);
            listing.skip_links = trees.links == Links::Skip;
            let algorithms = &self.request.algorithms;
            let summary = self
                .run(algorithms, listing, self.parts, |page| {
                    report_listed(page, on_event)
                })
                .await?;
            // It is an object, or a mistake. One shard says which.
            if !summary.found_any && !name.is_empty() {
                self.hash_arguments(slice::from_ref(argument), on_event)
                    .await?;
            }
        }
        Ok(())
    }

    async fn hash_arguments<E: From<H::Error>>(
        &self,
        arguments: &[PathBuf],
        on_event: &mut OnEvent<'_, PathBuf, ObjectDigests, Aside, E>,
    ) -> Result<(), E> {
        let tasks = arguments.iter().map(|path| {
            let path = shown_in_source(name_in_source(path).into());
            FileTask::new(path, self.request.algorithms.clone(), self.parts.clone())
        });
        let mut by_path = |event: Event<FileTask, _, Infallible>| match event {
            Event::File(task, outcome) => on_event(Event::File(task.path, outcome)),
            Event::Pause => on_event(Event::Pause),
        };
        self.hash_named(tasks.collect(), &mut by_path).await
    }

    async fn run<E: From<H::Error>>(
        &self,
        algorithms: &[Algorithm],
        mut objects: Objects,
        parts: &Parts,
        mut on_page: impl FnMut(ObjectPage) -> Result<(), E>,
    ) -> Result<ObjectSummary, E> {
        let request = self.request.by(algorithms);
        match *parts {
            Parts::Whole => {}
            Parts::Head(head_bytes) => objects.head_bytes = Some(head_bytes),
            Parts::Of(part_bytes) => objects.part_bytes = part_bytes,
            Parts::AsUploaded(part_bytes) => {
                objects.part_bytes = part_bytes;
                objects.as_uploaded = true;
            }
            Parts::Uneven(_) | Parts::Counting(_) => unreachable!("a call has one part size"),
        }
        let mut pages = self.server.pages(&request, objects)?;
        let mut read_bytes = 0;
        let mut totals = ObjectSummary::default();
        while let Some((page, summary)) = pages.try_next().await? {
            (self.on_read)(page.read_bytes.saturating_sub(read_bytes) as usize);
            read_bytes = page.read_bytes;
            totals = summary;
            on_page(page)?;
        }
        Ok(totals)
    }
}

fn report_listed<E>(
    page: ObjectPage,
    on_event: &mut OnEvent<'_, PathBuf, ObjectDigests, Aside, E>,
) -> Result<(), E> {
    for HashedObject { path, outcome } in page.objects {
        let is_folder = path.ends_with(b"/");
        let path = shown_in_source(path);
        on_event(match outcome_of(outcome) {
            Err(error) if is_folder => Event::Note(Aside::Unlistable(path, error)),
            outcome => Event::File(path, outcome),
        })?;
    }
    on_event(Event::Note(Aside::Links(page.skipped_link_count)))?;
    on_event(Event::Note(Aside::SpecialFiles(page.special_file_count)))?;
    on_event(Event::Pause)
}

fn name_of(task: &FileTask) -> &[u8] {
    match name_in_source(&task.path) {
        [] => b".",
        name => name,
    }
}

fn outcome_of(outcome: Result<ObjectDigests, ObjectError>) -> io::Result<ObjectDigests> {
    outcome.map_err(|error| FileError::from(error).into())
}
