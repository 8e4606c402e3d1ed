//! What became of a line, or of a file. Journals store these types, so a field's name is a format.

use std::{ops::Not, os::unix::ffi::OsStrExt, path::PathBuf};

use anyhow::Result;
use hashlane_hashes::Algorithm;
use serde::{Deserialize, Serialize};

use crate::{
    contents::{Contents, Difference, Sum},
    list::{Line, Name, Note, Respelling, is_weak},
    stored_name,
};

/// What a caller hears.
pub enum Progress {
    /// A line or a file has its verdict.
    Finding(Finding),
    /// A list holds something else.
    Note(Note),
    /// A walk has left this file out, since standard output goes there.
    Output(PathBuf),
    /// The next may take a while, so buffered output should be shown.
    Pause,
}

/// Its error ends the work.
pub type OnProgress<'a> = dyn FnMut(Progress) -> Result<()> + 'a;

/// A verdict, and what it is about.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The file, under the name that it was found by.
    #[serde(with = "stored_name")]
    pub path: PathBuf,
    /// What became of it.
    pub verdict: Verdict,
    /// The file's, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size_bytes: Option<u64>,
    /// If it was not found under the name that was expected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub respelled: Option<Respelled>,
    /// How many lines it answers for. In a comparison each name is one.
    pub(crate) line_count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lead: Option<Lead>,
    /// What a job that resumes knows it by, if not by its path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) mark: Option<Mark>,
}

/// How a file was found under another name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Respelled {
    /// What was changed.
    pub how: Respelling,
    /// The name that was expected.
    #[serde(with = "stored_name")]
    pub listed: PathBuf,
}

/// What became of a file.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is as it should be.
    Matched(Match),
    /// It should have other contents.
    Changed(Difference),
    /// There is no such file, in these words. In an audit, its contents are under no new name.
    Missing(String),
    /// It could not be read, or its folder could not be listed, for this cause.
    Unreadable(String),
    /// It was not expected, and has the contents of this file, which is gone.
    Moved(#[serde(with = "stored_name")] PathBuf),
    /// It was not expected, and has not moved.
    New,
    /// There is no such file, and so the line of this number is prose.
    Prose(u64),
    /// A list has this fault, so that something was not checked. Only a report has it.
    Unchecked(String),
}

/// The kinds of verdict that are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is the verdict of its name")]
pub enum Status {
    Matched,
    Changed,
    Missing,
    New,
    Moved,
    Unreadable,
    Unchecked,
}

/// How a file was found to be as it should.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Match {
    /// A sound one, if there was a choice.
    pub algorithm: Algorithm,
    /// Where the digests came from.
    pub proof: Proof,
    /// Whether its line could have been of another algorithm.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_guess: bool,
    /// Whether no line has a sound digest for the file, and this is the first to match.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_only_weak: bool,
}

/// What a match rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    /// Every copy was read.
    Read,
    /// One copy was read, and has the checksum that a service stored for the other.
    Stored,
    /// Two services stored the same checksum, and nothing was read.
    BothStored,
}

/// What may yet pair a missing file with a new one, perhaps of another shard.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lead {
    /// The lines of a missing file, with their names as a walk would spell them.
    Lines(Vec<Line>),
    /// What a new file holds, or what the original of a missing one does.
    Contents(Contents),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    /// The place of its line among those of all the lists, from 0.
    Line(u64),
    /// The name that the file was looked for under.
    Name(#[serde(with = "stored_name")] PathBuf),
}

impl Match {
    pub(crate) fn new(algorithm: Algorithm, proof: Proof) -> Self {
        Self {
            algorithm,
            proof,
            is_guess: false,
            is_only_weak: false,
        }
    }

    pub(crate) fn soundest(matches: impl IntoIterator<Item = Self>) -> Option<Self> {
        matches
            .into_iter()
            .min_by_key(|found| is_weak(found.algorithm))
    }
}

impl Verdict {
    /// Of a file's verdicts, one for each of its lines, the first that is not a match, or the soundest match.
    pub(crate) fn overall(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut soundest = None;
        for verdict in verdicts {
            match verdict {
                Self::Matched(by) => soundest = Match::soundest(soundest.into_iter().chain([by])),
                other => return other,
            }
        }
        let by = soundest.expect("a file has a line");
        Self::Matched(Match {
            is_only_weak: is_weak(by.algorithm),
            ..by
        })
    }

    /// What it counts as.
    pub fn status(&self) -> Status {
        match self {
            Self::Matched(_) => Status::Matched,
            Self::Changed(_) => Status::Changed,
            Self::Missing(_) => Status::Missing,
            Self::Unreadable(_) => Status::Unreadable,
            Self::Moved(_) => Status::Moved,
            Self::New => Status::New,
            Self::Prose(_) | Self::Unchecked(_) => Status::Unchecked,
        }
    }
}

impl Finding {
    pub(crate) fn new(path: PathBuf, verdict: Verdict, line_count: u64) -> Self {
        Self {
            path,
            verdict,
            size_bytes: None,
            respelled: None,
            line_count,
            lead: None,
            mark: None,
        }
    }

    /// About the file that so many lines were found to mean. `first` is the first of them.
    pub(crate) fn of_lines(first: &Line, line_count: u64, found: Name, verdict: Verdict) -> Self {
        let respelled = found.respelling.map(|how| Respelled {
            how,
            listed: first.names[0].path.clone(),
        });
        Self {
            respelled,
            ..Self::new(found.path, verdict, line_count)
        }
    }

    /// Its path, by which findings are sorted. A `Path` would take `a//b` for `a/b`.
    pub(crate) fn name(&self) -> &[u8] {
        self.path.as_os_str().as_bytes()
    }

    /// The digest that the file should have had, if one is known.
    pub fn expected(&self) -> Option<String> {
        match (&self.verdict, &self.lead) {
            (Verdict::Changed(difference), _) => Some(difference.expected.clone()),
            (_, Some(Lead::Lines(lines))) => Some(lines.first()?.expectations.first()?.to_string()),
            (Verdict::Missing(_) | Verdict::Moved(_), Some(Lead::Contents(contents))) => {
                contents.sums.first().map(Sum::to_string)
            }
            _ => None,
        }
    }

    /// The digests that a changed, new or moved file has, with the likeliest algorithm first.
    pub fn actual(&self) -> &[Sum] {
        match (&self.verdict, &self.lead) {
            (Verdict::Changed(difference), _) => &difference.actual,
            (Verdict::New | Verdict::Moved(_), Some(Lead::Contents(contents))) => &contents.sums,
            _ => &[],
        }
    }

    /// Puts those in this order.
    pub(crate) fn rank_algorithms<K: Ord>(&mut self, rank: impl Fn(Algorithm) -> K) {
        let sums = match (&mut self.verdict, &mut self.lead) {
            (Verdict::Changed(difference), _) => &mut difference.actual,
            (Verdict::New, Some(Lead::Contents(contents))) => &mut contents.sums,
            _ => return,
        };
        sums.sort_by_key(|sum| rank(sum.algorithm));
    }
}
