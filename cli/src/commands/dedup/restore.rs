//! `hashlane dedup restore`.

use std::{
    fs::File,
    io::{self, Write},
    iter,
    os::fd::AsFd,
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, anyhow, ensure};
use hashlane_dedup::{
    CacheUse, Error, Index, OriginKind, Share, restore, restore_in_place, restore_to_path,
};
use hashlane_storage::{Web, is_standard_stream};
use serde_json::json;

use super::{
    flags::{SeedArgs, StoresArgs, start_hasher},
    paths::{index_place, read_index},
    shares,
    wording::{amount, chunk_row, explain},
};
use crate::{flags::HashingArgs, output::Usage, progress::DelayedBar, same_file, table};

#[derive(clap::Args)]
pub struct Args {
    /// The .caibx index: a file, a web address or s3://BUCKET/KEY; - is standard input
    index: PathBuf,

    /// The file to create or replace, or a block device; - is standard output
    out: PathBuf,

    #[command(flatten)]
    seeds: SeedArgs,

    /// Write only what differs, into the file or device itself, once every chunk is known to exist;
    /// run it again if it is interrupted
    #[arg(long)]
    in_place: bool,

    /// Print JSON, which says where the bytes came from
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    stores: StoresArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    same_file::refuse_to_overwrite(
        &args.out,
        iter::once(&*args.index).chain(args.stores.pack.as_deref()),
    )?;
    ensure!(
        !(args.in_place && is_standard_stream(&args.out)),
        Usage("--in-place needs a file or a device".into())
    );
    // A plain file, because `Stdout` would search every chunk for line ends.
    let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let is_stdout = is_standard_stream(&args.out)
        || stdout
            .metadata()
            .is_ok_and(|own| same_file::leads_to(&args.out, &own));
    // An update in place searches its own output.
    args.seeds
        .seed
        .retain(|seed| !args.in_place || !same_file::are_one(seed, &args.out));

    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let (mut origins, network) = args.stores.open(&runtime)?;
    let index = read_index(&args.index, &network)?;
    origins.limit_readers(index_place(&args.index)?.readers());
    args.stores.add_pack(&mut origins, &network, &index)?;
    let cache_use = if args.in_place {
        CacheUse::Require
    } else {
        CacheUse::Keep
    };
    args.seeds
        .add_to(&mut origins, &hasher, &index, cache_use)?;
    let bar = DelayedBar::new("restoring", Some(index.size_bytes()));
    let advance = move |bytes| bar.advance(bytes);
    let chunker = args.seeds.chunker.as_deref();
    let unchanged = if args.in_place {
        restore_in_place(&hasher, &mut origins, &index, &args.out, chunker, advance)
    } else if is_standard_stream(&args.out) {
        let stdout = &mut stdout;
        let write = move |data: &[u8]| {
            advance(data.len() as u64);
            stdout.write_all(data)
        };
        restore(&hasher, &origins, &index, write).map(|()| 0)
    } else {
        restore_to_path(&hasher, &origins, &index, &args.out, advance).map(|()| 0)
    };
    let shares = origins.shares();
    let unchanged_bytes = unchanged.map_err(|error| match error {
        Error::Chunk { .. } => anyhow!("{error} (in {})", store_names(&shares)),
        _ => explain(error),
    })?;

    // From one folder or bucket there is nothing to tell, and scripts expect silence.
    let is_web = |store: &PathBuf| Web::is_address(&store.to_string_lossy());
    let mut places = args.stores.store.iter().chain(&args.stores.pack);
    if args.json || shares.len() > 1 || places.any(is_web) {
        let out: &mut dyn Write = if is_stdout {
            &mut io::stderr()
        } else {
            &mut io::stdout()
        };
        report(out, &args, &index, unchanged_bytes, &shares)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn store_names(shares: &[Share]) -> String {
    let stores = shares.iter().filter(|share| share.kind >= OriginKind::Pack);
    let names: Vec<_> = stores.map(|share| share.name.as_str()).collect();
    names.join(" and ")
}

fn report(
    out: &mut dyn Write,
    args: &Args,
    index: &Index,
    unchanged_bytes: u64,
    shares: &[Share],
) -> io::Result<()> {
    let size_bytes = index.size_bytes();
    let chunks = index.entries.len() as u64;
    let repeated_bytes =
        size_bytes - unchanged_bytes - shares.iter().map(|share| share.size_bytes).sum::<u64>();
    if args.json {
        let report = json!({
            "size_bytes": size_bytes,
            "chunk_count": chunks,
            "unchanged_bytes": unchanged_bytes,
            "repeated_bytes": repeated_bytes,
            "download_bytes": shares::download_bytes(shares),
            "origins": shares::as_json(shares),
        });
        return writeln!(out, "{report:#}");
    }
    let mut rows = vec![chunk_row("restored", size_bytes, chunks)];
    rows.extend(
        args.in_place
            .then(|| vec!["unchanged".into(), amount(unchanged_bytes)]),
    );
    rows.extend(shares::as_rows(shares));
    rows.push(vec![
        "repeated".into(),
        amount(repeated_bytes),
        "chunks that came before".into(),
    ]);
    table::write(out, &rows)
}
