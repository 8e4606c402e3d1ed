//! A command's way to its files and their digests.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use hashlane_client::{Algorithm, Client, ObjectDigests};
use hashlane_files::{Aside, Event, FileTask, Filter, Parts, Paths, Trees, in_bucket};
use hashlane_storage::Source;
use hashlane_sums::{Files, OnDigests};
use hashlane_types::Request;
use tokio::task::block_in_place;

use super::{args::Flags, printer::Printer};
use crate::{flags::Session, output::count, progress::DelayedBar};

/// Gets what a walk finds, in order.
pub trait Report {
    fn file(
        &mut self,
        out: &mut Printer,
        path: PathBuf,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()>;
    fn note(&mut self, out: &mut Printer, aside: Aside) -> io::Result<()>;
}

pub struct Reader<'a> {
    flags: &'a Flags,
    session: &'a Session,
    paths: Paths<Client>,
}

impl<'a> Reader<'a> {
    /// `algorithms` are those of a tree's files, and the likely ones of named files. The printer
    /// shares the progress bar.
    pub fn begin(
        flags: &'a Flags,
        session: &'a Session,
        algorithms: &[Algorithm],
    ) -> Result<(Self, Printer)> {
        let is_wanted = !flags.status && !flags.reads_terminal();
        let files = (!flags.check && flags.sources.name().is_none()).then(|| flags.paths());
        let bar = Arc::new(DelayedBar::for_hashing(is_wanted, files.as_deref()));
        let request = Request::new(algorithms.iter().copied(), &flags.hashing.backend);
        let mut paths = flags
            .sources
            .paths(session, &flags.hashing, request, &bar)?;
        // In a check, each line says whether its digest is one of parts.
        if let Some(part_bytes) = flags.sources.part_bytes.filter(|_| !flags.check) {
            paths.parts = Parts::Of(part_bytes);
        }
        let reader = Self {
            flags,
            session,
            paths,
        };
        Ok((reader, Printer::new(bar, flags.json)))
    }

    /// Returns what the walk has passed over.
    pub fn hash_trees(
        &self,
        trees: &Trees,
        filter: Filter,
        out: &mut Printer,
        report: &mut impl Report,
    ) -> Result<PassedOver> {
        let mut passed_over = PassedOver::default();
        let mut on_event = |event| {
            match event {
                Event::File(path, sums) => report.file(out, path, sums)?,
                Event::Note(Aside::Links(count)) => passed_over.links += count,
                Event::Note(Aside::SpecialFiles(count)) => passed_over.special_files += count,
                Event::Note(aside) => report.note(out, aside)?,
                Event::Pause => out.flush()?,
            }
            anyhow::Ok(())
        };
        let work = self
            .paths
            .digests(&self.paths.request.algorithms, self.paths.parts);
        self.session
            .runtime
            .block_on(self.paths.hash_trees(trees, filter, work, &mut on_event))?;
        Ok(passed_over)
    }
}

impl Files for Reader<'_> {
    type Error = anyhow::Error;

    fn hash(&self, tasks: Vec<FileTask>, on_event: &mut OnDigests<'_, Self::Error>) -> Result<()> {
        let runtime = self.session.runtime.handle();
        // A second look starts inside the first one's listener.
        block_in_place(|| runtime.block_on(self.paths.hash_named(tasks, on_event)))
    }

    fn is_remote(&self) -> bool {
        self.flags.hashing.has_server()
    }

    fn local_base(&self, name: &Path) -> Option<&Path> {
        match self.flags.sources.name().map(Path::new) {
            None => in_bucket(name).is_none().then_some(Path::new(".")),
            Some(source) => (!self.is_remote() && !Source::is_address(source)).then_some(source),
        }
    }
}

/// What is in the folders, and has no digest.
#[derive(Default)]
pub struct PassedOver {
    links: u64,
    special_files: u64,
}

impl PassedOver {
    pub fn remark(&self, out: &mut Printer) -> io::Result<()> {
        if self.links > 0 {
            let links = count(self.links, "symbolic link");
            out.remark(format_args!(
                "left out {links} to a folder, to no file, or out of the source"
            ))?;
        }
        if self.special_files > 0 {
            let files = count(self.special_files, "special file");
            out.remark(format_args!(
                "left out {files}, such as pipes, sockets and devices"
            ))?;
        }
        Ok(())
    }
}
