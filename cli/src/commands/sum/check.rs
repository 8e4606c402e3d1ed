//! Verifies the files that checksum lists name.

use std::{
    collections::{BTreeMap, HashSet},
    io,
    os::unix::ffi::OsStrExt,
    path::Path,
};

use anyhow::Result;
use hashlane_client::ObjectDigests;
use hashlane_files::{FileTask, in_bucket, runs_from_thread};
use hashlane_hashes::Quoted;
use hashlane_sums::{
    Dialect, MAX_ALGORITHMS,
    list::{Item, Line, ListOptions, Lists, Note},
    verify::{self, Planned, Results, Slot, Verdict},
};
use serde_json::json;

use super::{
    args::Flags,
    lists::{self, ListState, warning, weak_warning},
    printer::Printer,
    report::{Report, Run},
};
use crate::output::{self, Usage, cause, count};

/// Returns whether every list passed.
pub fn run(flags: &Flags) -> Result<bool> {
    let session = flags.hashing.start()?;
    let settings = lists::settings(flags, &session)?;
    let stretches: Box<dyn Iterator<Item = Vec<Item>> + Send> = match flags.expect[..] {
        [_, ..] => Box::new([list_of_one(flags, &settings)?].into_iter()),
        [] => Box::new(Lists::new(flags.paths(), settings)),
    };
    let mut check = Check {
        flags,
        dialect: Dialect::of(flags.named_algorithms()),
        results: Results::default(),
        list: ListState::new(flags, Default::default()),
        tally: Tally::default(),
        all_passed: true,
    };
    let mut run = Run::begin(flags, &session, &flags.algorithms())?;
    run.hash_named(runs_from_thread(stretches.map(verify::steps))?, &mut check)?;
    run.out.finish()?;
    Ok(check.all_passed)
}

/// One line, with every digest of `--expect`.
fn list_of_one(flags: &Flags, settings: &ListOptions) -> Result<Vec<Item>, Usage> {
    let expectation = |digest: &String| {
        settings.expectation(digest).ok_or_else(|| {
            Usage(format!(
                "--expect {} is not a whole digest of {}; it takes hex, base64, ALGORITHM:HEX or ALGORITHM-BASE64",
                Quoted(digest),
                if settings.algorithms.is_empty() { "a known algorithm" } else { "an algorithm that -a names" },
            ))
        })
    };
    let line = Line {
        number: 1,
        paths: flags.paths(),
        expectations: flags
            .expect
            .iter()
            .map(expectation)
            .collect::<Result<_, _>>()?,
        size_bytes: None,
        is_row: false,
        is_doubtful: false,
    };
    if line.algorithms().collect::<HashSet<_>>().len() > MAX_ALGORITHMS {
        return Err(Usage(format!(
            "--expect takes up to {MAX_ALGORITHMS} algorithms, and a bare digest counts for each that it could be of; write ALGORITHM:HEX"
        )));
    }
    let [begin, end] = [Note::Begin("--expect".into()), Note::End(Ok(()))].map(Item::Note);
    Ok(vec![begin, Item::Line(line), end])
}

struct Check<'a> {
    flags: &'a Flags,
    dialect: Dialect,
    results: Results,
    /// The list in hand, and the counts of its verdicts.
    list: ListState<'a>,
    tally: Tally,
    all_passed: bool,
}

#[derive(Default)]
struct Tally {
    matched: u64,
    mismatched: u64,
    unreadable: u64,
    only_weak: u64,
    /// The lines that could have been of several algorithms, by the one that matched.
    inferred: BTreeMap<String, u64>,
    /// What the last such line that did not match was tried as.
    guesses: Option<String>,
}

impl Report<FileTask<Slot>, Planned> for Check<'_> {
    fn file(
        &mut self,
        _: &mut Printer,
        task: FileTask<Slot>,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()> {
        self.results.keep(task, sums);
        Ok(())
    }

    fn note(&mut self, out: &mut Printer, planned: Planned) -> io::Result<()> {
        let note = match planned {
            Planned::Line(line, slots) => return self.line(out, &line, &slots),
            Planned::Note(note) => note,
        };
        let mut remarks = self.list.record(&note);
        match note {
            Note::Skipped(skipped)
                if self.flags.json && !skipped.is_improper && !self.flags.quiet =>
            {
                out.object(
                    &skipped.path,
                    json!({"status": "skipped", "algorithm": skipped.algorithm}),
                )?;
            }
            Note::End(ended) => {
                let tally = std::mem::take(&mut self.tally);
                let has_failures = tally.mismatched + tally.unreadable > 0;
                self.all_passed &= self.list.is_sound() && tally.matched > 0 && !has_failures;
                if ended.is_ok() && self.list.proper > 0 && !self.flags.status {
                    remarks.extend(self.summary(&tally));
                }
            }
            _ => {}
        }
        remarks.iter().try_for_each(|remark| out.remark(remark))
    }
}

