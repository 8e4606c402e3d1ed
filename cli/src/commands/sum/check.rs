//! Verifies the files that checksum lists name.

use std::{
    collections::{BTreeMap, HashSet},
    io, iter, mem,
};

use anyhow::Result;
use hashlane_hashes::Quoted;
use hashlane_sums::{
    Finding, MAX_ALGORITHMS, Progress, Status, Verdict,
    list::{Expectation, Item, Line, ListOptions, Lists, Name, Note},
};

use super::{
    args::Flags,
    lists::{self, ListRemarks},
    reader::Reader,
};
use crate::{
    findings::{Findings, Printer, words::warning},
    output::{Usage, count},
};

/// Returns whether every list passed.
pub fn run(flags: &Flags) -> Result<bool> {
    let session = flags.hashing.start()?;
    let options = lists::options(flags, &session)?;
    let stretches: Box<dyn Iterator<Item = Vec<Item>>> = match flags.expect[..] {
        [_, ..] => Box::new(iter::once(list_of_one(flags, &options)?)),
        [] => Box::new(Lists::new(flags.paths(), options)),
    };
    let (reader, mut out) = Reader::begin(flags, &session, &flags.algorithms())?;
    let mut list = ListReport::new(flags);
    let mut on_progress = |progress| {
        match progress {
            Progress::Finding(finding) => list.finding(&mut out, &finding)?,
            Progress::Note(note) => list.note(&mut out, &note)?,
            Progress::Output(_) | Progress::Pause => out.flush()?,
        }
        Ok(())
    };
    let has_passed = hashlane_sums::check(
        stretches,
        &reader,
        flags.look_options(),
        flags.policy(),
        &mut on_progress,
    )?;
    out.finish()?;
    Ok(has_passed)
}

/// One line, with every digest of `--expect`.
fn list_of_one(flags: &Flags, options: &ListOptions) -> Result<Vec<Item>, Usage> {
    let expectation = |digest: &String| {
        options.expectation(digest).ok_or_else(|| {
            let algorithm = match options.algorithms[..] {
                [] => "a known algorithm, or has under 128 bits and no -a",
                _ => "an algorithm that -a names",
            };
            Usage(format!(
                "--expect {} is not a whole digest of {algorithm}; it takes hex, base64, ALGORITHM:HEX or ALGORITHM-BASE64, so a colon comes before hex and a hyphen before base64",
                Quoted(digest),
            ))
        })
    };
    let expectations: Vec<Expectation> = flags
        .expect
        .iter()
        .map(expectation)
        .collect::<Result<_, _>>()?;
    if expectations
        .iter()
        .any(|expected| expected.part_count != expectations[0].part_count)
    {
        return Err(Usage(
            "the digests of --expect must all have the same number of parts".into(),
        ));
    }
    let name = Name::new(flags.paths().remove(0));
    let line = Line::given(name, expectations);
    if line.algorithms().collect::<HashSet<_>>().len() > MAX_ALGORITHMS {
        return Err(Usage(format!(
            "--expect takes up to {MAX_ALGORITHMS} algorithms, and a bare digest counts for each that it could be of; write ALGORITHM:HEX"
        )));
    }
    let [begin, end] = [Note::Begin("--expect".into()), Note::End(Ok(1))].map(Item::Note);
    Ok(vec![begin, Item::Line(line), end])
}

/// The list in hand.
struct ListReport<'a> {
    flags: &'a Flags,
    remarks: ListRemarks<'a>,
    findings: Findings,
    /// The lines that could have been of several algorithms, by the one that matched.
    inferred: BTreeMap<String, u64>,
    /// What the last such line that did not match was tried as.
    guesses: Vec<String>,
}

impl<'a> ListReport<'a> {
    fn new(flags: &'a Flags) -> Self {
        Self {
            flags,
            remarks: ListRemarks::new(flags),
            findings: Findings::new(flags.style()),
            inferred: BTreeMap::new(),
            guesses: Vec::new(),
        }
    }

    fn note(&mut self, out: &mut Printer, note: &Note) -> io::Result<()> {
        self.remarks.print(out, note)?;
        if let Note::End(ended) = note {
            let ended_list = mem::replace(self, Self::new(self.flags));
            if matches!(ended, Ok(1..)) && !self.flags.status {
                return ended_list
                    .summary()
                    .iter()
                    .try_for_each(|remark| out.remark(remark));
            }
        }
        Ok(())
    }

    fn finding(&mut self, out: &mut Printer, finding: &Finding) -> io::Result<()> {
        match &finding.verdict {
            Verdict::Prose(number) => return self.note(out, &Note::Prose(*number)),
            Verdict::Matched(by) if by.is_guess => {
                *self.inferred.entry(by.algorithm.to_string()).or_default() += 1;
            }
            Verdict::Changed(difference)
                if difference.actual.len() > 1 && difference.part_count == 0 =>
            {
                let tried = difference
                    .actual
                    .iter()
                    .map(|sum| sum.algorithm.to_string());
                self.guesses = tried.collect();
            }
            _ => {}
        }
        self.findings.print(out, finding)
    }

    fn summary(&self) -> Vec<String> {
        let files = |status| self.findings.totals.of(status).files;
        let mut remarks = Vec::new();
        for (algorithm, &lines) in &self.inferred {
            let lines = count(lines, "untagged line");
            remarks.push(
                self.remarks
                    .about(&format!("{lines} matched as {algorithm}")),
            );
        }
        if files(Status::Matched) == 0 && !self.guesses.is_empty() {
            let names = self.guesses.join(", ");
            let advice = format!("untagged digests were tried as {names}; -a names any other");
            remarks.push(self.remarks.about(&advice));
        }
        remarks.extend(lists::guesses(self.flags, &self.findings));
        remarks.extend(warning(
            files(Status::Missing) + files(Status::Unreadable),
            "listed file",
            "listed files",
            "could not be read",
        ));
        remarks.extend(warning(
            files(Status::Changed),
            "computed checksum",
            "computed checksums",
            "did NOT match",
        ));
        if self.flags.ignore_missing && files(Status::Matched) == 0 {
            remarks.push(self.remarks.about("no file was verified"));
        }
        remarks
    }
}
