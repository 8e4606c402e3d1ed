//! Runs every case of a plan, in an order in which drift favours no backend and no server.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::SystemTime,
};

use anyhow::{Result, ensure};
use hashlane_client::BackendStatus;

use crate::{
    CallAlgorithms, CallKind, Case, Plan, Report, Stage, TargetServer,
    drive::{Driver, Run},
    local,
    replicas::Replicas,
    report::{self, CaseRow, Generator, Limit, Local, Second, Spread, SweepSettings},
    saturate, summary,
    survey::{Contender, Survey},
    warnings,
    workload::Workload,
};

/// How far a sweep has come.
pub struct SweepProgress {
    /// The steps that are over.
    pub done: usize,
    /// All steps.
    pub total: usize,
    /// What starts now, or how the last second of it went.
    pub activity: String,
}

/// The cases that differ in their backend and server alone.
struct CaseGroup {
    workload: usize,
    entries: Vec<SweepEntry>,
}

struct SweepEntry {
    case: Case,
    contender: usize,
    runs: Vec<Run>,
    /// With a search, for each run: the rate that it found, and what stopped it there.
    found: Vec<(f64, Limit)>,
}

struct Baseline {
    algorithm: CallAlgorithms,
    size_bytes: usize,
    /// The implementation, and its speed.
    runs: Vec<(String, f64)>,
}

struct Sweep<'a> {
    plan: &'a Plan,
    survey: Survey<'a>,
    replicas: Option<Replicas>,
    stop: &'a AtomicBool,
    /// Whether a case that was asked for had to be skipped.
    lacks_cases: bool,
    workloads: Vec<Workload>,
    groups: Vec<CaseGroup>,
    baselines: Vec<Baseline>,
}

/// There is at least one target. If `stop` is set, or a server is lost, the report has what was
/// measured until then.
pub fn sweep(
    plan: &Plan,
    targets: &[TargetServer],
    stop: &AtomicBool,
    progress: impl Fn(SweepProgress) + Sync,
) -> Result<Report> {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let mut sweep = Sweep {
        plan,
        survey: Survey::take(plan, targets)?,
        replicas: (!plan.metrics.is_empty())
            .then(|| Replicas::find(&plan.metrics))
            .transpose()?,
        stop,
        lacks_cases: false,
        workloads: Vec::new(),
        groups: Vec::new(),
        baselines: Vec::new(),
    };
    progress(SweepProgress {
        done: 0,
        total: 1,
        activity: "computing the right answers".into(),
    });
    sweep.prepare()?;
    let ended = sweep.run(progress);

    let results = sweep.rows();
    let mut warnings = warnings::about(&results, !plan.metrics.is_empty());
    warnings.extend(ended.as_ref().err().map(|error| format!("{error:#}")));
    Ok(Report {
        format: report::FORMAT.into(),
        version: report::VERSION,
        started_unix_seconds: started.as_secs(),
        complete: ended.is_ok(),
        generator: Generator {
            version: env!("CARGO_PKG_VERSION").into(),
            cpu: cpu_name(),
            cores: cores(),
        },
        server: sweep.survey.servers[0].clone(),
        servers: sweep.survey.servers,
        settings: SweepSettings {
            duration_seconds: plan.duration.as_secs_f64(),
            warmup_seconds: plan.warmup.as_secs_f64(),
            repeats: plan.repeats,
            connections: plan.connections,
        },
        limits: plan.gate,
        lacks_cases: sweep.lacks_cases,
        results,
        local: sweep
            .baselines
            .iter()
            .filter_map(Baseline::summary)
            .collect(),
        skipped: sweep.survey.skipped,
        warnings,
    })
}

