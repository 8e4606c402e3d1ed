//! Plans the reads for some lines, so that a file is read once however many of them name it.

use std::{collections::HashMap, io, os::unix::ffi::OsStrExt, path::Path, rc::Rc};

use hashlane_files::{FileTask, Parts};
use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use crate::MAX_ALGORITHMS;

/// One file, with all the algorithms that its lines could need.
pub(super) struct Read {
    /// Until it is given out.
    task: Option<FileTask>,
    /// Those that it is read for come first, in the order of its digests.
    pub algorithms: Vec<Algorithm>,
    /// How many of them a file that can be read again is read for.
    first_count: usize,
    /// From when it has been read, until its last line has had it.
    pub outcome: Option<Result<ObjectDigests, Rc<io::Error>>>,
    uses: usize,
    /// The steps that go on as soon as it has been read, though it is not their turn.
    pub impatient_steps: Vec<usize>,
    pub has_matched: bool,
}

#[derive(Default)]
pub(super) struct Reads {
    pub all: Vec<Read>,
    by_name: HashMap<(Vec<u8>, Parts), usize>,
}

impl Reads {
    /// The index of a read of this file that has these algorithms.
    pub fn plan(&mut self, path: &Path, parts: &Parts, algorithms: &[Algorithm]) -> usize {
        // Not as a `Path`, to which `a/` is `a`.
        let name = path.as_os_str().as_bytes();
        let name = name
            .strip_prefix(b"./")
            .filter(|&rest| !matches!(rest, b"-" | [b'/', ..]))
            .unwrap_or(name);
        let index = self
            .by_name
            .entry((name.into(), parts.clone()))
            .or_insert(self.all.len());
        let has_room = |read: &Read| {
            let new = algorithms
                .iter()
                .filter(|new| !read.algorithms.contains(new));
            read.algorithms.len() + new.count() <= MAX_ALGORITHMS
        };
        if !self.all.get(*index).is_some_and(has_room) {
            *index = self.all.len();
            self.all.push(Read::new(path, parts.clone()));
        }
        let read = &mut self.all[*index];
        read.uses += 1;
        for algorithm in algorithms {
            if !read.algorithms.contains(algorithm) {
                read.algorithms.push(*algorithm);
            }
        }
        *index
    }

    /// The tasks of those of these reads that have not been given out. Each has its read's index as its id.
    pub fn tasks(
        &mut self,
        indexes: impl Iterator<Item = usize>,
        is_regular: bool,
    ) -> Vec<FileTask> {
        let tasks = indexes.filter_map(|index| {
            let read = &mut self.all[index];
            let mut task = read.task.take()?;
            let (first, later) = read.algorithms.split_at(read.first_count);
            task.algorithms = first.into();
            task.later_algorithms = later.into();
            task.is_regular = is_regular;
            task.id = index;
            Some(task)
        });
        tasks.collect()
    }

    pub fn release(&mut self, index: usize) {
        let read = &mut self.all[index];
        read.uses -= 1;
        if read.uses == 0 {
            read.outcome = None;
        }
    }
}

impl Read {
    fn new(path: &Path, parts: Parts) -> Self {
        Self {
            task: Some(FileTask::new(path.into(), Vec::new(), parts)),
            algorithms: Vec::new(),
            first_count: 0,
            outcome: None,
            uses: 0,
            impatient_steps: Vec::new(),
            has_matched: false,
        }
    }

    /// Has the file read for this one of its algorithms, unless it has been read already.
    pub fn need(&mut self, algorithm: Algorithm) {
        let mut later = self.algorithms[self.first_count..].iter();
        if self.task.is_some()
            && let Some(offset) = later.position(|&later| later == algorithm)
        {
            self.algorithms[self.first_count..=self.first_count + offset].rotate_right(1);
            self.first_count += 1;
        }
    }

    pub fn need_all(&mut self) {
        self.first_count = self.algorithms.len();
    }

    pub fn error(&self) -> Option<&Rc<io::Error>> {
        self.outcome.as_ref()?.as_ref().err()
    }
}
