//! `hashlane dedup scan`.

use std::{
    borrow::Cow,
    io::{self, BufWriter, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_client::Algorithm;
use hashlane_dedup::{ChunkTotals, Found, Identical, Scan};
use hashlane_files::{Place, Trees};
use hashlane_storage::{Links, Source};
use hashlane_types::{Request, is_auto};
use serde::Serialize;

use super::{
    flags::{ChunkerArgs, PlaceArgs},
    wording::{amount, chunk_row, explain},
};
use crate::{
    closed_streams,
    flags::HashingArgs,
    output::{self, Usage, about_file, count},
    progress::DelayedBar,
    table,
    visible::visible,
};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders and s3://BUCKET/PREFIX; - is standard input [default with --source: all of it]
    #[arg(required_unless_present = "source", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Only find identical files, which takes far less reading than cutting them all
    #[arg(long)]
    files_only: bool,

    /// Leave out the files and folders below a PATH that match, as with sum; repeat it for more
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// The algorithm that tells contents apart, which must be sound and have at least 224 bits
    /// [default: sha512/256, or blake3 with --files-only and no --backend]
    #[arg(short, long, value_name = "NAME")]
    algorithm: Option<Algorithm>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    chunker: ChunkerArgs,

    #[command(flatten)]
    place: PlaceArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let chunker = args.chunker.chunker()?;
    ensure!(
        !(args.files_only && args.chunker.is_given()),
        Usage("--files-only cuts no chunks, so it takes no chunker or sizes".into())
    );
    closed_streams::check_output()?;
    if args.paths.is_empty() {
        args.paths.push(".".into());
    }
    let place = args.place.place(&args.paths, &args.hashing)?;
    let session = match place {
        Place::Machine(_) => args.hashing.start_for(&args.paths)?,
        _ => args.hashing.start()?,
    };
    let folder = Some(PathBuf::from(args.place.source.unwrap_or_default()));
    let folder = folder.filter(|folder| !Source::is_address(folder));
    let trees = Trees {
        arguments: args.paths,
        descends: true,
        exclude: args.exclude,
        links: Links::Skip,
    };
    trees
        .check()
        .map_err(|problem| Usage(format!("--exclude: {problem}")))?;
    // The digests are never shown. Lanes do little for a few large files, so BLAKE3 is faster there.
    let algorithm =
        args.algorithm
            .unwrap_or_else(|| match args.files_only && is_auto(&args.hashing.backend) {
                true => Algorithm::named("blake3"),
                false => Algorithm::default(),
            });
    let bar = Arc::new(DelayedBar::new("scanning", None));
    let paths = session.paths(
        place,
        Request::new([algorithm], &args.hashing.backend),
        &bar,
    )?;

    let mut all_read = true;
    let mut on_error = |path: &Path, error| {
        bar.aside(|| output::remark(about_file(path, &error)));
        all_read = false;
    };
    let scanned = session.runtime.block_on(async {
        let scan = Scan::new(&paths, &trees, &mut on_error)?;
        if args.files_only {
            return Ok((scan.files_only().await?, None));
        }
        let (found, chunks) = scan.by_chunks(chunker, folder).await?;
        Ok((found, Some(chunks)))
    });
    bar.close();
    let (found, chunks) = scanned.map_err(explain)?;
    let print = if args.json { print_json } else { print_table };
    print(&found, chunks, &found.identical())?;
    Ok(output::exit_code(all_read))
}

/// It is written as it is, since a tree of values would take more memory than the scan did.
#[derive(Serialize)]
struct Report<'a> {
    file_count: u64,
    size_bytes: u64,
    #[serde(flatten)]
    chunks: Option<ChunkReport>,
    saved_by_identical_files_bytes: u64,
    #[serde(serialize_with = "as_groups")]
    identical_files: &'a [Identical<'a>],
}

#[derive(Serialize)]
struct ChunkReport {
    chunk_count: u64,
    unique_bytes: u64,
    unique_chunks: u64,
    saved_bytes: u64,
}

#[derive(Serialize)]
struct Group<'a> {
    size_bytes: u64,
    paths: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    paths_base64: Option<Vec<String>>,
}

fn as_groups<S: serde::Serializer>(
    identical: &[Identical],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(identical.iter().map(|group| {
        let paths = || group.paths.iter();
        let exact = |path: &&Path| BASE64_STANDARD.encode(path.as_os_str().as_bytes());
        let is_lossy = paths().any(|path| path.to_str().is_none());
        Group {
            size_bytes: group.size_bytes,
            paths: paths().map(|path| path.to_string_lossy()).collect(),
            paths_base64: is_lossy.then(|| paths().map(exact).collect()),
        }
    }))
}

fn print_json(
    found: &Found,
    chunks: Option<ChunkTotals>,
    identical: &[Identical],
) -> io::Result<()> {
    let report = Report {
        file_count: found.file_count,
        size_bytes: found.size_bytes,
        chunks: chunks.map(|chunks| ChunkReport {
            chunk_count: chunks.chunk_count,
            unique_bytes: chunks.unique_bytes,
            unique_chunks: chunks.unique_chunks,
            saved_bytes: found.size_bytes - chunks.unique_bytes,
        }),
        saved_by_identical_files_bytes: identical.iter().map(Identical::saved_bytes).sum(),
        identical_files: identical,
    };
    let mut stdout = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut stdout, &report)?;
    writeln!(stdout)?;
    stdout.flush()
}

fn print_table(
    found: &Found,
    chunks: Option<ChunkTotals>,
    identical: &[Identical],
) -> io::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    for group in identical {
        let files = group.paths.len();
        let size = amount(group.size_bytes);
        writeln!(stdout, "{files} identical files of {size}")?;
        for path in &group.paths {
            writeln!(stdout, "  {}", visible(path.as_os_str().as_bytes()))?;
        }
        writeln!(stdout)?;
    }
    stdout.flush()?;
    let row = |name: &str, bytes, note| vec![name.into(), amount(bytes), note];
    let saving = |name, bytes: u64| {
        let percent = 100.0 * bytes as f64 / found.size_bytes.max(1) as f64;
        row(name, bytes, format!("{percent:.1}%"))
    };
    let all = |name| row(name, found.size_bytes, count(found.file_count, "file"));
    let by_files = saving(
        "saved by identical files",
        identical.iter().map(Identical::saved_bytes).sum(),
    );
    match chunks {
        None => table::print(&[all("found"), by_files]),
        Some(chunks) => table::print(&[
            all("read"),
            chunk_row("unique", chunks.unique_bytes, chunks.unique_chunks),
            by_files,
            saving("saved by chunks", found.size_bytes - chunks.unique_bytes),
        ]),
    }
}
