//! What a command asks for, and what it hears.

use std::{io, path::PathBuf};

use hashlane_hashes::Algorithm;
use hashlane_storage::Source;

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
    /// If this process is to find it there, under exactly that name, and not in the command's place.
    pub source: Option<Source>,
    /// By this the caller knows the result, in whatever order that comes.
    pub id: usize,
}

impl FileTask {
    /// For a path of which nothing is known yet.
    pub fn new(path: PathBuf, algorithms: Vec<Algorithm>, parts: Parts) -> Self {
        Self {
            path,
            algorithms,
            later_algorithms: Vec::new(),
            parts,
            is_regular: false,
            source: None,
            id: 0,
        }
    }
}

/// When a file's result is given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    /// After those of the files before it.
    #[default]
    InTurn,
    /// As soon as it is known, so that little is lost if the process is killed. A server's results
    /// still come in turn.
    AsReady,
}

/// A file that a walk has found, and has not opened.
pub struct ListedFile {
    /// As a result would name it.
    pub path: PathBuf,
    /// A bucket and a server tell it.
    pub size_bytes: Option<u64>,
    /// Only a bucket tells it.
    pub e_tag: Option<String>,
}

/// What a command hears.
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
