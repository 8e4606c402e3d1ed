//! `hashlane bench`.

mod args;
mod given;
mod mix;
mod own_server;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{self, Path, PathBuf},
    process::{self, ExitCode},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use anyhow::{Context, Result, ensure};
use hashlane_client::Connection;
use hashlane_load::{CallKind, MirroredSource, Plan, Report, TargetServer, present};
use hashlane_storage::is_standard_stream;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
};
use tempfile::TempDir;

pub use self::args::Args;
use self::own_server::OwnServer;
use crate::{
    output::{self, Usage, about_file},
    progress, small_file, table,
};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(mut args: Args) -> Result<ExitCode> {
    let plan = args.plan()?;
    let files = [&args.json, &args.html, &args.csv].map(Clone::clone);
    check_files(&files)?;
    let old = args.compare.as_deref().map(read_report).transpose()?;
    if args.max_regression.is_some() {
        ensure!(
            old.is_some() || args.servers().len() > 1,
            Usage("--max-regression needs --compare, or a second --server".into())
        );
        ensure!(
            plan.repeats > 1 && old.as_ref().is_none_or(|old| old.repeats() > 1),
            Usage(
                "--max-regression needs --repeats of 2 or more on both sides, to know the spread"
                    .into()
            )
        );
    }

    let backends = plan.backends.clone();
    let report = measure(&mut args, plan)?;
    let mut failures = report.failures();
    if let Some(threshold) = args.max_regression {
        let worse = present::regressions(old.as_ref(), &report, &backends, threshold);
        failures.extend(worse.into_iter().map(|case| format!("regression: {case}")));
    }
    let changes = old.map(|old| present::comparison(&old, &report));
    let tables = present::tables(&report);
    let [json, html, csv] = files.each_ref().map(Option::as_deref);
    // All are written before any failure is reported, so that one bad file loses no results.
    let written = [
        json.map(|path| small_file::write(path, report.to_json().as_bytes())),
        html.map(|path| {
            small_file::write(
                path,
                present::page(&report, changes.as_ref(), &failures).as_bytes(),
            )
        }),
        csv.map(|path| small_file::write(path, &present::csv(&report))),
        Some(
            match files.iter().flatten().any(|path| is_standard_stream(path)) {
                true => print(io::stderr(), changes.iter()),
                false => print(io::stdout(), tables.iter().chain(&changes)),
            },
        ),
    ];
    report
        .remarks()
        .iter()
        .chain(&failures)
        .for_each(output::remark);
    written.into_iter().flatten().collect::<Result<()>>()?;
    Ok(output::exit_code(failures.is_empty()))
}

fn check_files(files: &[Option<PathBuf>; 3]) -> Result<()> {
    let flags = ["--json", "--html", "--csv"];
    let whole = files
        .each_ref()
        .map(|file| path::absolute(file.as_ref()?).ok());
    for (one, other) in [(0, 1), (0, 2), (1, 2)] {
        ensure!(
            whole[one].is_none() || whole[one] != whole[other],
            Usage(format!(
                "{} and {} name the same file",
                flags[one], flags[other]
            ))
        );
    }
    files
        .iter()
        .flatten()
        .try_for_each(|path| check_writable(path))
}

fn measure(args: &mut Args, mut plan: Plan) -> Result<Report> {
    super::raise_file_limit();
    let (scratch, own);
    let target = |address, connection, is_own| TargetServer {
        address,
        connection,
        is_own,
    };
    let mut targets = Vec::new();
    for address in args.servers() {
        targets.push(target(address, args.tls.connection()?, false));
    }
    if targets.is_empty() {
        args.engine.prepare(&plan.backends)?;
        if plan.calls.contains(&CallKind::Objects) && plan.source.is_none() {
            scratch =
                TempDir::with_prefix("hashlane-").context("cannot make a temporary folder")?;
            plan.source = Some(MirroredSource {
                name: "bench".into(),
                folder: scratch.path().into(),
                is_scratch: true,
            });
        }
        own = OwnServer::start(&args.engine, plan.source.as_ref())?;
        // Read each second, they show the cores that a spike needs.
        if plan.loads.iter().any(|load| !load.stages.is_empty()) {
            plan.metrics.extend(own.metrics_address.clone());
        }
        targets.push(target(own.address.clone(), Connection::default(), true));
    }
    catch_interrupts()?;
    let bar = progress::steps();
    hashlane_load::sweep(&plan, &targets, &INTERRUPTED, |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.activity);
    })
}

/// The first signal ends the sweep and keeps its results. The second ends the process.
fn catch_interrupts() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        for _ in &mut signals {
            if INTERRUPTED.swap(true, Relaxed) {
                process::exit(1);
            }
            output::remark("stopping once the open calls have ended; interrupt again to quit");
        }
    });
    Ok(())
}

fn print<'a>(mut out: impl Write, tables: impl Iterator<Item = &'a present::Table>) -> Result<()> {
    for (index, table) in tables.enumerate() {
        writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, table.title)?;
        table::write(&mut out, &table.rows)?;
        for note in &table.notes {
            writeln!(out, "  {note}")?;
        }
    }
    Ok(())
}

const MAX_REPORT_BYTES: usize = 64 << 20;

fn read_report(path: &Path) -> Result<Report> {
    Report::from_json(&small_file::read_text(path, MAX_REPORT_BYTES)?)
        .with_context(|| path.display().to_string())
}

/// Each file is tried before the run, so that a mistake does not waste it. This leaves the file as it
/// was. A pipe is not tried, since opening it would end its reader's input.
fn check_writable(path: &Path) -> Result<()> {
    let checked = match fs::metadata(path) {
        _ if is_standard_stream(path) => Ok(()),
        Ok(file) if file.is_file() || file.is_dir() => {
            File::options().append(true).open(path).map(drop)
        }
        Err(_) if !path.is_symlink() => File::create_new(path).and_then(|_| fs::remove_file(path)),
        _ => Ok(()),
    };
    checked.map_err(|error| about_file(path, &error))
}
