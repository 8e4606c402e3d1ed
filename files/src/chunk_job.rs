//! The work of one `Chunk` call on a source: from an object's name to pages of its chunks.

use std::{
    collections::VecDeque,
    io::ErrorKind,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use hashlane_storage::{Entry, Object, Source};
use hashlane_types::{Chunk, ChunkSummary, Cutter};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout_at},
};

use crate::{
    chunks::FileCutter,
    pipeline::{Error, Reading, spawn},
    readers::SharedReaders,
    sponsor::{Effort, Sponsor},
};

/// The schema promises this bound.
const PAGE_CHUNKS: usize = 4096;
/// A page comes at least this often, so that no proxy finds the call idle.
const PAGE_PERIOD: Duration = Duration::from_millis(500);
/// How long a chunk waits for others to share its page, which costs a caller as much as many chunks.
const GATHER_TIME: Duration = Duration::from_millis(50);

/// Which object to cut, and from where.
pub struct ChunkedObject {
    /// Where it is.
    pub source: Source,
    /// Its name there.
    pub name: Vec<u8>,
    /// The end of the last chunk that an earlier job gave, or 0.
    pub start_offset: u64,
    /// That job's [version](ChunkJob::version). If it is empty, any will do.
    pub version: Vec<u8>,
    /// An object of any other size is refused.
    pub expected_size_bytes: Option<u64>,
}

type Work<E> = BoxFuture<'static, Result<ChunkSummary, Error<E>>>;

/// The cutting of one object. Dropping it cancels the work.
pub struct ChunkJob<E> {
    work: Work<E>,
    is_started: bool,
    chunks: mpsc::Receiver<Vec<Chunk>>,
    gathered: VecDeque<Chunk>,
    version: Arc<OnceLock<Vec<u8>>>,
    outcome: Option<Result<ChunkSummary, Error<E>>>,
}

impl<E: Clone + Send + 'static> ChunkJob<E> {
    /// It reads nothing yet.
    pub fn new(
        cutter: Arc<FileCutter<impl Cutter<Error = E>>>,
        wanted: ChunkedObject,
        sponsor: Arc<dyn Sponsor>,
    ) -> Self {
        let (sender, chunks) = mpsc::channel(1);
        let version = Arc::<OnceLock<_>>::default();
        let found_version = version.clone();
        let work = async move {
            // Its ranges share one open file, so it needs no reader but its own.
            let reading = Arc::new(Reading::new(SharedReaders::within(0), 1, sponsor));
            reading
                .count(Effort {
                    files: 1,
                    ..Effort::default()
                })
                .await;
            let object = wanted.open().await?;
            found_version.get_or_init(|| object.version().unwrap_or_default());
            let pass_on = |page| sender.send(page).map(drop);
            let summary = cutter
                .cut(&object, wanted.start_offset, &reading, pass_on)
                .await?;
            object.check_unchanged().await?;
            Ok(summary)
        };
        Self {
            work: work.boxed(),
            is_started: false,
            chunks,
            gathered: VecDeque::new(),
            version,
            outcome: None,
        }
    }

    /// Has the work go on in the current runtime. The wait for the first page does that too.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.is_started, true) {
            let work = std::mem::replace(&mut self.work, std::future::pending().boxed());
            self.work = spawn(work).boxed();
        }
    }

    /// The next chunks, of which there may be none, or `None` after the last. Dropping the future
    /// loses nothing.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Chunk>>, Error<E>> {
        self.start();
        let start = Instant::now();
        while self.outcome.is_none() && self.gathered.len() < PAGE_CHUNKS {
            let time = if self.gathered.is_empty() {
                PAGE_PERIOD
            } else {
                GATHER_TIME
            };
            match timeout_at(start + time, self.chunks.recv()).await {
                Ok(Some(chunks)) => self.gathered.extend(chunks),
                Ok(None) => self.outcome = Some((&mut self.work).await),
                Err(_) => break,
            }
        }
        match &self.outcome {
            Some(Err(error)) => Err(error.clone()),
            Some(Ok(_)) if self.gathered.is_empty() => Ok(None),
            _ => {
                let count = self.gathered.len().min(PAGE_CHUNKS);
                Ok(Some(self.gathered.drain(..count).collect()))
            }
        }
    }

    /// That of the object, once it is open. It is empty if nothing would show a change.
    pub fn version(&self) -> &[u8] {
        self.version.get().map_or(&[], Vec::as_slice)
    }

    /// The totals, once the work has ended well.
    pub fn summary(&self) -> Option<&ChunkSummary> {
        self.outcome.as_ref()?.as_ref().ok()
    }
}

impl ChunkedObject {
    /// All of it, in whichever version it has.
    pub fn new(source: Source, name: Vec<u8>) -> Self {
        Self {
            source,
            name,
            start_offset: 0,
            version: Vec::new(),
            expected_size_bytes: None,
        }
    }

    async fn open(&self) -> Result<Object, hashlane_storage::Error> {
        let object = self
            .source
            .anew()
            .open_object(Entry::named(self.name.clone()))
            .await?;
        let refuse = |kind, why: String| Err(hashlane_storage::Error::of_file(kind, why));
        if !self.version.is_empty() && object.version().as_ref() != Some(&self.version) {
            return refuse(
                ErrorKind::Interrupted,
                "it has changed since its first chunks".into(),
            );
        }
        let size_bytes = object.size_bytes().unwrap_or_default();
        match self.expected_size_bytes {
            Some(expected) if expected != size_bytes => refuse(
                ErrorKind::InvalidInput,
                format!("it has {size_bytes} bytes, but expected_size_bytes is {expected}"),
            ),
            _ if self.start_offset > size_bytes => refuse(
                ErrorKind::InvalidInput,
                format!("it has {size_bytes} bytes, and start_offset lies past them"),
            ),
            _ => Ok(object),
        }
    }
}
