//! Prints the digests of files.

use std::{
    fs::Metadata,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_sums::{Dialect, Exclusions, Found, Job, Step, Sums, Walk, output_file};
use serde_json::json;

use super::{
    args::Flags,
    encoding::Encoding,
    printer::Printer,
    report::{self, Report},
};
use crate::{
    output::{self, cause},
    same_file,
};

/// Returns whether every file could be read.
pub fn run(flags: &Flags) -> Result<bool> {
    let algorithms = flags.algorithms();
    let (dialect, tags) = (
        Dialect::of(&algorithms),
        algorithms.iter().map(|it| it.tag()).collect(),
    );
    let mut listing = Listing {
        flags,
        dialect,
        tags,
        output: None,
        excluded: None,
        all_read: true,
        is_empty: true,
    };
    if let Some(arguments) = flags.sources.arguments(&flags.paths(), &flags.hashing)? {
        listing.output =
            output_file().filter(|_| flags.recursive && flags.sources.name().is_none());
        let roots = arguments.iter().map(|it| it.shown.clone()).collect();
        listing.excluded = Some((flags.exclusions()?, roots));
        report::run_on_objects(
            flags,
            flags.hashing.start()?,
            &arguments,
            &flags.algorithms(),
            &mut listing,
        )?;
        // A bucket has no folders, so a mistyped prefix is only an empty one.
        if listing.is_empty && listing.all_read && !flags.sources.is_sharded() {
            output::warn("the source has no files");
        }
        return Ok(listing.all_read);
    }
    let found: Box<dyn Iterator<Item = Found> + Send> = if flags.recursive {
        Box::new(Walk::new(flags.paths(), flags.exclusions()?))
    } else {
        Box::new(flags.paths().into_iter().map(Found::Named))
    };
    let job = move |path, known_regular| Job {
        path,
        known_regular,
        algorithms: algorithms.clone(),
        extra: (),
    };
    let steps = found.map(move |found| match found {
        Found::Named(path) => Step::Hash(job(path, false)),
        Found::Regular(path) => Step::Hash(job(path, true)),
        Found::Unreadable(path, error) => Step::Note(Skipped::Unreadable(path, error)),
        Found::Output(path) => Step::Note(Skipped::Output(path)),
    });
    report::run(
        flags,
        flags.hashing.start()?,
        Some(flags.algorithms()),
        steps,
        &mut listing,
    )?;
    Ok(listing.all_read)
}

enum Skipped {
    Unreadable(PathBuf, io::Error),
    Output(PathBuf),
}

struct Listing<'a> {
    flags: &'a Flags,
    dialect: Dialect,
    /// One for each algorithm.
    tags: Vec<String>,
    /// The file to leave out, where no `Walk` has done so.
    output: Option<Metadata>,
    /// The same for `--exclude`, with the folders that were named.
    excluded: Option<(Exclusions, Vec<PathBuf>)>,
    all_read: bool,
    /// Whether no file has come up yet.
    is_empty: bool,
}

impl Listing<'_> {
    fn line(&self, out: &mut Printer, path: &Path, tag: &str, hex: &[u8]) -> io::Result<()> {
        let name = path.as_os_str().as_bytes();
        let (escaped, end) = if self.flags.zero {
            (None, b"\0")
        } else {
            (self.dialect.escape(name), b"\n")
        };
        let start: &[u8] = if escaped.is_some() { b"\\" } else { b"" };
        let name = escaped.as_deref().unwrap_or(name);
        if self.flags.tag || self.tags.len() > 1 && self.flags.encoding != Some(Encoding::Sri) {
            out.line(&[start, tag.as_bytes(), b" (", name, b") = ", hex, end])
        } else {
            let mode = if self.flags.binary { b" *" } else { b"  " };
            out.line(&[start, hex, mode, name, end])
        }
    }
}

impl Report<(), Skipped> for Listing<'_> {
    fn file(&mut self, out: &mut Printer, job: Job<()>, sums: io::Result<Sums>) -> io::Result<()> {
        self.is_empty = false;
        if (self.excluded.as_ref())
            .is_some_and(|(excluded, roots)| excluded.cover(&job.path, roots))
        {
            return Ok(());
        }
        let is_this = |output| same_file::leads_to(&job.path, output);
        if self.output.as_ref().is_some_and(is_this) {
            return self.note(out, Skipped::Output(job.path));
        }
        let sums = match sums {
            Ok(sums) => sums,
            Err(error) => return self.note(out, Skipped::Unreadable(job.path, error)),
        };
        if !self.flags.json {
            let mut lines = self.tags.iter().zip(&job.algorithms).zip(&sums.digests);
            return lines.try_for_each(|((tag, &algorithm), digest)| {
                let digest = self
                    .flags
                    .encoding
                    .unwrap_or_default()
                    .write(algorithm, digest);
                let text = match sums.part_count {
                    0 => digest,
                    count => format!("{digest}-{count}"),
                };
                self.line(out, &job.path, tag, text.as_bytes())
            });
        }
        let mut each = (job.algorithms.iter().zip(&sums.digests))
            .map(|(algorithm, digest)| json!({"algorithm": algorithm.to_string(), "hex": digest.to_string()}));
        let mut fields = each.next().unwrap_or_default();
        fields["size_bytes"] = sums.size_bytes.into();
        if sums.part_count > 0 {
            fields["part_count"] = sums.part_count.into();
        }
        if self.tags.len() > 1 {
            fields["extra_digests"] = each.collect();
        }
        out.object(&job.path, fields)
    }

    fn note(&mut self, out: &mut Printer, skipped: Skipped) -> io::Result<()> {
        match skipped {
            Skipped::Output(path) => out.remark(format_args!(
                "{}: left out, since the output goes there",
                path.display()
            )),
            Skipped::Unreadable(path, error) => {
                self.all_read = false;
                if self.flags.json {
                    out.object(&path, json!({"error": cause(&error)}))?;
                }
                out.remark(output::about_file(&path, &error))
            }
        }
    }
}
