//! The work of one `HashObjects` call: from a source's names to pages of results.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use hashlane_storage::{Entry, Exclusions, Links, Listed, Listing, Selection, Skipped, Source};
use hashlane_types::{
    BackendStatus, HashedObject, Hasher, ObjectPage, ObjectSummary, Objects, Receipt, Request,
};
use tokio::time::{Instant, timeout_at};

use crate::{
    digests::{Digests, useful_readers},
    parts::Parts,
    pipeline::{Error, Input, Pipeline, Reading, Step, Window},
    readers::SharedReaders,
    sponsor::{Effort, Sponsor},
    task::Order,
    trees::Shard,
};

const WINDOW: Window = Window {
    group_steps: 64,
    groups: 8,
};
/// These keep a page within a stock client's 4 MiB, with the longest digests of eight algorithms.
const PAGE_OBJECTS: usize = 512;
const PAGE_NAME_BYTES: usize = 128 * 1024;
/// A page comes at least this often, so that a progress bar moves and no proxy finds the call idle.
const PAGE_PERIOD: Duration = Duration::from_millis(500);
/// How long a result waits for others to share its page.
const GATHER_TIME: Duration = Duration::from_millis(20);

/// The hashing of some objects. It starts with the wait for its first page.
pub struct SourceJob<H: Hasher> {
    digests: Arc<Digests<H>>,
    reading: Arc<Reading>,
    /// Whether there is any name, in whatever shard.
    found_any: Arc<AtomicBool>,
    /// `None` once the last result has been taken. A note is a name that is no file.
    pipeline: Option<Pipeline<Digests<H>, (), Listed>>,
    /// What ended the job. It is reported after the results that came before it.
    failure: Option<Error<H::Error>>,
    page: ObjectPage,
    /// What was skipped since the last result. A call that resumes there will count it again, so it
    /// goes on a page only with the next result, or at the end.
    skipped_links: u64,
    special_files: u64,
    summary: ObjectSummary,
}

impl<H: Hasher> SourceJob<H> {
    /// A request that cannot work is refused here. The job shares `readers` with others.
    pub fn new(
        hasher: H,
        backends: &[BackendStatus],
        request: Request,
        source: Source,
        objects: Objects,
        readers: SharedReaders,
        sponsor: Arc<dyn Sponsor>,
    ) -> Result<Self, H::Error> {
        objects.check_for(&request)?;
        request.begin(&hasher)?;
        let most_readers = useful_readers(backends, &request.algorithms);
        let reading = Arc::new(Reading::new(readers, most_readers, sponsor.clone()));
        let digests = Arc::new(Digests::new(
            hasher,
            request,
            Parts::in_call(&objects),
            backends,
        ));
        let shard = Shard {
            index: objects.shard_index,
            count: objects.shard_count,
        };
        let found_any = Arc::<AtomicBool>::default();
        let source = source.anew();
        let names = match objects.paths {
            Some(paths) => named(paths),
            None => {
                let selection = selection(objects, shard, found_any.clone())?;
                listed(source.list(selection, sponsor.room()), reading.clone())
            }
        };

        let work = digests.clone();
        let told = found_any.clone();
        let steps = names.map_ok(move |run| {
            told.fetch_or(!run.is_empty(), Relaxed);
            let own = run.into_iter().filter(|listed| shard.has(listed, 0));
            own.map(|listed| match listed {
                Listed::File(entry) => Step::File(Input {
                    source: source.clone(),
                    entry,
                    work: work.clone(),
                    work_of_pipe: None,
                    tag: (),
                }),
                other => Step::Note(other),
            })
            .collect()
        });
        Ok(Self {
            pipeline: Some(Pipeline::new(
                steps.boxed(),
                reading.clone(),
                WINDOW,
                Order::InTurn,
            )),
            digests,
            reading,
            found_any,
            failure: None,
            page: ObjectPage::default(),
            skipped_links: 0,
            special_files: 0,
            summary: ObjectSummary::default(),
        })
    }

