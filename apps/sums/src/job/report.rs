//! One verdict from the journals of a job's shards.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use hashlane_storage::cause;

use super::{
    Job,
    format::{End, Entry, Header, Reader, Refusal, named},
    tally::Tally,
};
use crate::{
    finding::{Finding, Status, Verdict},
    sorter::{Sorted, Sorter},
    totals::Totals,
    walk::PassedOver,
};

/// So many missing shards are named.
const NAMED_SHARDS: usize = 8;

/// The verdict on a whole job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Every file is as it should be.
    Passed,
    /// Something is not, or nothing was checked.
    Failed,
    /// Some of the work has no result.
    Unfinished,
}

/// What some journals say together.
pub struct Report {
    /// What they are of.
    pub job: Job,
    /// How many shards it has.
    pub shard_count: u32,
    /// When its first shard began, in UTC.
    pub started: String,
    /// When its last shard ended, if all have.
    pub finished: Option<String>,
    /// The verdict.
    pub outcome: Outcome,
    /// Why it is unfinished.
    pub gaps: Vec<String>,
    /// Of all the findings but the forgiven ones.
    pub totals: Totals,
    /// How many missing files `--ignore-missing` has forgiven.
    pub ignored_count: u64,
    /// What the walks have passed over.
    pub passed_over: PassedOver,
    /// All but the matches, by status and then by name.
    pub findings: Vec<Finding>,
    /// As JSON.
    matches: Sorted<String>,
}

impl Report {
    /// Matches are only counted, unless it `keeps_matches`.
    pub fn of(journals: &[PathBuf], keeps_matches: bool) -> Result<Self> {
        let mut merge: Option<Merge> = None;
        let mut gaps = Vec::new();
        for path in journals {
            let opened = match File::open(path) {
                Ok(file) => Reader::open(file, path)
                    .map_err(|error| named(error, path))?
                    .ok_or_else(|| "its shard has not begun".into()),
                Err(error) => Err(cause(&error)),
            };
            let gap = match opened {
                Ok((header, reader)) => {
                    let merge =
                        merge.get_or_insert_with(|| Merge::new(&header, path, keeps_matches));
                    merge.admit(&header, path)?;
                    merge
                        .read(reader)
                        .map_err(|error| named(error, path))?
                        .map(String::from)
                }
                Err(gap) => Some(gap),
            };
            gaps.extend(gap.map(|gap| format!("{}: {gap}", path.display())));
        }
        merge.with_context(|| gaps.join("\n"))?.finish(gaps)
    }

    /// The next of the matches that it has kept, by name.
    pub fn next_match(&mut self) -> Result<Option<Finding>> {
        let next = self.matches.pop()?;
        Ok(next.map(|text| serde_json::from_str(&text)).transpose()?)
    }
}

/// A report under way.
struct Merge {
    job: Job,
    shard_count: u32,
    /// The journal that the others must agree with.
    first: PathBuf,
    shards: BTreeMap<u32, PathBuf>,
    started: String,
    finished: String,
    tally: Tally,
    totals: Totals,
    ignored_count: u64,
    passed_over: PassedOver,
    findings: Vec<Finding>,
    /// Every shard has read the same lists.
    list_faults: HashSet<String>,
    matches: Option<Sorter<String>>,
}

impl Merge {
    fn new(header: &Header, path: &Path, keeps_matches: bool) -> Self {
        Self {
            job: header.job.clone(),
            shard_count: header.shard_count,
            first: path.into(),
            shards: BTreeMap::new(),
            started: header.started.clone(),
            finished: String::new(),
            tally: Tally::new(header.job.policy),
            totals: Totals::default(),
            ignored_count: 0,
            passed_over: PassedOver::default(),
            findings: Vec::new(),
            list_faults: HashSet::new(),
            matches: keeps_matches.then(Sorter::default),
        }
    }

