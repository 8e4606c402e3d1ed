//! What checking and auditing share: how lists are read, and what is said of the lists themselves.

use std::{collections::BTreeMap, io, path::PathBuf};

use anyhow::Result;
use hashlane_client::{Algorithm, ErrorKind, Options};
use hashlane_engine::AUTO;
use hashlane_hashes::REGISTRY;
use hashlane_storage::is_standard_stream;
use hashlane_sums::{
    Dialect,
    list::{Cause, Flaw, ListOptions, Note, Unchecked},
};
use serde_json::{Value, json};

use super::args::Flags;
use crate::{
    findings::{Findings, Printer, words},
    flags::Session,
    output::{cause, count, set_path},
};

/// The most skipped algorithms that the remarks on one list name.
const MAX_SKIPPED_ALGORITHMS: usize = 32;

pub fn options(flags: &Flags, session: &Session) -> Result<ListOptions> {
    let algorithms = flags.named_algorithms().to_vec();
    Ok(ListOptions {
        lacking_families: match (Dialect::of(&algorithms), &algorithms[..]) {
            (Dialect::Shasum(_), _) | (_, []) => lacking_families(session, &flags.hashing.backend)?,
            _ => Vec::new(),
        },
        algorithms,
        is_relative_to_list: flags.relative_to_list,
        is_for_audit: !flags.audit.is_empty(),
    })
}

/// The families beyond SHA-2 that the backend lacks. Their lines are not checked, so that a list
/// that also has SHA-2 for each file still passes on a simulator.
fn lacking_families(session: &Session, backend: &str) -> Result<Vec<&'static str>> {
    let Session { client, runtime } = session;
    let mut backends = runtime.block_on(client.backends())?;
    let is_named = |name: &str| name.eq_ignore_ascii_case(backend);
    if backends.iter().any(|offered| is_named(&offered.name)) {
        backends.retain(|offered| is_named(&offered.name));
    }
    let is_offered = |name| {
        backends
            .iter()
            .flat_map(|offered| &offered.families)
            .any(|family| family.name == name)
    };
    let is_sha2 = |name| {
        Algorithm::FIPS
            .iter()
            .any(|algorithm| algorithm.family().name() == name)
    };
    // These two are guessed beside SHA-2. A route may leave out the only backend that has them.
    let is_unrouted = |name: &str| {
        let Some(guessed) = ["blake2b", "blake3"]
            .contains(&name)
            .then(|| name.parse().ok())
            .flatten()
        else {
            return false;
        };
        let tried = runtime.block_on(client.hash(&Options::new(guessed), ""));
        tried.is_err_and(|error| error.kind() == ErrorKind::Unsupported)
    };
    let mut names: Vec<_> = REGISTRY.iter().map(|row| row.family.name()).collect();
    names.dedup();
    names.retain(|&name| {
        !is_sha2(name) && (!is_offered(name) || is_named(AUTO) && is_unrouted(name))
    });
    Ok(names)
}

/// What is to be said of a list, apart from its files.
pub enum Remark {
    /// For standard error.
    Text(String),
    /// For the JSON array, with its file.
    Object(Option<PathBuf>, Value),
}

impl Remark {
    pub fn print(self, out: &mut Printer) -> io::Result<()> {
        match self {
            Self::Text(text) => out.remark(text),
            Self::Object(path, fields) => out.object(path.as_deref(), fields),
        }
    }
}

/// Words the notes of the list in hand.
pub struct ListRemarks<'a> {
    flags: &'a Flags,
    name: PathBuf,
    improper: u64,
    unsigned: u64,
    unchecked: u64,
    skipped: BTreeMap<String, u64>,
    due: Vec<Remark>,
}

impl<'a> ListRemarks<'a> {
    pub fn new(flags: &'a Flags) -> Self {
        Self {
            flags,
            name: PathBuf::new(),
            improper: 0,
            unsigned: 0,
            unchecked: 0,
            skipped: BTreeMap::new(),
            due: Vec::new(),
        }
    }

    pub fn print(&mut self, out: &mut Printer, note: &Note) -> io::Result<()> {
        self.record(note)
            .into_iter()
            .try_for_each(|remark| remark.print(out))
    }

