//! `hashlane dedup prune`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use hashlane_dedup::{PruneOptions, prune};
use serde_json::json;
use tokio::runtime::Runtime;

use super::{
    flags::StoreArgs,
    paths::index_place,
    wording::{chunk_row, explain},
};
use crate::{
    flags::values,
    output::{self, count},
    table,
};

#[derive(clap::Args)]
pub struct Args {
    /// Every index that must still restore: files, web addresses or s3://BUCKET/KEY
    #[arg(required = true, value_name = "INDEX")]
    indexes: Vec<PathBuf>,

    /// Only say what would be deleted
    #[arg(long)]
    dry_run: bool,

    /// Spare the chunks that an add wrote or reused within this time
    #[arg(long, visible_alias = "grace-period", value_name = "TIME", default_value = "1h", value_parser = values::duration_or_zero)]
    grace: Duration,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = Runtime::new()?;
    let (store, network) = args.store.open(&runtime)?;
    let indexes = args
        .indexes
        .iter()
        .map(|path| index_place(path))
        .collect::<Result<Vec<_>>>()?;
    let options = PruneOptions {
        grace: args.grace,
        is_dry_run: args.dry_run,
    };
    let pruned = prune(&*store, &indexes, &network, options).map_err(explain)?;
    if pruned.missing_chunks > 0 {
        let missing = count(pruned.missing_chunks, "chunk");
        output::warn(&format!(
            "the store lacks {missing} of the indexes; `hashlane dedup verify` names them"
        ));
    }
    if args.json {
        let report = json!({
            "dry_run": args.dry_run,
            "needed_bytes": pruned.needed_bytes,
            "needed_chunks": pruned.needed_chunks,
            "spared_bytes": pruned.spared_bytes,
            "spared_chunks": pruned.spared_chunks,
            "deleted_bytes": pruned.deleted_bytes,
            "deleted_chunks": pruned.deleted_chunks,
            "missing_chunks": pruned.missing_chunks,
        });
        writeln!(io::stdout(), "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    table::print(&[
        chunk_row("needed", pruned.needed_bytes, pruned.needed_chunks),
        chunk_row(
            "spared as recent or in use",
            pruned.spared_bytes,
            pruned.spared_chunks,
        ),
        chunk_row(
            if args.dry_run {
                "would delete"
            } else {
                "deleted"
            },
            pruned.deleted_bytes,
            pruned.deleted_chunks,
        ),
    ])?;
    Ok(ExitCode::SUCCESS)
}
