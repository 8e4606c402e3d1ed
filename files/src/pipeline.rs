//! The one place that decides how a file is read.
//!
//! Steps come in groups. Each group's task looks at its files on a thread that may block, reads the
//! small ones there, and has them worked on in batches. Then, in the order of the groups, every large
//! file gets a task of its own. A pipe is read only when its result is awaited.

use std::{
    collections::VecDeque,
    future::pending,
    panic::resume_unwind,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread::available_parallelism,
    time::Duration,
};

use bytes::Bytes;
use futures_util::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use hashlane_storage::{
    Entry, Facts, FileError, Glance, LastFolder, Object, Pieces, Source, WHOLE_FILE_BYTES,
};
use hashlane_types::Hasher;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    digests::Bookmarks,
    readers::{Readers, SharedReaders},
    sponsor::{Effort, Sponsor},
    task::Order,
};

/// A batch takes small files until it has this much.
const BATCH_BYTES: usize = 512 * 1024;
/// Work that takes longer is waiting for its volume, and need not keep other work from the cores.
const TURN_TIME: Duration = Duration::from_millis(5);
/// How long to wait when a backend's backlog is full.
const BACKLOG_PAUSE: Duration = Duration::from_millis(20);

/// Why work on files ended early.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error<E> {
    /// The request is wrong, or the engine or the server failed.
    #[error(transparent)]
    Hasher(E),
    /// A source failed.
    #[error(transparent)]
    Source(#[from] hashlane_storage::Error),
}

/// What is made of each file's bytes.
pub trait Work: Send + Sync + 'static {
    /// The result for one file.
    type Output: Send + 'static;
    /// A failure that would come again for the next file.
    type Error: Send + 'static;

    /// How much of a file's start it needs, unless it needs all.
    fn head_bytes(&self) -> Option<u64> {
        None
    }

    /// Gives an output for each of some small files, in order.
    fn of_small(
        &self,
        files: Vec<SmallFile>,
    ) -> impl Future<Output = Result<Vec<Self::Output>, Self::Error>> + Send;

    /// Gives the output for any other file. It takes its pieces through `reading`.
    fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> impl Future<Output = Result<Self::Output, Error<Self::Error>>> + Send;
}

/// A file of which all that its work needs has been read.
pub struct SmallFile {
    /// The file, or its head.
    pub data: Bytes,
    /// What else is known of it.
    pub facts: Facts,
}

/// One item of the work, or of its results.
pub enum Step<F, N> {
    /// A file.
    File(F),
    /// Passes through, and keeps its place among the files.
    Note(N),
}

/// A file to read.
pub struct Input<W, T> {
    pub source: Source,
    pub entry: Entry,
    pub work: Arc<W>,
    /// It takes the place of `work` if the file can be read only once.
    pub work_of_pipe: Option<Arc<W>>,
    /// Whatever the caller wants back with the result.
    pub tag: T,
}

/// Steps in runs of any length. Those of one run never wait for the next.
pub type Inputs<W, T, N> =
    BoxStream<'static, Result<Vec<Step<Input<W, T>, N>>, hashlane_storage::Error>>;

/// What became of an [`Input`].
pub struct Finished<W: Work, T> {
    pub name: Vec<u8>,
    pub tag: T,
    pub outcome: Result<W::Output, FileError>,
}

impl<W: Work, T> Finished<W, T> {
    /// One file's failure is a result, and any other ends the work.
    fn new(
        name: Vec<u8>,
        tag: T,
        outcome: Result<W::Output, Failure<W>>,
    ) -> Result<Self, Failure<W>> {
        let outcome = match outcome {
            Err(Error::Source(hashlane_storage::Error::File(error))) => Err(error),
            outcome => Ok(outcome?),
        };
        Ok(Self { name, tag, outcome })
    }
}

