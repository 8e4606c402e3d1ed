//! One page that needs no other file.
//!
//! Only the first findings are markup, so it opens at once however many there are. All are in a
//! block of JSON, which a short script searches and pages through.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_sums::{
    Amount, Proof, Status,
    job::{Kind, Outcome, Report, Subject},
};
use indicatif::{HumanBytes, HumanCount};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::{remarks, rows::Row};
use crate::{findings::words, visible::visible};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const PAGE_ROWS: usize = 100;
const COLUMNS: [&str; 6] = ["Finding", "File", "Size", "Expected", "Actual", "Note"];

pub fn page(report: &Report) -> String {
    let (class, word) = match report.outcome {
        Outcome::Passed => ("passed", "Passed"),
        Outcome::Failed => ("failed", "Failed"),
        Outcome::Unfinished => ("unfinished", "Not finished"),
    };
    let kind = words::kind(report.job.kind);
    let script = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{script}'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                link rel="icon" href="data:,";
                title { (word) ": hashlane " (kind) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header.(class) {
                    p { "hashlane " (kind) }
                    h1 { (word) }
                    p { (headline(report)) }
                    @for gap in &report.gaps { p { (sentence(gap)) } }
                }
                (facts(report))
                div.tables { (totals(report)) (proofs(report)) }
                @for remark in remarks(report) { p.remark { (sentence(&remark)) } }
                @if !report.findings.is_empty() { (findings(report)) }
            }
        }
    };
    page.into_string()
}

fn files(count: u64) -> String {
    format!(
        "{} {}",
        HumanCount(count),
        if count == 1 { "file" } else { "files" }
    )
}

/// A remark may start with a file's name, whose case must stay.
fn sentence(remark: &str) -> String {
    let remark = visible(remark.as_bytes());
    let own_start = ["a stored ", "left out ", "there is "]
        .iter()
        .any(|start| remark.starts_with(start));
    match own_start {
        true => format!("{}{}.", remark[..1].to_uppercase(), &remark[1..]),
        false => format!("{remark}."),
    }
}

fn headline(report: &Report) -> String {
    let Amount {
        files: count,
        bytes,
    } = report.totals.of(Status::Matched);
    let intact = format!("{} ({})", files(count), HumanBytes(bytes));
    let findings = words::STATUSES[1..]
        .iter()
        .map(|&status| (report.totals.of(status).files, status));
    let findings = findings.filter(|&(count, _)| count > 0);
    let findings: Vec<_> = findings
        .map(|(count, status)| format!("{} {}", HumanCount(count), words::status(status)))
        .collect();
    let findings = findings.join(", ");
    match report.outcome {
        Outcome::Passed => format!("Every file is intact: {intact}."),
        Outcome::Failed if findings.is_empty() => "The files were not proved to be intact.".into(),
        Outcome::Failed => format!("Found: {findings}. Intact: {intact}."),
        Outcome::Unfinished if findings.is_empty() => {
            format!("Some files have no result yet. Intact so far: {intact}.")
        }
        Outcome::Unfinished => {
            format!("Some files have no result yet. Found so far: {findings}. Intact: {intact}.")
        }
    }
}

fn facts(report: &Report) -> Markup {
    let job = &report.job;
    let subject = |role: &str, subject: &Subject| html! { dt { (role) } dd { (subject.name) " " small { (subject.identity) } } };
    let time = |stamp: &str| stamp.replace('T', " ").replace('Z', " UTC");
    html! {
        dl {
            @for (index, place) in job.places.iter().enumerate() {
                (subject(match (job.kind, index) {
                    (Kind::Comparison, 0) => "Original",
                    (Kind::Comparison, _) => "Copy",
                    _ => "Files",
                }, place))
            }
            @for list in &job.lists { (subject("List", list)) }
            dt { "Began" } dd { (time(&report.started)) }
            @if let Some(finished) = &report.finished { dt { "Ended" } dd { (time(finished)) } }
            @if report.shard_count > 1 { dt { "Shards" } dd { (report.shard_count) } }
            @if !job.options.is_empty() { dt { "Options" } dd { code { (visible(job.options.join(" ").as_bytes())) } } }
        }
    }
}

