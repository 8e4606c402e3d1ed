//! `hashlane dedup info`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::builder::Resettable;
use hashlane_dedup::{CacheUse, needs};
use serde_json::json;

use super::{
    flags::{SeedArgs, StoresArgs, start_hasher},
    paths::read_index,
    shares,
    wording::{amount, chunk_row, explain},
};
use crate::{
    flags::HashingArgs,
    output::{self, count},
    table,
};

#[derive(clap::Args)]
#[command(mut_arg("store", |store| store.required_unless_present(Resettable::Reset)))]
pub struct Args {
    /// The .caibx index: a file, a web address or s3://BUCKET/KEY; - is standard input
    index: PathBuf,

    #[command(flatten)]
    seeds: SeedArgs,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    stores: StoresArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let (mut origins, network) = args.stores.open(&runtime)?;
    let index = read_index(&args.index, &network)?;
    args.stores.add_pack(&mut origins, &network, &index)?;
    args.seeds
        .add_to(&mut origins, &hasher, &index, CacheUse::Read)?;
    let needs = needs(&hasher, origins, &index).map_err(explain)?;

    let chunks = index.entries.len() as u64;
    let [min, average, max] = index.sizes;
    let unique_chunks =
        needs.other_chunks + needs.shares.iter().map(|share| share.chunks).sum::<u64>();
    let unique_bytes = needs.other_bytes
        + needs
            .shares
            .iter()
            .map(|share| share.size_bytes)
            .sum::<u64>();
    let algorithm = index.naming.algorithm();
    let has_stores = !args.stores.store.is_empty() || args.stores.pack.is_some();
    if has_stores && needs.other_chunks > 0 {
        let missing = count(needs.other_chunks, "chunk");
        output::warn(&format!("a restore would fail, for lack of {missing}"));
    }
    if args.json {
        let report = json!({
            "size_bytes": index.size_bytes(),
            "chunk_count": chunks,
            "unique_bytes": unique_bytes,
            "unique_chunks": unique_chunks,
            "algorithm": algorithm.to_string(),
            "min_bytes": min,
            "average_bytes": average,
            "max_bytes": max,
            "origins": shares::as_json(&needs.shares),
            "download_bytes": shares::download_bytes(&needs.shares).filter(|_| has_stores),
            "missing_bytes": needs.other_bytes,
            "missing_chunks": needs.other_chunks,
        });
        writeln!(io::stdout(), "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rows = vec![
        vec![
            "chunks".into(),
            format!("{min}:{average}:{max} bytes"),
            format!("named by {algorithm}"),
        ],
        chunk_row("file", index.size_bytes(), chunks),
        chunk_row("unique", unique_bytes, unique_chunks),
    ];
    rows.extend(shares::as_rows(&needs.shares));
    let rest = if has_stores {
        "missing"
    } else {
        "to fetch, uncompressed"
    };
    rows.push(chunk_row(rest, needs.other_bytes, needs.other_chunks));
    rows.extend(has_stores.then(|| {
        vec![
            "to download".into(),
            shares::download_bytes(&needs.shares)
                .map_or("unknown, since a store gives no sizes".into(), amount),
        ]
    }));
    table::print(&rows)?;
    Ok(ExitCode::SUCCESS)
}
