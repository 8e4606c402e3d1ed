//! Compares whole folders with checksum lists, as `hashdeep -a` does.

use std::{
    collections::HashSet,
    fs::Metadata,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use hashlane_client::ObjectDigests;
use hashlane_files::{Aside, FileTask, Filter, Step, runs_of};
use hashlane_sums::{
    Dialect, MAX_ALGORITHMS,
    audit::{Audit, Finding, Folders},
    list::{Item, Line, Lists, Note, is_weak},
};
use serde_json::json;

use super::{
    args::Flags,
    lists::{self, ListState, warning, weak_warning},
    printer::Printer,
    report::{Report, Run},
};
use crate::{
    flags::Session,
    output::{Usage, about_file, cause, remark, set_path},
    same_file::id,
};

/// Returns whether the folders hold the listed files, unchanged, and no others.
pub fn run(flags: &Flags) -> Result<bool> {
    let trees = flags.trees()?;
    let source = flags.sources.name();
    let folders = Folders::new(&trees, source.is_some())
        .map_err(|(path, error)| about_file(&path, &error))?;
    let session = flags.hashing.start()?;
    let Some((mut lines, are_sound)) = read_lists(flags, &session)? else {
        return Ok(false);
    };
    if !flags.relative_to_list {
        folders.place_inside(&mut lines);
    }
    let audit = Audit::new(folders.clone(), lines, !trees.exclude.is_empty());
    let algorithms = audit.algorithms().to_vec();
    ensure!(
        !algorithms.is_empty(),
        Usage("--exclude leaves none of the listed files".into())
    );
    ensure!(
        algorithms.len() <= MAX_ALGORITHMS,
        Usage(format!(
            "an audit takes up to {MAX_ALGORITHMS} algorithms, and the lists may have {}; choose with -a",
            algorithms.len()
        ))
    );
    let mut findings = Findings {
        flags,
        audit,
        lists: flags
            .paths()
            .iter()
            .filter_map(|list| list.metadata().ok())
            .collect(),
        counts: [0; 6],
        only_weak: 0,
        improper: 0,
    };
    let mut run = Run::begin(flags, &session, &algorithms)?;
    let passed_over = run.hash_trees(
        &trees,
        each_file_once(&folders, trees.arguments.len()),
        &mut findings,
    )?;

    // These lie behind a symbolic link that the walk does not follow.
    let is_there = |path: &&PathBuf| folders.is_local(path) && folders.hold(path) && path.is_file();
    let behind_links = findings
        .audit
        .unseen()
        .filter_map(|names| names.iter().find(is_there));
    let steps = behind_links.map(|path| {
        Step::File(FileTask {
            path: path.clone(),
            algorithms: algorithms.clone(),
            extra: (),
        })
    });
    run.hash_named(runs_of(steps.collect()), &mut findings)?;
    findings.conclude(&mut run.out)?;
    if !flags.status {
        passed_over.remark(&mut run.out)?;
        findings.summarize(&mut run.out)?;
    }
    run.out.finish()?;
    let [matched, others @ ..] = findings.counts;
    Ok(are_sound && (findings.improper == 0 || !flags.strict) && matched > 0 && others == [0; 5])
}

/// All their lines, and whether the lists may pass. `None` if one has none, or cannot be read.
fn read_lists(flags: &Flags, session: &Session) -> Result<Option<(Vec<Line>, bool)>> {
    let mut list = ListState::new(flags, PathBuf::new());
    let mut lines = Vec::new();
    let mut are_sound = true;
    for item in Lists::new(flags.paths(), lists::settings(flags, session)?).flatten() {
        match item {
            Item::Line(line) => {
                list.proper += 1;
                lines.push(line);
            }
            Item::Note(note) => {
                list.record(&note).into_iter().for_each(remark);
                match note {
                    Note::End(ended) if ended.is_err() || list.proper == 0 => return Ok(None),
                    Note::End(_) => are_sound &= list.is_sound(),
                    _ => {}
                }
            }
        }
    }
    Ok(Some((lines, are_sound)))
}

/// Folders may overlap.
fn each_file_once(folders: &Folders, folder_count: usize) -> Filter {
    let folders = folders.clone();
    let mut seen = HashSet::new();
    Box::new(move |path: &Path| folder_count == 1 || seen.insert(folders.key(path)))
}

/// In the order of the summary.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Ok,
    Changed,
    Missing,
    New,
    Moved,
    Unreadable,
}

const STATUS_NAMES: [&str; 6] = ["ok", "changed", "missing", "new", "moved", "unreadable"];