/// What the tasks of one pipeline share.
pub struct Reading {
    pub(crate) readers: Readers,
    pub(crate) bookmarks: Option<Arc<dyn Bookmarks>>,
    batch_places: Arc<Semaphore>,
    read_bytes: AtomicU64,
    sponsor: Arc<dyn Sponsor>,
}

impl Reading {
    /// At most `most` files are read at once.
    pub(crate) fn new(shared: SharedReaders, most: usize, sponsor: Arc<dyn Sponsor>) -> Self {
        Self {
            bookmarks: None,
            batch_places: Arc::new(Semaphore::new(0)),
            readers: Readers::new(shared, most),
            read_bytes: AtomicU64::new(0),
            sponsor,
        }
    }

    pub(crate) fn with_bookmarks(self, bookmarks: Arc<dyn Bookmarks>) -> Self {
        let cores = available_parallelism().map_or(1, usize::from);
        Self {
            bookmarks: Some(bookmarks),
            batch_places: Arc::new(Semaphore::new(2 * cores)),
            ..self
        }
    }

    /// The next piece of a file, once it has been counted.
    pub async fn next(
        &self,
        pieces: &mut Pieces,
    ) -> Result<Option<Bytes>, hashlane_storage::Error> {
        let piece = pieces.next().await?;
        if let Some(piece) = &piece {
            self.count(Effort {
                bytes: piece.len(),
                ..Effort::default()
            })
            .await;
        }
        Ok(piece)
    }

    pub(crate) async fn count(&self, effort: Effort) {
        self.read_bytes.fetch_add(effort.bytes as u64, Relaxed);
        self.sponsor.pay(effort).await;
    }

    pub(crate) async fn in_turn<T>(&self, work: impl Future<Output = T>) -> T {
        while_quick(&mut self.sponsor.turn().await, work).await
    }

    /// What has been read and not yet hashed is lost in a kill, so a job with bookmarks reads little ahead.
    async fn place_for_batch(&self) -> Option<OwnedSemaphorePermit> {
        self.bookmarks.as_ref()?;
        self.batch_places.clone().acquire_owned().await.ok()
    }

    pub(crate) fn read_bytes(&self) -> u64 {
        self.read_bytes.load(Relaxed)
    }
}

/// Gives the permit up if the work turns out to wait for its volume.
async fn while_quick<T>(
    permit: &mut Option<OwnedSemaphorePermit>,
    work: impl Future<Output = T>,
) -> T {
    let mut work = pin!(work);
    if permit.is_some() {
        match timeout(TURN_TIME, &mut work).await {
            Ok(result) => return result,
            Err(_) => *permit = None,
        }
    }
    work.await
}

/// How far the work runs ahead of whoever takes the results.
#[derive(Clone, Copy)]
pub struct Window {
    pub group_steps: usize,
    /// So many groups are looked at, and as many more have their large files read.
    pub groups: usize,
}

type Failure<W> = Error<<W as Work>::Error>;

