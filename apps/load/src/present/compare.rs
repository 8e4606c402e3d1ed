//! What changed since an earlier report.

use std::collections::HashMap;

use super::{Table, tables, words::*};
use crate::{
    Case, Report,
    report::{CaseRow, ReportedBackend, Spread},
};

const HEADING: [&str; 10] = [
    "CASE",
    "OLD MB/s",
    "NEW",
    "CHANGE",
    "OLD p99",
    "NEW",
    "OLD CPU ns/B",
    "NEW",
    "CHANGE",
    "ERRORS",
];

/// The cases that both have, and a note of the others.
pub fn comparison(old: &Report, new: &Report) -> Table {
    let mut table = Table::new("Changes", &HEADING);
    table
        .rows
        .extend(pairs(old, new).map(|(then, now)| changes(then, now)));
    let shared = table.rows.len() - 1;
    let mut note = |applies: bool, note: String| table.notes.extend(applies.then_some(note));
    note(
        shared > 0,
        "~: the ranges of the repeats overlap, or a side has one run, so it may be noise.".into(),
    );
    let [only_old, only_new] = [old, new].map(|report| report.results.len().saturating_sub(shared));
    note(
        only_old + only_new > 0,
        format!("Cases left out: {only_old} only in the old run, {only_new} only in the new."),
    );
    let mut note_change = |what: &str, then: String, now: String| {
        note(then != now, format!("{what} was {then}, and is {now}."));
    };
    let machine =
        |report: &Report| format!("{}, {} cores", report.generator.cpu, report.generator.cores);
    note_change("The machine", machine(old), machine(new));
    let server = |report: &Report| {
        let address = report.server.address.as_deref().unwrap_or("its own");
        format!("{address}, version {}", report.server.version)
    };
    note_change("The server", server(old), server(new));
    let backend =
        |backend: &ReportedBackend| format!("{} with workers: {}", backend.kernel, backend.workers);
    for now in &new.server.backends {
        if let Some(then) = old
            .server
            .backends
            .iter()
            .find(|then| then.name == now.name)
        {
            note_change(&now.name, backend(then), backend(now));
        }
    }
    note(
        old.settings != new.settings,
        "The runs differ in duration, warm-up, repeats or connections.".into(),
    );
    table
}

/// The old and the new row of each case that both have.
pub(super) fn pairs<'a>(
    old: &'a Report,
    new: &'a Report,
) -> impl Iterator<Item = (&'a CaseRow, &'a CaseRow)> {
    // One old server stands for each of the new ones.
    let has_one_server = old.servers.len() == 1;
    let key = move |case: &Case| {
        let server = case.server.clone().filter(|_| !has_one_server);
        (server, case.backend.clone(), case.work())
    };
    let old: HashMap<_, _> = old
        .results
        .iter()
        .rev()
        .map(|row| (key(&row.case), row))
        .collect();
    new.results
        .iter()
        .filter_map(move |now| Some((*old.get(&key(&now.case))?, now)))
}

fn changes(old: &CaseRow, new: &CaseRow) -> Vec<String> {
    let both = |show: fn(&CaseRow) -> String| [show(old), show(new)];
    let change = |then: Option<Spread>, now: Option<Spread>| {
        or_unknown(
            then.filter(|then| then.median > 0.0).zip(now),
            |(then, now)| {
                let is_clear = old.runs.min(new.runs) > 1 && !now.overlaps(then);
                let percent = 100.0 * (now.median / then.median - 1.0);
                format!("{percent:+.0}%{}", if is_clear { "" } else { " ~" })
            },
        )
    };
    let mut cells = vec![tables::case(new)];
    cells.extend(both(|row| megabytes(row.bytes_per_second.median)));
    let speed = |row: &CaseRow| match &row.saturation {
        Some(found) => found.calls_per_second,
        // The calls of a mix differ in size, and empty messages have no bytes.
        None if row.case.mix.is_some() => row.bytes_per_second,
        None => row.calls_per_second,
    };
    cells.push(change(Some(speed(old)), Some(speed(new))));
    cells.extend(both(|row| {
        or_unknown(row.latency_seconds.as_ref(), |latency| time(latency.p99))
    }));
    cells.extend(both(|row| {
        or_unknown(row.server_cpu_seconds_per_byte, |cpu| {
            number(cpu.median * 1e9)
        })
    }));
    cells.push(change(
        old.server_cpu_seconds_per_byte,
        new.server_cpu_seconds_per_byte,
    ));
    cells.push(both(|row| row.errors.saturating_add(row.wrong).to_string()).join(" → "));
    cells
}
