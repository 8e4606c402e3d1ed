//! What place and route says of each circuit, and what that makes of its cycles.

use super::{
    Table,
    ranking::{Measure, grouped},
    wide_plot::{Point, Scatter},
    words::{megabytes, number, or_unknown},
};
use crate::{
    Report,
    report::{CaseRow, Simulated},
};

const HEADING: [&str; 10] = [
    "CIRCUIT",
    "ALGORITHM",
    "FIGURES",
    "MHz",
    "LUT4",
    "FLIP-FLOPS",
    "CYCLES/B",
    "PROJECTED HARDWARE MB/s",
    "PER 1,000 LUT4",
    "AT",
];

/// Whether its clock rate is only what its author states.
pub(super) fn is_typed(row: &CaseRow) -> bool {
    row.simulated
        .as_ref()
        .is_some_and(|figures| figures.clock_hz.is_some() && figures.chip.is_none())
}

/// For each algorithm, each circuit's row that needed the fewest cycles.
fn best_rows(report: &Report) -> Vec<Vec<(&CaseRow, &Simulated)>> {
    let simulated = report.results.iter().filter(|row| row.simulated.is_some());
    let of_algorithm = |rows: Vec<_>| {
        let best = grouped(rows, |row| row.case.contender())
            .into_iter()
            .filter_map(|rows| {
                let figures = rows
                    .into_iter()
                    .filter_map(|row| Some((row, row.simulated.as_ref()?)));
                let cycles = |figures: &Simulated| figures.cycles_per_byte.unwrap_or(f64::INFINITY);
                figures.min_by(|one, other| cycles(one.1).total_cmp(&cycles(other.1)))
            });
        best.collect()
    };
    grouped(simulated, |row| row.case.algorithm.clone())
        .into_iter()
        .map(of_algorithm)
        .collect()
}

pub(super) fn table(report: &Report) -> Table {
    let mut table = Table::new("Circuits, each at its best load", &HEADING);
    for circuits in best_rows(report) {
        let ranked_count = circuits
            .iter()
            .filter(|(row, _)| Measure::Projection.score(row).is_some())
            .count();
        for &(row, figures) in &circuits {
            table.rows.push(cells(row, figures));
            let absence = why_unranked(row, figures).or((ranked_count == 1)
                .then_some("no other circuit has a projection for that algorithm"));
            table.notes.extend(absence.map(|why| {
                format!(
                    "{} is in no verdict for {}: {why}.",
                    row.case.contender(),
                    row.case.algorithm
                )
            }));
        }
    }
    table.notes.push(
        "Projected: the clock rate over the cycles per byte of that load. No board ran it.".into(),
    );
    if report.results.iter().any(is_typed) {
        table.notes.push("Typed: from circuit.json or a plugin, and perhaps for another chip. `hashlane model synth` measures as the others were.".into());
    }
    table
}

fn cells(row: &CaseRow, figures: &Simulated) -> Vec<String> {
    let speed = figures.projected_hardware_bytes_per_second;
    let origin = match &figures.chip {
        Some(chip) => format!("measured, {chip}"),
        None if figures.clock_hz.is_some() || figures.area_luts.is_some() => "typed".into(),
        None => "none".into(),
    };
    vec![
        row.case.contender(),
        row.case.algorithm.clone(),
        origin,
        or_unknown(figures.clock_hz, |hz| number(hz / 1e6)),
        or_unknown(figures.area_luts, |count| count.to_string()),
        or_unknown(figures.flip_flops, |count| count.to_string()),
        or_unknown(figures.cycles_per_byte, number),
        or_unknown(speed, megabytes),
        or_unknown(speed.zip(figures.area_luts), |(speed, luts)| {
            megabytes(1000.0 * speed / luts as f64)
        }),
        format!("{}, {}", row.case.size_words(), row.case.load.words()),
    ]
}

fn why_unranked(row: &CaseRow, figures: &Simulated) -> Option<&'static str> {
    if figures.clock_hz.is_none() {
        Some("its clock rate is unknown, and `hashlane model synth` measures that")
    } else if figures.cycles_per_byte.is_none() {
        Some("its cycles are unknown, since they need the server's metrics and no other load")
    } else {
        (row.errors + row.wrong > 0).then_some("some of its calls failed")
    }
}

/// One for each algorithm that has a circuit with both figures.
pub(super) fn plots(report: &Report) -> Vec<Scatter> {
    let plot = |circuits: Vec<(&CaseRow, &Simulated)>| {
        let points = circuits.iter().filter_map(|&(row, figures)| {
            Some(Point {
                label: row.case.contender() + if is_typed(row) { " (typed)" } else { "" },
                x: figures.area_luts? as f64,
                y: figures.projected_hardware_bytes_per_second? / 1e6,
                is_hollow: is_typed(row),
            })
        });
        let points: Vec<_> = points.collect();
        (!points.is_empty()).then(|| Scatter {
            title: format!(
                "{}: projected speed against area. Higher and further left is better",
                circuits[0].0.case.algorithm
            ),
            x_title: "Area in LUT4",
            y_title: "Projected hardware MB/s",
            points,
        })
    };
    best_rows(report).into_iter().filter_map(plot).collect()
}
