//! Compares all the files of some folders with all the lines of some lists.
//!
//! The lines and the walked names are sorted and merged. Only a stretch of them, and the files that
//! are missing or new, are ever in memory.

mod folders;
mod listed;
mod stretch;

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    io::{self, ErrorKind},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_files::{Parts, Shard, Trees};
use hashlane_storage::cause;

use self::stretch::Stretch;
pub use self::{folders::Folders, listed::Listed};
use crate::{
    finding::{Finding, Lead, Mark, OnProgress, Progress, Verdict},
    job::Ledger,
    list::{Line, Name},
    look_up::{Files, LookOptions, LookUp},
    sorter::least_key,
    unicode::composed,
    walk::{Sighting, Walk, Walked},
};

/// What to audit, and how to reach it.
pub struct Audit<'a, F> {
    /// The folders, as a walk takes them.
    pub trees: &'a Trees,
    /// The same folders.
    pub folders: &'a Folders,
    /// What lists and hashes them.
    pub files: &'a F,
    /// How.
    pub options: LookOptions,
    /// Whether a path is one of the lists, which are not new files.
    pub is_list: &'a dyn Fn(&Path) -> bool,
}

impl<F: Files> Audit<'_, F> {
    /// Enters a finding for each file and each line of the ledger's shard.
    pub fn run(
        &self,
        listed: Listed,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        let Listed {
            lines,
            algorithms,
            part_counts,
            ..
        } = listed;
        let mut lines = lines.finish()?;
        let key_of = |finding: &Finding| match &finding.mark {
            Some(Mark::Name(name)) => self.folders.key(name).into_vec(),
            _ => self.folders.key(&finding.path).into_vec(),
        };
        let mut done = ledger.resume(key_of, on_progress)?;
        let mut walked = self.walk(ledger, on_progress)?;
        let shard = ledger.shard;
        let mut look_up = LookUp::of_job(self.files, self.options, ledger);
        look_up.are_walked = true;
        let order = ledger.order();
        let mut enter = |progress| ledger.enter(progress, on_progress);
        loop {
            let mut stretch = Stretch::default();
            while !stretch.is_full()
                && let Some(key) = least_key(lines.key(), walked.key())
            {
                let own_lines = lines.take(&key)?;
                let sighting = walked.take(&key)?;
                let is_done = done.has(&key)?;
                let key = OsString::from_vec(key);
                // Any shard may have had files in a folder that cannot be listed.
                let is_due = matches!(sighting, Sighting::Unlistable(_))
                    || !is_done
                        && (!own_lines.is_empty()
                            || shard.has_name(self.folders.name_for_shard(&key)));
                if is_due {
                    for finding in self.plan(&key, own_lines, sighting, &mut stretch) {
                        enter(Progress::Finding(finding))?;
                    }
                }
            }
            if stretch.is_empty() {
                return Ok(());
            }
            stretch.judge_listed(&mut look_up, &mut enter)?;
            let parts_of = |path: &Path| self.parts_of_new(path, &part_counts);
            stretch.read_new(self.files, &algorithms, parts_of, order, &mut enter)?;
            enter(Progress::Pause)?;
        }
    }

    fn walk(&self, ledger: &mut Ledger, on_progress: &mut OnProgress<'_>) -> Result<Walked> {
        let is_sharded = self.folders.are_sharded_by_listings();
        let shard = if is_sharded {
            ledger.shard
        } else {
            Shard::default()
        };
        let mut walk = Walk::default();
        self.files.list(self.trees, shard, |step| {
            let told = walk.add(step, |path| Some(self.folders.key(path).into_vec()))?;
            told.map_or(Ok(()), &mut *on_progress)
        })?;
        // A report adds up what the shards have passed over.
        if is_sharded || ledger.shard.index == 0 {
            ledger.passed_over = walk.passed_over;
        }
        walk.finish()
    }

    /// Adds what has to be read for one key to the stretch, and returns the findings that need no read.
    fn plan(
        &self,
        key: &OsStr,
        lines: Vec<Line>,
        sighting: Sighting,
        stretch: &mut Stretch,
    ) -> Vec<Finding> {
        let walked_path = || self.folders.walked_path(key).unwrap_or_else(|| key.into());
        let mut findings = Vec::new();
        let hidden_by = match (sighting, lines.first()) {
            (Sighting::File(_), Some(first)) => {
                let respelling = first.likely_name().respelling;
                stretch.add(
                    lines,
                    Name {
                        path: walked_path(),
                        respelling,
                    },
                    None,
                );
                return findings;
            }
            (Sighting::File(_), None) => {
                stretch
                    .new
                    .extend(Some(walked_path()).filter(|path| !(self.is_list)(path)));
                return findings;
            }
            (Sighting::Unlistable(cause), _) => {
                let mut folder = walked_path();
                if self.folders.is_local(&folder) {
                    folder = folder.components().as_path().into();
                }
                findings.push(Finding::new(folder, Verdict::Unreadable(cause.clone()), 0));
                Some(cause)
            }
            (Sighting::Hidden(cause), _) => Some(cause),
            (Sighting::Nothing, _) => None,
        };
        let Some(first) = lines.first() else {
            return findings;
        };
        let path = self.folders.shown(&first.likely_name().path);
        match (self.folders.behind_link(first), hidden_by) {
            (Some(name), _) => stretch.add(lines, name, Some(Mark::Name(path))),
            (None, Some(cause)) => findings.push(Finding::new(
                path,
                Verdict::Unreadable(cause),
                lines.len() as u64,
            )),
            (None, None) => findings.push(self.missing(path, lines)),
        }
        findings
    }

    fn missing(&self, path: PathBuf, mut lines: Vec<Line>) -> Finding {
        let verdict = match lines.iter().all(|line| line.is_doubtful) {
            true => Verdict::Prose(lines[0].number),
            false => Verdict::Missing(cause(&io::Error::from(ErrorKind::NotFound))),
        };
        for name in &mut lines[0].names {
            name.path = self.folders.shown(&name.path);
        }
        let line_count = lines.len() as u64;
        Finding {
            size_bytes: lines[0].size_bytes,
            lead: Some(Lead::Lines(lines)),
            ..Finding::new(path, verdict, line_count)
        }
    }

    /// The reads that show which missing file a new one may be.
    fn parts_of_new(&self, path: &Path, part_counts: &HashMap<Vec<u8>, u32>) -> Vec<Parts> {
        let count = part_counts.get(&composed(path.as_os_str().as_bytes()));
        let in_parts = count.map(|&count| self.options.parts_for(count));
        [Parts::Whole].into_iter().chain(in_parts).collect()
    }
}