/// A step on its way.
enum Slot<W: Work, T, N> {
    Ready(Step<Finished<W, T>, N>),
    /// `None` once it has taken the shortcut.
    Awaited(BoxFuture<'static, Awaited<W, T>>),
    /// A large file, before it has its task.
    Unstarted(Input<W, T>),
}

type Awaited<W, T> = Result<Option<Finished<W, T>>, Failure<W>>;
type Group<W, T, N> = Result<Vec<Slot<W, T, N>>, Failure<W>>;

/// The way of the results that need not wait for their turn. The window bounds what it holds.
type Shortcut<W, T> = Option<mpsc::UnboundedSender<Finished<W, T>>>;

/// Gives the result back if there is no shortcut.
fn try_shortcut<W: Work, T>(
    shortcut: &Shortcut<W, T>,
    finished: Finished<W, T>,
) -> Option<Finished<W, T>> {
    match shortcut {
        Some(sender) => sender.send(finished).err().map(|unsent| unsent.0),
        None => Some(finished),
    }
}

/// Gives the results of the steps. The work starts with the wait for the first.
pub struct Pipeline<W: Work, T, N> {
    in_turn: InTurn<W, T, N>,
    early: Option<mpsc::UnboundedReceiver<Finished<W, T>>>,
    reading: Arc<Reading>,
}

struct InTurn<W: Work, T, N> {
    groups: BoxStream<'static, Group<W, T, N>>,
    group: VecDeque<Slot<W, T, N>>,
}

impl<W: Work, T: Send + 'static, N: Send + 'static> Pipeline<W, T, N> {
    pub fn new(runs: Inputs<W, T, N>, reading: Arc<Reading>, window: Window, order: Order) -> Self {
        let (shortcut, early) = (order == Order::AsReady)
            .then(mpsc::unbounded_channel)
            .unzip();
        let (sender, mut receiver) = mpsc::channel(window.groups);
        let starter = start_groups(runs, reading.clone(), window, sender, shortcut);
        let groups = async move {
            // Its end is awaited, so that a crash cannot pass for the end of the steps.
            let end = spawn(starter).map(|ended| ended.map(|()| Vec::new()));
            stream::poll_fn(move |context| receiver.poll_recv(context)).chain(end.into_stream())
        };
        Self {
            in_turn: InTurn {
                groups: groups.flatten_stream().fuse().boxed(),
                group: VecDeque::new(),
            },
            early,
            reading,
        }
    }

