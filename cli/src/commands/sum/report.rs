//! Joins the hashing of the files to the printing of their results.

use std::{io, sync::Arc};

use anyhow::{Result, bail};
use hashlane_client::Algorithm;
use hashlane_storage::is_shortage;
use hashlane_sums::{Argument, Event, Job, Session, Settings, Step, Sums, hash_files};

use super::{args::Flags, printer::Printer};
use crate::{output::about_file, progress::DelayedBar};

/// Gets the result of every step, in order.
pub trait Report<T, N> {
    fn file(&mut self, out: &mut Printer, job: Job<T>, sums: io::Result<Sums>) -> io::Result<()>;
    fn note(&mut self, out: &mut Printer, note: N) -> io::Result<()>;
    fn end(&mut self, _: &mut Printer) -> io::Result<()> {
        Ok(())
    }
}

type OnRead = Box<dyn Fn(usize) + Send + Sync>;
type OnEvent<'a, T, N> = dyn FnMut(Event<T, N>) -> Result<()> + 'a;

/// Hashes the steps' files, or with `--source` the objects of those names.
pub fn run<T: Send + 'static, N: Send + 'static>(
    flags: &Flags,
    session: Session,
    common_algorithms: Option<Vec<Algorithm>>,
    steps: impl Iterator<Item = Step<T, N>> + Send + 'static,
    report: &mut impl Report<T, N>,
) -> Result<()> {
    print(flags, report, |on_read, mut on_event| {
        if let Some(source) = flags.sources.name() {
            let hasher = flags
                .sources
                .hasher(session, &flags.hashing, &[], on_read)?;
            return hasher.hash_steps(source, steps, &mut on_event);
        }
        let settings = Settings {
            backend: flags.hashing.backend.clone(),
            common_algorithms,
            affixes: Default::default(),
            is_interactive: flags.reads_terminal(),
            on_read,
        };
        hash_files(session, settings, steps, on_event)
    })
}

pub fn run_on_objects<N>(
    flags: &Flags,
    session: Session,
    arguments: &[Argument],
    algorithms: &[Algorithm],
    report: &mut impl Report<(), N>,
) -> Result<()> {
    print(flags, report, |on_read, mut on_event| {
        let hasher = flags
            .sources
            .hasher(session, &flags.hashing, arguments, on_read)?;
        let is_recursive = flags.recursive || !flags.audit.is_empty();
        hasher.hash_arguments(arguments, algorithms, is_recursive, &mut on_event)
    })
}

fn print<T, N>(
    flags: &Flags,
    report: &mut impl Report<T, N>,
    hash: impl FnOnce(OnRead, &mut OnEvent<'_, T, N>) -> Result<()>,
) -> Result<()> {
    let is_wanted = !flags.status && !flags.reads_terminal();
    let files = (!flags.check && flags.sources.name().is_none()).then(|| flags.paths());
    let bar = Arc::new(DelayedBar::for_hashing(is_wanted, files.as_deref()));
    let mut out = Printer::new(bar.clone(), flags.json);
    hash(
        Box::new(move |size| bar.advance(size as u64)),
        &mut |event| {
            Ok(match event {
                Event::File(job, Err(error)) if is_shortage(&error) => bail!(
                    "stopped at {}; that is a limit of this process, and no fault of the file",
                    about_file(&job.path, &error)
                ),
                Event::File(job, sums) => report.file(&mut out, job, sums),
                Event::Note(note) => report.note(&mut out, note),
                Event::Pause => out.flush(),
            }?)
        },
    )?;
    report.end(&mut out)?;
    Ok(out.finish()?)
}
