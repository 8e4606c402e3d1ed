//! The results, which are also the JSON format. docs/load-testing.md says what each field means.
//!
//! Later versions may add fields, with `#[serde(default)]`, but must read what earlier ones wrote.

use anyhow::{Context, Result, ensure};
use hashlane_proto::v1::BackendFamily;
use serde::{Deserialize, Serialize};

use crate::{Case, Gate, present::words::number};

pub(crate) const FORMAT: &str = "hashlane-bench";
pub(crate) const VERSION: u64 = 1;

/// All that one `hashlane bench` found.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub(crate) format: String,
    pub(crate) version: u64,
    pub(crate) started_unix_seconds: u64,
    pub(crate) complete: bool,
    pub(crate) generator: Generator,
    /// The first of `servers`.
    pub(crate) server: ReportedServer,
    #[serde(default)]
    pub(crate) servers: Vec<ReportedServer>,
    pub(crate) settings: SweepSettings,
    #[serde(default)]
    pub(crate) limits: Gate,
    /// Whether a case that was asked for is among the skipped.
    #[serde(default)]
    pub(crate) lacks_cases: bool,
    pub(crate) results: Vec<CaseRow>,
    pub(crate) local: Vec<Local>,
    pub(crate) skipped: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Generator {
    pub version: String,
    pub cpu: String,
    pub cores: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ReportedServer {
    /// `None` for a server of its own.
    pub address: Option<String>,
    pub version: String,
    pub backends: Vec<ReportedBackend>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ReportedBackend {
    pub name: String,
    pub kernel: String,
    pub lanes: u32,
    pub workers: u32,
    pub simulated: bool,
    pub projected_clock_hz: Option<f64>,
    pub projected_sha256_clock_hz: Option<f64>,
    #[serde(skip)]
    pub families: Vec<BackendFamily>,
}

impl ReportedBackend {
    pub fn family(&self, algorithm: hashlane_hashes::Algorithm) -> Option<&BackendFamily> {
        self.families
            .iter()
            .find(|family| family.name == algorithm.family().name())
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SweepSettings {
    pub duration_seconds: f64,
    pub warmup_seconds: f64,
    pub repeats: usize,
    pub connections: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CaseRow {
    #[serde(flatten)]
    pub case: Case,
    pub runs: usize,
    pub calls: u64,
    pub bytes: u64,
    pub wrong: u64,
    pub errors: u64,
    pub first_error: Option<String>,
    pub unsent: u64,
    pub bytes_per_second: Spread,
    pub calls_per_second: Spread,
    pub latency_seconds: Option<Latency>,
    #[serde(default)]
    pub p50_seconds: Option<Spread>,
    #[serde(default)]
    pub classes: Vec<SizeClass>,
    #[serde(default)]
    pub saturation: Option<Saturation>,
    pub server_cpu_seconds_per_byte: Option<Spread>,
    pub lane_occupancy: Option<f64>,
    pub generator_busy_share: f64,
    pub generator_bound: bool,
    pub simulated: Option<Simulated>,
    #[serde(default)]
    pub server_cores: Option<Cores>,
    #[serde(default)]
    pub breaches: Vec<Breach>,
    #[serde(default)]
    pub timeline: Vec<Second>,
}

/// How many cores the servers kept busy.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cores {
    pub mean: f64,
    /// In the busiest second, if each was measured.
    pub peak: Option<f64>,
}

/// One second of one run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Second {
    pub run: usize,
    pub second: usize,
    /// A run's last may be short.
    pub length_seconds: f64,
    pub offered_per_second: f64,
    pub answered_per_second: f64,
    pub errors: u64,
    pub unsent: u64,
    pub p50_seconds: Option<f64>,
    pub p99_seconds: Option<f64>,
    pub server_cores: Option<f64>,
}

/// Seconds in a row that missed a limit.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Breach {
    pub run: usize,
    pub start_second: usize,
    pub seconds: f64,
    /// Whether a later second kept the limits.
    pub has_ended: bool,
    pub worst_p99_seconds: Option<f64>,
    pub errors: u64,
    pub unsent: u64,
}

/// The calls of a mix whose messages are about equally long.
#[derive(Serialize, Deserialize)]
pub(crate) struct SizeClass {
    pub max_size_bytes: usize,
    pub calls: u64,
    pub latency_seconds: Latency,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Saturation {
    pub calls_per_second: Spread,
    pub limit: Limit,
    /// Whether the repeats found rates so far apart that there is no answer.
    #[serde(default)]
    pub repeats_disagree: bool,
}

/// Why the next higher rate failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Limit {
    Throughput,
    Latency,
    Errors,
    Generator,
}

/// Over the repeats.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Latency {
    pub p50: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Simulated {
    pub simulator_bytes_per_second: f64,
    pub cycles_per_byte: Option<f64>,
    #[serde(default)]
    pub area_luts: Option<u64>,
    #[serde(default)]
    pub flip_flops: Option<u64>,
    #[serde(default)]
    pub clock_hz: Option<f64>,
    /// Only if the figures are from hashlane's own place and route.
    #[serde(default)]
    pub chip: Option<String>,
    pub projected_hardware_bytes_per_second: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Local {
    pub algorithm: String,
    pub size_bytes: usize,
    pub implementation: String,
    pub bytes_per_cpu_second: Spread,
}

impl Spread {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values
            .into_iter()
            .filter(|value| value.is_finite())
            .collect();
        values.sort_by(f64::total_cmp);
        let min = *values.first()?;
        let max = *values.last()?;
        let count = values.len();
        let median = values[(count - 1) / 2].midpoint(values[count / 2]);
        Some(Self { median, min, max })
    }

    pub fn exactly(value: f64) -> Self {
        Self {
            median: value,
            min: value,
            max: value,
        }
    }

    pub fn half_range(self) -> f64 {
        (self.max - self.min) / 2.0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }
}

impl Report {
    /// Reads what this or any earlier release wrote.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_slice(json).context("it is not JSON")?;
        ensure!(
            value["format"] == FORMAT,
            "it is not what hashlane bench --json writes"
        );
        let version = &value["version"];
        ensure!(
            version.as_u64().is_some_and(|version| version <= VERSION),
            "its format is version {version}, and this hashlane reads up to {VERSION}"
        );
        let mut report: Self = serde_json::from_value(value).context("it is damaged")?;
        if report.servers.is_empty() {
            report.servers.push(report.server.clone());
        }
        Ok(report)
    }

    /// The runs of each case.
    pub fn repeats(&self) -> usize {
        self.settings.repeats
    }

    /// The stored form.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }

    /// Why the run failed, if it did. Errors beside right replies fail it only by a limit.
    pub fn failures(&self) -> Vec<String> {
        let failure = |row: &CaseRow| match (row.wrong, row.calls, &row.saturation) {
            (1.., ..) => Some(format!(
                "{}: WRONG DIGESTS in {} of its replies",
                row.case, row.wrong
            )),
            (0, 0, _) => Some(format!("{}: no call succeeded", row.case)),
            (_, _, Some(found)) if found.repeats_disagree => {
                let Spread { min, max, .. } = found.calls_per_second;
                Some(format!(
                    "{}: there is no answer, since the repeats found from {} to {} calls a second; try a longer --duration, or a quieter machine",
                    row.case,
                    number(min),
                    number(max)
                ))
            }
            _ => (row.case.load.rate == Some(0.0)).then(|| format!("{}: no rate held", row.case)),
        };
        let mut failures: Vec<_> = self.results.iter().filter_map(failure).collect();
        // A search has kept the limits by itself.
        let judged = self.results.iter().filter(|row| row.saturation.is_none());
        failures.extend(judged.flat_map(|row| self.limits.misses(row)));
        if self.limits.is_set() && self.lacks_cases && !self.results.is_empty() {
            failures.push(
                "a case that was asked for was skipped, and so was not held to the limits".into(),
            );
        }
        if !self.complete {
            failures.push("the run was cut short".into());
        } else if self.results.is_empty() {
            failures.push("nothing was measured".into());
        }
        failures
    }

    /// What was skipped, and what makes a figure doubtful.
    pub fn remarks(&self) -> Vec<String> {
        let skipped = self.skipped.iter().map(|what| format!("skipped {what}"));
        skipped
            .chain(
                self.warnings
                    .iter()
                    .map(|warning| format!("warning: {warning}")),
            )
            .collect()
    }

    pub(crate) fn local_for(&self, case: &Case) -> Option<&Local> {
        self.local
            .iter()
            .find(|local| local.algorithm == case.algorithm && local.size_bytes == case.size_bytes)
    }
}
