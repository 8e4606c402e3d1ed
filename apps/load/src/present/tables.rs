//! The results, row by row.

use super::{Table, circuits, over_time, ranking::sections, verdicts::verdicts, words::*};
use crate::{
    Report,
    report::{CaseRow, Local, Spread},
};

const RESULTS: [&str; 13] = [
    "BACKEND", "SIZE", "LOAD", "MB/s", "±", "CALLS/s", "p50", "p99", "p99.9", "ERRORS", "CPU ns/B",
    "×LOCAL", "LANES",
];

/// Who wins; then the results of each algorithm and kind of call; then what only some cases have.
pub fn tables(report: &Report) -> Vec<Table> {
    let mut tables = verdicts(report);
    tables.extend(findings(report));
    tables.extend(details(report));
    tables.extend(results(report, true));
    tables
}

/// Those that decide about a deployment or a circuit.
pub(super) fn findings(report: &Report) -> Vec<Table> {
    let mut tables = vec![
        over_time::breaches(report),
        saturation(report),
        over_time::cores(report),
        circuits::table(report),
    ];
    tables.retain(|table| table.rows.len() > 1);
    tables
}

/// A table for each algorithm and kind of call, of the simulated backends or of the others.
pub(super) fn results(report: &Report, are_simulated: bool) -> Vec<Table> {
    let mut tables = Vec::new();
    for rows in sections(&report.results) {
        let start = if are_simulated {
            "Simulator speed: "
        } else {
            ""
        };
        let mut table = Table::new(format!("{start}{}", rows[0].case.section()), &RESULTS);
        let own = rows
            .iter()
            .filter(|row| row.simulated.is_some() == are_simulated);
        table
            .rows
            .extend(own.map(|row| result(row, report.local_for(&row.case))));
        tables.extend((table.rows.len() > 1).then_some(table));
    }
    if let Some(last) = tables.last_mut() {
        last.notes = legend(report, are_simulated);
    }
    tables
}

/// The results of the real backends, and what goes with them.
pub(super) fn details(report: &Report) -> Vec<Table> {
    let mut tables = results(report, false);
    tables.push(classes(report));
    let heading = ["ALGORITHM", "SIZE", "MB PER CPU SECOND", "±", "BY"];
    let mut table = Table::new(
        "Hashing locally, on one core of the generator's machine",
        &heading,
    );
    table.rows.extend(report.local.iter().map(|local| {
        let speed = local.bytes_per_cpu_second;
        let algorithm = local.algorithm.clone();
        let by = local.implementation.clone();
        vec![
            algorithm,
            size(local.size_bytes),
            megabytes(speed.median),
            spread(speed),
            by,
        ]
    }));
    tables.push(table);
    tables.retain(|table| table.rows.len() > 1);
    tables
}

fn result(row: &CaseRow, local: Option<&Local>) -> Vec<String> {
    let latency = row.latency_seconds.as_ref();
    let tail = |seconds: Option<f64>, least_calls| {
        or_unknown(seconds, |seconds| {
            time(seconds) + if row.calls < least_calls { "*" } else { "" }
        })
    };
    let more = |count: u64, what| {
        if count > 0 {
            format!(" + {count} {what}")
        } else {
            String::new()
        }
    };
    let cpu = row.server_cpu_seconds_per_byte.map(|cpu| cpu.median);
    vec![
        row.case.contender()
            + if row.simulated.is_some() {
                " (sim)"
            } else {
                ""
            },
        row.case.size_words(),
        row.case.load.words(),
        megabytes(row.bytes_per_second.median) + if row.generator_bound { "!" } else { "" },
        if row.runs > 1 {
            spread(row.calls_per_second)
        } else {
            UNKNOWN.into()
        },
        number(row.calls_per_second.median),
        tail(latency.map(|latency| latency.p50), 0),
        tail(latency.map(|latency| latency.p99), 100),
        tail(latency.map(|latency| latency.p999), 1000),
        row.errors.to_string() + &more(row.unsent, "unsent") + &more(row.wrong, "WRONG"),
        or_unknown(cpu, |cpu| number(cpu * 1e9)),
        or_unknown(cpu.zip(local), |(cpu, local)| {
            format!("{:.2}", 1.0 / cpu / local.bytes_per_cpu_second.median)
        }),
        or_unknown(row.lane_occupancy, |share| format!("{:.0}%", 100.0 * share)),
    ]
}

fn saturation(report: &Report) -> Table {
    let mut table = Table::new("Highest rates", &["CASE", "CALLS/s", "±", "LIMITED BY"]);
    table.rows.extend(report.results.iter().filter_map(|row| {
        let found = row.saturation.as_ref()?;
        Some(vec![
            case(row),
            match found.repeats_disagree {
                true => "no answer".into(),
                false => number(found.calls_per_second.median),
            },
            if row.runs > 1 {
                spread(found.calls_per_second)
            } else {
                UNKNOWN.into()
            },
            format!("{:?}", found.limit).to_lowercase(),
        ])
    }));
    table.notes.push(
        "LIMITED BY: why the next higher rate failed. If it is the generator, the server may do more."
            .into(),
    );
    table
}

fn classes(report: &Report) -> Table {
    let mut table = Table::new("Latency by size", &["CASE", "UP TO", "CALLS", "p50", "p99"]);
    for row in &report.results {
        table.rows.extend(row.classes.iter().map(|class| {
            vec![
                case(row),
                size(class.max_size_bytes),
                class.calls.to_string(),
                time(class.latency_seconds.p50),
                time(class.latency_seconds.p99) + if class.calls < 100 { "*" } else { "" },
            ]
        }));
    }
    table
}

/// Where a table has no other column to say that the figures are a simulator's.
pub(super) fn case(row: &CaseRow) -> String {
    row.case.to_string()
        + if row.simulated.is_some() {
            " (sim)"
        } else {
            ""
        }
}

fn spread(spread: Spread) -> String {
    or_unknown(
        Some(spread.median).filter(|&median| median > 0.0),
        |median| format!("{:.0}%", 100.0 * spread.half_range() / median),
    )
}

fn legend(report: &Report, are_simulated: bool) -> Vec<String> {
    let own = report
        .results
        .iter()
        .filter(|row| row.simulated.is_some() == are_simulated);
    let any = |applies: fn(&CaseRow) -> bool| own.clone().any(applies);
    let notes = [
        (
            true,
            "±: half the range of the repeats. CPU: the server's. LANES: the share filled.",
        ),
        (
            !report.local.is_empty(),
            "×LOCAL: bytes per server CPU second, over those of hashing locally.",
        ),
        (
            any(|row| row.simulated.is_some()),
            "(sim): the speed of a simulator, not of its hardware.",
        ),
        (
            any(|row| row.calls < 1000 || row.classes.iter().any(|class| class.calls < 100)),
            "*: too few calls for this percentile, so it is the slowest.",
        ),
        (
            any(|row| row.generator_bound),
            "!: the load generator was the bottleneck.",
        ),
    ];
    notes
        .into_iter()
        .filter(|note| note.0)
        .map(|note| note.1.into())
        .collect()
}
