//! Which plots there are, and which lines each has. No plot mixes real and simulated figures.

use super::{
    plot::{Axis, Plot, PlotLine},
    ranking::grouped,
    words::{self, short},
};
use crate::{Report, report::CaseRow};

/// Of more loads, only the ends and the middle get plots of throughput.
const MAX_LOADS: usize = 3;
/// With more backends, a plot of latency has no room for their medians.
const MAX_WITH_MEDIANS: usize = 4;
const SIZE_AXIS: Axis = Axis {
    title: "Message size",
    show: |bytes| words::size(bytes.round() as usize),
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeriesKind {
    Measured,
    Projected,
    Simulator,
}

impl SeriesKind {
    fn has(self, row: &CaseRow) -> bool {
        row.simulated.is_none() == (self == Self::Measured)
    }

    fn megabytes(self, row: &CaseRow) -> Option<f64> {
        let speed = match self {
            Self::Projected => {
                row.simulated
                    .as_ref()?
                    .projected_hardware_bytes_per_second?
            }
            _ => row.bytes_per_second.median,
        };
        Some(speed / 1e6)
    }

    fn speed_axis(self) -> Axis {
        let title = match self {
            Self::Measured => "Measured MB/s",
            Self::Projected => "Projected hardware MB/s",
            Self::Simulator => "Simulator MB/s",
        };
        Axis { title, show: short }
    }

    fn latency_axis(self) -> Axis {
        Axis {
            title: if self == Self::Measured {
                "Measured latency"
            } else {
                "Simulator latency"
            },
            show: words::short_time,
        }
    }
}

/// Each contender's place among them all, so that it looks the same in every plot.
struct Contenders(Vec<String>);

impl Contenders {
    fn of(report: &Report) -> Self {
        let groups = grouped(&report.results, |row| row.case.contender());
        Self(groups.iter().map(|rows| rows[0].case.contender()).collect())
    }

    fn lines<P: IntoIterator<Item = (f64, f64)>>(
        &self,
        rows: &[&CaseRow],
        is_dashed: bool,
        points: impl Fn(&CaseRow) -> P,
    ) -> Vec<PlotLine> {
        let line = |rows: Vec<&CaseRow>| {
            let label = rows[0].case.contender();
            PlotLine {
                number: self.0.iter().position(|known| *known == label),
                label,
                is_dashed,
                points: rows.into_iter().flat_map(&points).collect(),
            }
        };
        let groups = grouped(rows.iter().copied(), |row| row.case.contender());
        groups.into_iter().map(line).collect()
    }
}

/// `rows` share an algorithm and a kind of call.
pub(super) fn of_section(report: &Report, rows: &[CaseRow], kinds: &[SeriesKind]) -> Vec<Plot> {
    let contenders = Contenders::of(report);
    let mut plots = Vec::new();
    for &kind in kinds {
        let own = || rows.iter().filter(|row| kind.has(row));
        let mut loads = grouped(own().filter(|row| row.case.mix.is_none()), |row| {
            row.case.load.words()
        });
        loads.sort_by(|a, b| a[0].case.load.level().total_cmp(&b[0].case.load.level()));
        if loads.len() > MAX_LOADS {
            loads = [0, loads.len() / 2, loads.len() - 1]
                .map(|index| loads[index].clone())
                .into();
        }
        // One stretch of stages has its timeline, and no curve.
        loads.retain(|rows| rows.len() > 1 || rows[0].case.load.stages.is_empty());
        plots.extend(
            loads
                .iter()
                .map(|rows| throughput(report, &contenders, kind, rows)),
        );
        if kind == SeriesKind::Projected {
            continue;
        }
        let sizes = grouped(own().filter(|row| row.saturation.is_none()), |row| {
            row.case.size_words()
        });
        let varies =
            |rows: &&Vec<&CaseRow>| rows.iter().any(|row| row.case.load != rows[0].case.load);
        plots.extend(
            sizes
                .iter()
                .filter(varies)
                .map(|rows| latency(&contenders, kind, rows)),
        );
        let mixes = grouped(own().filter(|row| !row.classes.is_empty()), |row| {
            row.case.work()
        });
        plots.extend(
            mixes
                .iter()
                .map(|rows| latency_by_size(&contenders, kind, rows)),
        );
    }
    plots
}

fn throughput(
    report: &Report,
    contenders: &Contenders,
    kind: SeriesKind,
    rows: &[&CaseRow],
) -> Plot {
    let mut lines = contenders.lines(rows, false, |row| {
        Some((row.case.size_bytes as f64, kind.megabytes(row)?))
    });
    let locals = rows.iter().filter_map(|row| report.local_for(&row.case));
    let mut locals: Vec<_> = locals.filter(|_| kind == SeriesKind::Measured).collect();
    locals.sort_by_key(|local| local.size_bytes);
    locals.dedup_by_key(|local| local.size_bytes);
    lines.extend(locals.first().map(|first| {
        PlotLine {
            label: format!("{}, one local core", first.implementation),
            number: None,
            is_dashed: false,
            points: locals
                .iter()
                .map(|local| {
                    (
                        local.size_bytes as f64,
                        local.bytes_per_cpu_second.median / 1e6,
                    )
                })
                .collect(),
        }
    }));
    let y = kind.speed_axis();
    Plot {
        title: format!("{} against size, {}", y.title, rows[0].case.load.words()),
        x: SIZE_AXIS,
        y,
        lines,
    }
}

fn latency(contenders: &Contenders, kind: SeriesKind, rows: &[&CaseRow]) -> Plot {
    let at = |row: &CaseRow, is_median| {
        let latency = row.latency_seconds.as_ref()?;
        Some((
            row.case.load.level(),
            if is_median { latency.p50 } else { latency.p99 },
        ))
    };
    let mut lines = contenders.lines(rows, false, |row| at(row, false));
    let has_medians = lines.len() <= MAX_WITH_MEDIANS;
    if has_medians {
        lines.extend(contenders.lines(rows, true, |row| at(row, true)));
    }
    let title = match rows[0].case.load.rate {
        Some(_) => "Calls offered per second",
        None => "Calls open at once",
    };
    let y = kind.latency_axis();
    let which = if has_medians {
        "p99, and p50 dashed"
    } else {
        "p99"
    };
    Plot {
        title: format!(
            "{} against load, {}: {which}",
            y.title,
            rows[0].case.size_words()
        ),
        x: Axis { title, show: short },
        y,
        lines,
    }
}

fn latency_by_size(contenders: &Contenders, kind: SeriesKind, rows: &[&CaseRow]) -> Plot {
    let case = &rows[0].case;
    let y = kind.latency_axis();
    let points = |row: &CaseRow| {
        Vec::from_iter(
            row.classes
                .iter()
                .map(|class| (class.max_size_bytes as f64, class.latency_seconds.p99)),
        )
    };
    Plot {
        title: format!(
            "{} within {}, {}: p99",
            y.title,
            case.size_words(),
            case.load.words()
        ),
        x: SIZE_AXIS,
        y,
        lines: contenders.lines(rows, false, points),
    }
}