    fn admit(&mut self, header: &Header, path: &Path) -> Result<()> {
        let of_count = || {
            (header.shard_count != self.shard_count).then(|| {
                format!(
                    "it is one of {} shards, not of {}",
                    header.shard_count, self.shard_count
                )
            })
        };
        if let Some(difference) = header.job.difference(&self.job).or_else(of_count) {
            bail!(Refusal::foreign(
                path,
                format!(
                    "it belongs to another job than {}: {difference}",
                    self.first.display()
                )
            ));
        }
        if let Some(twin) = self.shards.insert(header.shard_index, path.into()) {
            bail!(Refusal::foreign(
                path,
                format!("it is of the same shard as {}", twin.display())
            ));
        }
        if header.started < self.started {
            self.started.clone_from(&header.started);
        }
        Ok(())
    }

    /// Returns what the journal lacks, if anything.
    fn read(&mut self, mut reader: Reader<File>) -> Result<Option<&'static str>> {
        loop {
            match reader.next()? {
                Some(Entry::Finding(finding)) => self.enter(*finding)?,
                Some(Entry::Bookmark(_)) => {}
                Some(Entry::End(end)) => {
                    ensure!(
                        reader.is_at_end()?,
                        "something follows its last line; give each journal by itself"
                    );
                    return self.enter_end(end).map(|()| None);
                }
                None if reader.is_damaged() => {
                    return Ok(Some(
                        "it is damaged; its command, run again, does the damaged part anew",
                    ));
                }
                None => return Ok(Some("its shard has not finished")),
            }
        }
    }

    fn enter_end(&mut self, end: End) -> Result<()> {
        self.tally.account.expect(end.line_count);
        self.passed_over.add(end.passed_over);
        if end.finished > self.finished {
            self.finished = end.finished;
        }
        for fault in end.list_faults {
            if self.list_faults.insert(serde_json::to_string(&fault)?) {
                self.enter(fault)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, finding: Finding) -> Result<()> {
        self.tally
            .enter(finding)
            .map_or(Ok(()), |finding| self.keep(finding))
    }

    fn keep(&mut self, finding: Finding) -> Result<()> {
        if self.job.policy.forgives(&finding.verdict) {
            self.ignored_count += u64::from(finding.verdict.status() == Status::Missing);
            return Ok(());
        }
        self.totals.add(&finding);
        match (&finding.verdict, &mut self.matches) {
            (Verdict::Matched(_), Some(matches)) => {
                matches.push(finding.name(), &serde_json::to_string(&finding)?)?
            }
            (Verdict::Matched(_), None) => {}
            _ => self.findings.push(finding),
        }
        Ok(())
    }

    fn missing_shards(&self) -> Option<String> {
        let missing = (0..self.shard_count).filter(|index| !self.shards.contains_key(index));
        let named: Vec<_> = missing
            .take(NAMED_SHARDS)
            .map(|index| format!("{index}/{}", self.shard_count))
            .collect();
        let more = match self.shard_count as usize - self.shards.len() - named.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        (!named.is_empty())
            .then(|| format!("there is no journal of shard {}{more}", named.join(", ")))
    }

    fn finish(mut self, mut gaps: Vec<String>) -> Result<Report> {
        gaps.extend(self.missing_shards());
        for finding in self.tally.settle() {
            self.keep(finding)?;
        }
        // An untagged digest is likeliest of the algorithm that the most files matched by.
        for finding in &mut self.findings {
            finding.rank_algorithms(|algorithm| {
                (
                    Reverse(self.totals.matches_by(algorithm)),
                    algorithm.row_index(),
                )
            });
        }
        self.findings.sort_by_cached_key(|finding| {
            (
                finding.verdict.status(),
                finding.name().to_vec(),
                finding.expected(),
            )
        });
        let outcome = if !gaps.is_empty() {
            Outcome::Unfinished
        } else if self.tally.account.passes() {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        Ok(Report {
            job: self.job,
            shard_count: self.shard_count,
            started: self.started,
            finished: gaps.is_empty().then_some(self.finished),
            outcome,
            gaps,
            totals: self.totals,
            ignored_count: self.ignored_count,
            passed_over: self.passed_over,
            findings: self.findings,
            matches: self.matches.unwrap_or_default().finish()?,
        })
    }
}
