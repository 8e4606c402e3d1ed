//! `hashlane dedup pack`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use hashlane_dedup::{Location, Packed, Packer};
use hashlane_storage::is_standard_stream;
use serde_json::json;

use super::{
    flags::{network, start_hasher},
    paths::index_place,
    wording::{amount, chunk_row, explain},
};
use crate::{
    flags::{BucketArgs, HashingArgs},
    output::Usage,
    progress::DelayedBar,
    table,
};

#[derive(clap::Args)]
pub struct Args {
    /// The .caibx index: a file, a web address or s3://BUCKET/KEY; - is standard input
    index: PathBuf,

    /// The store that has the chunks of all the indexes: a folder, a web address or s3://BUCKET/PREFIX
    #[arg(long)]
    store: PathBuf,

    /// Add deltas for those who have this earlier version; repeat it for more
    #[arg(long, value_name = "OLD_INDEX")]
    from: Vec<PathBuf>,

    /// The pack to write, a file or s3://BUCKET/KEY; it replaces only another pack
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    buckets: BucketArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !is_standard_stream(&args.output),
        Usage("--output needs the name of a file".into())
    );
    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let network = network(&args.buckets, &runtime);
    let store = Location::parse(&args.store).and_then(|place| place.open_to_read(&network));
    let store = store.map_err(explain)?;
    let mut readers = store.readers();
    let mut read = |path: &PathBuf| {
        let place = index_place(path)?;
        let index = place.read_index(&network).map_err(explain)?;
        readers = readers.and(place.readers());
        anyhow::Ok((place.to_string(), index))
    };
    let index = read(&args.index)?;
    let earlier = args.from.iter().map(read).collect::<Result<Vec<_>>>()?;

    let bar = DelayedBar::new("packing", None);
    let packer = Packer {
        hasher: &hasher,
        store: &*store,
        index: &index,
        earlier: &earlier,
        readers,
        progress: &|bytes| bar.advance(bytes),
    };
    let packed = packer.write(&Location::parse(&args.output).map_err(explain)?, &network);
    bar.close();
    let names = earlier.iter().map(|(name, _)| name.as_str());
    report(&packed.map_err(explain)?, names, args.json)?;
    Ok(ExitCode::SUCCESS)
}

fn report<'a>(
    packed: &Packed,
    names: impl Iterator<Item = &'a str>,
    is_json: bool,
) -> io::Result<()> {
    let versions = names.zip(&packed.versions);
    if is_json {
        let versions = versions.map(|(name, version)| {
            json!({"name": name, "chunk_count": version.chunks, "delta_bytes": version.delta_bytes})
        });
        let report = json!({
            "size_bytes": packed.size_bytes,
            "table_bytes": packed.table_bytes,
            "frame_bytes": packed.frame_bytes,
            "versions": versions.collect::<Vec<_>>(),
        });
        return writeln!(io::stdout(), "{report:#}");
    }
    let row = |name: &str, bytes| vec![name.into(), amount(bytes)];
    let mut rows = vec![
        row("pack", packed.size_bytes),
        row("table", packed.table_bytes),
        row("frames", packed.frame_bytes),
    ];
    rows.extend(versions.map(|(name, version)| {
        chunk_row(
            &format!("deltas from {name}"),
            version.delta_bytes,
            version.chunks,
        )
    }));
    table::print(&rows)
}
