//! One look for a line's file, and what follows from it: a verdict, or another look.

use std::{
    io::{self, ErrorKind},
    mem,
    path::Path,
    rc::Rc,
};

use hashlane_hashes::Algorithm;
use hashlane_storage::cause;

use super::{Files, LookUp, reads::Read};
use crate::{
    contents::{Contents, Difference},
    dialect::Dialect,
    finding::{Finding, Mark, Match, Progress, Verdict},
    list::{Line, Name, Respelling, is_weak},
};

pub(super) enum Step {
    Open(Box<Look>),
    Settled(Box<Progress>),
}

/// A line on its way.
pub(super) struct Look {
    pub line: Line,
    reason: Reason,
    pub names: Vec<Name>,
    pub algorithms: Vec<Algorithm>,
    /// One for each name.
    pub reads: Vec<usize>,
}

enum Reason {
    /// The first of the names that exists is the file.
    First,
    /// Those were missing, with this error. Only one of these may exist.
    OtherNames(Rc<io::Error>),
    /// The file differs by the algorithms that have been tried.
    OtherAlgorithms(Difference),
}

impl Look {
    pub fn first(line: Line) -> Self {
        let names = line.names.iter().filter(|name| !is_last_resort(name));
        let mut algorithms = Vec::new();
        for algorithm in line.algorithms() {
            if !algorithms.contains(&algorithm) {
                algorithms.push(algorithm);
            }
        }
        Self {
            reason: Reason::First,
            names: names.cloned().collect(),
            algorithms,
            reads: Vec::new(),
            line,
        }
    }

    /// The one algorithm to try before the others.
    pub fn likely(&self) -> Option<Algorithm> {
        let is_first_read = !matches!(self.reason, Reason::OtherAlgorithms(_));
        self.line
            .likely
            .filter(|_| is_first_read && self.line.part_count() == 0)
    }

    fn settle(self, name: Name, verdict: Verdict, size_bytes: Option<u64>) -> Step {
        let finding = Finding {
            size_bytes,
            mark: Some(Mark::Line(self.line.id)),
            ..Finding::of_lines(&self.line, 1, name, verdict)
        };
        Step::Settled(Progress::Finding(finding).into())
    }

    /// For a line that has no one file.
    fn settle_unfound(self, verdict: Verdict) -> Step {
        let name = Name::new(self.line.likely_name().path.clone());
        self.settle(name, verdict, None)
    }
}

fn is_last_resort(name: &Name) -> bool {
    name.respelling.is_some_and(Respelling::is_last_resort)
}

impl<F: Files> LookUp<'_, F> {
    pub(super) fn conclude(
        &mut self,
        mut look: Look,
        indexes: &[usize],
        reads: &mut [Read],
    ) -> Step {
        let exists = |&place: &usize| {
            let kind = reads[indexes[place]].error().map(|error| error.kind());
            !matches!(kind, Some(ErrorKind::NotFound | ErrorKind::InvalidFilename))
        };
        let mut existing = (0..indexes.len()).filter(exists);
        let place = match (&look.reason, existing.next()) {
            (Reason::OtherNames(_), Some(_)) if existing.next().is_some() => {
                let error = "several files have this name in other Unicode forms";
                return look.settle_unfound(Verdict::Unreadable(error.into()));
            }
            (_, Some(place)) => place,
            // It was there a moment ago.
            (Reason::OtherAlgorithms(_), None) => 0,
            (Reason::OtherNames(error), None) => {
                let verdict = self.unread(&look.line, &look.line.names[0].path, error);
                return look.settle_unfound(verdict);
            }
            (Reason::First, None) => {
                let errors = indexes.iter().filter_map(|&index| reads[index].error());
                let error = errors.min_by_key(|error| error.kind() != ErrorKind::NotFound);
                return self.look_elsewhere(look, error.expect("a line has a name").clone());
            }
        };
        let name = look.names.swap_remove(place);
        self.compare(look, name, &mut reads[indexes[place]])
    }

    fn look_elsewhere(&mut self, mut look: Look, error: Rc<io::Error>) -> Step {
        let mut others: Vec<_> = look
            .line
            .names
            .iter()
            .filter(|name| is_last_resort(name))
            .cloned()
            .collect();
        for name in look.names.iter().filter(|_| look.line.may_change_form) {
            let paths = self
                .forms
                .others(&name.path, self.files.local_base(&name.path));
            others.extend(paths.into_iter().map(|path| Name {
                path,
                respelling: Some(Respelling::UnicodeForm),
            }));
        }
        if others.is_empty() {
            let verdict = self.unread(&look.line, &look.line.names[0].path, &error);
            return look.settle_unfound(verdict);
        }
        look.names = others;
        look.reason = Reason::OtherNames(error);
        Step::Open(look.into())
    }

    fn compare(&mut self, mut look: Look, name: Name, read: &mut Read) -> Step {
        let earlier = mem::replace(&mut look.reason, Reason::First);
        let sums = match read.outcome.as_ref().expect("it has been read") {
            Ok(sums) => sums,
            Err(error) if matches!(earlier, Reason::OtherAlgorithms(_)) => {
                return look.settle(name, Verdict::Unreadable(cause(error)), None);
            }
            Err(error) => {
                let verdict = self.unread(&look.line, &name.path, error);
                return look.settle(name, verdict, None);
            }
        };
        let size_bytes = Some(sums.size_bytes);
        let contents = Contents::of(&read.algorithms, sums);
        let mut difference = match self.learnt.compare(&mut look.line, &contents) {
            Ok(by) => {
                let is_first = !mem::replace(&mut read.has_matched, true);
                // An untagged line is also tried with sound algorithms that it is not of.
                let is_sound_line = |algorithm: &Algorithm| {
                    !is_weak(*algorithm) && !look.algorithms.contains(algorithm)
                };
                let is_only_weak =
                    is_first && is_weak(by.algorithm) && !read.algorithms.iter().any(is_sound_line);
                return look.settle(
                    name,
                    Verdict::Matched(Match { is_only_weak, ..by }),
                    size_bytes,
                );
            }
            Err(difference) => difference,
        };
        if let Reason::OtherAlgorithms(earlier) = earlier {
            difference
                .actual
                .retain(|actual| !earlier.actual.contains(actual));
            difference.actual.splice(..0, earlier.actual);
        }
        let untried = read
            .algorithms
            .get(sums.digests.len()..)
            .unwrap_or_default();
        look.algorithms
            .retain(|algorithm| untried.contains(algorithm));
        if look.algorithms.is_empty() || look.line.part_count() > 0 {
            return look.settle(name, Verdict::Changed(difference), size_bytes);
        }
        look.names = vec![name];
        look.reason = Reason::OtherAlgorithms(difference);
        Step::Open(look.into())
    }

    fn unread(&self, line: &Line, path: &Path, error: &io::Error) -> Verdict {
        let is_missing = match (self.options.dialect, self.files.local_base(path)) {
            (Dialect::Shasum(_), Some(base)) => {
                error.kind() != ErrorKind::PermissionDenied && !base.join(path).exists()
            }
            _ => error.kind() == ErrorKind::NotFound,
        };
        match is_missing {
            true if line.is_doubtful => Verdict::Prose(line.number),
            true => Verdict::Missing(cause(error)),
            false => Verdict::Unreadable(cause(error)),
        }
    }
}
