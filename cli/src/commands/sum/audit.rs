//! Compares whole folders with checksum lists, as `hashdeep -a` does.

use std::{
    collections::HashSet,
    ffi::OsString,
    fs::Metadata,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use hashlane_client::Algorithm;
use hashlane_sums::{
    Dialect, Exclusions, Found, Job, MAX_ALGORITHMS, Session, Step, Sums, Walk,
    audit::{Audit, Finding, Folders},
    list::{Item, Line, Lists, Note, is_weak},
    output_file,
};
use serde_json::json;

use super::{
    args::Flags,
    lists::{self, ListState, warning, weak_warning},
    printer::Printer,
    report::{self, Report},
};
use crate::{
    output::{Usage, about_file, cause, remark, set_path},
    same_file::id,
};

/// Returns whether the folders hold the listed files, unchanged, and no others.
pub fn run(flags: &Flags) -> Result<bool> {
    let arguments = flags.sources.arguments(&flags.audit, &flags.hashing)?;
    let (folders, roots) = match &arguments {
        Some(arguments) => {
            let roots: Vec<_> = arguments.iter().map(|it| it.shown.clone()).collect();
            (Folders::Objects(roots.clone()), roots)
        }
        None => {
            let folders =
                Folders::local(&flags.audit).map_err(|(path, error)| about_file(&path, &error))?;
            (folders, flags.audit.clone())
        }
    };
    let session = flags.hashing.start()?;
    let Some((mut lines, are_sound)) = read_lists(flags, &session)? else {
        return Ok(false);
    };
    if let [root] = &roots[..]
        && !flags.relative_to_list
        && folders.were_listed_inside(root, &lines)
    {
        (lines.iter_mut().flat_map(|line| &mut line.paths))
            .for_each(|path| *path = root.join(path.strip_prefix(".").unwrap_or(path)));
    }
    let exclusions = flags.exclusions()?;
    let audit = Audit::new(folders.clone(), &roots, lines, &exclusions);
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
    let listed = audit.unseen().map(Vec::from).collect();
    let lists = flags
        .paths()
        .into_iter()
        .filter_map(|list| list.metadata().ok());
    let mut findings = Findings {
        flags,
        audit: Some(audit),
        own_files: lists
            .chain(output_file())
            .filter(|_| !flags.hashing.has_server() || arguments.is_none())
            .collect(),
        excluded: (exclusions.clone(), roots.clone()),
        counts: [0; 6],
        only_weak: 0,
        improper: 0,
    };
    match arguments {
        Some(arguments) => {
            report::run_on_objects(flags, session, &arguments, &algorithms, &mut findings)?
        }
        None => {
            let steps = steps(
                Walk::new(roots, exclusions),
                folders,
                listed,
                algorithms.clone(),
            );
            // An older server takes only one algorithm in a call.
            let common = (!flags.hashing.has_server()).then_some(algorithms);
            report::run(flags, session, common, steps, &mut findings)?;
        }
    }
    let [matched, others @ ..] = findings.counts;
    Ok(are_sound && (findings.improper == 0 || !flags.strict) && matched > 0 && others == [0; 5])
}

/// All their lines, and whether the lists may pass. `None` if one has none, or cannot be read.
fn read_lists(flags: &Flags, session: &Session) -> Result<Option<(Vec<Line>, bool)>> {
    let (mut list, mut lines, mut are_sound) =
        (ListState::new(flags, PathBuf::new()), Vec::new(), true);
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

/// The walk's files, and then the listed ones that lie behind a symbolic link, which it does not follow.
fn steps(
    mut walk: Walk,
    folders: Folders,
    listed: Vec<Vec<PathBuf>>,
    algorithms: Vec<Algorithm>,
) -> impl Iterator<Item = Step<(), (PathBuf, io::Error)>> + Send {
    let (mut seen, mut listed) = (HashSet::<OsString>::new(), listed.into_iter());
    std::iter::from_fn(move || {
        let (path, known_regular) = loop {
            let found = match walk.next() {
                Some(Found::Regular(path)) => (path, true),
                Some(Found::Named(path)) => (path, false),
                Some(Found::Unreadable(path, error)) => return Some(Step::Note((path, error))),
                Some(Found::Output(_)) => continue,
                None => {
                    let names = listed.next()?;
                    let is_seen = names.iter().any(|path| seen.contains(&folders.key(path)));
                    let is_there =
                        |path: &PathBuf| !is_seen && folders.hold(path) && path.is_file();
                    let Some(path) = names.into_iter().find(is_there) else {
                        continue;
                    };
                    (path, true)
                }
            };
            // Folders may overlap.
            if seen.insert(folders.key(&found.0)) {
                break found;
            }
        };
        Some(Step::Hash(Job {
            path,
            known_regular,
            algorithms: algorithms.clone(),
            extra: (),
        }))
    })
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
    /// `None` once the audit has finished.
    audit: Option<Audit>,
    /// The lists and the output, which are not new files even if they lie in a folder.
    own_files: Vec<Metadata>,
    /// The patterns of `--exclude`, and the folders that were named.
    excluded: (Exclusions, Vec<PathBuf>),
    /// How many files have each `Status`.
    counts: [u64; 6],
    only_weak: u64,
    improper: u64,
}

impl Report<(), (PathBuf, io::Error)> for Findings<'_> {
    fn file(&mut self, out: &mut Printer, job: Job<()>, sums: io::Result<Sums>) -> io::Result<()> {
        if self.excluded.0.cover(&job.path, &self.excluded.1) {
            return Ok(());
        }
        match sums {
            Ok(sums) => match self
                .audit
                .as_mut()
                .and_then(|audit| audit.file(&job.path, sums))
            {
                Some(finding) => self.print(out, &job.path, &finding),
                None => Ok(()),
            },
            Err(error) => self.note(out, (job.path, error)),
        }
    }

    fn note(&mut self, out: &mut Printer, (path, error): (PathBuf, io::Error)) -> io::Result<()> {
        self.audit
            .iter_mut()
            .for_each(|audit| audit.pass_over(&path));
        out.remark(about_file(&path, &error))?;
        let fields = json!({"error": cause(&error)});
        self.line(
            out,
            &path,
            Status::Unreadable,
            b"FAILED open or read",
            fields,
        )
    }

    fn end(&mut self, out: &mut Printer) -> io::Result<()> {
        for (path, finding) in self.audit.take().into_iter().flat_map(Audit::finish) {
            self.print(out, &path, &finding)?;
        }
        if self.flags.status {
            return Ok(());
        }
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
        let counts: Vec<_> = (self.counts.iter().zip(STATUS_NAMES))
            .map(|(count, name)| format!("{count} {name}"))
            .collect();
        out.remark(format_args!("audit: {}", counts.join(", ")))
    }
}

impl Findings<'_> {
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
            Finding::Changed => (Status::Changed, b"CHANGED".into()),
            Finding::Missing if self.flags.ignore_missing => return Ok(()),
            Finding::Missing => (Status::Missing, b"MISSING".into()),
            Finding::New if self.is_own(path) => return Ok(()),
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

    fn is_own(&self, path: &Path) -> bool {
        let path = Path::new(self.flags.sources.name().unwrap_or_default()).join(path);
        path.metadata()
            .is_ok_and(|file| self.own_files.iter().any(|own| id(own) == id(&file)))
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
