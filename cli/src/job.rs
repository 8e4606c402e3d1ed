//! What the commands that run as jobs share: their identity, their journal and their exit codes.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    os::unix::ffi::OsStrExt,
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use hashlane_files::Shard;
use hashlane_storage::{Source, is_standard_stream};
use hashlane_sums::job::{Job, Journal, Refusal, Subject};
use sha2::{Digest, Sha256};

use crate::{
    output::{self, Usage, about_file, remark, warn},
    visible::visible,
};

pub const UNFINISHED: u8 = 3;
const FINISHED_EARLIER: u8 = 4;

/// A failure is told from a finding, so that a batch system knows what to run again.
pub fn exit_code(outcome: Result<bool>) -> ExitCode {
    let error = match outcome {
        Ok(has_passed) => return output::exit_code(has_passed),
        Err(error) => error,
    };
    let usual = output::report_failure(&error);
    match error.downcast_ref() {
        Some(Refusal::Foreign(..)) => ExitCode::from(2),
        Some(Refusal::Finished { .. }) => FINISHED_EARLIER.into(),
        None if usual == ExitCode::FAILURE => UNFINISHED.into(),
        None => usual,
    }
}

pub fn open_journal(path: &Path, job: Job, shard: Shard) -> Result<Journal> {
    ensure!(
        !is_standard_stream(path),
        Usage("--journal takes a file".into())
    );
    let journal = Journal::open(path, job, shard)?;
    if journal.was_damaged {
        warn(&format!(
            "{} is damaged, and the work from there on is done again",
            path.display()
        ));
    }
    if let Some(started) = &journal.started {
        remark(format_args!(
            "going on with the job that began at {started}; the files that it has done are not read again"
        ));
    }
    Ok(journal)
}

/// A shard's missing file may be another shard's new one.
pub fn shard_remark(shard: Shard) -> Option<String> {
    let Shard { index, count } = shard;
    (count > 1).then(|| format!("this was shard {index}/{count} alone; `hashlane report` joins the shards' journals, and pairs their missing and new files"))
}

fn subject(name: &Path, identity: String) -> Subject {
    Subject {
        name: visible(name.as_os_str().as_bytes()),
        identity,
    }
}

pub fn folder(path: &Path) -> Result<Subject> {
    let real = path
        .canonicalize()
        .map_err(|error| about_file(path, &error))?;
    Ok(subject(path, visible(real.as_os_str().as_bytes())))
}

/// A bucket's name means another bucket at another service.
pub fn place(name: &Path, source: &Source) -> Result<Subject> {
    match source.bucket() {
        Some(bucket) => Ok(subject(name, bucket.endpoint().into())),
        None => folder(name),
    }
}

/// Its replicas have many addresses, so only its name can tell it.
pub fn server_source(name: &Path) -> Subject {
    subject(name, "a server's source".into())
}

/// A folder of the place that the subject before it names.
pub fn inner_folder(name: &Path) -> Subject {
    subject(name, "in that source".into())
}

pub fn list(path: &Path) -> Result<Subject> {
    let is_stream = is_standard_stream(path) || path.metadata().is_ok_and(|found| !found.is_file());
    ensure!(
        !is_stream,
        Usage(format!(
            "{}: with --journal a list must be a regular file, so that it can be read again",
            path.display()
        ))
    );
    let digest = File::open(path).and_then(|file| {
        let mut text = BufReader::with_capacity(1 << 16, file);
        let mut digest = Sha256::new();
        while let piece @ [_, ..] = text.fill_buf()? {
            let length = piece.len();
            digest.update(piece);
            text.consume(length);
        }
        Ok(digest.finalize())
    });
    let digest = digest.map_err(|error| about_file(path, &error))?;
    Ok(subject(path, format!("sha256:{}", hex::encode(digest))))
}

/// The flags that choose which files count, as a job records them.
pub fn walk_options(exclude: &[String], skips_links: bool) -> Vec<String> {
    let patterns = exclude.iter().map(|pattern| format!("--exclude={pattern}"));
    patterns
        .chain(skips_links.then(|| "--skip-links".into()))
        .collect()
}

/// It would be one of the files, and change while it is read.
pub fn refuse_journal_inside(journal: &Path) -> Usage {
    Usage(format!(
        "{}: the journal lies among the files that are checked; put it elsewhere, or --exclude it",
        journal.display()
    ))
}
