//! From a list's lines to tasks that read each file once, and from their results to verdicts.

use std::{
    collections::HashMap,
    io::{self, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    rc::Rc,
};

use hashlane_files::{FileTask, Step};
use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use crate::{
    MAX_ALGORITHMS,
    list::{Item, Line, Match, Note, is_weak},
};

/// Where a task's result is kept until its lines have had it.
#[derive(Clone, Copy)]
pub struct Slot {
    index: usize,
    uses: usize,
}

/// A list's item. A line comes after the tasks for its names.
pub enum Planned {
    /// With the slot of each of its paths.
    Line(Line, Vec<usize>),
    /// Anything else.
    Note(Note),
}

/// The steps for one stretch of the lists.
pub fn steps(items: Vec<Item>) -> impl Iterator<Item = Step<FileTask<Slot>, Planned>> + Send {
    let mut tasks = Vec::<Option<FileTask<Slot>>>::new();
    let mut by_name = HashMap::new();
    let mut slot_for = |path: &Path, line: &Line| {
        // Not as a `Path`, to which `a/` is `a`.
        let name = path.as_os_str().as_bytes();
        let name = name
            .strip_prefix(b"./")
            .filter(|&rest| !matches!(rest, b"-" | [b'/', ..]))
            .unwrap_or(name);
        let index = by_name.entry(name.to_vec()).or_insert(tasks.len());
        let has_room = |task: &FileTask<Slot>| {
            let new = line
                .algorithms()
                .filter(|algorithm| !task.algorithms.contains(algorithm));
            task.algorithms.len() + new.count() <= MAX_ALGORITHMS
        };
        if !tasks
            .get(*index)
            .and_then(Option::as_ref)
            .is_some_and(has_room)
        {
            *index = tasks.len();
            tasks.push(None);
        }
        let task = tasks[*index].get_or_insert_with(|| FileTask {
            path: path.into(),
            algorithms: Vec::new(),
            extra: Slot {
                index: *index,
                uses: 0,
            },
        });
        task.extra.uses += 1;
        for algorithm in line.algorithms() {
            if !task.algorithms.contains(&algorithm) {
                task.algorithms.push(algorithm);
            }
        }
        *index
    };
    let plan = |item| match item {
        Item::Line(line) => {
            let slots = line
                .paths
                .iter()
                .map(|path| slot_for(path, &line))
                .collect();
            Planned::Line(line, slots)
        }
        Item::Note(note) => Planned::Note(note),
    };
    let planned: Vec<_> = items.into_iter().map(plan).collect();
    planned.into_iter().flat_map(move |planned| {
        let slots = match &planned {
            Planned::Line(_, slots) => &slots[..],
            Planned::Note(_) => &[],
        };
        let due: Vec<_> = slots
            .iter()
            .filter_map(|&slot| tasks[slot].take())
            .collect();
        due.into_iter().map(Step::File).chain([Step::Note(planned)])
    })
}

/// What became of a line.
pub enum Verdict {
    /// The file is as listed.
    Matched {
        /// How.
        by: Match,
        /// Whether no line has a sound digest for the file, and this is the first to match.
        is_only_weak: bool,
    },
    /// It is not.
    Mismatched,
    /// It could not be read.
    Unreadable(Rc<io::Error>),
}

/// The results that lines still wait for.
#[derive(Default)]
pub struct Results(HashMap<usize, Kept>);

struct Kept {
    algorithms: Vec<Algorithm>,
    sums: Result<ObjectDigests, Rc<io::Error>>,
    uses: usize,
    has_matched: bool,
}

impl Results {
    /// Takes the result of one of the tasks of [`steps`].
    pub fn keep(&mut self, task: FileTask<Slot>, sums: io::Result<ObjectDigests>) {
        let kept = Kept {
            algorithms: task.algorithms,
            sums: sums.map_err(Rc::new),
            uses: task.extra.uses,
            has_matched: false,
        };
        self.0.insert(task.extra.index, kept);
    }

    /// The file that a line means, and its verdict.
    pub fn judge<'a>(&mut self, line: &'a Line, slots: &[usize]) -> (&'a PathBuf, Verdict) {
        let error_of = |slot| self.0[slot].sums.as_ref().err().map(|error| error.kind());
        let exists = |slot| {
            !matches!(
                error_of(slot),
                Some(ErrorKind::NotFound | ErrorKind::InvalidFilename)
            )
        };
        let is_missing = |slot| error_of(slot) == Some(ErrorKind::NotFound);
        let chosen = slots
            .iter()
            .position(exists)
            .or(slots.iter().position(is_missing))
            .unwrap_or(0);

        let kept = self
            .0
            .get_mut(&slots[chosen])
            .expect("a task comes before its lines");
        let verdict = match kept
            .sums
            .as_ref()
            .map(|sums| line.compare(&kept.algorithms, sums))
        {
            Ok(Some(by)) => {
                let is_first = !std::mem::replace(&mut kept.has_matched, true);
                // An untagged line is also tried with sound algorithms that it is not of.
                let of_other_lines = kept
                    .algorithms
                    .iter()
                    .filter(|&&algorithm| line.algorithms().all(|own| own != algorithm));
                let is_only_weak = is_first
                    && of_other_lines
                        .chain([&by.algorithm])
                        .all(|&algorithm| is_weak(algorithm));
                Verdict::Matched { by, is_only_weak }
            }
            Ok(None) => Verdict::Mismatched,
            Err(error) => Verdict::Unreadable(error.clone()),
        };
        for slot in slots {
            let kept = self.0.get_mut(slot).expect("a task comes before its lines");
            kept.uses -= 1;
            if kept.uses == 0 {
                self.0.remove(slot);
            }
        }
        (&line.paths[chosen], verdict)
    }
}