    /// `None` after the last. Dropping the future loses nothing, but an error is the end.
    pub async fn next(&mut self) -> Result<Option<Step<Finished<W, T>, N>>, Failure<W>> {
        let Some(early) = &mut self.early else {
            return self.in_turn.next().await;
        };
        let in_turn = tokio::select! {
            biased;
            Some(finished) = early.recv() => return Ok(Some(Step::File(finished))),
            step = self.in_turn.next() => step?,
        };
        Ok(in_turn.or_else(|| early.try_recv().ok().map(Step::File)))
    }
}

impl<W: Work, T, N> InTurn<W, T, N> {
    async fn next(&mut self) -> Result<Option<Step<Finished<W, T>, N>>, Failure<W>> {
        loop {
            if let Some(Slot::Awaited(file)) = self.group.front_mut() {
                let finished = file.await;
                self.group.pop_front();
                match finished? {
                    Some(finished) => return Ok(Some(Step::File(finished))),
                    None => continue,
                }
            }
            match self.group.pop_front() {
                Some(Slot::Ready(step)) => return Ok(Some(step)),
                Some(_) => unreachable!("every file of a group has been started"),
                None => match self.groups.try_next().await? {
                    Some(group) => self.group = group.into(),
                    None => return Ok(None),
                },
            }
        }
    }
}

impl<W: Work, T, N> Drop for Pipeline<W, T, N> {
    fn drop(&mut self) {
        self.reading.readers.close();
    }
}

/// Large files start in order, so that no result waits behind the files that come after it.
async fn start_groups<W: Work, T: Send + 'static, N: Send + 'static>(
    runs: Inputs<W, T, N>,
    reading: Arc<Reading>,
    window: Window,
    started: mpsc::Sender<Group<W, T, N>>,
    shortcut: Shortcut<W, T>,
) -> Result<(), Failure<W>> {
    let for_groups = (reading.clone(), shortcut.clone());
    // A failure of the steps takes its turn too, after the results that came before it.
    let mut gathered = runs
        .map_ok(move |run| stream::iter(groups_of(run, window.group_steps)).map(Ok))
        .try_flatten()
        .map(move |group: Result<_, hashlane_storage::Error>| {
            let (reading, shortcut) = for_groups.clone();
            spawn(async { gather(group?, reading, shortcut).await })
        })
        .buffered(window.groups)
        .boxed();
    while let Some(group) = gathered.try_next().await? {
        let Ok(place) = started.reserve().await else {
            break;
        };
        let slots = group.into_iter().map(|slot| match slot {
            Slot::Unstarted(input) => {
                let shortcut = shortcut.clone();
                let read = read_large(input, reading.clone());
                Slot::Awaited(spawn(read.map_ok(move |file| try_shortcut(&shortcut, file))).boxed())
            }
            slot => slot,
        });
        place.send(Ok(slots.collect()));
    }
    Ok(())
}

fn groups_of<S>(run: Vec<S>, size: usize) -> Vec<VecDeque<S>> {
    let count = run.len().div_ceil(size);
    let mut steps = run.into_iter();
    (0..count)
        .map(|_| steps.by_ref().take(size).collect())
        .collect()
}

/// A step, after a first look at its file.
type Glanced<W, T, N> = Step<(Input<W, T>, Result<Glance, hashlane_storage::Error>), N>;

/// Finishes the small files of a group, and says what is to become of the others.
async fn gather<W: Work, T: Send + 'static, N: Send + 'static>(
    mut steps: VecDeque<Step<Input<W, T>, N>>,
    reading: Arc<Reading>,
    shortcut: Shortcut<W, T>,
) -> Group<W, T, N> {
    let _reader = reading.readers.take().await;
    let lent = Arc::new(Semaphore::new(1));
    let mut slots = Vec::with_capacity(steps.len());
    let mut batches = Vec::new();
    while !steps.is_empty() {
        let reader = reading.readers.take_or(&lent).await;
        let mut place = reading.place_for_batch().await;
        // A server's job has one source, and a command's sources need no threads of their own.
        let source = steps.iter().find_map(|step| match step {
            Step::File(input) => Some(input.source.clone()),
            Step::Note(_) => None,
        });
        let near = reading.readers.last_folder();
        let glance = move || {
            let (glanced, buffer) = glance_at_batch(&mut steps, near);
            (steps, glanced, buffer)
        };
        let (rest, glanced, buffer) = match source {
            Some(source) => {
                while_quick(&mut place, reading.in_turn(source.on_thread(glance))).await
            }
            None => glance(),
        };
        steps = rest;
        let effort = Effort {
            bytes: buffer.len(),
            files: glanced.len(),
            names: 0,
        };
        reading.count(effort).await;
        let batch = finish_batch(glanced, buffer, reading.clone(), shortcut.clone());
        batches.push(spawn(async move {
            let _held = (reader, place);
            batch.await
        }));
    }
    for batch in batches {
        slots.append(&mut batch.await?);
    }
    Ok(slots)
}

/// Takes steps until their small files fill a batch. It blocks its thread.
fn glance_at_batch<W: Work, T, N>(
    steps: &mut VecDeque<Step<Input<W, T>, N>>,
    mut near: LastFolder,
) -> (Vec<Glanced<W, T, N>>, Bytes) {
    let mut buffer = Vec::with_capacity(BATCH_BYTES + WHOLE_FILE_BYTES + 1);
    let mut glanced = Vec::with_capacity(steps.len());
    while buffer.len() < BATCH_BYTES
        && let Some(step) = steps.pop_front()
    {
        glanced.push(match step {
            Step::File(input) => {
                let Input {
                    source,
                    entry,
                    work,
                    ..
                } = &input;
                let glance = source.glance(entry, work.head_bytes(), &mut buffer, &mut near);
                Step::File((input, glance))
            }
            Step::Note(note) => Step::Note(note),
        });
    }
    (glanced, buffer.into())
}

/// The small files of a batch that have the same work, and so share a call.
struct Call<W> {
    work: Arc<W>,
    /// Where each is among the batch's steps.
    places: Vec<usize>,
    files: Vec<SmallFile>,
}

fn calls_for<W, T, N>(glanced: &[Glanced<W, T, N>], buffer: &Bytes) -> Vec<Call<W>> {
    let mut calls = Vec::<Call<W>>::new();
    for (place, step) in glanced.iter().enumerate() {
        let Step::File((input, Ok(Glance::Read(range, facts)))) = step else {
            continue;
        };
        let file = SmallFile {
            data: buffer.slice(range.clone()),
            facts: *facts,
        };
        match calls
            .iter_mut()
            .find(|call| Arc::ptr_eq(&call.work, &input.work))
        {
            Some(call) => {
                call.places.push(place);
                call.files.push(file);
            }
            None => calls.push(Call {
                work: input.work.clone(),
                places: vec![place],
                files: vec![file],
            }),
        }
    }
    calls
}

async fn finish_batch<W: Work, T: Send + 'static, N>(
    glanced: Vec<Glanced<W, T, N>>,
    buffer: Bytes,
    reading: Arc<Reading>,
    shortcut: Shortcut<W, T>,
) -> Group<W, T, N> {
    let mut outputs: Vec<_> = glanced.iter().map(|_| None).collect();
    for call in calls_for(&glanced, &buffer) {
        let made = call
            .work
            .of_small(call.files)
            .await
            .map_err(Error::Hasher)?;
        for (place, output) in call.places.into_iter().zip(made) {
            outputs[place] = Some(output);
        }
    }
    let slot_of = |(step, output): (Glanced<W, T, N>, Option<W::Output>)| {
        let (input, outcome) = match step {
            Step::Note(note) => return Ok(Some(Slot::Ready(Step::Note(note)))),
            Step::File((input, Ok(Glance::Large))) => return Ok(Some(Slot::Unstarted(input))),
            Step::File((mut input, Ok(Glance::Shared))) => {
                input.work = input.work_of_pipe.take().unwrap_or(input.work);
                let read = read_large(input, reading.clone()).map_ok(Some);
                return Ok(Some(Slot::Awaited(read.boxed())));
            }
            Step::File((input, Ok(Glance::Read(..)))) => {
                (input, Ok(output.expect("each small file has an output")))
            }
            Step::File((input, Err(error))) => (input, Err(error.into())),
        };
        let finished = Finished::new(input.entry.name, input.tag, outcome)?;
        Ok(try_shortcut(&shortcut, finished)
            .map(Step::File)
            .map(Slot::Ready))
    };
    let slots = glanced.into_iter().zip(outputs).map(slot_of);
    slots.filter_map(Result::transpose).collect()
}

