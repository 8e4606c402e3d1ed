//! A run's seconds: its breaches of the limits, the cores that it needed, and its plots.

use super::{
    Table,
    tables::case,
    wide_plot::{Trace, TracePlot},
    words::{number, or_unknown, short, short_time, time},
};
use crate::{
    Report,
    report::{CaseRow, Second},
};

/// A shorter run has no shape.
const LEAST_PLOTTED_SECONDS: usize = 3;
/// A table of more would bury the rest of the report.
const MAX_SHOWN_BREACHES: usize = 50;

fn is_long(row: &CaseRow) -> bool {
    row.timeline
        .iter()
        .any(|second| second.second + 1 >= LEAST_PLOTTED_SECONDS && second.offered_per_second > 0.0)
}

pub(super) fn breaches(report: &Report) -> Table {
    let heading = [
        "CASE",
        "RUN",
        "FROM",
        "LASTED",
        "WORST p99",
        "ERRORS",
        "UNSENT",
    ];
    let mut table = Table::new("Breaches of the limits", &heading);
    let all = report
        .results
        .iter()
        .flat_map(|row| row.breaches.iter().map(move |breach| (row, breach)));
    table
        .rows
        .extend(all.clone().take(MAX_SHOWN_BREACHES).map(|(row, breach)| {
            vec![
                case(row),
                (breach.run + 1).to_string(),
                format!("{} s", breach.start_second),
                format!(
                    "{} s{}",
                    short(breach.seconds),
                    if breach.has_ended { "" } else { ", to the end" }
                ),
                or_unknown(breach.worst_p99_seconds, time),
                breach.errors.to_string(),
                breach.unsent.to_string(),
            ]
        }));
    table.notes.push("A breach is seconds in a row whose own calls missed a limit. The exit code goes by the whole case.".into());
    if let more @ 1.. = all.count().saturating_sub(MAX_SHOWN_BREACHES) {
        table.notes.push(format!("The JSON has {more} more."));
    }
    table
}

/// Only a load with a rate has a need. A closed loop takes what there is.
pub(super) fn cores(report: &Report) -> Table {
    let mut table = Table::new(
        "Cores that the load needs",
        &["CASE", "ON AVERAGE", "IN THE BUSIEST SECOND"],
    );
    let with_rate = report
        .results
        .iter()
        .filter(|row| row.case.load.rate.is_some() && row.simulated.is_none());
    table.rows.extend(with_rate.filter_map(|row| {
        let cores = row.server_cores.as_ref()?;
        let more = if row.errors + row.unsent > 0 {
            "over "
        } else {
            ""
        };
        let shown = |cores| format!("{more}{}", number(cores));
        Some(vec![
            case(row),
            shown(cores.mean),
            or_unknown(cores.peak, shown),
        ])
    }));
    table.notes.push("The CPU time of the servers, over the run's time. Leave room above it: latency grows as the cores fill.".into());
    table
}

/// The plots of each case whose runs are long enough. Its runs lie end to end.
pub(super) fn plots(report: &Report) -> Vec<(&CaseRow, Vec<TracePlot>)> {
    report
        .results
        .iter()
        .filter(|row| is_long(row))
        .map(|row| (row, of_row(report, row)))
        .collect()
}

fn of_row(report: &Report, row: &CaseRow) -> Vec<TracePlot> {
    let trace = |label, figure: fn(&Second) -> Option<f64>| Trace {
        label,
        values: row.timeline.iter().map(figure).collect(),
    };
    let place = |run, second| {
        row.timeline
            .partition_point(|each| (each.run, each.second) < (run, second)) as f64
    };
    let bands = row.breaches.iter().map(|breach| {
        let start = place(breach.run, breach.start_second);
        start..start + breach.seconds.ceil()
    });
    let plot = |y_title, show, traces| TracePlot {
        x_title: if row.runs > 1 {
            "Seconds, with the runs end to end"
        } else {
            "Seconds"
        },
        y_title,
        show,
        traces,
        bands: bands.clone().collect(),
        is_logarithmic: false,
        limit: None,
    };
    let rates = vec![
        trace("offered", |second| Some(second.offered_per_second)),
        trace("answered", |second| Some(second.answered_per_second)),
        trace("failed or unsent", |second| {
            Some((second.errors + second.unsent) as f64 / second.length_seconds)
        }),
    ];
    let latencies = vec![
        trace("p50", |second| second.p50_seconds),
        trace("p99", |second| second.p99_seconds),
    ];
    let latency_title = if row.simulated.is_some() {
        "Simulator latency"
    } else {
        "Latency"
    };
    let mut plots = vec![
        plot("Calls per second", short as fn(f64) -> String, rates),
        TracePlot {
            is_logarithmic: true,
            limit: report.limits.max_p99_seconds,
            ..plot(latency_title, short_time, latencies)
        },
    ];
    if row
        .server_cores
        .as_ref()
        .is_some_and(|cores| cores.peak.is_some())
    {
        plots.push(plot(
            "Busy cores",
            short,
            vec![trace("all replicas", |second| second.server_cores)],
        ));
    }
    plots
}
