//! The lines of a journal. docs/architecture.md describes the format.
//!
//! Each line's CRC covers all the lines up to it. So whatever a crash or a full disk has left, the
//! lines before the first wrong CRC are exactly what was written, and the rest is done again.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
    time::SystemTime,
};

use anyhow::{Result, ensure};
use crc_fast::{CrcAlgorithm, Digest};
use hashlane_files::{BookmarkKey, Shard};
use serde::{Deserialize, Serialize};

use super::Job;
use crate::{finding::Finding, walk::PassedOver};

const VERSION: u32 = 1;
const HEADER_START: &[u8] = br#"{"hashlane_journal":"#;
const END_START: &[u8] = br#"{"end":"#;
const BOOKMARK_START: &[u8] = br#"{"bookmark":"#;
/// `,"crc":"01234567"}` and a newline.
const SEAL_BYTES: usize = 19;

/// Why a journal cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It is of another job, or no journal at all.
    #[error("{0}: {1}")]
    Foreign(String, String),
    /// Its job ended at this time.
    #[error(
        "{path}: this job finished at {time}, and nothing was checked now; `hashlane report {path}` gives its result, and a new journal a new check"
    )]
    Finished {
        /// The journal's.
        path: String,
        /// In UTC.
        time: String,
    },
}

impl Refusal {
    pub(super) fn foreign(path: &Path, why: impl Into<String>) -> Self {
        Self::Foreign(path.display().to_string(), why.into())
    }
}

/// Puts the journal's name before an error that lacks it.
pub(super) fn named(error: anyhow::Error, path: &Path) -> anyhow::Error {
    match error.is::<Refusal>() {
        true => error,
        false => error.context(path.display().to_string()),
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    hashlane_journal: u32,
    pub job: Job,
    pub shard_index: u32,
    pub shard_count: u32,
    pub started: String,
}

impl Header {
    pub fn new(job: Job, shard: Shard) -> Self {
        Self {
            hashlane_journal: VERSION,
            job,
            shard_index: shard.index,
            shard_count: shard.count.max(1),
            started: now(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct End {
    pub finished: String,
    /// How many lines the findings must answer for.
    pub line_count: u64,
    pub passed_over: PassedOver,
    /// What is wrong with the lists themselves.
    pub list_faults: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LastLine {
    pub end: End,
}

/// How far a large file had been hashed.
#[derive(Serialize, Deserialize)]
pub(super) struct BookmarkLine {
    #[serde(with = "hex")]
    pub bookmark: BookmarkKey,
    #[serde(with = "hex")]
    pub checkpoint: Vec<u8>,
}

pub(super) enum Entry {
    Finding(Box<Finding>),
    Bookmark(BookmarkLine),
    End(End),
}

/// Whether a regular file starts as a journal does.
pub fn is_journal(path: &Path) -> bool {
    let mut start = [0; HEADER_START.len()];
    path.is_file()
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == HEADER_START
}

pub(super) fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// The CRC of the lines so far, each without its seal.
#[derive(Clone, Copy)]
pub(super) struct Chain(Digest);

impl Chain {
    pub fn new() -> Self {
        Self(Digest::new(CrcAlgorithm::Crc32IsoHdlc))
    }

    /// What must follow the start of the next line.
    pub fn seal(&mut self, start: &[u8]) -> String {
        self.0.update(start);
        format!(",\"crc\":\"{:08x}\"}}\n", self.0.finalize())
    }
}

/// Gives the lines of a journal, as far as they are whole.
pub(super) struct Reader<R> {
    text: BufReader<R>,
    line: Vec<u8>,
    pub chain: Chain,
    pub whole_bytes: u64,
}

impl<R: Read> Reader<R> {
    /// `None` if not even the header was written.
    pub fn open(file: R, path: &Path) -> Result<Option<(Header, Self)>> {
        let mut reader = Self {
            text: BufReader::with_capacity(1 << 16, file),
            line: Vec::new(),
            chain: Chain::new(),
            whole_bytes: 0,
        };
        let start = reader.text.fill_buf()?;
        let is_ours = start.starts_with(HEADER_START) || HEADER_START.starts_with(start);
        ensure!(
            is_ours,
            Refusal::foreign(path, "it is not a journal of hashlane's")
        );
        let is_whole = reader.advance()?;
        if !reader.line.ends_with(b"\n") {
            return Ok(None);
        }
        let is_known =
            reader.line[HEADER_START.len()..].starts_with(format!("{VERSION},").as_bytes());
        ensure!(
            is_known,
            Refusal::foreign(path, "a later release of hashlane wrote it")
        );
        let header = serde_json::from_slice(&reader.line).ok();
        let header =
            header.filter(|header: &Header| is_whole && header.shard_index < header.shard_count);
        let header = header.ok_or_else(|| Refusal::foreign(path, "its first line is damaged"))?;
        Ok(Some((header, reader)))
    }

    /// Returns whether there is another whole line.
    fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.text.read_until(b'\n', &mut self.line)?;
        let (start, seal) = self
            .line
            .split_at(self.line.len().saturating_sub(SEAL_BYTES));
        let mut chain = self.chain;
        let is_whole = chain.seal(start).as_bytes() == seal;
        if is_whole {
            self.chain = chain;
            self.whole_bytes += self.line.len() as u64;
        }
        Ok(is_whole)
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        if !self.advance()? {
            return Ok(None);
        }
        self.entry().map(Some)
    }

    /// Passes over the findings and the bookmarks.
    pub fn find_end(&mut self) -> Result<Option<End>> {
        while self.advance()? {
            if self.line.starts_with(END_START) {
                return Ok(Some(serde_json::from_slice::<LastLine>(&self.line)?.end));
            }
        }
        Ok(None)
    }

    fn entry(&self) -> Result<Entry> {
        Ok(if self.line.starts_with(END_START) {
            Entry::End(serde_json::from_slice::<LastLine>(&self.line)?.end)
        } else if self.line.starts_with(BOOKMARK_START) {
            Entry::Bookmark(serde_json::from_slice(&self.line)?)
        } else {
            Entry::Finding(serde_json::from_slice(&self.line)?)
        })
    }

    pub fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.text.fill_buf()?.is_empty())
    }

    /// Once `next` has given `None`: whether the cause is more than a last line that broke off.
    pub fn is_damaged(&self) -> bool {
        self.line.ends_with(b"\n")
    }
}