    /// The next results, or `None` after the last. Dropping the future loses nothing.
    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Error<H::Error>> {
        self.fill_page().await;
        let mut page = mem::take(&mut self.page);
        let has_counts = page.skipped_link_count + page.special_file_count > 0;
        if page.objects.is_empty() && !has_counts && self.pipeline.is_none() {
            return self.failure.clone().map_or(Ok(None), Err);
        }
        page.read_bytes = self.read_bytes();
        self.summary.add(&page);
        Ok(Some(page))
    }

    /// The totals of the pages so far.
    pub fn summary(&self) -> ObjectSummary {
        let mut summary = self.summary;
        summary.found_any |= self.found_any.load(Relaxed);
        summary
    }

    /// What was asked for, and the backends and cycles so far.
    pub fn receipt(&self) -> Receipt {
        self.digests.receipt()
    }

    /// What it has read so far.
    pub fn read_bytes(&self) -> u64 {
        self.reading.read_bytes()
    }

    async fn fill_page(&mut self) {
        let mut deadline = Instant::now() + PAGE_PERIOD;
        let mut name_bytes = 0;
        while let Some(pipeline) = &mut self.pipeline
            && self.page.objects.len() < PAGE_OBJECTS
            && name_bytes < PAGE_NAME_BYTES
            && let Ok(result) = timeout_at(deadline, pipeline.next()).await
        {
            let (path, outcome) = match result {
                Ok(Some(Step::File(file))) => (file.name, file.outcome),
                Ok(Some(Step::Note(Listed::Unlistable(name, error)))) => (name, Err(error)),
                Ok(Some(Step::Note(note))) => {
                    self.skipped_links +=
                        u64::from(matches!(note, Listed::Skipped(_, Skipped::Link)));
                    self.special_files +=
                        u64::from(matches!(note, Listed::Skipped(_, Skipped::Special)));
                    continue;
                }
                Ok(None) => {
                    self.pipeline = None;
                    return self.count_skipped();
                }
                Err(error) => {
                    self.pipeline = None;
                    self.failure = Some(error);
                    return;
                }
            };
            if self.page.objects.is_empty() {
                deadline = Instant::now() + GATHER_TIME;
            }
            name_bytes += path.len();
            self.count_skipped();
            let outcome = outcome.map_err(Into::into);
            self.page.objects.push(HashedObject { path, outcome });
        }
    }

    fn count_skipped(&mut self) {
        self.page.skipped_link_count += mem::take(&mut self.skipped_links);
        self.page.special_file_count += mem::take(&mut self.special_files);
    }
}

type Names = BoxStream<'static, Result<Vec<Listed>, hashlane_storage::Error>>;

fn named(paths: Vec<Vec<u8>>) -> Names {
    let named = paths.into_iter().map(Entry::named).map(Listed::File);
    stream::iter([Ok(named.collect())]).boxed()
}

fn selection(
    objects: Objects,
    shard: Shard,
    found_any: Arc<AtomicBool>,
) -> Result<Selection, hashlane_types::Error> {
    Ok(Selection {
        prefix: objects.prefix,
        start_after: objects.start_after,
        exclusions: Exclusions::new(&objects.exclude).map_err(hashlane_types::Error::Invalid)?,
        links: if objects.skip_links {
            Links::Skip
        } else {
            Links::ToFiles
        },
        output: None,
        filter: Some(Arc::new(move |name| {
            found_any.store(true, Relaxed);
            shard.has_name(name)
        })),
    })
}

fn listed(listing: Listing, reading: Arc<Reading>) -> Names {
    let runs = stream::try_unfold((listing, reading), |(mut listing, reading)| async {
        let Some(step) = reading.in_turn(listing.next()).await? else {
            return Ok(None);
        };
        reading
            .count(Effort {
                names: step.read_count,
                ..Effort::default()
            })
            .await;
        Ok(Some((step.listed, (listing, reading))))
    });
    runs.boxed()
}
