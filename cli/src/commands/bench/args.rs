//! From flags to a plan.

use std::{path::PathBuf, str::FromStr, thread, time::Duration};

use anyhow::{Result, ensure};
use clap::value_parser;
use hashlane_engine::AUTO;
use hashlane_load::{CallAlgorithms, CallKind, Gate, Load, MirroredSource, Plan, Sizes, Stage};

use super::{given, mix};
use crate::{
    flags::{EngineArgs, TlsArgs, values},
    output::{Usage, warn},
};

const MAX_CASES: usize = 10_000;
const DEFAULT_SIZES: [usize; 3] = [64, 16 << 10, 1 << 20];
const DEFAULT_OPEN_CALLS: usize = 256;
const DEFAULT_P99: Duration = Duration::from_millis(100);
const MAX_RATE: f64 = 1e7;

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Each combination of the lists is measured. Separate a list's values with commas."
)]
pub struct Args {
    /// The backends, and variants such as cpu/avx2 or fpga/basic [default: all that are available, or auto with --stages]
    #[arg(long, visible_alias = "backend", value_name = "NAMES", value_delimiter = ',', value_parser = backend)]
    backends: Vec<String>,

    /// The algorithms; md5+sha256 asks for both in each call
    #[arg(short, long, visible_alias = "algorithm", value_name = "NAMES", value_delimiter = ',', default_value = "sha512/256", value_parser = CallAlgorithms::from_str)]
    algorithms: Vec<CallAlgorithms>,

    /// The calls: unary, stream, batch, chunk, prehash, objects, http, or auto for unary up to 256KiB and stream beyond
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "auto"
    )]
    calls: Vec<CallKind>,

    /// The size of a message, or of each item of a batch [default without --mix: 64,16KiB,1MiB, or 16KiB with --stages]
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = mix::size)]
    sizes: Vec<usize>,

    /// Draw each size from a weighted list such as 1KiB:9,1MiB:1, or from the files of a folder
    #[arg(long, value_name = "LIST|FOLDER")]
    mix: Vec<PathBuf>,

    /// For objects calls: a source of the server, and a folder here that has the same files
    #[arg(long, value_name = "NAME=FOLDER", value_parser = values::named_place)]
    source: Option<(String, PathBuf)>,

    /// The calls open at once [default: 1,16]; with --rates, --stages or --saturate, one upper limit [default: 256]
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', value_parser = concurrency)]
    concurrency: Vec<usize>,

    /// Start this many calls a second, however slow the replies, and time each from when it was due
    #[arg(long, value_delimiter = ',', value_parser = rate)]
    rates: Vec<f64>,

    /// Run these rates one after another on the same connections, such as 100:10s,5000:2s,100:10s
    #[arg(long, value_name = "RATE:TIME", value_delimiter = ',', value_parser = stage, conflicts_with_all = ["rates", "duration"])]
    stages: Vec<Stage>,

    /// Find the highest rate that keeps --max-p99 and --max-errors
    #[arg(long, conflicts_with_all = ["rates", "stages"])]
    saturate: bool,

    /// Fail if a case's p99 latency is higher [default with --saturate: 100ms]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    max_p99: Option<Duration>,

    /// Fail if more of a case's calls fail or are never sent, such as 0.1% [default with --saturate: 0]
    #[arg(long, value_name = "PERCENT", value_parser = error_share)]
    max_errors: Option<f64>,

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

    /// The runs of each case [default: 3, or 1 with --stages]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000))]
    repeats: Option<u16>,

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

    /// Add up the CPU time of the replica that has its metrics here, such as http://HOST:9464/metrics;
    /// repeat it for each replica behind the server's balancer
    #[arg(long, value_name = "URL", help_heading = "Server")]
    metrics: Vec<String>,

    #[command(flatten, next_help_heading = "Server")]
    pub tls: TlsArgs,

    #[command(flatten)]
    pub engine: EngineArgs,
}

impl Args {
    /// Empty if the command is to start a server of its own.
    pub fn servers(&self) -> Vec<String> {
        let mut servers = without_repeats(&self.server);
        servers.retain(|address| !address.is_empty());
        servers
    }

    pub fn plan(&self) -> Result<Plan> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        self.check_every_flag_counts()?;
        distinct("server", &self.server);
        let has_stages = !self.stages.is_empty();
        let loads = self.loads()?;
        let plan = Plan {
            backends: match self.backends[..] {
                [] if has_stages => vec![AUTO.into()],
                _ => distinct("backends", &self.backends),
            },
            algorithms: distinct("algorithms", &self.algorithms),
            calls: distinct("calls", &self.calls),
            sizes: distinct("sizes or --mix", &self.all_sizes()?),
            gate: Gate {
                max_p99_seconds: self.max_p99.map(|limit| limit.as_secs_f64()),
                max_error_share: self.max_errors,
            },
            metrics: distinct("metrics", &self.metrics),
            source: self.source.clone().map(|(name, folder)| MirroredSource {
                name,
                folder,
                is_scratch: false,
            }),
            loads: distinct("concurrency or --rates", &loads),
            batch_items: self.batch_items as usize,
            connections: self
                .connections
                .map_or((cores / 2).clamp(1, 8), usize::from),
            duration: match has_stages {
                true => {
                    Duration::from_secs_f64(self.stages.iter().map(|stage| stage.seconds).sum())
                }
                false => self.duration,
            },
            warmup: self.warmup,
            timeout: self.timeout,
            repeats: self
                .repeats
                .map_or(if has_stages { 1 } else { 3 }, usize::from),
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
        Ok(plan)
    }

