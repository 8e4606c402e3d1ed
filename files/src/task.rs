//! What a command asks for, and what it hears.

use std::{io, path::PathBuf};

use hashlane_hashes::Algorithm;

use crate::parts::Parts;

/// One file to hash.
#[derive(Clone)]
pub struct FileTask {
    /// On this machine, `-` is standard input.
    pub path: PathBuf,
    /// The file is read once for them all.
    pub algorithms: Vec<Algorithm>,
    /// Those that the caller may ask for later. A pipe cannot be read again, so it gets their
    /// digests at once, after the others.
    pub later_algorithms: Vec<Algorithm>,
    /// What the digests are of.
    pub parts: Parts,
    /// Whether it has been found to be a regular file, so that it can be opened without a look.
    pub is_regular: bool,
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
