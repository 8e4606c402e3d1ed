//! Compares whole folders with checksum lists, as `hashdeep -a` does.

use std::{
    io,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, ensure};
use hashlane_client::ObjectDigests;
use hashlane_files::Aside;
use hashlane_sums::{
    Files, Finding, MAX_ALGORITHMS, Progress, Verdict,
    audit::{Audit, Folders, Listed},
    list::Lists,
};

use super::{
    args::Flags,
    findings::{Counts, Findings},
    lists::{self, ListRemarks, Remark},
    printer::Printer,
    reader::{Reader, Report},
};
use crate::output::{Usage, about_file, remark};

/// Returns whether the folders hold the listed files, unchanged, and no others.
pub fn run(flags: &Flags) -> Result<bool> {
    let trees = flags.trees()?;
    let folders = Folders::new(&trees, flags.sources.name().is_some())
        .map_err(|(path, error)| about_file(&path, &error))?;
    let session = flags.hashing.start()?;
    let lists = Lists::new(flags.paths(), lists::options(flags, &session)?);
    let mut remarks = ListRemarks::new(flags);
    // The JSON array opens only once there is something to audit.
    let mut objects = Vec::new();
    let listed = Listed::read(lists, flags.policy(), |note| {
        for due in remarks.record(note) {
            match due {
                Remark::Text(text) => remark(text),
                object => objects.push(object),
            }
        }
    });
    let Some(mut listed) = listed else {
        return Ok(false);
    };
    let list_paths = flags.paths();
    if !flags.relative_to_list
        && let Some(folder) = listed.place_inside(&folders, &list_paths)
        && !flags.status
    {
        remark(format_args!(
            "the listed names are taken as relative to {}",
            folder.display()
        ));
    }
    let audit = Audit::new(folders, listed);
    check_algorithm_count(audit.algorithms().len())?;

    let (reader, mut out) = Reader::begin(flags, &session, audit.algorithms())?;
    objects
        .into_iter()
        .try_for_each(|object| object.print(&mut out))?;
    let filter = audit.filter();
    let mut walk = Walk {
        audit,
        findings: Findings::new(flags),
    };
    let passed_over = reader.hash_trees(&trees, filter, &mut out, &mut walk)?;
    let Walk {
        audit,
        mut findings,
    } = walk;
    let on_progress = |progress| {
        match progress {
            Progress::Finding(finding) => print(&mut findings, &mut out, &finding)?,
            Progress::Note(_) | Progress::Pause => out.flush()?,
        }
        Ok(())
    };
    let has_passed = audit.finish(
        &reader,
        flags.look_options(),
        is_list(flags, &reader),
        on_progress,
    )?;
    if !flags.status {
        passed_over.remark(&mut out)?;
        summarize(&findings, &mut out)?;
    }
    out.finish()?;
    Ok(has_passed)
}

fn check_algorithm_count(count: usize) -> Result<()> {
    ensure!(
        count > 0,
        Usage("--exclude leaves none of the listed files".into())
    );
    ensure!(
        count <= MAX_ALGORITHMS,
        Usage(format!(
            "an audit takes up to {MAX_ALGORITHMS} algorithms, and the lists may have {count}; choose with -a"
        ))
    );
    Ok(())
}

/// By its place, since another link to a list is a new file.
fn is_list(flags: &Flags, reader: &Reader<'_>) -> impl Fn(&Path) -> bool {
    let place = |path: &Path| {
        let whole = path::absolute(path).ok()?;
        Some(
            whole
                .parent()?
                .canonicalize()
                .ok()?
                .join(whole.file_name()?),
        )
    };
    let paths = flags.paths();
    let places = paths
        .iter()
        .flat_map(|list| [place(list), list.canonicalize().ok()]);
    let lists: Vec<_> = places.flatten().collect();
    move |path| {
        let file = reader
            .local_base(path)
            .and_then(|base| place(&base.join(path)));
        file.is_some_and(|file| lists.contains(&file))
    }
}

struct Walk<'a> {
    audit: Audit,
    findings: Findings<'a>,
}

impl Report for Walk<'_> {
    fn file(
        &mut self,
        out: &mut Printer,
        path: PathBuf,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()> {
        match self.audit.file(path, sums) {
            Some(finding) => print(&mut self.findings, out, &finding),
            None => Ok(()),
        }
    }

    fn note(&mut self, out: &mut Printer, aside: Aside) -> io::Result<()> {
        match aside {
            Aside::Unlistable(path, error) => {
                let finding = self.audit.unlistable(path, error);
                print(&mut self.findings, out, &finding)
            }
            Aside::Output(path) if !self.findings.flags.status => out.left_out_as_output(&path),
            _ => Ok(()),
        }
    }
}

fn print(findings: &mut Findings<'_>, out: &mut Printer, finding: &Finding) -> io::Result<()> {
    match &finding.verdict {
        Verdict::Prose(number) if !findings.flags.status => out.remark(format_args!(
            "line {number} is improperly formatted, or {} is missing",
            finding.path.display()
        ))?,
        Verdict::Unreadable(error) => out.remark(about_file(&finding.path, error))?,
        _ => {}
    }
    findings.print(out, finding)
}

fn summarize(findings: &Findings<'_>, out: &mut Printer) -> io::Result<()> {
    findings
        .remarks()
        .iter()
        .try_for_each(|remark| out.remark(remark))?;
    let Counts {
        matched,
        changed,
        missing,
        new,
        moved,
        unreadable,
    } = findings.counts;
    if matched == 0 && findings.flags.ignore_missing {
        out.remark("no file was verified")?;
    }
    out.remark(format_args!(
        "audit: {matched} ok, {changed} changed, {missing} missing, {new} new, {moved} moved, {unreadable} unreadable"
    ))
}
