//! `hashlane dedup scan`.

use std::{
    io::{self, Write},
    mem,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_dedup::{Error, Identical, Scan, files_under};
use hashlane_sums::{Input, is_standard_stream, ordered, spare_descriptors};
use serde_json::json;

use super::{
    flags::{ChunkerArgs, start_hasher},
    wording::{amount, chunk_row, explain},
};
use crate::{
    flags::HashingArgs,
    output::{self, count},
    progress::DelayedBar,
    table,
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

pub fn run(mut args: Args) -> Result<ExitCode> {
    let chunker = args.chunker.chunker()?;
    let (_runtime, hasher) = start_hasher(&args.hashing)?;
    // Two readers of standard input would each get a part.
    let mut has_stdin = false;
    (args.paths).retain(|path| !is_standard_stream(path) || !mem::replace(&mut has_stdin, true));

    let bar = Arc::new(DelayedBar::new("scanning", None));
    let readers_bar = bar.clone();
    let files = ordered::map(
        files_under(args.paths),
        READERS.min(spare_descriptors()),
        move |path| {
            let path = path?;
            let chunks = Input::open(&path)
                .map_err(Error::Input)
                .and_then(|mut input| {
                    Scan::chunks_of(&hasher, chunker, || {
                        let piece = input.read()?;
                        readers_bar.advance(piece.len() as u64);
                        Ok(piece)
                    })
                });
            let chunks = chunks.map_err(|error| error.with_input(&path))?;
            Ok((path, chunks))
        },
    )?;
    let (mut scan, mut all_read) = (Scan::default(), true);
    for file in files {
        match file {
            Ok((path, chunks)) => scan.include(path, chunks),
            Err(error @ Error::File(..)) => {
                bar.aside(|| output::remark(explain(error)));
                all_read = false;
            }
            Err(error) => {
                bar.close();
                return Err(explain(error));
            }
        }
    }
    bar.close();
    let print = if args.json { print_json } else { print_table };
    print(&scan, &scan.identical())?;
    Ok(output::exit_code(all_read))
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
        let (files, size) = (group.paths.len(), amount(group.size_bytes));
        writeln!(stdout, "{files} identical files of {size}")?;
        for path in group.paths {
            match path
                .to_str()
                .filter(|name| !name.contains(char::is_control))
            {
                Some(name) => writeln!(stdout, "  {name}")?,
                None => writeln!(stdout, "  {path:?}")?,
            }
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
