//! Which backend wins each kind of work, and by how much.

use super::{
    Table, circuits, crossings,
    ranking::{Measure, grouped, sections},
};
use crate::{Report, report::CaseRow};

const HEADING: [&str; 5] = ["WORK", "WINNER", "BY", "OVER", "WITH"];

/// A table for each measure in which anything competes.
pub(super) fn verdicts(report: &Report) -> Vec<Table> {
    let table = |measure| {
        let title = match measure {
            Measure::Speed => "Fastest, as measured",
            Measure::Cost => "Least of the server's CPU, as measured",
            Measure::Projection => "Fastest circuit, projected: no board ran it",
        };
        let mut table = Table::new(title, &HEADING);
        for rows in sections(&report.results) {
            let by_work = grouped(rows, |row| row.case.work());
            table
                .rows
                .extend(by_work.iter().filter_map(|rows| verdict(measure, rows)));
            table.notes.extend(crossings::find(report, measure, rows));
        }
        let any = |mark| table.rows.iter().any(|cells| cells[2].contains(mark));
        let legend = [
            (
                !table.notes.is_empty(),
                "Where the lead changes is estimated from the measured points on either side.",
            ),
            (
                any("~"),
                "~: the lead may be noise, since the ranges overlap or a side has one run.",
            ),
            (any("!"), "!: the load generator held the winner back."),
        ];
        for (is_needed, note) in legend {
            if is_needed {
                table.notes.push(note.into());
            }
        }
        (table.rows.len() > 1).then_some(table)
    };
    Measure::ALL.into_iter().filter_map(table).collect()
}

fn verdict(measure: Measure, rows: &[&CaseRow]) -> Option<Vec<String>> {
    let mut ranked: Vec<_> = rows
        .iter()
        .filter_map(|&row| Some((row, measure.score(row)?)))
        .collect();
    ranked.sort_by(|a, b| b.1.median.total_cmp(&a.1.median));
    let [(winner, best), (next, second), ..] = ranked[..] else {
        return None;
    };
    let has_one_run = measure != Measure::Projection && winner.runs.min(next.runs) < 2;
    let doubt = if has_one_run || best.overlaps(second) {
        " ~"
    } else {
        ""
    };
    let bound = if measure == Measure::Speed && winner.generator_bound {
        " !"
    } else {
        ""
    };
    let name = |row: &CaseRow| {
        row.case.contender()
            + if circuits::is_typed(row) {
                " (typed)"
            } else {
                ""
            }
    };
    Some(vec![
        winner.case.work(),
        name(winner),
        format!("{:.2}×{doubt}{bound}", best.median / second.median),
        name(next),
        measure.figure(winner),
    ])
}
