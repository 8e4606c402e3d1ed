//! `hashlane dedup scan`.

use std::{
    collections::HashSet,
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_client::Algorithm;
use hashlane_dedup::{Chunking, Identical, Scan};
use hashlane_files::{Aside, Event, Filter, Place, Trees};
use hashlane_storage::{BucketSettings, Links, is_standard_stream};
use hashlane_types::Request;
use serde_json::json;

use super::{
    flags::ChunkerArgs,
    wording::{amount, chunk_row, explain},
};
use crate::{
    closed_streams,
    flags::HashingArgs,
    output::{self, about_file, count},
    progress::DelayedBar,
    same_file, table,
    visible::visible,
};

/// The files that are read at once: enough for small ones to fill the lanes, and few enough that
/// large ones may hold a few MiB each.
const READERS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    chunker: ChunkerArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let chunker = args.chunker.chunker()?;
    closed_streams::check_output()?;
    let backend = &args.hashing.backend;
    let session = args.hashing.start_for(&args.paths)?;
    let bar = Arc::new(DelayedBar::new("scanning", None));
    let place = Place::Machine(BucketSettings::default());
    let paths = session.paths(place, Request::new([Algorithm::default()], backend), &bar)?;
    let trees = Trees {
        arguments: args.paths,
        descends: true,
        exclude: Vec::new(),
        links: Links::Skip,
    };
    let work = Arc::new(Chunking::new(session.client.clone(), backend, chunker));

    let mut scan = Scan::default();
    let mut all_read = true;
    let mut on_event = |event| {
        match event {
            Event::File(path, Ok(chunks)) => scan.include(path, chunks),
            Event::File(path, Err(error)) | Event::Note(Aside::Unlistable(path, error)) => {
                bar.aside(|| output::remark(about_file(&path, &error)));
                all_read = false;
            }
            Event::Note(_) | Event::Pause => {}
        }
        anyhow::Ok(())
    };
    let scanned = paths.work_on_trees(&trees, each_file_once(), work, READERS, &mut on_event);
    let scanned = session.runtime.block_on(scanned);
    bar.close();
    scanned.map_err(|error| error.downcast().map_or_else(|other| other, explain))?;
    let print = if args.json { print_json } else { print_table };
    print(&scan, &scan.identical())?;
    Ok(output::exit_code(all_read))
}

/// A file with several names takes no more space, and standard input has its bytes only once.
fn each_file_once() -> Filter {
    let mut seen = HashSet::new();
    Box::new(move |path: &Path| match is_standard_stream(path) {
        true => seen.insert(None),
        false => path
            .metadata()
            .map_or(true, |file| seen.insert(Some(same_file::id(&file)))),
    })
}

fn print_json(scan: &Scan, identical: &[Identical]) -> io::Result<()> {
    let groups = identical.iter().map(|group| {
        let paths = group.paths.iter().map(|path| path.to_string_lossy());
        let mut fields =
            json!({"size_bytes": group.size_bytes, "paths": paths.collect::<Vec<_>>()});
        if group.paths.iter().any(|path| path.to_str().is_none()) {
            let exact = |path: &PathBuf| BASE64_STANDARD.encode(path.as_os_str().as_bytes());
            fields["paths_base64"] = group.paths.iter().map(exact).collect();
        }
        fields
    });
    let report = json!({
        "file_count": scan.files,
        "size_bytes": scan.size_bytes,
        "chunk_count": scan.chunks,
        "unique_bytes": scan.unique_bytes,
        "unique_chunks": scan.unique_chunks(),
        "saved_bytes": scan.saved_bytes(),
        "saved_by_identical_files_bytes": identical.iter().map(Identical::saved_bytes).sum::<u64>(),
        "identical_files": groups.collect::<Vec<_>>(),
    });
    writeln!(io::stdout(), "{report:#}")
}

fn print_table(scan: &Scan, identical: &[Identical]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    for group in identical {
        let files = group.paths.len();
        let size = amount(group.size_bytes);
        writeln!(stdout, "{files} identical files of {size}")?;
        for path in group.paths {
            writeln!(stdout, "  {}", visible(path.as_os_str().as_bytes()))?;
        }
        writeln!(stdout)?;
    }
    let row = |name: &str, bytes, note| vec![name.into(), amount(bytes), note];
    let saving = |name, bytes: u64| {
        let percent = 100.0 * bytes as f64 / scan.size_bytes.max(1) as f64;
        row(name, bytes, format!("{percent:.1}%"))
    };
    table::print(&[
        row("read", scan.size_bytes, count(scan.files, "file")),
        chunk_row("unique", scan.unique_bytes, scan.unique_chunks() as u64),
        saving(
            "saved by identical files",
            identical.iter().map(Identical::saved_bytes).sum(),
        ),
        saving("saved by chunks", scan.saved_bytes()),
    ])
}
