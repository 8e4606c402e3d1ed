//! The cases that have become worse, by more than noise explains.

use std::collections::BTreeSet;

use super::{
    compare::pairs,
    ranking::{has_fixed_rate, speed},
};
use crate::{Report, plan::label, report::CaseRow};

/// Compares with an `old` report, or without one each further server with the first. A case counts
/// if it is worse by over `threshold`, a share, and by more than the ± of both sides together.
///
/// `backends` were asked for, or all if it is empty. Losing one of them is a regression too.
pub fn regressions(
    old: Option<&Report>,
    new: &Report,
    backends: &[String],
    threshold: f64,
) -> Vec<String> {
    let pairs: Vec<_> = match old {
        Some(old) => pairs(old, new).collect(),
        None => with_first_server(new),
    };
    if pairs.is_empty() {
        return vec!["the two sides share no case, so no regression could show".into()];
    }
    let worse = |(then, now): (&CaseRow, &CaseRow)| {
        Some(format!(
            "{}: {}",
            now.case,
            how_worse(then, now, threshold)?
        ))
    };
    let lost = lost(old, new, backends);
    pairs.into_iter().filter_map(worse).chain(lost).collect()
}

/// The backends that had an algorithm before, and gave no row for it although others did.
fn lost(old: Option<&Report>, new: &Report, backends: &[String]) -> BTreeSet<String> {
    let is_before = |row: &&CaseRow| old.is_some() || row.case.server == new.server.address;
    let is_asked = |row: &&CaseRow| backends.is_empty() || backends.contains(&row.case.backend);
    let mut lost = BTreeSet::new();
    for then in old
        .unwrap_or(new)
        .results
        .iter()
        .filter(is_before)
        .filter(is_asked)
    {
        let backend = &then.case.backend;
        let algorithm = &then.case.algorithm;
        let rows = || {
            new.results
                .iter()
                .map(|row| &row.case)
                .filter(|case| case.algorithm == *algorithm)
        };
        for server in &new.servers {
            let server = server.address.as_deref().filter(|_| new.servers.len() > 1);
            let has =
                rows().any(|case| case.backend == *backend && case.server.as_deref() == server);
            if rows().next().is_some() && !has {
                lost.insert(format!(
                    "{} no longer runs {algorithm}",
                    label(backend, server)
                ));
            }
        }
    }
    lost
}

fn with_first_server(report: &Report) -> Vec<(&CaseRow, &CaseRow)> {
    let (first, others): (Vec<_>, Vec<_>) = report
        .results
        .iter()
        .partition(|row| row.case.server == report.server.address);
    let is_alike = |a: &CaseRow, b: &CaseRow| {
        a.case.backend == b.case.backend && a.case.work() == b.case.work()
    };
    others
        .into_iter()
        .filter_map(|now| Some((*first.iter().find(|then| is_alike(then, now))?, now)))
        .collect()
}

fn how_worse(old: &CaseRow, new: &CaseRow, threshold: f64) -> Option<String> {
    if old.errors == 0 && new.errors > 0 {
        return Some(format!("{} calls failed, where none did", new.errors));
    }
    let then = speed(old)?;
    let now = speed(new)?;
    let (share, what) = match has_fixed_rate(new) {
        true => (then.median / now.median - 1.0, "more latency"),
        false => (1.0 - now.median / then.median, "less throughput"),
    };
    let is_clear = then.median - now.median > then.half_range() + now.half_range();
    (share > threshold && is_clear).then(|| format!("{:.0}% {what}", 100.0 * share))
}
