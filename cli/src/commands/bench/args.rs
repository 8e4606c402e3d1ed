//! From flags to a plan.

use std::{path::PathBuf, str::FromStr, thread, time::Duration};

use anyhow::{Result, ensure};
use clap::value_parser;
use hashlane_load::{CallAlgorithms, CallKind, Load, MirroredSource, Plan, Sizes};

use super::mix;
use crate::{
    flags::{EngineArgs, TlsArgs, values},
    output::Usage,
};

const MAX_CASES: usize = 10_000;
const DEFAULT_SIZES: [usize; 3] = [64, 16 << 10, 1 << 20];
const DEFAULT_OPEN_CALLS: usize = 256;
const MAX_RATE: f64 = 1e7;

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Each combination of the lists is measured. Separate a list's values with commas."
)]
pub struct Args {
    /// The backends, and variants such as cpu/avx2 or fpga/basic [default: all that are available]
    #[arg(long, visible_alias = "backend", value_name = "NAMES", value_delimiter = ',', value_parser = backend)]
    backends: Vec<String>,

    /// The algorithms; md5+sha256 asks for both in each call
    #[arg(short, long, visible_alias = "algorithm", value_name = "NAMES", value_delimiter = ',', default_value = "sha512/256", value_parser = CallAlgorithms::from_str)]
    algorithms: Vec<CallAlgorithms>,

    /// The calls: unary, stream, batch, chunk, prehash, objects, or auto for unary up to 256KiB and stream beyond
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "auto"
    )]
    calls: Vec<CallKind>,

    /// The size of a message, or of each item of a batch [default without --mix: 64,16KiB,1MiB]
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = mix::size)]
    sizes: Vec<usize>,

    /// Draw each size from a weighted list such as 1KiB:9,1MiB:1, or from the files of a folder
    #[arg(long, value_name = "LIST|FOLDER")]
    mix: Vec<PathBuf>,

    /// For objects calls: a source of the server, and a folder here that has the same files
    #[arg(long, value_name = "NAME=FOLDER", value_parser = values::named_place)]
    source: Option<(String, PathBuf)>,

    /// The calls open at once [default: 1,16]; with --rates or --saturate, one upper limit [default: 256]
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', value_parser = concurrency)]
    concurrency: Vec<usize>,

    /// Start this many calls a second, however slow the replies, and time each from when it was due
    #[arg(long, value_delimiter = ',', value_parser = rate)]
    rates: Vec<f64>,

    /// Find the highest rate that keeps --max-p99 and has no errors
    #[arg(long, conflicts_with = "rates")]
    saturate: bool,

    /// The p99 latency that --saturate must keep
    #[arg(long, value_name = "TIME", default_value = "100ms", requires = "saturate", value_parser = values::duration)]
    max_p99: Duration,

    /// The items in a batch, or the files of an objects call, if the server's limits allow
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    batch_items: u32,

    /// The connections that share the calls, each with a thread [default: half the cores, up to 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    connections: Option<u16>,

    /// For how long each run starts calls [default with --saturate: 1s]
    #[arg(long, value_name = "TIME", default_value = "300ms", default_value_if("saturate", "true", "1s"), value_parser = values::duration)]
    duration: Duration,

    /// The load before each run, which is checked but not measured; 0 for none
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = values::duration_or_zero)]
    warmup: Duration,

    /// The runs of each case
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..=1000))]
    repeats: u16,

    /// How long a run waits for its last calls, which then count as errors
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = values::duration)]
    timeout: Duration,

    /// Do not measure hashing locally
    #[arg(long)]
    no_baseline: bool,

    /// Write the results as JSON; - puts it on standard output, in place of the tables
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,

    /// Write a page with plots; - puts it on standard output, in place of the tables
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Write the results as CSV; - puts it on standard output, in place of the tables
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,

    /// Show what has changed since these results of --json
    #[arg(long, value_name = "FILE")]
    pub compare: Option<PathBuf>,

    /// Fail if a case is worse by more than this and by more than its spread: than in --compare,
    /// or else than on the first --server
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pub max_regression: Option<f64>,

    /// Load the server at HOST:PORT, https://HOST:PORT or unix:PATH, with the token in
    /// HASHLANE_TOKEN, instead of one of this command's own; repeat it to compare several
    #[arg(
        long,
        env = "HASHLANE_SERVER",
        value_name = "ADDR",
        help_heading = "Server"
    )]
    server: Vec<String>,

    #[command(flatten, next_help_heading = "Server")]
    pub tls: TlsArgs,

    #[command(flatten)]
    pub engine: EngineArgs,
}