    /// Refuses a flag that would have no effect, and warns of a value that another has replaced.
    fn check_every_flag_counts(&self) -> Result<(), Usage> {
        for name in given::replaced::<Self>() {
            warn(&format!(
                "--{name} is given more than once, and only its last value counts"
            ));
        }
        let has = |call| self.calls.contains(&call);
        let has_server = !self.servers().is_empty();
        let has_sizes = !self.sizes.is_empty() || !self.mix.is_empty();
        let has_tls = ["tls-ca", "tls-client-cert"]
            .into_iter()
            .any(|name| given::count(name) > 0);
        let problems = [
            (
                self.source.is_some() && !has(CallKind::Objects),
                "--source is for --calls objects",
            ),
            (
                self.source.is_some()
                    && has_sizes
                    && self.calls.iter().all(|&call| call == CallKind::Objects),
                "the files of --source have their own sizes, so --sizes and --mix would not count",
            ),
            (
                given::count("batch-items") > 0 && !has(CallKind::Batch) && !has(CallKind::Objects),
                "--batch-items is for --calls batch and objects",
            ),
            (
                !self.metrics.is_empty() && !has_server,
                "--metrics is for the replicas behind a --server",
            ),
            (has_tls && !has_server, "the TLS flags are for a --server"),
            (
                !self.stages.is_empty() && self.stages.iter().all(|stage| stage.rate == 0.0),
                "--stages has only pauses",
            ),
        ];
        match problems.into_iter().find(|&(is_so, _)| is_so) {
            Some((_, problem)) => Err(Usage(problem.into())),
            None => Ok(()),
        }
    }

    fn all_sizes(&self) -> Result<Vec<Sizes>> {
        let sizes = match (&self.sizes[..], &self.mix[..]) {
            ([], []) if self.stages.is_empty() => &DEFAULT_SIZES,
            ([], []) => &DEFAULT_SIZES[1..2],
            (sizes, _) => sizes,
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
            stages: self.stages.clone(),
            max_p99_seconds: self
                .saturate
                .then(|| self.max_p99.unwrap_or(DEFAULT_P99).as_secs_f64()),
        };
        if self.rates.is_empty() && self.stages.is_empty() && !self.saturate {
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
            _ => return Err(Usage("with --rates, --stages or --saturate, --concurrency takes one number: the most calls open at once".into())),
        };
        if without_repeats(&self.rates).len() < self.rates.len() {
            return Err(Usage("--rates has a rate twice, but each is a case of its own; --stages runs rates one after another".into()));
        }
        let seconds: f64 = self.stages.iter().map(|stage| stage.seconds).sum();
        let calls: f64 = self
            .stages
            .iter()
            .map(|stage| stage.rate * stage.seconds)
            .sum();
        Ok(match self.rates[..] {
            [] => vec![load(limit, (!self.saturate).then(|| calls / seconds))],
            _ => self
                .rates
                .iter()
                .map(|&rate| load(limit, Some(rate)))
                .collect(),
        })
    }
}

fn without_repeats<T: Clone + PartialEq>(values: &[T]) -> Vec<T> {
    let firsts = values
        .iter()
        .enumerate()
        .filter(|&(index, value)| !values[..index].contains(value));
    firsts.map(|(_, value)| value.clone()).collect()
}

fn distinct<T: Clone + PartialEq>(flag: &str, values: &[T]) -> Vec<T> {
    let distinct = without_repeats(values);
    if distinct.len() < values.len() {
        warn(&format!("--{flag} has a value twice, which counts once"));
    }
    distinct
}

fn stage(text: &str) -> Result<Stage, String> {
    let (calls, time) = text
        .split_once(':')
        .ok_or("expected RATE:TIME, such as 100:10s")?;
    Ok(Stage {
        rate: if calls.trim() == "0" {
            0.0
        } else {
            rate(calls)?
        },
        seconds: values::duration(time.trim())
            .map_err(|error| error.to_string())?
            .as_secs_f64(),
    })
}

/// A bare 5 could be meant as five calls.
fn error_share(text: &str) -> Result<f64, &'static str> {
    let is_clear = |share: &f64| text.trim().ends_with('%') || *share == 0.0;
    share(text)
        .ok()
        .filter(is_clear)
        .ok_or("expected a percentage below 100 with its sign, such as 0.1%")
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
