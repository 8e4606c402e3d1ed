//! Audits, which compare whole folders with lists as `hashdeep -a` does, and checks that run as jobs.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use hashlane_files::{Place, in_bucket};
use hashlane_storage::Source;
use hashlane_sums::{
    Files, MAX_ALGORITHMS, PassedOver, Progress, Status,
    audit::{Audit, Folders, Listed},
    check_as_job,
    job::{Job, Ledger, Subject},
    list::Lists,
};

use super::{
    args::Flags,
    lists::{self, ListRemarks, Remark},
    reader::Reader,
};
use crate::{
    findings::{Findings, Printer, words},
    job,
    output::{Usage, about_file, remark},
    same_file::place_of,
};

/// Returns whether the lists pass, as far as this shard has them.
pub fn check(flags: &Flags) -> Result<bool> {
    let ledger = ledger(flags)?;
    let session = flags.hashing.start()?;
    let lists = Lists::new(flags.paths(), lists::options(flags, &session)?);
    let (mut reader, mut out) = Reader::begin(flags, &session, &flags.algorithms())?;
    reader.paths.bookmarks = ledger.bookmarks();
    let mut remarks = ListRemarks::new(flags);
    let mut findings = Findings::new(flags.style());
    let has_passed = check_as_job(
        lists,
        &reader,
        flags.look_options(),
        ledger,
        &mut |progress| {
            match &progress {
                Progress::Note(note) => remarks.print(&mut out, note)?,
                _ => findings.show(&mut out, &progress)?,
            }
            Ok(())
        },
    )?;
    summarize(flags, &findings, PassedOver::default(), out)?;
    Ok(has_passed)
}

/// Returns whether the folders hold the listed files, unchanged, and no others.
pub fn audit(flags: &Flags) -> Result<bool> {
    let trees = flags.trees()?;
    let folders = Folders::new(&trees, flags.sources.name().is_some())
        .map_err(|(path, error)| about_file(&path, &error))?;
    if let Some(journal) = flags
        .journal
        .as_deref()
        .filter(|journal| place_of(journal).is_some_and(|real| folders.would_walk(&real)))
    {
        return Err(job::refuse_journal_inside(journal).into());
    }
    let mut ledger = ledger(flags)?;
    let session = flags.hashing.start()?;
    let lists = Lists::new(flags.paths(), lists::options(flags, &session)?);
    // The JSON array opens only once there is something to audit.
    let mut objects = Vec::new();
    let Some(listed) = read_lists(flags, lists, &folders, &mut ledger, &mut objects)? else {
        ensure!(flags.journal.is_none(), "nothing was audited");
        return Ok(false);
    };
    let (mut reader, mut out) = Reader::begin(flags, &session, &listed.algorithms)?;
    reader.paths.bookmarks = ledger.bookmarks();
    objects
        .into_iter()
        .try_for_each(|object| object.print(&mut out))?;
    let audit = Audit {
        trees: &trees,
        folders: &folders,
        files: &reader,
        options: flags.look_options(),
        is_list: &is_list(flags, &reader),
    };
    let mut findings = Findings::new(flags.style());
    let mut on_progress = |progress| Ok(findings.show(&mut out, &progress)?);
    audit.run(listed, &mut ledger, &mut on_progress)?;
    let passed_over = ledger.passed_over();
    let has_passed = ledger.close(&mut on_progress)?;
    summarize(flags, &findings, passed_over, out)?;
    Ok(has_passed)
}

/// `None` if a list is of no use, which has then been said.
fn read_lists(
    flags: &Flags,
    lists: Lists,
    folders: &Folders,
    ledger: &mut Ledger,
    objects: &mut Vec<Remark>,
) -> Result<Option<Listed>> {
    let mut remarks = ListRemarks::new(flags);
    let mut on_progress = |progress| {
        if let Progress::Note(note) = progress {
            for due in remarks.record(&note) {
                match due {
                    Remark::Text(text) => remark(text),
                    object => objects.push(object),
                }
            }
        }
        Ok(())
    };
    let movable = if flags.relative_to_list {
        Vec::new()
    } else {
        flags.paths()
    };
    let Some(listed) = Listed::read(lists, &movable, folders, ledger, &mut on_progress)? else {
        return Ok(None);
    };
    if let Some(folder) = listed.base.as_ref().filter(|_| !flags.status) {
        remark(format_args!(
            "the listed names are taken as relative to {}",
            folder.display()
        ));
    }
    let count = listed.algorithms.len();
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
    Ok(Some(listed))
}

