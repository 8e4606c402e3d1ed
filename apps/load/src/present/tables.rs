//! The results, row by row.

use super::{Table, ranking::sections, verdicts::verdicts, words::*};
use crate::{
    Report,
    report::{CaseRow, Local, Spread},
};

const RESULTS: [&str; 13] = [
    "BACKEND", "SIZE", "LOAD", "MB/s", "±", "CALLS/s", "p50", "p99", "p99.9", "ERRORS", "CPU ns/B",
    "×LOCAL", "LANES",
];
const SIMULATED: [&str; 9] = [
    "BACKEND",
    "ALGORITHM",
    "CALL",
    "SIZE",
    "LOAD",
    "SIMULATOR MB/s",
    "CYCLES/B",
    "PROJECTED HARDWARE MB/s",
    "LUT4",
];

/// Who wins; then the results of each algorithm and kind of call; then what only some cases have.
pub fn tables(report: &Report) -> Vec<Table> {
    verdicts(report)
        .into_iter()
        .chain(details(report))
        .collect()
}

pub(super) fn details(report: &Report) -> Vec<Table> {
    let mut tables = Vec::new();
    for rows in sections(&report.results) {
        let mut table = Table::new(rows[0].case.section(), &RESULTS);
        table.rows.extend(
            rows.iter()
                .map(|row| result(row, report.local_for(&row.case))),
        );
        tables.push(table);
    }
    if let Some(last) = tables.last_mut() {
        last.notes = legend(report);
    }

    tables.extend([saturation(report), classes(report)]);

    let mut table = Table::new("Simulated backends", &SIMULATED);
    table
        .rows
        .extend(report.results.iter().filter_map(simulated));
    table.notes.push("Projected: the clock rate from place and route, over the cycles per byte of this load. No board ran it.".into());
    tables.push(table);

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
        match (row.errors, row.wrong) {
            (errors, 0) => errors.to_string(),
            (errors, wrong) => format!("{errors} + {wrong} WRONG"),
        },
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
            number(found.calls_per_second.median),
            if row.runs > 1 {
                spread(found.calls_per_second)
            } else {
                UNKNOWN.into()
            },
            format!("{:?}", found.limit).to_lowercase(),
        ])
    }));
    table.notes.push(
        "LIMITED BY: why a rate 3% higher failed. If it is the generator, the server may do more."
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

fn simulated(row: &CaseRow) -> Option<Vec<String>> {
    let case = &row.case;
    let simulated = row.simulated.as_ref()?;
    Some(vec![
        case.contender(),
        case.algorithm.clone(),
        case.call_words(),
        case.size_words(),
        case.load.words(),
        megabytes(simulated.simulator_bytes_per_second),
        or_unknown(simulated.cycles_per_byte, number),
        or_unknown(simulated.projected_hardware_bytes_per_second, megabytes),
        or_unknown(simulated.area_luts, |area| area.to_string()),
    ])
}

fn spread(spread: Spread) -> String {
    or_unknown(
        Some(spread.median).filter(|&median| median > 0.0),
        |median| format!("{:.0}%", 100.0 * spread.half_range() / median),
    )
}

fn legend(report: &Report) -> Vec<String> {
    let any = |applies: fn(&CaseRow) -> bool| report.results.iter().any(applies);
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
