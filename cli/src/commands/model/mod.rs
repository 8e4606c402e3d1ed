//! `hashlane model`.

mod synth;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use hashlane_models::{Cached, Models};

use crate::{
    models::{CacheArgs, Model},
    output::about_file,
    table,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build circuits into plugins, check them, and print their paths in the cache
    Build {
        /// A variant, such as fpga/basic, or a folder with RTL and a circuit.json
        #[arg(value_name = "VARIANT|FOLDER", required = true)]
        circuits: Vec<PathBuf>,

        /// Build even what the cache has
        #[arg(long)]
        rebuild: bool,

        #[command(flatten)]
        cache: CacheArgs,
    },
    /// Place and route a circuit as ours are, and keep its clock rate and area for `hashlane bench`
    Synth(synth::Args),
    /// The same flow for any module of a checkout, as `make synth` runs it
    #[command(hide = true)]
    Flow(synth::FlowArgs),
    /// List the variants, and say which are built
    List {
        #[command(flatten)]
        cache: CacheArgs,
    },
    /// Write a small core, with all that it needs to be built, into a folder
    Example {
        /// The folder, which is made if it is missing
        folder: PathBuf,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Build {
            circuits,
            rebuild,
            cache,
        } => build(&cache.open()?, &circuits, rebuild)?,
        Command::Synth(args) => synth::run(&args)?,
        Command::Flow(args) => synth::run_flow(&args)?,
        Command::List { cache } => list(&cache.open()?)?,
        Command::Example { folder } => {
            hashlane_models::write_example(&folder).map_err(|error| about_file(&folder, &error))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn build(models: &Models, circuits: &[PathBuf], rebuild: bool) -> Result<()> {
    let named = circuits.iter().map(|path| Model::named(models, path));
    for model in named.collect::<Result<Vec<_>>>()? {
        let path = match rebuild {
            true => model.build(models)?,
            false => model.library(models)?.path,
        };
        writeln!(io::stdout(), "{}", path.display())?;
    }
    Ok(())
}

fn list(models: &Models) -> Result<()> {
    let heading = [
        "VARIANT",
        "FORMAT",
        "PROJECTED HARDWARE",
        "LUT4",
        "BUILT",
        "DESIGN",
    ];
    let mut rows = vec![heading.map(String::from).to_vec()];
    for (name, circuit) in models.variants()? {
        let is_built = matches!(models.cached(&circuit)?, Cached::Intact(_));
        let (speed, area) = match &circuit.projected {
            unknown if unknown.area_luts == 0 => ("-".into(), "-".into()),
            known => (
                format!("{:.0} MB/s", known.bytes_per_second / 1e6),
                known.area_luts.to_string(),
            ),
        };
        let built = if is_built { "yes" } else { "no" }.into();
        rows.push(vec![
            name,
            circuit.algorithm,
            speed,
            area,
            built,
            circuit.title,
        ]);
    }
    Ok(table::print(&rows)?)
}
