//! Joins the hashing of the files to the printing of their results.

use std::{io, path::PathBuf, sync::Arc};

use anyhow::Result;
use hashlane_client::{Algorithm, Client, ObjectDigests};
use hashlane_files::{Aside, Event, FileTask, Filter, Paths, Runs, Trees};
use hashlane_types::Request;

use super::{args::Flags, printer::Printer};
use crate::{flags::Session, output::count, progress::DelayedBar};

/// Gets the result of every step, in order.
pub trait Report<F, N> {
    fn file(
        &mut self,
        out: &mut Printer,
        file: F,
        sums: io::Result<ObjectDigests>,
    ) -> io::Result<()>;
    fn note(&mut self, out: &mut Printer, note: N) -> io::Result<()>;
}

/// One command's files, and its output.
pub struct Run<'a> {
    session: &'a Session,
    paths: Paths<Client>,
    pub out: Printer,
}

impl<'a> Run<'a> {
    /// `algorithms` are those of a tree's files, and the likely ones of named files.
    pub fn begin(flags: &Flags, session: &'a Session, algorithms: &[Algorithm]) -> Result<Self> {
        let is_wanted = !flags.status && !flags.reads_terminal();
        let files = (!flags.check && flags.sources.name().is_none()).then(|| flags.paths());
        let bar = Arc::new(DelayedBar::for_hashing(is_wanted, files.as_deref()));
        let request = Request::new(algorithms.iter().copied(), &flags.hashing.backend);
        Ok(Self {
            session,
            paths: flags
                .sources
                .paths(session, &flags.hashing, request, &bar)?,
            out: Printer::new(bar, flags.json),
        })
    }

    pub fn hash_named<T: Send + 'static, N: Send + 'static>(
        &mut self,
        runs: Runs<T, N>,
        report: &mut impl Report<FileTask<T>, N>,
    ) -> Result<()> {
        let mut on_event = |event| tell(report, &mut self.out, event);
        self.session
            .runtime
            .block_on(self.paths.hash_named(runs, &mut on_event))
    }

    /// Returns what the walk has passed over.
    pub fn hash_trees(
        &mut self,
        trees: &Trees,
        filter: Filter,
        report: &mut impl Report<PathBuf, Aside>,
    ) -> Result<PassedOver> {
        let mut passed_over = PassedOver::default();
        let mut on_event = |event| {
            match event {
                Event::Note(Aside::Links(count)) => passed_over.links += count,
                Event::Note(Aside::SpecialFiles(count)) => passed_over.special_files += count,
                event => tell(report, &mut self.out, event)?,
            }
            anyhow::Ok(())
        };
        let work = self.paths.digests(&self.paths.request.algorithms);
        self.session
            .runtime
            .block_on(self.paths.hash_trees(trees, filter, work, &mut on_event))?;
        Ok(passed_over)
    }
}

fn tell<F, N>(
    report: &mut impl Report<F, N>,
    out: &mut Printer,
    event: Event<F, ObjectDigests, N>,
) -> Result<()> {
    match event {
        Event::File(file, sums) => report.file(out, file, sums)?,
        Event::Note(note) => report.note(out, note)?,
        Event::Pause => out.flush()?,
    }
    Ok(())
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
