//! Prints the digests of files.

use std::{
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_client::{Algorithm, ObjectDigests};
use hashlane_files::{Aside, Event, NEVER_COMPOSITE, Parts, Paths, in_bucket};
use hashlane_sums::{Dialect, PassedOver};
use serde_json::json;

use super::{args::Flags, encoding::Encoding, reader::Reader};
use crate::{
    closed_streams,
    findings::{Printer, words},
    output::{self, cause},
};

/// Returns whether every file could be read.
pub fn run(flags: &Flags) -> Result<bool> {
    let trees = flags.trees()?;
    closed_streams::check_output()?;
    let algorithms = flags.algorithms();
    let session = match flags.sources.name() {
        Some(_) => flags.hashing.start()?,
        None => flags.hashing.start_for(&trees.arguments)?,
    };
    let (reader, mut out) = Reader::begin(flags, &session, &algorithms)?;
    let mut list = NewList {
        flags,
        dialect: Dialect::of(&algorithms),
        tags: algorithms.iter().map(|algorithm| algorithm.tag()).collect(),
        algorithms,
        all_read: true,
        is_empty: true,
    };
    let paths = Paths {
        parts: flags
            .sources
            .part_bytes
            .map_or(Parts::Whole, Parts::AsUploaded),
        shard: flags.sources.shard.unwrap_or_default(),
        ..reader.paths
    };
    let mut passed_over = PassedOver::default();
    let mut on_event = |event: Event<PathBuf, _, _>| {
        match event {
            Event::File(path, sums) => list.file(&mut out, &path, sums)?,
            Event::Note(Aside::Output(path)) => out.left_out_as_output(&path)?,
            Event::Note(Aside::Unlistable(path, error)) => list.failure(&mut out, &path, &error)?,
            Event::Note(Aside::Links(count)) => passed_over.links += count,
            Event::Note(Aside::SpecialFiles(count)) => passed_over.special_files += count,
            Event::Pause => out.flush()?,
        }
        anyhow::Ok(())
    };
    let work = paths.digests(&paths.request.algorithms, paths.parts.clone());
    session
        .runtime
        .block_on(paths.hash_trees(&trees, Box::new(|_| true), work, &mut on_event))?;
    words::passed_over(passed_over).try_for_each(|remark| out.remark(remark))?;
    out.finish()?;
    // A bucket has no folders, so a mistyped prefix is only an empty one.
    let is_source = flags.sources.name().is_some()
        || trees.arguments.iter().any(|path| in_bucket(path).is_some());
    if is_source && list.is_empty && list.all_read && flags.sources.shard.is_none() {
        output::warn("the source has no files");
    }
    Ok(list.all_read)
}

struct NewList<'a> {
    flags: &'a Flags,
    dialect: Dialect,
    algorithms: Vec<Algorithm>,
    /// One for each algorithm.
    tags: Vec<String>,
    all_read: bool,
    /// Whether no file has come up yet.
    is_empty: bool,
}

impl NewList<'_> {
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

    fn failure(&mut self, out: &mut Printer, path: &Path, error: &io::Error) -> io::Result<()> {
        self.all_read = false;
        if self.flags.json {
            out.object(Some(path), json!({"error": cause(error)}))?;
        }
        out.remark(output::about_file(path, error))
    }

    fn file(
        &mut self,
        out: &mut Printer,
        path: &Path,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()> {
        self.is_empty = false;
        let sums = match sums {
            Ok(sums) => sums,
            Err(error) => return self.failure(out, path, &error),
        };
        if !self.flags.json {
            let mut lines = self.tags.iter().zip(&self.algorithms).zip(&sums.digests);
            return lines.try_for_each(|((tag, &algorithm), digest)| {
                let digest = self
                    .flags
                    .encoding
                    .unwrap_or_default()
                    .write(algorithm, digest);
                let text = match sums.part_count {
                    count @ 1.. if algorithm != NEVER_COMPOSITE => format!("{digest}-{count}"),
                    _ => digest,
                };
                self.line(out, path, tag, text.as_bytes())
            });
        }
        let mut each = self.algorithms.iter().zip(&sums.digests)
            .map(|(algorithm, digest)| json!({"algorithm": algorithm.to_string(), "hex": digest.to_string()}));
        let mut fields = each.next().unwrap_or_default();
        fields["size_bytes"] = sums.size_bytes.into();
        if sums.part_count > 0 && self.algorithms != [NEVER_COMPOSITE] {
            fields["part_count"] = sums.part_count.into();
        }
        if self.tags.len() > 1 {
            fields["extra_digests"] = each.collect();
        }
        out.object(Some(path), fields)
    }
}
