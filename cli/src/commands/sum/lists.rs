//! What checking and auditing share: how lists are read, and what is said of the lists themselves.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use hashlane_client::{Algorithm, ErrorKind, Options};
use hashlane_engine::AUTO;
use hashlane_hashes::REGISTRY;
use hashlane_storage::is_standard_stream;
use hashlane_sums::{
    Dialect,
    list::{Flaw, ListOptions, Note},
};

use super::args::Flags;
use crate::{
    flags::Session,
    output::{cause, count},
};

/// The most skipped algorithms that the remarks on one list name.
const MAX_SKIPPED_ALGORITHMS: usize = 32;

pub fn settings(flags: &Flags, session: &Session) -> Result<ListOptions> {
    let algorithms = flags.named_algorithms().to_vec();
    Ok(ListOptions {
        lacking_families: match (Dialect::of(&algorithms), &algorithms[..]) {
            (Dialect::Shasum(_), _) | (_, []) => lacking_families(session, &flags.hashing.backend)?,
            _ => Vec::new(),
        },
        algorithms,
        is_relative_to_list: flags.relative_to_list,
    })
}

/// The families beyond SHA-2 that the backend lacks. Their lines are improper, so that a mixed list
/// still passes on a simulator.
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

/// The list in hand, apart from its files.
pub struct ListState<'a> {
    flags: &'a Flags,
    name: PathBuf,
    pub proper: u64,
    improper: u64,
    unsigned: u64,
    skipped: BTreeMap<String, u64>,
    is_flawed: bool,
    is_failed: bool,
}

impl<'a> ListState<'a> {
    pub fn new(flags: &'a Flags, path: PathBuf) -> Self {
        Self {
            flags,
            name: if is_standard_stream(&path) {
                "standard input".into()
            } else {
                path
            },
            proper: 0,
            improper: 0,
            unsigned: 0,
            skipped: BTreeMap::new(),
            is_flawed: false,
            is_failed: false,
        }
    }

    /// Counts the note, and returns the remarks that are due.
    pub fn record(&mut self, note: &Note) -> Vec<String> {
        let warns = self.flags.warn;
        let speaks = !self.flags.status;
        let improper = |number| format!("{number}: improperly formatted checksum line");
        let remark = match note {
            Note::Begin(path) => {
                *self = Self::new(self.flags, path.clone());
                None
            }
            Note::Improper(number) => {
                self.improper += 1;
                warns.then(|| improper(number))
            }
            Note::Unsigned(number) => {
                self.unsigned += 1;
                warns.then(|| format!("{number}: the line is outside the signed part"))
            }
            Note::Skipped(skipped) => {
                self.improper += u64::from(skipped.is_improper);
                let name = skipped
                    .algorithm
                    .chars()
                    .take(24)
                    .flat_map(char::escape_debug)
                    .collect();
                if self.skipped.len() < MAX_SKIPPED_ALGORITHMS || self.skipped.contains_key(&name) {
                    *self.skipped.entry(name).or_default() += 1;
                }
                (warns && skipped.is_improper).then(|| improper(&skipped.number))
            }
            Note::Signed => {
                speaks.then(|| "the PGP signature was not checked; use gpg --verify".into())
            }
            Note::Flawed(flaw) => {
                self.is_flawed = true;
                self.is_failed |= *flaw != Flaw::Unfinished;
                let problem = match flaw {
                    Flaw::Repeated => {
                        "it holds more than one signed message; check each on its own"
                    }
                    Flaw::Unfinished => "WARNING: its signed part has no whole signature",
                    Flaw::Late => {
                        "the lines above its signed part were checked, but are not signed"
                    }
                };
                speaks.then(|| problem.into())
            }
            Note::End(Err(error)) => {
                self.is_failed = true;
                Some(cause(error))
            }
            Note::End(Ok(())) => return self.conclude(),
        };
        Vec::from_iter(remark.map(|remark| self.about(&remark)))
    }

    fn conclude(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if !self.flags.status {
            for (algorithm, &digests) in &self.skipped {
                let digests = count(digests, "digest");
                remarks.push(self.about(&format!(
                    "skipped {digests} of {algorithm}, which is lacking or not named by -a"
                )));
            }
            remarks.extend(warning(
                self.unsigned,
                "line is",
                "lines are",
                "outside the signed part, and ignored",
            ));
        }
        if self.proper == 0 {
            let kind = match Dialect::of(self.flags.named_algorithms()) {
                Dialect::Gnu(own) => own.to_string(),
                _ => "any algorithm".into(),
            };
            remarks.push(self.about(&format!(
                "no properly formatted checksum lines found for {kind}"
            )));
        } else if !self.flags.status {
            remarks.extend(warning(
                self.improper,
                "line is",
                "lines are",
                "improperly formatted",
            ));
        }
        remarks
    }

    /// Whether the list itself is good enough to pass, once it has ended.
    pub fn is_sound(&self) -> bool {
        let is_proper = self.improper + self.unsigned == 0 && !self.is_flawed;
        self.proper > 0 && !self.is_failed && (is_proper || !self.flags.strict)
    }

    pub fn about(&self, message: &str) -> String {
        format!("{}: {message}", self.name.display())
    }
}

/// In capitals, as GNU's tools and `shasum` write these summaries.
pub fn warning(count: u64, one: &str, many: &str, problem: &str) -> Option<String> {
    let subject = if count == 1 { one } else { many };
    (count > 0).then(|| format!("WARNING: {count} {subject} {problem}"))
}

/// There is none with `-a`, since the user then chose the algorithm.
pub fn weak_warning(flags: &Flags, count: u64) -> Option<String> {
    let problem = "matched only by a weak digest, which a forged file could have too";
    warning(count, "file was", "files were", problem)
        .filter(|_| flags.named_algorithms().is_empty())
}