impl Check<'_> {
    fn line(&mut self, out: &mut Printer, line: &Line, slots: &[usize]) -> io::Result<()> {
        let (path, verdict) = self.results.judge(line, slots);
        let is_missing =
            matches!(&verdict, Verdict::Unreadable(error) if self.is_missing(path, error));
        if is_missing && line.is_doubtful {
            return self.note(out, Planned::Note(Note::Improper(line.number)));
        }
        self.list.proper += 1;
        let tally = &mut self.tally;
        match &verdict {
            _ if is_missing && self.flags.ignore_missing => return Ok(()),
            Verdict::Matched { by, is_only_weak } => {
                tally.matched += 1;
                tally.only_weak += u64::from(*is_only_weak);
                if by.is_guess {
                    *tally.inferred.entry(by.algorithm.to_string()).or_default() += 1;
                }
            }
            Verdict::Mismatched => {
                tally.mismatched += 1;
                if let [only] = &line.expectations[..]
                    && only.algorithms.len() > 1
                {
                    let names: Vec<_> = only.algorithms.iter().map(ToString::to_string).collect();
                    tally.guesses = Some(names.join(", "));
                }
            }
            Verdict::Unreadable(error) => {
                tally.unreadable += 1;
                // The printed name would not show either.
                let hint = match path.as_os_str().as_bytes() {
                    [.., b' ' | b'\t'] => " (the listed name ends in white space)",
                    name if name.contains(&b'\r') => " (the listed name holds a CR)",
                    _ => "",
                };
                let problem = output::about_file(path, error);
                out.remark(format_args!("{problem}{hint}"))?;
            }
        }
        self.print(out, path, &verdict)
    }

    fn is_missing(&self, path: &Path, error: &io::Error) -> bool {
        match self.dialect {
            Dialect::Shasum(_)
                if self.flags.sources.name().is_none() && in_bucket(path).is_none() =>
            {
                error.kind() != io::ErrorKind::PermissionDenied && !path.exists()
            }
            _ => error.kind() == io::ErrorKind::NotFound,
        }
    }

    fn print(&self, out: &mut Printer, path: &Path, verdict: &Verdict) -> io::Result<()> {
        if self.flags.status || (self.flags.quiet && matches!(verdict, Verdict::Matched { .. })) {
            return Ok(());
        }
        if self.flags.json {
            let fields = match verdict {
                Verdict::Matched { by, .. } => {
                    json!({"status": "ok", "algorithm": by.algorithm.to_string()})
                }
                Verdict::Mismatched => json!({"status": "failed"}),
                Verdict::Unreadable(error) => {
                    json!({"status": "unreadable", "error": cause(error)})
                }
            };
            return out.object(path, fields);
        }
        let words: &[u8] = match verdict {
            Verdict::Matched { .. } => b"OK",
            Verdict::Mismatched => b"FAILED",
            Verdict::Unreadable(_) => b"FAILED open or read",
        };
        out.verdict(self.dialect, path, words)
    }

    fn summary(&self, tally: &Tally) -> Vec<String> {
        let inferred = tally.inferred.iter().map(|(algorithm, &lines)| {
            let lines = count(lines, "untagged line");
            self.list.about(&format!("{lines} matched as {algorithm}"))
        });
        let guesses = tally
            .guesses
            .as_ref()
            .filter(|_| tally.matched == 0)
            .map(|names| {
                self.list.about(&format!(
                    "untagged digests were tried as {names}; -a names any other"
                ))
            });
        let is_unverified = self.flags.ignore_missing && tally.matched == 0;
        let others = [
            guesses,
            weak_warning(self.flags, tally.only_weak),
            warning(
                tally.unreadable,
                "listed file",
                "listed files",
                "could not be read",
            ),
            warning(
                tally.mismatched,
                "computed checksum",
                "computed checksums",
                "did NOT match",
            ),
            is_unverified.then(|| self.list.about("no file was verified")),
        ];
        inferred.chain(others.into_iter().flatten()).collect()
    }
}