impl Sweep<'_> {
    fn prepare(&mut self) -> Result<()> {
        let plan = self.plan;
        for &algorithm in &plan.algorithms {
            for &call in &plan.calls {
                for sizes in plan.sizes_for(call) {
                    let able = self.able(algorithm, call, sizes.largest());
                    let is_named = !plan.backends.is_empty();
                    self.lacks_cases |=
                        able.is_empty() || is_named && able.len() < self.survey.contenders.len();
                    if able.is_empty() || self.stop.load(Relaxed) {
                        continue;
                    }
                    match plan.items(algorithm, call, sizes, &self.survey.limits) {
                        Ok(items) => {
                            let limits = &self.survey.limits;
                            self.add(
                                Workload::new(plan, algorithm, call, sizes, items, limits)?,
                                &able,
                            );
                        }
                        Err(why) => {
                            self.lacks_cases = true;
                            self.survey.skip(why);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// The contenders that can take such calls.
    fn able(
        &mut self,
        algorithm: CallAlgorithms,
        call: CallKind,
        largest_bytes: usize,
    ) -> Vec<usize> {
        let source = self.plan.source.as_ref().map(|source| &source.name);
        let obstacle = |contender: &Contender<'_>| match call {
            CallKind::Objects if !source.is_some_and(|name| contender.sources.contains(name)) => {
                Some("the server has no such source, or --source names none")
            }
            CallKind::Chunk if contender.takes_whole_messages => {
                Some("it takes only whole messages")
            }
            _ if contender.takes_whole_messages
                && largest_bytes > BackendStatus::MAX_WHOLE_MESSAGE_BYTES =>
            {
                Some("it takes no message of over 4 MiB")
            }
            _ => None,
        };
        let mut able = Vec::new();
        for index in 0..self.survey.contenders.len() {
            let contender = &self.survey.contenders[index];
            match obstacle(contender) {
                _ if !contender.algorithms.contains(&algorithm) => {}
                Some(why) => {
                    let why = format!("{} calls on {}: {why}", call.name(), contender.label());
                    self.survey.skip(why);
                }
                None => able.push(index),
            }
        }
        able
    }

    fn add(&mut self, workload: Workload, able: &[usize]) {
        let algorithm = workload.algorithm;
        let size_bytes = workload.size_bytes;
        for load in &self.plan.loads {
            let entry = |&contender: &usize| SweepEntry {
                case: Case {
                    backend: self.survey.contenders[contender].backend.name.clone(),
                    server: self.survey.contenders[contender].server.clone(),
                    algorithm: algorithm.to_string(),
                    call: workload.call,
                    size_bytes,
                    mix: workload.mix.clone(),
                    items: workload.items,
                    load: load.clone(),
                },
                contender,
                runs: Vec::new(),
                found: Vec::new(),
            };
            self.groups.push(CaseGroup {
                workload: self.workloads.len(),
                entries: able.iter().map(entry).collect(),
            });
        }
        self.workloads.push(workload);
        let is_same =
            |other: &Baseline| (other.algorithm, other.size_bytes) == (algorithm, size_bytes);
        if self.plan.baseline && size_bytes > 0 && !self.baselines.iter().any(is_same) {
            self.baselines.push(Baseline {
                algorithm,
                size_bytes,
                runs: Vec::new(),
            });
        }
    }

    /// Each repeat goes through all cases, and another contender goes first in it.
    fn run(&mut self, progress: impl Fn(SweepProgress) + Sync) -> Result<()> {
        let Self { plan, stop, .. } = *self;
        let cases: usize = self.groups.iter().map(|group| group.entries.len()).sum();
        let total = plan.repeats * (cases + self.baselines.len());
        let mut done = 0;
        let go_on = || {
            ensure!(!stop.load(Relaxed), "interrupted");
            Ok(())
        };
        let mut begin = |activity| {
            progress(SweepProgress {
                done,
                total,
                activity,
            });
            done += 1;
            go_on().map(|()| done - 1)
        };
        for repeat in 0..plan.repeats {
            for CaseGroup { workload, entries } in &mut self.groups {
                let count = entries.len();
                for turn in 0..count {
                    let entry = &mut entries[(turn + repeat) % count];
                    let case = entry.case.clone();
                    let done = begin(case.to_string())?;
                    let contender = &self.survey.contenders[entry.contender];
                    let on_second = |second: &Second| {
                        let activity = format!("{second}; {case}");
                        progress(SweepProgress {
                            done,
                            total,
                            activity,
                        });
                    };
                    let driver = Driver {
                        plan,
                        target: contender.target,
                        replicas: self.replicas.as_ref(),
                        case: &case,
                        workload: &self.workloads[*workload],
                        is_simulated: contender.backend.simulated,
                        stop,
                        on_second: &on_second,
                    };
                    entry.measure(&driver, shared_cores(contender))?;
                }
            }
            for baseline in &mut self.baselines {
                begin(format!("hashing {} locally", baseline.algorithm))?;
                let run = local::measure(&baseline.algorithm, baseline.size_bytes);
                // Ctrl-C ends OpenSSL too, and another implementation then stands in.
                go_on()?;
                baseline.runs.push(run);
            }
        }
        go_on()
    }

    /// By algorithm and call, and in each by contender.
    fn rows(&self) -> Vec<CaseRow> {
        let mut rows = Vec::new();
        for group in &self.groups {
            let own = &self.workloads[group.workload];
            let section = self
                .workloads
                .iter()
                .position(|first| (first.algorithm, first.call) == (own.algorithm, own.call));
            for entry in group.entries.iter().filter(|entry| !entry.runs.is_empty()) {
                let contender = &self.survey.contenders[entry.contender];
                let mut row = summary::row(
                    &entry.case,
                    &contender.backend,
                    &entry.runs,
                    self.plan,
                    shared_cores(contender),
                );
                summary::add_search(&mut row, &entry.found);
                rows.push(((section, entry.contender), row));
            }
        }
        rows.sort_by_key(|&(place, _)| place);
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

impl SweepEntry {
    fn measure(&mut self, driver: &Driver<'_>, shared_cores: Option<usize>) -> Result<()> {
        let load = &self.case.load;
        let plan = driver.plan;
        let (run, found) = match (load.max_p99_seconds, load.rate) {
            (Some(max_p99), _) => {
                let is_bound = |run: &Run| summary::is_generator_bound(run, shared_cores);
                let search = saturate::search(driver, max_p99, &is_bound)?;
                (search.run, Some((search.rate, search.limit)))
            }
            _ if !load.stages.is_empty() => {
                (driver.run_stages(load.concurrency, &load.stages)?, None)
            }
            (None, Some(rate)) => {
                let seconds = plan.duration.as_secs_f64();
                (
                    driver.run_stages(load.concurrency, &[Stage { rate, seconds }])?,
                    None,
                )
            }
            (None, None) => (driver.run_closed(load.concurrency, plan.duration)?, None),
        };
        let had_errors = run.tally.errors > 0;
        match self.runs.first_mut() {
            // A run that was cut short would spoil the figures of the whole ones.
            Some(whole) if run.is_cut => whole.tally.wrong += run.tally.wrong,
            _ => {
                self.runs.push(run);
                self.found.extend(found);
            }
        }
        if had_errors {
            driver.target.connect()?.describe(plan.timeout)?;
        }
        Ok(())
    }
}

impl Baseline {
    fn summary(&self) -> Option<Local> {
        Some(Local {
            algorithm: self.algorithm.to_string(),
            size_bytes: self.size_bytes,
            implementation: self.runs.first()?.0.clone(),
            bytes_per_cpu_second: Spread::of(self.runs.iter().map(|run| run.1))?,
        })
    }
}

/// Those of this machine, if the server runs on it too.
fn shared_cores(contender: &Contender<'_>) -> Option<usize> {
    contender.target.is_on_this_machine().then(cores)
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn cpu_name() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim())
        .into()
}
