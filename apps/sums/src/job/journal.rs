//! The file that a run appends its findings to, and that the next run goes on from.

use std::{
    collections::HashMap,
    fs::{File, TryLockError},
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::{self, Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use antidote::Mutex;
use anyhow::{Context, Result, anyhow, bail, ensure};
use hashlane_files::{BookmarkKey, Bookmarks, Shard};
use hashlane_storage::cause;
use hashlane_types::Checkpoint;
use serde::Serialize;

use super::{
    Job,
    format::{BookmarkLine, Chain, End, Entry, Header, LastLine, Reader, Refusal, named},
};
use crate::finding::Finding;

/// What a power failure can cost. A killed process loses nothing that it has written.
const SYNC_PERIOD: Duration = Duration::from_secs(10);
/// A file gets a bookmark after this share of the run's time so far. So a kill costs about that share
/// of the run, and the bookmarks grow only with the logarithm of its length.
const BOOKMARK_SHARE: f64 = 0.01;
const LEAST_BOOKMARK_PERIOD: Duration = Duration::from_millis(2);

/// The journal of one shard, which this process alone has open.
pub struct Journal {
    shared: Arc<Shared>,
    /// Until it is written.
    header: Option<Header>,
    /// When an earlier run began the job, if one did.
    pub started: Option<String>,
    /// Whether lines were dropped, beyond a last one that broke off.
    pub was_damaged: bool,
}

/// What the threads that read files use too.
struct Shared {
    path: PathBuf,
    opened: Instant,
    writer: Mutex<Writer>,
    /// The tokens that earlier runs have left.
    bookmarks: Mutex<HashMap<BookmarkKey, Vec<u8>>>,
}

struct Writer {
    file: BufWriter<File>,
    chain: Chain,
    line: Vec<u8>,
    last_sync: Instant,
    /// After a line has been lost, no later one could be read.
    failure: Option<String>,
}

impl Journal {
    /// Makes the file if there is none. It changes nothing in one that it refuses.
    pub fn open(path: &Path, job: Job, shard: Shard) -> Result<Self> {
        Self::open_for(path, Header::new(job, shard)).map_err(|error| named(error, path))
    }

    fn open_for(path: &Path, header: Header) -> Result<Self> {
        let mut file = open_locked(path)?;
        let mut started = None;
        let mut was_damaged = false;
        let mut chain = Chain::new();
        let mut whole_bytes = 0;
        if let Some((earlier, mut reader)) = Reader::open(&file, path)? {
            check_is_same(path, &earlier, &header)?;
            if let Some(end) = reader.find_end()? {
                bail!(Refusal::Finished {
                    path: path.display().to_string(),
                    time: end.finished
                });
            }
            started = Some(earlier.started);
            was_damaged = reader.is_damaged();
            chain = reader.chain;
            whole_bytes = reader.whole_bytes;
        }
        file.set_len(whole_bytes)?;
        file.rewind()?;
        let writer = Writer {
            file: BufWriter::new(file),
            chain,
            line: Vec::new(),
            last_sync: Instant::now(),
            failure: None,
        };
        let shared = Shared {
            path: path.into(),
            opened: Instant::now(),
            writer: Mutex::new(writer),
            bookmarks: Mutex::new(HashMap::new()),
        };
        Ok(Self {
            shared: shared.into(),
            header: started.is_none().then_some(header),
            started,
            was_damaged,
        })
    }

    pub(super) fn bookmarks(&self) -> Arc<dyn Bookmarks> {
        self.shared.clone()
    }

    /// Gives the findings that earlier runs have left, and makes it ready for more.
    pub(super) fn resume(
        &mut self,
        mut on_finding: impl FnMut(Finding) -> Result<()>,
    ) -> Result<()> {
        let Shared {
            path,
            writer,
            bookmarks,
            ..
        } = &*self.shared;
        if let Some(header) = self.header.take() {
            self.shared
                .write(|writer| writer.append(&header).and_then(|()| writer.sync()))?;
            // A folder that cannot be synced only risks that the job starts over.
            let _ = File::open(path::absolute(path)?.with_file_name(""))
                .and_then(|folder| folder.sync_all());
            return Ok(());
        }
        let mut file = writer.lock().file.get_ref().try_clone()?;
        let name = || path.display().to_string();
        let (_, mut reader) = Reader::open(&file, path)?
            .context("it has been emptied")
            .with_context(name)?;
        while let Some(entry) = reader.next().with_context(name)? {
            match entry {
                Entry::Finding(finding) => on_finding(*finding)?,
                Entry::Bookmark(line) => {
                    drop(bookmarks.lock().insert(line.bookmark, line.checkpoint))
                }
                Entry::End(_) => bail!("{}: another run has finished it meanwhile", name()),
            }
        }
        file.seek(SeekFrom::End(0))?;
        Ok(())
    }

    pub(super) fn append(&self, finding: &Finding) -> Result<()> {
        self.shared.write(|writer| writer.append(finding))
    }

    pub(super) fn flush(&self) -> Result<()> {
        self.shared.write(Writer::flush)
    }

    pub(super) fn close(self, end: End) -> Result<()> {
        self.shared.write(|writer| {
            writer
                .append(&LastLine { end })
                .and_then(|()| writer.sync())
        })
    }
}

impl Shared {
    fn write(&self, action: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let mut writer = self.writer.lock();
        if writer.failure.is_none() {
            writer.failure = action(&mut writer).err().map(|error| cause(&error));
        }
        match &writer.failure {
            Some(cause) => Err(anyhow!(
                "cannot write to the journal {}: {cause}",
                self.path.display()
            )),
            None => Ok(()),
        }
    }
}

impl Bookmarks for Shared {
    fn period(&self) -> Duration {
        self.opened
            .elapsed()
            .mul_f64(BOOKMARK_SHARE)
            .max(LEAST_BOOKMARK_PERIOD)
    }

    fn find(&self, key: BookmarkKey) -> Option<Checkpoint> {
        Checkpoint::from_bytes(self.bookmarks.lock().get(&key)?).ok()
    }

    fn keep(&self, key: BookmarkKey, checkpoint: &Checkpoint) {
        let line = BookmarkLine {
            bookmark: key,
            checkpoint: checkpoint.to_bytes(),
        };
        // The next finding reports a failure.
        let _ = self.write(|writer| writer.append(&line).and_then(|()| writer.flush()));
    }
}

impl Writer {
    fn append(&mut self, object: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, object)?;
        // The seal closes the object.
        self.line.pop();
        let seal = self.chain.seal(&self.line);
        self.line.extend(seal.as_bytes());
        self.file.write_all(&self.line)
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.last_sync.elapsed() < SYNC_PERIOD {
            true => self.file.flush(),
            false => self.sync(),
        }
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().sync_data()?;
        self.last_sync = Instant::now();
        Ok(())
    }
}

fn open_locked(path: &Path) -> Result<File> {
    let is_other_kind = path.metadata().is_ok_and(|found| !found.is_file());
    ensure!(
        !is_other_kind,
        Refusal::foreign(path, "a journal must be a regular file")
    );
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    // Where a file system has no locks, the CRCs still show what two writers have done.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!("another run is writing to this journal");
    }
    Ok(file)
}

fn check_is_same(path: &Path, earlier: &Header, own: &Header) -> Result<(), Refusal> {
    let shard = |header: &Header| format!("{}/{}", header.shard_index, header.shard_count);
    let of_shard = || {
        (shard(earlier) != shard(own))
            .then(|| format!("it is of shard {}, not {}", shard(earlier), shard(own)))
    };
    match earlier.job.difference(&own.job).or_else(of_shard) {
        Some(difference) => Err(Refusal::foreign(
            path,
            format!("the journal belongs to another job: {difference}; name a new one"),
        )),
        None => Ok(()),
    }
}