struct Findings<'a> {
    flags: &'a Flags,
    audit: Audit,
    /// They are not new files, even if they lie in a folder.
    lists: Vec<Metadata>,
    /// How many files have each `Status`.
    counts: [u64; 6],
    only_weak: u64,
    improper: u64,
}

impl Report<PathBuf, Aside> for Findings<'_> {
    fn file(
        &mut self,
        out: &mut Printer,
        path: PathBuf,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()> {
        match sums {
            Ok(sums) => match self.audit.file(&path, sums) {
                Some(finding) => self.print(out, &path, &finding),
                None => Ok(()),
            },
            Err(error) => {
                self.audit.pass_over(&path);
                self.unreadable(out, &path, &error)
            }
        }
    }

    fn note(&mut self, out: &mut Printer, aside: Aside) -> io::Result<()> {
        let Aside::Unlistable(path, error) = aside else {
            return Ok(());
        };
        self.audit.pass_over_folder(&path, cause(&error));
        self.unreadable(out, &path, &error)
    }
}

impl Report<FileTask<()>, Aside> for Findings<'_> {
    fn file(
        &mut self,
        out: &mut Printer,
        task: FileTask<()>,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()> {
        Report::<PathBuf, _>::file(self, out, task.path, sums)
    }

    fn note(&mut self, out: &mut Printer, aside: Aside) -> io::Result<()> {
        Report::<PathBuf, _>::note(self, out, aside)
    }
}

impl Findings<'_> {
    fn unreadable(&mut self, out: &mut Printer, path: &Path, error: &io::Error) -> io::Result<()> {
        out.remark(about_file(path, error))?;
        self.print(out, path, &Finding::Unreadable(cause(error)))
    }

    fn conclude(&mut self, out: &mut Printer) -> io::Result<()> {
        for (path, finding) in self.audit.finish() {
            self.print(out, &path, &finding)?;
        }
        Ok(())
    }

    fn summarize(&self, out: &mut Printer) -> io::Result<()> {
        let improper = warning(
            self.improper,
            "line is",
            "lines are",
            "improperly formatted",
        );
        let mut warnings = improper
            .into_iter()
            .chain(weak_warning(self.flags, self.only_weak));
        warnings.try_for_each(|warning| out.remark(warning))?;
        let counts: Vec<_> = self
            .counts
            .iter()
            .zip(STATUS_NAMES)
            .map(|(count, name)| format!("{count} {name}"))
            .collect();
        out.remark(format_args!("audit: {}", counts.join(", ")))
    }

    fn print(&mut self, out: &mut Printer, path: &Path, finding: &Finding) -> io::Result<()> {
        let mut fields = json!({});
        let (status, words) = match finding {
            Finding::Matched(by) => {
                self.only_weak += u64::from(is_weak(by.algorithm));
                fields["algorithm"] = by.algorithm.to_string().into();
                (Status::Ok, b"OK".to_vec())
            }
            Finding::Improper => {
                self.improper += 1;
                return Ok(());
            }
            Finding::Unreadable(cause) => {
                fields["error"] = cause.clone().into();
                (Status::Unreadable, b"FAILED open or read".into())
            }
            Finding::Changed => (Status::Changed, b"CHANGED".into()),
            Finding::Missing if self.flags.ignore_missing => return Ok(()),
            Finding::Missing => (Status::Missing, b"MISSING".into()),
            Finding::New if self.is_list(path) => return Ok(()),
            Finding::New => (Status::New, b"NEW".into()),
            Finding::Moved(from) => {
                set_path(&mut fields, "from", from);
                let from = from.as_os_str().as_bytes();
                let escaped = Dialect::Any.escape_in_verdict(from);
                (
                    Status::Moved,
                    [b"MOVED from ", escaped.as_deref().unwrap_or(from)].concat(),
                )
            }
        };
        self.line(out, path, status, &words, fields)
    }

    fn is_list(&self, path: &Path) -> bool {
        let path = match self.flags.sources.name() {
            None => path.into(),
            Some(source) if self.flags.hashing.has_server() || source.contains("://") => {
                return false;
            }
            Some(folder) => Path::new(folder).join(path),
        };
        path.metadata()
            .is_ok_and(|file| self.lists.iter().any(|list| id(list) == id(&file)))
    }

    fn line(
        &mut self,
        out: &mut Printer,
        path: &Path,
        status: Status,
        words: &[u8],
        mut fields: serde_json::Value,
    ) -> io::Result<()> {
        self.counts[status as usize] += 1;
        if self.flags.status || self.flags.quiet && status == Status::Ok {
            return Ok(());
        }
        if !self.flags.json {
            return out.verdict(Dialect::Any, path, words);
        }
        fields["status"] = STATUS_NAMES[status as usize].into();
        out.object(path, fields)
    }
}
