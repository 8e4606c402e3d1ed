//! `hashlane model synth`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use hashlane_models::{
    CHIP,
    synthesis::{Design, Figures, Flow, Tools},
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

use crate::{
    models::{CacheArgs, Model},
    output::remark,
    progress, table,
};

#[derive(clap::Args)]
pub struct Args {
    /// A folder with RTL and a circuit.json, or a variant such as fpga/basic
    #[arg(value_name = "FOLDER|VARIANT")]
    circuit: PathBuf,

    /// Place and route it this many times, and take the median clock rate; seeds differ by about 6%
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=100))]
    seeds: u32,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    cache: CacheArgs,
}

#[derive(clap::Args)]
pub struct FlowArgs {
    /// The folder `backends`
    root: PathBuf,

    /// The module
    top: String,

    /// One of its parameters
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    parameter: Vec<(String, i64)>,

    /// Place and route it from this seed; without one, only the area is found
    #[arg(long)]
    seed: Vec<u32>,

    /// Use only every other row of the chip
    #[arg(long)]
    spaced: bool,

    /// Give up a seed after this much CPU time
    #[arg(long)]
    cpu_seconds: Option<u64>,
}

fn parameter(text: &str) -> Result<(String, i64)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Ok((name.into(), value.parse()?))
}

pub fn run(args: &Args) -> Result<()> {
    let stop = catch_signals()?;
    let models = args.cache.open()?;
    let Model { label, circuit } = Model::named(&models, &args.circuit)?;
    let tools = Tools::find()?;
    // An edit meanwhile must not get the figures of the RTL before it.
    let place = models.figures_place(&circuit)?;
    let work = models.work_folder()?;
    let seeds = Vec::from_iter((circuit.placement.first_seed..).take(args.seeds as usize));
    let figures = measure(
        &tools,
        work.path(),
        &stop,
        &models.design(&circuit),
        &seeds,
        None,
    );
    let figures = figures.with_context(|| format!("cannot place and route {label}"))?;
    let Figures {
        lut4, flip_flops, ..
    } = figures;
    ensure!(
        figures.fits,
        "{label} does not fit the {CHIP}: it takes {lut4} LUT4 and {flip_flops} flip-flops"
    );
    place.keep(&figures, work.path())?;
    if circuit
        .user_files
        .is_some_and(|files| files.typed.clock_hz > 0.0 || files.typed.area_luts > 0)
    {
        remark(
            "these figures take the place of those in circuit.json, until the design is changed",
        );
    }
    if args.json {
        let mut object = serde_json::to_value(&figures)?;
        object["chip"] = CHIP.into();
        return Ok(writeln!(io::stdout(), "{object}")?);
    }
    let mhz = format!("{:.1}", figures.mhz.unwrap_or_default());
    let heading = ["CIRCUIT", "CHIP", "MHz", "LUT4", "FLIP-FLOPS"].map(String::from);
    Ok(table::print(&[
        heading.into(),
        vec![
            label,
            CHIP.into(),
            mhz,
            lut4.to_string(),
            flip_flops.to_string(),
        ],
    ])?)
}

pub fn run_flow(args: &FlowArgs) -> Result<()> {
    let stop = catch_signals()?;
    let design = Design {
        root: &args.root,
        top: &args.top,
        parameters: &args.parameter.iter().cloned().collect(),
        user_files: None,
        is_spaced: args.spaced,
    };
    let work = TempDir::with_prefix("hashlane-")?;
    let figures = measure(
        &Tools::find()?,
        work.path(),
        &stop,
        &design,
        &args.seed,
        args.cpu_seconds,
    )?;
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string(&figures)?
    )?)
}

/// A signal only sets the flag, so that the tools are ended and the folders removed.
fn catch_signals() -> Result<Arc<AtomicBool>> {
    let stop = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

fn measure(
    tools: &Tools,
    folder: &Path,
    stop: &AtomicBool,
    design: &Design<'_>,
    seeds: &[u32],
    cpu_seconds: Option<u64>,
) -> Result<Figures> {
    let bar = progress::steps();
    bar.set_length(3 + seeds.len() as u64);
    progress::keep_ticking(&bar);
    let on_step = |step: &str| {
        // A log has no bar, and each step may take minutes.
        if bar.is_hidden() {
            remark(step);
        }
        bar.inc(u64::from(!bar.prefix().is_empty()));
        bar.set_prefix(step.to_string());
        bar.set_message(step.to_string());
    };
    let on_detail = |detail: &str| {
        if !detail.is_empty() {
            bar.set_message(format!("{}: {detail}", bar.prefix()));
        }
    };
    on_step("starting the tools, which the first time takes a minute");
    tools.check_versions(folder, stop)?;
    let flow = Flow {
        tools,
        folder,
        stop,
        cpu_seconds,
        on_step: &on_step,
        on_detail: &on_detail,
    };
    flow.run(design, seeds)
}
