//! What became of a line, or of a file.

use std::{io, path::PathBuf, rc::Rc};

use crate::list::{Difference, Match, Note, Respelling};

/// What a check tells its caller, in the order of the lists.
pub enum Progress {
    /// A line has its verdict.
    Finding(Finding),
    /// A list holds something else.
    Note(Note),
    /// The next may take a while, so buffered output should be shown.
    Pause,
}

/// A verdict, and what it is about.
#[derive(Debug)]
pub struct Finding {
    /// The file, under the name that it was found by.
    pub path: PathBuf,
    /// What became of it.
    pub verdict: Verdict,
    /// If it was not found as listed: how it was, and the name in the list.
    pub respelled: Option<(Respelling, PathBuf)>,
    /// How many lines it answers for.
    pub(crate) line_count: u64,
}

/// What became of a file.
#[derive(Debug)]
pub enum Verdict {
    /// It is as listed.
    Matched {
        /// How.
        by: Match,
        /// Whether no line has a sound digest for the file, and this is the first to match.
        is_only_weak: bool,
    },
    /// It is listed with other contents.
    Changed(Difference),
    /// It is listed, and there is no such file. In an audit, its contents are under no new name.
    Missing(Rc<io::Error>),
    /// It could not be read, or its folder could not be listed.
    Unreadable(Rc<io::Error>),
    /// It is not listed, and has the contents of this file, which is gone.
    Moved(PathBuf),
    /// It is not listed, and has not moved.
    New,
    /// There is no such file, and so the line of this number is prose.
    Prose(u64),
}

impl Finding {
    /// About something that no line names.
    pub(crate) fn unlisted(path: PathBuf, verdict: Verdict) -> Self {
        Self {
            path,
            verdict,
            respelled: None,
            line_count: 0,
        }
    }
}
