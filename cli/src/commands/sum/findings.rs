//! Words and counts the findings of a check or an audit.

use std::{collections::BTreeMap, io, os::unix::ffi::OsStrExt, path::PathBuf};

use hashlane_sums::{
    Dialect, Finding, Verdict,
    list::{Difference, Respelling},
};
use serde_json::{Value, json};

use super::{args::Flags, lists::warning, printer::Printer};
use crate::output::{cause, set_path};

/// Those of one list, or of an audit.
pub struct Findings<'a> {
    pub flags: &'a Flags,
    pub counts: Counts,
    only_weak: u64,
    /// How many names were found in each way, and the first.
    respelled: BTreeMap<Respelling, (u64, PathBuf)>,
    has_unmatched_parts: bool,
}

#[derive(Default)]
pub struct Counts {
    pub matched: u64,
    pub changed: u64,
    pub missing: u64,
    pub new: u64,
    pub moved: u64,
    pub unreadable: u64,
}

impl<'a> Findings<'a> {
    pub fn new(flags: &'a Flags) -> Self {
        Self {
            flags,
            counts: Counts::default(),
            only_weak: 0,
            respelled: BTreeMap::new(),
            has_unmatched_parts: false,
        }
    }

    /// Whether the user wants to hear nothing of it.
    pub fn ignore(&self, finding: &Finding) -> bool {
        self.flags.ignore_missing && matches!(finding.verdict, Verdict::Missing(_))
    }

    pub fn print(&mut self, out: &mut Printer, finding: &Finding) -> io::Result<()> {
        if self.ignore(finding) {
            return Ok(());
        }
        let Some((status, words)) = self.count(&finding.verdict) else {
            return Ok(());
        };
        if let Some((respelling, _)) = finding.respelled {
            let first = || (0, finding.path.clone());
            self.respelled.entry(respelling).or_insert_with(first).0 += 1;
        }
        if self.flags.status || self.flags.quiet && status == "ok" {
            return Ok(());
        }
        if self.flags.json {
            return out.object(Some(&finding.path), fields(status, finding));
        }
        let dialect = match self.is_audit() {
            true => Dialect::Any,
            false => Dialect::of(self.flags.named_algorithms()),
        };
        let Verdict::Moved(from) = &finding.verdict else {
            return out.verdict(dialect, &finding.path, words.as_bytes());
        };
        let from = from.as_os_str().as_bytes();
        let escaped = dialect.escape_in_verdict(from);
        let words = [words.as_bytes(), escaped.as_deref().unwrap_or(from)].concat();
        out.verdict(dialect, &finding.path, &words)
    }

    fn is_audit(&self) -> bool {
        !self.flags.audit.is_empty()
    }

    /// Returns its status in JSON and its words in text. `None` if it is about no file.
    fn count(&mut self, verdict: &Verdict) -> Option<(&'static str, &'static str)> {
        let is_audit = self.is_audit();
        if let Verdict::Changed(difference) = verdict {
            self.has_unmatched_parts |= difference.part_count > 0;
        }
        let counts = &mut self.counts;
        let (count, status, words) = match verdict {
            Verdict::Matched { is_only_weak, .. } => {
                self.only_weak += u64::from(*is_only_weak);
                (&mut counts.matched, "ok", "OK")
            }
            Verdict::Changed(_) if is_audit => (&mut counts.changed, "changed", "CHANGED"),
            Verdict::Changed(_) => (&mut counts.changed, "failed", "FAILED"),
            Verdict::Missing(_) if is_audit => (&mut counts.missing, "missing", "MISSING"),
            Verdict::Missing(_) | Verdict::Unreadable(_) => {
                (&mut counts.unreadable, "unreadable", "FAILED open or read")
            }
            Verdict::Moved(_) => (&mut counts.moved, "moved", "MOVED from "),
            Verdict::New => (&mut counts.new, "new", "NEW"),
            Verdict::Prose(_) => return None,
        };
        *count += 1;
        Some((status, words))
    }

    /// What was guessed, and what a match or a mismatch is not worth.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for (&respelling, (count, first)) in &self.respelled {
            let how = wording(respelling).1;
            let first = first.display();
            remarks.push(match count {
                1 => format!("{first} was found {how}"),
                _ => format!("{count} files were found {how}, such as {first}"),
            });
        }
        if self.has_unmatched_parts && self.flags.sources.part_bytes.is_none() {
            remarks.push(
                "multipart digests were tried with the usual part sizes; --part-bytes names any other".into(),
            );
        }
        // With `-a`, the user has chosen the algorithm.
        if self.flags.named_algorithms().is_empty() {
            let problem = "matched only by a weak digest, which a forged file could have too";
            remarks.extend(warning(self.only_weak, "file was", "files were", problem));
        }
        remarks
    }
}

/// In JSON, and in a remark.
fn wording(respelling: Respelling) -> (&'static str, &'static str) {
    match respelling {
        Respelling::Trimmed => ("blanks", "without the blanks around the listed name"),
        Respelling::WithoutReturn => ("return", "without the CR after the listed name"),
        Respelling::WithReturn => ("return", "with the CR after the listed name"),
        Respelling::Decoded => ("percent", "by percent-decoding the listed name"),
        Respelling::Slashes => (
            "backslashes",
            "with slashes for the backslashes of a Windows list",
        ),
        Respelling::UnicodeForm => ("unicode", "under another Unicode form of the listed name"),
        Respelling::BesideList => ("beside-list", "beside the list, and not at the listed path"),
    }
}

fn fields(status: &str, finding: &Finding) -> Value {
    let mut fields = json!({"status": status});
    match &finding.verdict {
        Verdict::Matched { by, .. } => fields["algorithm"] = by.algorithm.to_string().into(),
        Verdict::Changed(difference) => add_difference(&mut fields, difference),
        Verdict::Missing(error) | Verdict::Unreadable(error) if status == "unreadable" => {
            fields["error"] = cause(error).into();
        }
        Verdict::Moved(from) => set_path(&mut fields, "from", from),
        _ => {}
    }
    if let Some((respelling, listed)) = &finding.respelled {
        set_path(&mut fields, "listed_as", listed);
        fields["respelling"] = wording(*respelling).0.into();
    }
    fields
}

fn add_difference(fields: &mut Value, difference: &Difference) {
    let likeliest = difference.actual.first();
    fields["algorithm"] = likeliest.map(|(algorithm, _)| algorithm.to_string()).into();
    fields["expected"] = difference.expected.clone().into();
    fields["actual"] = likeliest.map(|(_, hex)| hex.clone()).into();
    if let [_, others @ ..] = &difference.actual[..]
        && !others.is_empty()
    {
        let each = others
            .iter()
            .map(|(algorithm, hex)| json!({"algorithm": algorithm.to_string(), "hex": hex}));
        fields["extra_digests"] = each.collect();
    }
    if let Some(expected) = difference.expected_size_bytes {
        fields["expected_size_bytes"] = expected.into();
        fields["size_bytes"] = difference.size_bytes.into();
    }
}
