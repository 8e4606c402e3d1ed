//! `hashlane dedup verify`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use hashlane_dedup::Verification;

use super::{
    flags::{StoresArgs, start_hasher},
    paths::{index_place, read_index},
    wording::explain,
};
use crate::{
    flags::HashingArgs,
    output::{self, count},
    progress::DelayedBar,
};

#[derive(clap::Args)]
pub struct Args {
    /// The .caibx indexes: files, web addresses or s3://BUCKET/KEY
    #[arg(required = true, value_name = "INDEX")]
    indexes: Vec<PathBuf>,

    #[command(flatten)]
    stores: StoresArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let (origins, network) = args.stores.open(&runtime)?;
    let mut verification = Verification::default();
    let mut sound = vec![true; args.indexes.len()];
    for (number, path) in args.indexes.iter().enumerate() {
        match read_index(path, &network) {
            Ok(index) => verification.include(number, &index),
            Err(error) => {
                output::remark(format_args!("{error:#}"));
                sound[number] = false;
            }
        }
    }

    let bar = DelayedBar::new("verifying", Some(verification.size_bytes()));
    let findings = verification
        .run(&hasher, &origins, move |bytes| bar.advance(bytes))
        .map_err(explain)?;

    let names = args.indexes.iter().map(|path| {
        index_place(path).map_or(path.display().to_string(), |place| place.to_string())
    });
    let names: Vec<_> = names.collect();
    let mut stdout = io::stdout().lock();
    for finding in &findings {
        writeln!(stdout, "chunk {} is {}", finding.id, finding.flaw)?;
        for &number in finding.indexes {
            writeln!(stdout, "  needed by {}", names[number])?;
            sound[number] = false;
        }
    }
    for (name, &is_sound) in names.iter().zip(&sound) {
        let verdict = if is_sound { "OK" } else { "FAILED" };
        writeln!(stdout, "{name}: {verdict}")?;
    }
    if !findings.is_empty() {
        output::remark(format_args!(
            "{} of {} failed; `hashlane dedup add` rewrites them from the source, in a bucket with --repair",
            findings.len(),
            count(verification.chunks() as u64, "chunk"),
        ));
    }
    Ok(output::exit_code(!sound.contains(&false)))
}
