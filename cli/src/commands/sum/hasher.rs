//! Reads many files side by side, and reports on them in order.

use std::{io, mem, path::PathBuf, sync::Arc};

use anyhow::Result;
use bytes::Bytes;
use hashlane_client::{Algorithm, Digest, Options};

use super::{args::Flags, batch, meter::Meter, printer::Printer};
use crate::{
    flags::Session,
    input::{FileResult, Input, READ_BYTES, hash_each_way},
    ordered::{self, Desk, Ticket},
};

/// Below the usual limit of 1,024 open files.
const MAX_READERS: usize = 256;
/// Every server takes this much in one call.
const BATCH_BYTES: usize = READ_BYTES;
/// Bounds how long the results of tiny files are held back.
const BATCH_FILES: usize = 256;

pub struct Job<T> {
    pub path: PathBuf,
    /// Saves a stat, where a folder's listing has told already.
    pub known_regular: bool,
    pub algorithms: Vec<Algorithm>,
    pub extra: T,
}

pub enum Step<T, N> {
    Hash(Job<T>),
    /// Passes through, and keeps its place among the files.
    Note(N),
}

pub struct Sums {
    /// One for each of the job's algorithms.
    pub digests: Vec<Digest>,
    pub size_bytes: u64,
}

/// Hears of every step, in order.
pub trait Report<T, N> {
    fn file(&mut self, out: &mut Printer, job: Job<T>, sums: io::Result<Sums>) -> io::Result<()>;
    fn note(&mut self, out: &mut Printer, note: N) -> io::Result<()>;
}

/// How far a reader got with a step, ahead of its turn.
enum Early<T, N> {
    Done(Job<T>, FileResult<Sums>),
    /// A pipe may have several names, and its bytes belong to the first.
    Waiting(Job<T>, Input),
    Note(N),
}

struct Hasher {
    session: Session,
    backend: String,
    meter: Arc<Meter>,
    batch_files: usize,
}

pub fn run<T: Send + 'static, N: Send + 'static>(
    flags: &Flags,
    steps: impl Iterator<Item = Step<T, N>> + Send + 'static,
    report: &mut impl Report<T, N>,
) -> Result<()> {
    let session = flags.hashing.start()?;
    let readers = readers(&session)?;
    let meter = Arc::new(Meter::new(flags));
    let mut out = Printer::new(meter.clone(), flags.json);
    let hasher = Arc::new(Hasher {
        session,
        backend: flags.hashing.backend.clone(),
        meter,
        // Whoever types a list waits for each answer.
        batch_files: if flags.reads_terminal() {
            1
        } else {
            BATCH_FILES
        },
    });

    let reader = hasher.clone();
    for run in ordered::runs(steps, readers, move |desk| reader.read(desk)) {
        for early in run {
            match early {
                Early::Done(job, sums) => report.file(&mut out, job, sums?)?,
                Early::Waiting(job, input) => {
                    out.flush()?;
                    let sums = hasher.stream(&job.algorithms, input)?;
                    report.file(&mut out, job, sums)?;
                }
                Early::Note(note) => report.note(&mut out, note)?,
            }
        }
        out.flush()?;
    }
    Ok(out.finish()?)
}

/// Two files for each lane: while one is being read, the other has data waiting.
fn readers(session: &Session) -> Result<usize> {
    let backends = session.runtime.block_on(session.client.backends())?;
    let lanes = backends
        .iter()
        .map(|backend| backend.lanes * backend.workers);
    Ok((2 * lanes.max().unwrap_or(1)).clamp(1, MAX_READERS))
}

/// The small files that one reader has gathered.
struct Gathered<T> {
    files: Vec<(Ticket, Job<T>, Bytes)>,
    bytes: usize,
}

impl Hasher {
    /// One reader's work. It takes a file at a time, so large ones spread over the readers.
    fn read<T, N>(&self, mut desk: Desk<Step<T, N>, Early<T, N>>) {
        let mut small = Gathered {
            files: Vec::new(),
            bytes: 0,
        };
        while let Some((ticket, step)) = desk.take() {
            let job = match step {
                Step::Hash(job) => job,
                Step::Note(note) => {
                    desk.hand_in(vec![(ticket, Early::Note(note))]);
                    continue;
                }
            };
            // Opening a FIFO waits for its writer, who may wait for a file behind these.
            if !(small.files.is_empty() || job.known_regular || job.path.is_file()) {
                self.send(&mut small, &mut desk);
            }
            let early = match Input::open(&job.path).map(|mut it| (it.take_whole(), it)) {
                Ok((Some(data), input)) => {
                    drop(input);
                    if small.bytes + data.len() > BATCH_BYTES {
                        self.send(&mut small, &mut desk);
                    }
                    small.bytes += data.len();
                    small.files.push((ticket, job, data));
                    if small.files.len() >= self.batch_files {
                        self.send(&mut small, &mut desk);
                    }
                    continue;
                }
                Ok((None, input)) if input.is_shared() => Early::Waiting(job, input),
                Ok((None, input)) => {
                    // They come before it, so their lines must not wait for it.
                    self.send(&mut small, &mut desk);
                    let sums = self.stream(&job.algorithms, input);
                    Early::Done(job, sums)
                }
                Err(error) => Early::Done(job, Ok(Err(error))),
            };
            desk.hand_in(vec![(ticket, early)]);
        }
        self.send(&mut small, &mut desk);
    }

    fn send<S, T, N>(&self, small: &mut Gathered<T>, desk: &mut Desk<S, Early<T, N>>) {
        if small.files.is_empty() {
            return;
        }
        let files = small.files.iter();
        let files: Vec<_> = (files.map(|(_, job, data)| (&job.algorithms[..], data))).collect();
        let Session {
            client, runtime, ..
        } = &self.session;
        let mut all = runtime.block_on(batch::digests(client, &self.backend, &files));
        self.meter.advance(mem::take(&mut small.bytes));

        let results = (small.files.drain(..).enumerate()).map(|(index, (ticket, job, data))| {
            let sums = match &mut all {
                Ok(all) => Ok(Ok(Sums {
                    digests: mem::take(&mut all[index]),
                    size_bytes: data.len() as u64,
                })),
                Err(error) => Err(error.clone()),
            };
            (ticket, Early::Done(job, sums))
        });
        desk.hand_in(results.collect());
    }

    fn stream(&self, algorithms: &[Algorithm], input: Input) -> FileResult<Sums> {
        let way = |&algorithm: &Algorithm| Options::new(algorithm).on(&self.backend);
        let ways: Vec<_> = algorithms.iter().map(way).collect();
        let hashed = hash_each_way(&self.session, &ways, input, |size| self.meter.advance(size))?;
        Ok(hashed.map(|hashed| Sums {
            digests: hashed.iter().map(|hashed| hashed.digest).collect(),
            size_bytes: hashed[0].receipt.size_bytes,
        }))
    }
}