    /// Counts the note, and returns the remarks that are due.
    pub fn record(&mut self, note: &Note) -> Vec<Remark> {
        let fails = self.flags.policy().fails_on(note);
        match note {
            Note::Begin(path) => {
                *self = Self::new(self.flags);
                self.name = match is_standard_stream(path) {
                    true => "standard input".into(),
                    false => path.clone(),
                };
            }
            Note::Prose(number) => self.improper_line(*number, &Cause::Damaged),
            Note::Unsigned(number) => self.improper_line(*number, &Cause::Unsigned),
            Note::Unchecked(line) => self.unchecked_line(line, fails),
            Note::Signed => self.say("the PGP signature was not checked; use gpg --verify"),
            Note::Flawed(Flaw::Unfinished) if !fails => {
                self.say("WARNING: its signed part has no whole signature")
            }
            Note::Flawed(flaw) => self.say(&flaw.to_string()),
            Note::End(Err(error)) => self.say_always(&cause(error)),
            Note::End(Ok(line_count)) => self.conclude(*line_count),
        }
        std::mem::take(&mut self.due)
    }

    fn improper_line(&mut self, number: u64, cause: &Cause) {
        let problem = if *cause == Cause::Unsigned {
            self.unsigned += 1;
            "the line is outside the signed part"
        } else {
            self.improper += 1;
            "improperly formatted checksum line"
        };
        if self.flags.warn {
            self.say_always(&format!("{number}: {problem}"));
        } else if !self.flags.audit.is_empty() {
            self.say(&format!("{number}: {problem}, which fails an audit"));
        }
    }

    fn unchecked_line(&mut self, line: &Unchecked, fails: bool) {
        if fails && !line.is_covered {
            return self.name_unchecked(line);
        }
        let Cause::Algorithm { name, is_improper } = &line.cause else {
            return self.improper_line(line.number, &line.cause);
        };
        let short_name = short(name);
        if self.skipped.len() < MAX_SKIPPED_ALGORITHMS || self.skipped.contains_key(&short_name) {
            *self.skipped.entry(short_name).or_default() += 1;
        }
        let is_audit = !self.flags.audit.is_empty();
        if fails || !is_audit && (*is_improper || !line.is_covered) {
            self.improper_line(line.number, &line.cause);
        } else if self.flags.json && !self.flags.quiet && !is_audit {
            let fields = json!({"status": "skipped", "algorithm": name});
            self.due.push(Remark::Object(line.path.clone(), fields));
        }
    }

    fn name_unchecked(&mut self, line: &Unchecked) {
        self.unchecked += 1;
        let why = line.cause.to_string();
        let subject = match &line.path {
            Some(path) => path.display().to_string(),
            None => "a checksum".into(),
        };
        self.say(&format!(
            "{}: {subject} was NOT checked: {why}",
            line.number
        ));
        if self.flags.json {
            let mut fields = json!({"status": "unchecked", "error": why, "line": line.number});
            set_path(&mut fields, "list", &self.name);
            self.due.push(Remark::Object(line.path.clone(), fields));
        }
    }

    fn conclude(&mut self, line_count: u64) {
        for (algorithm, digests) in std::mem::take(&mut self.skipped) {
            let digests = count(digests, "digest");
            self.say(&format!(
                "skipped {digests} of {algorithm}, which is lacking or not named by -a"
            ));
        }
        self.warn(self.unsigned, "outside the signed part, and ignored");
        if line_count == 0 {
            let kind = match Dialect::of(self.flags.named_algorithms()) {
                Dialect::Gnu(own) => own.to_string(),
                _ => "any algorithm".into(),
            };
            return self.say_always(&format!(
                "no properly formatted checksum lines found for {kind}"
            ));
        }
        self.warn(self.improper, "improperly formatted");
        self.warn(
            self.unchecked,
            "meant as a checksum, and could NOT be checked",
        );
    }

    fn warn(&mut self, line_count: u64, problem: &str) {
        let text = words::warning(line_count, "line is", "lines are", problem);
        self.due
            .extend(text.filter(|_| !self.flags.status).map(Remark::Text));
    }

    fn say(&mut self, message: &str) {
        if !self.flags.status {
            self.say_always(message);
        }
    }

    fn say_always(&mut self, message: &str) {
        self.due.push(Remark::Text(self.about(message)));
    }

    pub fn about(&self, message: &str) -> String {
        format!("{}: {message}", self.name.display())
    }
}

/// A damaged line can have anything for an algorithm's name.
fn short(algorithm: &str) -> String {
    algorithm.chars().take(24).collect()
}

/// What was guessed, and what a match or a mismatch is not worth.
pub fn guesses(flags: &Flags, findings: &Findings) -> Vec<String> {
    let mut remarks: Vec<_> = words::respellings(&findings.totals).collect();
    if findings.has_unmatched_parts && flags.sources.part_bytes.is_none() {
        remarks.push(
            "multipart digests were tried with the usual part sizes; --part-bytes names any other"
                .into(),
        );
    }
    // With `-a`, the user has chosen the algorithm.
    if flags.named_algorithms().is_empty() {
        remarks.extend(words::weak_matches(&findings.totals));
    }
    remarks
}
