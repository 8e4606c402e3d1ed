//! `hashlane dedup verify`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, bail};
use hashlane_dedup::Verification;

use super::{
    flags::{StoresArgs, start_hasher},
    paths::{index_place, read_index},
    wording::explain,
};
use crate::{
    flags::HashingArgs,
    output::{self, Usage, count},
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
    match &args.stores.pack {
        Some(pack) => verify_pack(&args, pack),
        None => verify_stores(&args),
    }
}

fn verify_pack(args: &Args, pack_path: &Path) -> Result<ExitCode> {
    let [index] = &args.indexes[..] else {
        bail!(Usage(
            "a pack is for one index, so --pack takes only one".into()
        ));
    };
    let (runtime, hasher) = start_hasher(&args.hashing)?;
    let (stores, network) = args.stores.open(&runtime)?;
    let index = read_index(index, &network)?;
    let pack = args.stores.open_pack(&network, &index);
    let pack = pack.expect("it is named").map_err(explain)?;
    let bar = DelayedBar::new("verifying", Some(index.size_bytes()));
    let findings = pack.verify(&hasher, index.naming, &stores, move |bytes| {
        bar.advance(bytes)
    });
    let findings = findings.map_err(explain)?;

    let mut stdout = io::stdout().lock();
    for (id, flaw) in &findings.bad_frames {
        writeln!(stdout, "chunk {id} is {flaw}")?;
    }
    for number in &findings.bad_versions {
        writeln!(stdout, "the deltas from version {number} are damaged")?;
    }
    let is_damaged = !(findings.bad_frames.is_empty() && findings.bad_versions.is_empty());
    let untried = count(findings.untried_deltas as u64, "delta");
    let lacks_bases = findings.untried_deltas > 0 && !args.stores.store.is_empty();
    if lacks_bases {
        writeln!(
            stdout,
            "{untried} cannot be applied, for lack of bases in the store"
        )?;
    }
    let is_sound = !is_damaged && !lacks_bases;
    let verdict = if is_sound { "OK" } else { "FAILED" };
    writeln!(stdout, "{}: {verdict}", index_place(pack_path)?)?;
    if is_damaged {
        output::remark("`hashlane dedup pack` makes it again from the store");
    } else if is_sound && findings.untried_deltas > 0 {
        output::remark(format_args!(
            "for {untried}, only the checksum was checked; to apply them too, name a --store that has the earlier versions"
        ));
    }
    Ok(output::exit_code(is_sound))
}

fn verify_stores(args: &Args) -> Result<ExitCode> {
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