impl Args {
    /// Empty if the command is to start a server of its own.
    pub fn servers(&self) -> Vec<String> {
        let mut servers = distinct(&self.server);
        servers.retain(|address| !address.is_empty());
        servers
    }

    pub fn plan(&self) -> Result<Plan> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let plan = Plan {
            backends: distinct(&self.backends),
            algorithms: distinct(&self.algorithms),
            calls: distinct(&self.calls),
            sizes: distinct(&self.all_sizes()?),
            source: self.source.clone().map(|(name, folder)| MirroredSource {
                name,
                folder,
                is_scratch: false,
            }),
            loads: distinct(&self.loads()?),
            batch_items: self.batch_items as usize,
            connections: self
                .connections
                .map_or((cores / 2).clamp(1, 8), usize::from),
            duration: self.duration,
            warmup: self.warmup,
            timeout: self.timeout,
            repeats: self.repeats.into(),
            baseline: !self.no_baseline,
        };
        let lists = [
            plan.algorithms.len(),
            plan.calls.len(),
            plan.sizes.len(),
            plan.loads.len(),
        ];
        let cases = lists.into_iter().fold(1, usize::saturating_mul);
        ensure!(
            cases <= MAX_CASES,
            Usage(format!(
                "that is {cases} cases a backend, and the limit is {MAX_CASES}"
            ))
        );
        ensure!(
            plan.source.is_none() || plan.calls.contains(&CallKind::Objects),
            Usage("--source is for --calls objects".into())
        );
        Ok(plan)
    }

    fn all_sizes(&self) -> Result<Vec<Sizes>> {
        let is_default = self.sizes.is_empty() && self.mix.is_empty();
        let sizes = if is_default {
            &DEFAULT_SIZES[..]
        } else {
            &self.sizes
        };
        let mixes = self.mix.iter().map(|mix| mix::sizes(mix));
        sizes
            .iter()
            .map(|&size| Ok(Sizes::one(size)))
            .chain(mixes)
            .collect()
    }

    fn loads(&self) -> Result<Vec<Load>, Usage> {
        let load = |concurrency, rate| Load {
            concurrency,
            rate,
            max_p99_seconds: self.saturate.then_some(self.max_p99.as_secs_f64()),
        };
        if self.rates.is_empty() && !self.saturate {
            let counts = if self.concurrency.is_empty() {
                &[1, 16]
            } else {
                &self.concurrency[..]
            };
            return Ok(counts.iter().map(|&count| load(count, None)).collect());
        }
        let limit = match self.concurrency[..] {
            [] => DEFAULT_OPEN_CALLS,
            [limit] => limit,
            _ => {
                let flag = if self.saturate {
                    "--saturate"
                } else {
                    "--rates"
                };
                return Err(Usage(format!(
                    "with {flag}, --concurrency takes one number: the most calls open at once"
                )));
            }
        };
        Ok(match self.saturate {
            true => vec![load(limit, None)],
            false => self
                .rates
                .iter()
                .map(|&rate| load(limit, Some(rate)))
                .collect(),
        })
    }
}

fn distinct<T: Clone + PartialEq>(values: &[T]) -> Vec<T> {
    let firsts = values
        .iter()
        .enumerate()
        .filter(|&(index, value)| !values[..index].contains(value));
    firsts.map(|(_, value)| value.clone()).collect()
}

fn backend(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_lowercase())
        .filter(|name| !name.is_empty())
        .ok_or("expected a backend's name")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse::<f64>().ok();
    percent
        .filter(|percent| (0.0..100.0).contains(percent))
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage below 100, such as 10%")
}

fn concurrency(text: &str) -> Result<usize, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|count| (1..=65_536).contains(count))
        .ok_or("expected a count from 1 to 65536")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().trim_end_matches("/s").parse().ok();
    rate.filter(|rate| (0.001..=MAX_RATE).contains(rate))
        .ok_or("expected calls per second, from 0.001 to 10000000")
}
