//! Prints the findings of a check, an audit or a comparison as they come, and sums them up.

pub mod json;
mod printer;
pub mod words;

use std::{io, os::unix::ffi::OsStrExt};

use hashlane_sums::{Dialect, Finding, Policy, Progress, Status, Totals, Verdict, job::Kind};

pub use self::printer::Printer;
use crate::{output::about, visible::visible};

/// How the user wants them.
#[derive(Clone, Copy)]
pub struct Style {
    pub kind: Kind,
    pub policy: Policy,
    pub dialect: Dialect,
    /// Whether matches are left out.
    pub is_quiet: bool,
    /// Whether all are.
    pub is_silent: bool,
}

/// Those of one list, or of one job.
pub struct Findings {
    style: Style,
    pub totals: Totals,
    /// Whether a digest of parts has failed, perhaps only for want of its part size.
    pub has_unmatched_parts: bool,
}

impl Findings {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            totals: Totals::default(),
            has_unmatched_parts: false,
        }
    }

    /// Leaves the notes to its caller.
    pub fn show(&mut self, out: &mut Printer, progress: &Progress) -> io::Result<()> {
        match progress {
            Progress::Finding(finding) => self.print(out, finding),
            Progress::Output(path) if !self.style.is_silent => out.left_out_as_output(path),
            Progress::Pause => out.flush(),
            Progress::Output(_) | Progress::Note(_) => Ok(()),
        }
    }

    pub fn print(&mut self, out: &mut Printer, finding: &Finding) -> io::Result<()> {
        let Style {
            kind,
            policy,
            dialect,
            is_quiet,
            is_silent,
        } = self.style;
        if policy.forgives(&finding.verdict) {
            return Ok(());
        }
        self.totals.add(finding);
        match &finding.verdict {
            Verdict::Prose(_) if is_silent => return Ok(()),
            Verdict::Prose(number) => {
                let path = finding.path.display();
                return out.remark(format_args!(
                    "line {number} is improperly formatted, or {path} is missing"
                ));
            }
            Verdict::Changed(difference) => self.has_unmatched_parts |= difference.part_count > 0,
            Verdict::Missing(cause) | Verdict::Unreadable(cause) if kind == Kind::Check => {
                out.remark(format_args!(
                    "{}{}",
                    about(&finding.path, cause),
                    unseen_ending(finding)
                ))?;
            }
            Verdict::Unreadable(cause) => out.remark(about(&finding.path, cause))?,
            _ => {}
        }
        if is_silent || is_quiet && finding.verdict.status() == Status::Matched {
            return Ok(());
        }
        if out.is_json {
            return out.object(Some(&finding.path), json::fields(kind, finding));
        }
        let (words, detail) = match (&finding.verdict, kind) {
            (Verdict::Matched(by), Kind::Comparison) => (
                "OK ",
                format!("({})", words::proof(by.proof, by.algorithm)).into_bytes(),
            ),
            (Verdict::Matched(_), _) => ("OK", Vec::new()),
            (Verdict::Changed(_), Kind::Check) => ("FAILED", Vec::new()),
            (Verdict::Changed(_), _) => ("CHANGED", Vec::new()),
            (Verdict::Missing(_), Kind::Audit | Kind::Comparison) => ("MISSING", Vec::new()),
            (Verdict::Unchecked(fault), _) => ("NOT CHECKED: ", visible(fault.as_bytes()).into()),
            (Verdict::New, _) => ("NEW", Vec::new()),
            (Verdict::Moved(from), _) => {
                let from = from.as_os_str().as_bytes();
                (
                    "MOVED from ",
                    dialect
                        .escape_in_verdict(from)
                        .unwrap_or_else(|| from.into()),
                )
            }
            _ => ("FAILED open or read", Vec::new()),
        };
        out.verdict(dialect, &finding.path, [words.as_bytes(), &detail])
    }
}

/// What the printed name would not show.
fn unseen_ending(finding: &Finding) -> &'static str {
    match finding.path.as_os_str().as_bytes() {
        [.., b' ' | b'\t'] => " (the listed name ends in white space)",
        name if name.contains(&b'\r') => " (the listed name holds a CR)",
        _ => "",
    }
}