async fn read_large<W: Work, T>(
    input: Input<W, T>,
    reading: Arc<Reading>,
) -> Result<Finished<W, T>, Failure<W>> {
    let _reader = reading.readers.take().await;
    let Input {
        source,
        entry,
        work,
        tag,
        ..
    } = input;
    let name = entry.name.clone();
    // Boxed, since most of these tasks only wait for a reader.
    let outcome = Box::pin(async {
        let object = source.open_object(entry).await?;
        let output = work.of_large(object.clone(), reading.clone()).await?;
        object.check_unchanged().await?;
        Ok(output)
    });
    let outcome = outcome.await;
    Finished::new(name, tag, outcome)
}

/// Starts the work at once. It goes on whether or not its result is awaited, until that is dropped.
pub fn spawn<F>(work: F) -> impl Future<Output = F::Output> + Send
where
    F: Future<Output: Send> + Send + 'static,
{
    let handle = AbortOnDropHandle::new(tokio::spawn(work));
    async {
        match handle.await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => resume_unwind(panic),
            // The runtime is stopping.
            Err(Err(_)) => pending().await,
        }
    }
}

/// Work that has begun slows down at a full backlog, as a stream does.
pub(crate) async fn once_admitted<H: Hasher, T, F>(
    hasher: &H,
    attempt: impl Fn() -> F,
) -> Result<T, H::Error>
where
    F: Future<Output = Result<T, H::Error>>,
{
    loop {
        match attempt().await {
            Err(error) if hasher.is_busy(&error) => {}
            outcome => return outcome,
        }
        sleep(BACKLOG_PAUSE).await;
    }
}