fn ledger(flags: &Flags) -> Result<Ledger> {
    let shard = flags.sources.shard.unwrap_or_default();
    let open = |path| job::open_journal(path, identity(flags)?, shard);
    let journal = flags.journal.as_deref().map(open).transpose()?;
    Ok(Ledger::new(flags.policy(), shard, journal))
}

fn identity(flags: &Flags) -> Result<Job> {
    let algorithms: Vec<_> = flags
        .named_algorithms()
        .iter()
        .map(ToString::to_string)
        .collect();
    let mut options = job::walk_options(&flags.exclude, flags.skip_links);
    options
        .extend((!algorithms.is_empty()).then(|| format!("--algorithm={}", algorithms.join(","))));
    options.extend(
        flags
            .sources
            .part_bytes
            .map(|size| format!("--part-bytes={size}")),
    );
    let switches = [
        ("--relative-to-list", flags.relative_to_list),
        ("--ignore-missing", flags.ignore_missing),
        ("--strict", flags.strict),
    ];
    options.extend(
        switches
            .into_iter()
            .filter(|&(_, is_on)| is_on)
            .map(|(name, _)| name.into()),
    );
    Ok(Job {
        kind: flags.style().kind,
        places: places(flags)?,
        lists: flags
            .paths()
            .iter()
            .map(|list| job::list(list))
            .collect::<Result<_>>()?,
        options,
        policy: flags.policy(),
    })
}

/// What the listed names are looked up in.
fn places(flags: &Flags) -> Result<Vec<Subject>> {
    let source = match flags.sources.place(&flags.hashing)? {
        Place::Server(name) => job::server_source(Path::new(&name)),
        Place::Source(source) => {
            job::place(Path::new(flags.sources.name().unwrap_or_default()), &source)?
        }
        Place::Machine(_) if flags.audit.is_empty() => job::folder(Path::new("."))?,
        Place::Machine(settings) => {
            let audited = |path: &PathBuf| match in_bucket(path) {
                Some((bucket, _)) => {
                    let opened = Source::open(bucket, &settings)
                        .map_err(|error| about_file(path, &error))?;
                    job::place(path, &opened)
                }
                None => job::folder(path),
            };
            return flags.audit.iter().map(audited).collect();
        }
    };
    Ok([source]
        .into_iter()
        .chain(flags.audit.iter().map(|folder| job::inner_folder(folder)))
        .collect())
}

/// By its place, since another link to a list is a new file.
fn is_list(flags: &Flags, reader: &Reader<'_>) -> impl Fn(&Path) -> bool {
    let paths = flags.paths();
    let places = paths
        .iter()
        .flat_map(|list| [place_of(list), list.canonicalize().ok()]);
    let lists: Vec<_> = places.flatten().collect();
    move |path| {
        let has_name = lists
            .iter()
            .any(|list| list.file_name() == path.file_name());
        let base = reader.local_base(path).filter(|_| has_name);
        base.and_then(|base| place_of(&base.join(path)))
            .is_some_and(|file| lists.contains(&file))
    }
}

fn summarize(
    flags: &Flags,
    findings: &Findings,
    passed_over: PassedOver,
    mut out: Printer,
) -> io::Result<()> {
    let totals = &findings.totals;
    let shard = flags.sources.shard.unwrap_or_default();
    let mut remarks: Vec<_> = words::passed_over(passed_over).collect();
    remarks.extend(lists::guesses(flags, findings));
    if totals.of(Status::Matched).files == 0 && flags.ignore_missing {
        remarks.push("no file was verified".into());
    }
    remarks.extend(job::shard_remark(shard));
    remarks.push(words::summary(flags.style().kind, totals));
    if !flags.status {
        remarks.iter().try_for_each(|remark| out.remark(remark))?;
    }
    out.finish()
}
