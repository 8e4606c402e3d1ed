//! From the runs of a case to its row.

use hdrhistogram::Histogram;

use crate::{
    Case, Plan,
    counters::ServerCounters,
    drive::Run,
    report::{
        CaseRow, Cores, Latency, Limit, ReportedBackend, Saturation, Second, Simulated, SizeClass,
        Spread,
    },
    tally::CallTally,
};

/// A thread, or a machine, that is busier than this has nothing left to give.
const SATURATED: f64 = 0.85;
/// Repeats of a search agree if the highest rate is at most so many times the lowest.
const AGREEMENT: f64 = 1.25;
/// A replica that is killed takes up to a second of its counts with it.
const LEAST_COUNTED_SHARE: f64 = 0.9;

/// `shared_cores` are those of a machine that runs both sides. There is at least one run.
pub(crate) fn row(
    case: &Case,
    backend: &ReportedBackend,
    runs: &[Run],
    plan: &Plan,
    shared_cores: Option<usize>,
) -> CaseRow {
    let spread = |figure: &dyn Fn(&Run) -> f64| {
        Spread::of(runs.iter().map(figure)).expect("a run takes time")
    };
    let mut tally = CallTally::default();
    runs.iter().for_each(|run| tally.add(&run.tally));

    let accounts: Vec<_> = runs
        .iter()
        .filter_map(|run| account(run, case, plan))
        .collect();
    let mut server = ServerCounters::default();
    accounts.iter().for_each(|&account| server += account);

    let bytes_per_second = spread(&|run| run.tally.bytes as f64 / run.seconds);
    let busiest = spread(&busiest_share);
    let crowds_server =
        |cores| runs.iter().filter(|run| crowds(run, cores)).count() * 2 > runs.len();
    let cycles_per_byte = ratio(server.cycles, server.bytes).filter(|&cycles| cycles > 0.0);
    let family = case
        .algorithm
        .parse()
        .ok()
        .and_then(|algorithm| backend.family(algorithm));
    let clock_hz = family
        .map(|family| family.projected_clock_hz)
        .filter(|&hz| hz > 0.0);
    let class = |(&max_size_bytes, nanoseconds): (_, &Histogram<u64>)| SizeClass {
        max_size_bytes,
        calls: nanoseconds.len(),
        latency_seconds: latency(nanoseconds),
    };
    let answered = runs.iter().filter(|run| run.tally.right > 0);
    let timelines = runs.iter().enumerate().flat_map(|(index, run)| {
        run.timeline.iter().map(move |second| Second {
            run: index,
            ..second.clone()
        })
    });
    let timeline: Vec<_> = timelines.collect();
    let of_runs = timeline.chunk_by(|one, next| one.run == next.run);
    let is_closed_loop = case.load.rate.is_none() && case.load.max_p99_seconds.is_none();
    let breaches = of_runs
        .flat_map(|seconds| plan.gate.breaches(seconds, is_closed_loop))
        .collect();
    let mean_cores = runs
        .iter()
        .filter_map(|run| Some(account(run, case, plan)?.cpu_seconds / run.seconds));
    let server_cores = Spread::of(mean_cores).map(|mean| Cores {
        mean: mean.median,
        peak: timeline
            .iter()
            .filter_map(|second| second.server_cores)
            .reduce(f64::max),
    });
    CaseRow {
        server_cores,
        breaches,
        timeline,
        case: case.clone(),
        runs: runs.len(),
        calls: tally.right,
        bytes: tally.bytes,
        wrong: tally.wrong,
        errors: tally.errors,
        first_error: tally.first_error.clone(),
        unsent: tally.unsent,
        bytes_per_second,
        calls_per_second: spread(&|run| run.tally.right as f64 / run.seconds),
        latency_seconds: (tally.right > 0).then(|| latency(&tally.nanoseconds)),
        p50_seconds: Spread::of(answered.map(|run| run.tally.latency(0.5))),
        classes: tally.classes.iter().map(class).collect(),
        saturation: None,
        server_cpu_seconds_per_byte: Spread::of(
            accounts.iter().map(|run| run.cpu_seconds / run.bytes),
        ),
        lane_occupancy: ratio(server.occupancy, server.turns),
        generator_busy_share: busiest.median,
        generator_bound: busiest.median > SATURATED || shared_cores.is_some_and(crowds_server),
        simulated: backend.simulated.then(|| Simulated {
            simulator_bytes_per_second: bytes_per_second.median,
            cycles_per_byte,
            area_luts: family
                .map(|family| family.area_luts)
                .filter(|&area| area > 0),
            flip_flops: family
                .map(|family| family.flip_flops)
                .filter(|&count| count > 0),
            clock_hz,
            chip: family
                .map(|family| family.chip.clone())
                .filter(|chip| !chip.is_empty()),
            projected_hardware_bytes_per_second: clock_hz
                .zip(cycles_per_byte)
                .map(|(clock, cycles)| clock / cycles),
        }),
    }
}

/// `found` has the rate and the limit of each search, if there were any.
pub(crate) fn add_search(row: &mut CaseRow, found: &[(f64, Limit)]) {
    let Some(calls_per_second) = Spread::of(found.iter().map(|&(rate, _)| rate)) else {
        return;
    };
    let mut found = found.to_vec();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let repeats_disagree = calls_per_second.max > AGREEMENT * calls_per_second.min;
    row.case.load.rate = (!repeats_disagree).then_some(calls_per_second.median);
    row.saturation = Some(Saturation {
        repeats_disagree,
        calls_per_second,
        limit: found[(found.len() - 1) / 2].1,
    });
}

pub(crate) fn is_generator_bound(run: &Run, shared_cores: Option<usize>) -> bool {
    busiest_share(run) > SATURATED || shared_cores.is_some_and(|cores| crowds(run, cores))
}

fn busiest_share(run: &Run) -> f64 {
    let busy = run
        .generator
        .iter()
        .map(|thread| thread.cpu_seconds + thread.waiting_seconds);
    busy.fold(0.0, f64::max) / run.seconds
}

fn latency(nanoseconds: &Histogram<u64>) -> Latency {
    let [p50, p99, p999, max] = [0.5, 0.99, 0.999, 1.0]
        .map(|quantile| nanoseconds.value_at_quantile(quantile) as f64 / 1e9);
    Latency {
        p50,
        p99,
        p999,
        max,
    }
}

/// The server's counters, unless they show that it had other work, or did only part of ours.
fn account(run: &Run, case: &Case, plan: &Plan) -> Option<ServerCounters> {
    let least_share = if plan.metrics.is_empty() {
        1.0
    } else {
        LEAST_COUNTED_SHARE
    };
    let least = least_share * run.tally.bytes as f64;
    let most = run.tally.sent_bytes as f64;
    let mut server = run.server?;
    // The server counts a byte once for each algorithm.
    server.bytes /= case.algorithm.split('+').count() as f64;
    (least..=1.05 * most)
        .contains(&server.bytes)
        .then_some(server)
}

/// Whether the machine was full, with the generator taking half as much as the server or more.
fn crowds(run: &Run, cores: usize) -> bool {
    let generator: f64 = run.generator.iter().map(|thread| thread.cpu_seconds).sum();
    let server = run.server.map_or(0.0, |server| server.cpu_seconds);
    generator + server > SATURATED * cores as f64 * run.seconds && 2.0 * generator > server
}

fn ratio(amount: f64, per: f64) -> Option<f64> {
    (per > 0.0).then(|| amount / per)
}
