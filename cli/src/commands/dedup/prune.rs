//! `hashlane dedup prune`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, bail};
use hashlane_dedup::{Need, PruneOptions, PruneOutcome, Unnamed, prune};
use indicatif::{HumanBytes, HumanDuration};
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

    /// Give this index up for good; if its file is gone, give its old path, or the name or ID that
    /// prune lists; repeat it for more
    #[arg(long, value_name = "INDEX")]
    forget: Vec<PathBuf>,

    /// Give up for good every index that is not named, unless it was added within the grace
    #[arg(long)]
    forget_unnamed: bool,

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
    let places = |paths: &[PathBuf]| -> Result<Vec<_>> {
        paths.iter().map(|path| index_place(path)).collect()
    };
    let indexes = places(&args.indexes)?;
    let options = PruneOptions {
        grace: args.grace,
        is_dry_run: args.dry_run,
        forget: &places(&args.forget)?,
        forgets_unnamed: args.forget_unnamed,
    };
    let pruned = match prune(&*store, &indexes, &network, options).map_err(explain)? {
        PruneOutcome::Pruned(pruned) => pruned,
        PruneOutcome::Blocked(unnamed) => {
            let lines: Vec<_> = unnamed.iter().map(describe).collect();
            bail!(
                "nothing was deleted, since indexes that were not named would lose chunks:\n  {}\n\
                 Name those that must still restore, and give the others up with --forget INDEX or --forget-unnamed.",
                lines.join("\n  ")
            );
        }
    };
    if pruned.missing_chunks > 0 {
        let missing = count(pruned.missing_chunks, "chunk");
        output::warn(&format!(
            "the store lacks {missing} of the indexes; `hashlane dedup verify` names them"
        ));
    }
    if pruned.is_versioned && pruned.deleted_chunks > 0 {
        output::warn(
            "the bucket is versioned, so deleting frees nothing until a lifecycle rule expires its old versions",
        );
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
            "freed_bytes": if pruned.is_versioned { 0 } else { pruned.deleted_bytes },
            "missing_chunks": pruned.missing_chunks,
            "forgotten_indexes": pruned.forgotten_indexes,
        });
        writeln!(io::stdout(), "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rows = vec![
        chunk_row("needed", pruned.needed_bytes, pruned.needed_chunks),
        chunk_row(
            "spared as recent or in use",
            pruned.spared_bytes,
            pruned.spared_chunks,
        ),
        chunk_row(
            match (args.dry_run, pruned.is_versioned) {
                (true, _) => "would delete",
                (false, true) => "kept only as old versions",
                (false, false) => "deleted",
            },
            pruned.deleted_bytes,
            pruned.deleted_chunks,
        ),
    ];
    if pruned.forgotten_indexes > 0 {
        let title = if args.dry_run {
            "would forget"
        } else {
            "forgotten"
        };
        let noun = if pruned.forgotten_indexes == 1 {
            "index"
        } else {
            "indexes"
        };
        rows.push(vec![
            title.into(),
            format!("{} {noun}", pruned.forgotten_indexes),
        ]);
    }
    table::print(&rows)?;
    Ok(ExitCode::SUCCESS)
}

/// Enough to know the index by, even if its file is gone.
fn describe(index: &Unnamed) -> String {
    let mut facts = Vec::new();
    facts.extend(index.id().map(|id| format!("ID {id:.16}")));
    facts.extend(
        index
            .size_bytes
            .map(|bytes| format!("of {}", HumanBytes(bytes))),
    );
    facts.extend(index.recorded.map(|time| {
        format!(
            "added {} ago",
            HumanDuration(time.elapsed().unwrap_or_default())
        )
    }));
    facts.push(match &index.need {
        Need::Chunks(chunks) => format!("would lose {}", count(*chunks as u64, "chunk")),
        Need::Unknown(cause) => format!("cannot be read: {cause}"),
    });
    let name = index.name.as_deref().unwrap_or("an index");
    format!("{}: {}", name.escape_debug(), facts.join(", "))
}
