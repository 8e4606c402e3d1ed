//! What a reader must know before trusting a figure.

use crate::report::{CaseRow, Limit};

const NAMED_CASES: usize = 3;

pub(crate) fn about(rows: &[CaseRow], has_replicas: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn = |applies: fn(&CaseRow) -> bool, what: &str, advice: &str| {
        let cases: Vec<_> = rows
            .iter()
            .filter(|row| applies(row))
            .map(|row| row.case.to_string())
            .collect();
        let named = match cases.len() {
            0 => return,
            count if count == rows.len() && count > 1 => "every case".into(),
            1..=NAMED_CASES => cases.join("; "),
            count => format!(
                "{}; and {} more",
                cases[..NAMED_CASES].join("; "),
                count - NAMED_CASES
            ),
        };
        warnings.push(format!("{what} in {named}. {advice}"));
    };
    warn(
        |row| row.generator_bound,
        "the load generator was the bottleneck",
        "The server may do more: give the generator more cores and --connections, or another machine.",
    );
    warn(
        |row| {
            row.saturation
                .as_ref()
                .is_some_and(|found| found.limit == Limit::Generator)
        },
        "the load generator gave out first",
        "The rate that was found is only a lower bound.",
    );
    warn(
        |row| {
            let is_short = |rate| row.calls_per_second.median < 0.9 * rate;
            row.saturation.is_none() && row.case.load.rate.is_some_and(is_short)
        },
        "the rate was not reached",
        "If calls queued up, their latency grows with --duration.",
    );
    warn(
        |row| row.bytes > 0 && row.server_cpu_seconds_per_byte.is_none(),
        "the server's CPU, lanes and cycles are unknown",
        match has_replicas {
            true => {
                "The replicas of --metrics did not count the bytes that were sent: one is left out or named twice, or they have other load."
            }
            false => {
                "They need metrics, and no other load on the backend. Behind a balancer, give --metrics for each replica."
            }
        },
    );
    warnings.extend(rows.iter().filter_map(|row| {
        let first = row.first_error.as_ref()?;
        Some(format!(
            "{}: {} of its calls failed, the first with: {first}",
            row.case, row.errors
        ))
    }));
    let with_unsent = rows.iter().filter(|row| row.unsent > 0);
    warnings.extend(with_unsent.map(|row| {
        format!(
            "{}: {} of its calls were never sent, since {} were open, which is the --concurrency",
            row.case, row.unsent, row.case.load.concurrency
        )
    }));
    warnings
}
