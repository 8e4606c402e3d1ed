//! What a command asks for, and what it hears.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    thread,
};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use hashlane_hashes::Algorithm;
use tokio::sync::mpsc;

use crate::pipeline::Step;

/// Enough for a call to a server's source to be worth its wait.
const RUN_STEPS: usize = 8192;

/// One file to hash.
pub struct FileTask<T> {
    /// On this machine, `-` is standard input.
    pub path: PathBuf,
    /// The file is read once for them all.
    pub algorithms: Vec<Algorithm>,
    /// Whatever the caller wants back with the result.
    pub extra: T,
}

/// What a command hears, in the order of its steps.
pub enum Event<F, O, N> {
    /// A file's result, or why it could not be read.
    File(F, io::Result<O>),
    /// A step's note.
    Note(N),
    /// The next event may take a while, so buffered output should be shown.
    Pause,
}

/// Hears each event. Its error ends the work.
pub type OnEvent<'a, F, O, N, E> = dyn FnMut(Event<F, O, N>) -> Result<(), E> + 'a;

/// Steps in runs. Those of one run never wait for the next.
pub type Runs<T, N> = BoxStream<'static, Vec<Step<FileTask<T>, N>>>;

/// Steps that are all at hand.
pub fn runs_of<T: Send + 'static, N: Send + 'static>(
    steps: Vec<Step<FileTask<T>, N>>,
) -> Runs<T, N> {
    stream::iter([steps]).boxed()
}

/// Takes stretches of steps from an iterator that may block, on a thread of its own. That is never
/// joined, so that a command which has failed can exit while it still waits for a pipe.
pub fn runs_from_thread<T: Send + 'static, N: Send + 'static>(
    stretches: impl Iterator<Item: Iterator<Item = Step<FileTask<T>, N>>> + Send + 'static,
) -> io::Result<Runs<T, N>> {
    let (sender, mut receiver) = mpsc::channel(1);
    let send_all = move |sender: &mpsc::Sender<_>| {
        for stretch in stretches {
            let mut steps = stretch.peekable();
            while steps.peek().is_some() {
                sender
                    .blocking_send(steps.by_ref().take(RUN_STEPS).collect())
                    .ok()?;
            }
        }
        Some(())
    };
    let started = thread::Builder::new().spawn(move || {
        // Otherwise the steps that it lost would pass for the end.
        if catch_unwind(AssertUnwindSafe(|| send_all(&sender))).is_err() {
            std::process::abort();
        }
    });
    started.map_err(|error| io::Error::other(format!("cannot start a thread: {error}")))?;
    Ok(stream::poll_fn(move |context| receiver.poll_recv(context)).boxed())
}
