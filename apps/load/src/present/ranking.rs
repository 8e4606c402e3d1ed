//! What makes one row better than another. A real backend is never ranked against a simulated one.

use super::words::*;
use crate::report::{CaseRow, Spread};

/// The seeds of place and route alone make clock rates differ by about twice this.
const PROJECTION_NOISE: f64 = 0.03;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    /// Of a real backend: its throughput, or its latency at a fixed rate.
    Speed,
    /// Of a real backend: the bytes for a second of the server's CPU.
    Cost,
    /// Of a circuit.
    Projection,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::Speed, Self::Cost, Self::Projection];

    /// Higher is better. A row that had errors has none, since refusing calls is quick.
    pub fn score(self, row: &CaseRow) -> Option<Spread> {
        let score = match (self, &row.simulated) {
            _ if row.errors + row.wrong > 0 => return None,
            (Self::Speed, None) => speed(row)?,
            (Self::Cost, None) => inverse(row.server_cpu_seconds_per_byte?),
            (Self::Projection, Some(simulated)) => {
                let median = simulated.projected_hardware_bytes_per_second?;
                Spread {
                    median,
                    min: median * (1.0 - PROJECTION_NOISE),
                    max: median * (1.0 + PROJECTION_NOISE),
                }
            }
            _ => return None,
        };
        (score.median > 0.0 && score.median.is_finite()).then_some(score)
    }

    /// The row's figure, for people.
    pub fn figure(self, row: &CaseRow) -> String {
        let score = self.score(row).map_or(0.0, |score| score.median);
        match self {
            Self::Speed if row.saturation.is_some() => format!("{} calls/s", number(score)),
            Self::Speed if has_fixed_rate(row) => format!("p50 {}", time(score.recip())),
            Self::Speed if row.bytes == 0 => format!("{} calls/s", number(score)),
            Self::Speed => format!("{} MB/s", megabytes(score)),
            Self::Cost => format!("{} ns/B", number(1e9 / score)),
            Self::Projection => format!("{} MB/s", megabytes(score)),
        }
    }
}

/// Higher is better, whatever the kind of load.
pub(super) fn speed(row: &CaseRow) -> Option<Spread> {
    match &row.saturation {
        Some(found) => Some(found.calls_per_second).filter(|_| !found.repeats_disagree),
        // The first release kept no latency for each run.
        None if has_fixed_rate(row) => row
            .p50_seconds
            .or_else(|| Some(Spread::exactly(row.latency_seconds.as_ref()?.p50)))
            .map(inverse),
        None if row.case.size_bytes == 0 => Some(row.calls_per_second),
        None => Some(row.bytes_per_second),
    }
}

pub(super) fn has_fixed_rate(row: &CaseRow) -> bool {
    row.case.load.rate.is_some() && row.saturation.is_none()
}

fn inverse(spread: Spread) -> Spread {
    Spread {
        median: spread.median.recip(),
        min: spread.max.recip(),
        max: spread.min.recip(),
    }
}

/// The rows that have the same key, in the order in which the keys first come.
pub(super) fn grouped<'a, K: PartialEq>(
    rows: impl IntoIterator<Item = &'a CaseRow>,
    key: impl Fn(&CaseRow) -> K,
) -> Vec<Vec<&'a CaseRow>> {
    let mut groups: Vec<(K, Vec<&CaseRow>)> = Vec::new();
    for row in rows {
        let key = key(row);
        match groups.iter_mut().rfind(|(known, _)| *known == key) {
            Some((_, group)) => group.push(row),
            None => groups.push((key, vec![row])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The rows of each algorithm and kind of call.
pub(super) fn sections(rows: &[CaseRow]) -> impl Iterator<Item = &[CaseRow]> {
    rows.chunk_by(|a, b| a.case.section() == b.case.section())
}
