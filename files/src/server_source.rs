//! Has a server read the files of one of its sources, and reports on them as the pipeline does.

use std::{collections::VecDeque, io, mem, path::PathBuf};

use futures_util::{TryStreamExt, stream::BoxStream};
use hashlane_hashes::Algorithm;
use hashlane_storage::{FileError, Links};
use hashlane_types::{
    HashedObject, Hasher, ObjectDigests, ObjectError, ObjectPage, ObjectSummary, Objects, Request,
};

use crate::{
    pipeline::Step,
    task::{Event, FileTask, OnEvent},
    trees::{Aside, Shard, Trees, as_folder, name_in_source, shown_in_source},
};

/// Each page comes with the totals so far.
pub type ServerPages<E> = BoxStream<'static, Result<(ObjectPage, ObjectSummary), E>>;

/// A hasher that may have sources of its own.
pub trait SourceServer: Hasher + Clone {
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
    pub part_bytes: u64,
    pub shard: Shard,
    pub on_read: &'a (dyn Fn(usize) + Send + Sync),
}

impl<H: SourceServer> ServerSource<'_, H> {
    /// Neighbours with the same algorithms share a call.
    pub async fn hash_named<T, N, E: From<H::Error>>(
        &self,
        steps: Vec<Step<FileTask<T>, N>>,
        on_event: &mut OnEvent<'_, FileTask<T>, ObjectDigests, N, E>,
    ) -> Result<(), E> {
        let mut algorithms = Vec::new();
        let mut call = VecDeque::new();
        for step in steps {
            let Step::File(task) = step else {
                call.push_back(step);
                continue;
            };
            let is_too_long = name_of(&task).len() > Objects::MAX_NAME_BYTES;
            if is_too_long || task.algorithms != algorithms {
                self.call_for(&algorithms, mem::take(&mut call), on_event)
                    .await?;
                algorithms.clone_from(&task.algorithms);
            }
            if is_too_long {
                on_event(Event::File(
                    task,
                    Err(io::Error::other("File name too long")),
                ))?;
            } else if self.shard.has_name(name_of(&task)) {
                call.push_back(Step::File(task));
            }
        }
        self.call_for(&algorithms, call, on_event).await
    }

    async fn call_for<T, N, E: From<H::Error>>(
        &self,
        algorithms: &[Algorithm],
        mut steps: VecDeque<Step<FileTask<T>, N>>,
        on_event: &mut OnEvent<'_, FileTask<T>, ObjectDigests, N, E>,
    ) -> Result<(), E> {
        let names = steps.iter().filter_map(|step| match step {
            Step::File(task) => Some(name_of(task).to_vec()),
            Step::Note(_) => None,
        });
        let names: Vec<_> = names.collect();
        if !names.is_empty() {
            self.run(algorithms, Objects::named(self.name, names), |page| {
                for object in page.objects {
                    let task = next_task(&mut steps, on_event)?.expect("each result has a name");
                    on_event(Event::File(task, outcome_of(object.outcome)))?;
                }
                on_event(Event::Pause)
            })
            .await?;
        }
        let unanswered = next_task(&mut steps, on_event)?;
        assert!(unanswered.is_none(), "each name has a result");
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
                .run(algorithms, listing, |page| report_listed(page, on_event))
                .await?;
            // It is an object, or a mistake. One shard says which.
            if !summary.found_any && !name.is_empty() {
                self.hash_arguments(std::slice::from_ref(argument), on_event)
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
        let steps = arguments.iter().map(|path| {
            Step::File(FileTask {
                path: shown_in_source(name_in_source(path).into()),
                algorithms: self.request.algorithms.clone(),
                extra: (),
            })
        });
        let mut by_path = |event: Event<FileTask<()>, _, _>| match event {
            Event::File(task, outcome) => on_event(Event::File(task.path, outcome)),
            Event::Note(aside) => on_event(Event::Note(aside)),
            Event::Pause => on_event(Event::Pause),
        };
        self.hash_named(steps.collect(), &mut by_path).await
    }

    async fn run<E: From<H::Error>>(
        &self,
        algorithms: &[Algorithm],
        objects: Objects,
        mut on_page: impl FnMut(ObjectPage) -> Result<(), E>,
    ) -> Result<ObjectSummary, E> {
        let request = self.request.by(algorithms);
        let mut pages = self
            .server
            .pages(&request, objects.in_parts(self.part_bytes))?;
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

/// Reports the notes that come before it.
fn next_task<T, N, E>(
    steps: &mut VecDeque<Step<FileTask<T>, N>>,
    on_event: &mut OnEvent<'_, FileTask<T>, ObjectDigests, N, E>,
) -> Result<Option<FileTask<T>>, E> {
    while let Some(step) = steps.pop_front() {
        match step {
            Step::File(task) => return Ok(Some(task)),
            Step::Note(note) => on_event(Event::Note(note))?,
        }
    }
    Ok(None)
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

fn name_of<T>(task: &FileTask<T>) -> &[u8] {
    match name_in_source(&task.path) {
        [] => b".",
        name => name,
    }
}

fn outcome_of(outcome: Result<ObjectDigests, ObjectError>) -> io::Result<ObjectDigests> {
    outcome.map_err(|error| FileError::from(error).into())
}