fn amount_cells(amount: Amount) -> Markup {
    html! {
        td.number { (HumanCount(amount.files)) }
        // The size of a file that is gone is often unknown.
        td.number title=(format!("{} bytes", HumanCount(amount.bytes))) { @if amount.bytes > 0 { (HumanBytes(amount.bytes)) } }
    }
}

fn meaning(kind: Kind, status: Status) -> &'static str {
    match (status, kind) {
        (Status::Matched, _) => "Intact",
        (Status::Changed, _) => "Changed: the contents differ",
        (Status::Missing, Kind::Comparison) => "Missing: only the original has it",
        (Status::Missing, _) => "Missing: listed, and not found",
        (Status::New, Kind::Comparison) => "New: only the copy has it",
        (Status::New, _) => "New: found, and not listed",
        (Status::Moved, _) => "Moved: intact, under another name",
        (Status::Unreadable, _) => "Unreadable",
        (Status::Unchecked, _) => "Unchecked: a fault of the list",
    }
}

fn totals(report: &Report) -> Markup {
    html! {
        table {
            caption { "Results" }
            thead { tr { th scope="col" { "Result" } th.number scope="col" { "Files" } th.number scope="col" { "Size" } } }
            tbody {
                @for status in words::STATUSES {
                    @let amount = report.totals.of(status);
                    tr.none[amount.files == 0] { td { (meaning(report.job.kind, status)) } (amount_cells(amount)) }
                }
            }
        }
    }
}

fn proofs(report: &Report) -> Markup {
    html! {
        @if !report.totals.proofs.is_empty() {
            table {
                caption { "How the intact files were proved" }
                thead { tr { th scope="col" { "Proof" } th.number scope="col" { "Files" } th.number scope="col" { "Size" } } }
                tbody {
                    @for &(proof, algorithm, amount) in &report.totals.proofs {
                        tr {
                            td {
                                @match proof {
                                    Proof::Read => { "Every byte was read, and hashed with " (algorithm) }
                                    Proof::Stored => { "One side was read, and has the other's " (words::proof(proof, algorithm)) }
                                    Proof::BothStored => { "Nothing was read: the " (words::proof(proof, algorithm)) " is the same" }
                                }
                            }
                            (amount_cells(amount))
                        }
                    }
                }
            }
        }
    }
}

/// In the order of the columns.
fn cells(row: Row) -> [String; 6] {
    let size = row.size_bytes.map(|size| HumanBytes(size).to_string());
    let notes = [row.algorithm, row.note]
        .into_iter()
        .filter(|note| !note.is_empty());
    [
        row.status.into(),
        row.path,
        size.unwrap_or_default(),
        row.expected,
        row.actual,
        notes.collect::<Vec<_>>().join("; "),
    ]
}

fn findings(report: &Report) -> Markup {
    let rows: Vec<_> = report.findings.iter().map(Row::of).map(cells).collect();
    // So no name can end the block, or open a comment in it.
    let all = serde_json::to_string(&rows)
        .expect("they are text")
        .replace('<', "\\u003c");
    html! {
        h2 { "Findings" }
        div #controls hidden {
            input #search type="search" placeholder="Search names and digests" aria-label="Search";
            select #status aria-label="Kind of finding" {
                option value="" { "Every kind" }
                @for status in words::STATUSES[1..].iter().filter(|&&status| report.totals.of(status).files > 0) {
                    option { (words::status(*status)) }
                }
            }
            button #previous { "Previous" }
            button #next { "Next" }
        }
        p #range role="status" {
            @if rows.len() > PAGE_ROWS { "The first " (PAGE_ROWS) " of " (HumanCount(rows.len() as u64)) ". Allow scripts to see the others." }
        }
        table #findings data-page-rows=(PAGE_ROWS) {
            thead { tr { @for column in COLUMNS { th scope="col" { (column) } } } }
            tbody { @for row in rows.iter().take(PAGE_ROWS) { tr { @for cell in row { td { (cell) } } } } }
        }
        script #rows type="application/json" { (PreEscaped(all)) }
        script { (PreEscaped(SCRIPT)) }
    }
}
