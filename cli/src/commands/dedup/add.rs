//! `hashlane dedup add`.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, bail};
use hashlane_client::Algorithm;
use hashlane_dedup::{AddOptions, Added, Comparison, Naming, Readers, add};
use hashlane_storage::{OpenFile, is_standard_stream};
use serde_json::json;

use super::{
    flags::{ChunkerArgs, StoreArgs, start_hasher},
    paths::index_place,
    wording::{amount, chunk_row, explain},
};
use crate::{
    flags::HashingArgs,
    output::{self, Usage, about_file, count},
    progress::DelayedBar,
    same_file, table,
};

#[derive(clap::Args)]
pub struct Args {
    /// A file or a block device; - is standard input
    file: PathBuf,

    #[command(flatten)]
    store: StoreArgs,

    /// The index to write, a file or s3://BUCKET/KEY; casync wants its name to end in .caibx
    #[arg(long)]
    index: PathBuf,

    /// Replace the index, if there is a different one of that name
    #[arg(long)]
    force: bool,

    /// Reuse a folder's chunks without comparing them with the file
    #[arg(long, conflicts_with = "repair")]
    trust_store: bool,

    /// In a bucket too, compare the chunks with the file, and rewrite those that differ
    #[arg(long)]
    repair: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// The algorithm that names the chunks: sha512/256 or sha256
    #[arg(short, long, value_name = "NAME", default_value = "sha512/256")]
    algorithm: Algorithm,

    #[command(flatten)]
    chunker: ChunkerArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Some(naming) = Naming::by(args.algorithm) else {
        bail!(Usage(
            "an index names chunks by sha512/256 or sha256".into()
        ));
    };
    if is_standard_stream(&args.index) {
        bail!(Usage("--index needs the name of a file".into()));
    }
    same_file::refuse_to_overwrite(&args.index, [&*args.file])?;
    let chunker = args.chunker.chunker()?;
    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let (store, network) = args.store.open(&runtime)?;
    let about_input = |error| about_file(&args.file, &error);
    let input = OpenFile::at_path(&args.file).map_err(|error| about_input(error.into()))?;
    let opened = input.metadata().map_err(about_input)?;
    let input_path = match is_standard_stream(&args.file) {
        true => Path::new("/dev/stdin"),
        false => &args.file,
    };
    let options = AddOptions {
        chunker,
        naming,
        force: args.force,
        comparison: match (args.trust_store, args.repair) {
            (true, _) => Comparison::Never,
            (_, true) => Comparison::Always,
            _ => Comparison::InFolder,
        },
        readers: Readers::of(&opened, input_path),
    };

    let bar = DelayedBar::new("adding", size_of(&args.file));
    let read = move || {
        let piece = input.read_on()?;
        bar.advance(piece.len() as u64);
        if piece.is_empty() {
            let unchanged = input.check_unchanged();
            unchanged
                .map_err(|error| io::Error::other(format!("{error}, so no index was written")))?;
        }
        Ok(piece)
    };
    let added = add(
        &hasher,
        &*store,
        &index_place(&args.index)?,
        &network,
        options,
        read,
        |readers| say_that_store_is_private(&args, readers),
    )
    .map_err(|error| explain(error.with_input(&args.file)))?;
    report(&added, args.json)?;
    Ok(ExitCode::SUCCESS)
}

fn say_that_store_is_private(args: &Args, readers: Readers) {
    let readers = match readers {
        Readers::Group(group) => format!("you and group {group}"),
        _ => "you".into(),
    };
    let store = args.store.store.display();
    output::remark(format_args!(
        "the input is private, so the new store {store} is too: only {readers} can read it"
    ));
}

fn size_of(path: &Path) -> Option<u64> {
    let found = fs::metadata(path).ok()?;
    if found.file_type().is_block_device() {
        return File::open(path).ok()?.seek(SeekFrom::End(0)).ok();
    }
    found.is_file().then_some(found.len())
}

fn report(added: &Added, as_json: bool) -> io::Result<()> {
    let reused_chunks = added.chunks - added.new_chunks;
    if as_json {
        let report = json!({
            "size_bytes": added.size_bytes,
            "chunk_count": added.chunks,
            "new_bytes": added.new_bytes,
            "new_chunks": added.new_chunks,
            "reused_bytes": added.reused_bytes(),
            "reused_chunks": reused_chunks,
            "stored_bytes": added.stored_bytes,
            "repaired_chunks": added.repaired_chunks,
        });
        return writeln!(io::stdout(), "{report:#}");
    }
    let mut rows = vec![
        chunk_row("read", added.size_bytes, added.chunks),
        chunk_row("reused", added.reused_bytes(), reused_chunks),
        chunk_row("new", added.new_bytes, added.new_chunks),
        vec![
            "stored".into(),
            amount(added.stored_bytes),
            "compressed".into(),
        ],
    ];
    if added.repaired_chunks > 0 {
        rows.push(vec![
            "repaired".into(),
            count(added.repaired_chunks, "chunk"),
        ]);
    }
    table::print(&rows)
}
