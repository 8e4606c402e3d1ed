//! Starts the work on groups of names, and gathers the results into pages.

use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use hashlane_engine::{Checkpoint, Engine, Receipt};
use hashlane_storage::Source;
use hashlane_types::{HashedObject, ObjectPage, ObjectSummary, Objects};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout_at},
};

use crate::{
    Error, SharedReaders,
    hasher::{Hasher, OnRead, Pending},
    names::Names,
    readers::Readers,
    task::spawn,
};

const GROUP_NAMES: usize = 64;
/// With a group's size, this is how far the work runs ahead of whoever takes the pages.
const GROUPS_AHEAD: usize = 8;
/// These keep a page within a stock client's 4 MiB, with the longest digests of eight algorithms.
const PAGE_OBJECTS: usize = 512;
const PAGE_NAME_BYTES: usize = 128 * 1024;
/// A page comes at least this often, so that a progress bar moves and no proxy finds the call idle.
const PAGE_PERIOD: Duration = Duration::from_millis(500);
/// How long a result waits for others to share its page.
const GATHER_TIME: Duration = Duration::from_millis(20);
/// A bucket's requests mostly wait, so few lanes are no reason for few readers.
const LEAST_READERS: usize = 16;

type Group = BoxFuture<'static, Result<Vec<Pending>, Error>>;

/// Where a job reads and hashes.
pub struct Place {
    /// The engine that hashes.
    pub engine: Engine,
    /// The source that is read.
    pub source: Source,
    /// The readers that the job shares with others.
    pub readers: SharedReaders,
    /// Hears of each read, to count the bytes or to slow the job.
    pub on_read: Box<OnRead>,
}

/// The hashing of some objects. It starts with the wait for its first page.
pub struct Job {
    hasher: Arc<Hasher>,
    listed: Arc<Listed>,
    /// `None` once the last has been taken.
    results: Option<BoxStream<'static, Result<HashedObject, Error>>>,
    /// What ended the job. It is reported after the results that came before it.
    failure: Option<Error>,
    page: ObjectPage,
    summary: ObjectSummary,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.hasher.readers.close();
    }
}

/// What the task that lists has to tell.
#[derive(Default)]
struct Listed {
    found_any: AtomicBool,
    held_bytes: AtomicUsize,
}

impl Job {
    /// `start` has the algorithms. A request that cannot work is refused here.
    pub fn new(
        place: Place,
        start: Checkpoint,
        backend: &str,
        objects: Objects,
    ) -> Result<Self, Error> {
        objects.check()?;
        place.engine.resume(&start, backend)?;
        let hasher = Arc::new(Hasher {
            readers: Readers::new(place.readers, useful_readers(&place.engine, &start)),
            engine: place.engine,
            source: place.source,
            start,
            backend: backend.into(),
            part_bytes: objects.part_bytes,
            affixes: objects.affixes.clone(),
            work: Default::default(),
            read_bytes: 0.into(),
            on_read: place.on_read,
        });
        let (listed, (sender, mut receiver)) =
            (Arc::<Listed>::default(), mpsc::channel(GROUPS_AHEAD));
        let listing = start_groups(
            hasher.clone(),
            Names::new(&hasher.source, objects),
            listed.clone(),
            sender,
        );
        let groups = async move {
            // Its end is awaited, so that a crash cannot pass for the end of the names.
            let end = spawn(listing).map(|ended| ready(ended.map(|()| Vec::new())).boxed());
            stream::poll_fn(move |context| receiver.poll_recv(context)).chain(end.into_stream())
        };
        let results = groups
            .flatten_stream()
            .buffered(1)
            .map_ok(|group| stream::iter(group).buffered(1));
        Ok(Self {
            hasher,
            listed,
            results: Some(results.try_flatten().boxed()),
            failure: None,
            page: ObjectPage::default(),
            summary: ObjectSummary::default(),
        })
    }

    /// The next results, or `None` after the last. Dropping the future loses nothing.
    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Error> {
        self.gather().await;
        if self.page.objects.is_empty() && self.results.is_none() {
            return self.failure.clone().map_or(Ok(None), Err);
        }
        self.page.read_bytes = self.read_bytes();
        Ok(Some(std::mem::take(&mut self.page)))
    }

    /// The totals of the pages so far.
    pub fn summary(&self) -> ObjectSummary {
        let mut summary = self.summary;
        summary.found_any |= self.listed.found_any.load(Relaxed);
        summary
    }

    /// The algorithm, and the backends and cycles so far.
    pub fn receipt(&self) -> Receipt {
        let mut receipt = self.hasher.work.lock().clone();
        receipt.algorithm = self.hasher.start.algorithm();
        receipt
    }

    /// What it has read so far.
    pub fn read_bytes(&self) -> u64 {
        self.hasher.read_bytes.load(Relaxed)
    }

    /// The memory of the listed names that wait their turn.
    pub fn listed_bytes(&self) -> usize {
        self.listed.held_bytes.load(Relaxed)
    }

    async fn gather(&mut self) {
        let (mut deadline, mut name_bytes) = (Instant::now() + PAGE_PERIOD, 0);
        while let Some(results) = &mut self.results
            && self.page.objects.len() < PAGE_OBJECTS
            && name_bytes < PAGE_NAME_BYTES
            && let Ok(result) = timeout_at(deadline, results.try_next()).await
        {
            let Ok(Some(object)) = result else {
                (self.results, self.failure) = (None, result.err());
                return;
            };
            if self.page.objects.is_empty() {
                deadline = Instant::now() + GATHER_TIME;
            }
            name_bytes += object.path.len();
            self.summary.add(&object);
            self.page.objects.push(object);
        }
    }
}

async fn start_groups(
    hasher: Arc<Hasher>,
    mut names: Names,
    listed: Arc<Listed>,
    groups: mpsc::Sender<Group>,
) -> Result<(), Error> {
    while let Some(entries) = names.next().await? {
        listed.found_any.store(names.found_any, Relaxed);
        listed.held_bytes.store(names.held_bytes(), Relaxed);
        for group in entries.chunks(GROUP_NAMES) {
            let Ok(place) = groups.reserve().await else {
                return Ok(());
            };
            place.send(spawn(hasher.clone().group(group.to_vec())).boxed());
        }
    }
    Ok(())
}

/// Two for each lane: while one object is being read, the other has data waiting.
fn useful_readers(engine: &Engine, start: &Checkpoint) -> usize {
    let used: Vec<_> = start
        .extra_algorithms()
        .into_iter()
        .chain([start.algorithm()])
        .map(|it| it.family().name())
        .collect();
    let lanes = engine.backends().into_iter().flat_map(|backend| {
        let families = backend
            .families
            .into_iter()
            .filter(|family| used.contains(&&*family.name));
        families.map(move |family| family.lanes * backend.workers)
    });
    (2 * lanes.max().unwrap_or(0)).max(LEAST_READERS)
}
