//! The words for findings and their totals, which a terminal and a report share.

use hashlane_client::Algorithm;
use hashlane_sums::{PassedOver, Proof, Status, Totals, Verdict, job::Kind, list::Respelling};
use indicatif::HumanBytes;

use crate::output::count;

pub const STATUSES: [Status; 7] = [
    Status::Matched,
    Status::Changed,
    Status::Missing,
    Status::New,
    Status::Moved,
    Status::Unreadable,
    Status::Unchecked,
];

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Matched => "ok",
        Status::Changed => "changed",
        Status::Missing => "missing",
        Status::New => "new",
        Status::Moved => "moved",
        Status::Unreadable => "unreadable",
        Status::Unchecked => "unchecked",
    }
}

pub fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Check => "check",
        Kind::Audit => "audit",
        Kind::Comparison => "comparison",
    }
}

pub fn proof(proof: Proof, algorithm: Algorithm) -> String {
    let stored = match algorithm.to_string() {
        name if name == "md5" => "ETag".into(),
        name => name,
    };
    match proof {
        Proof::Read => format!("read, {algorithm}"),
        Proof::Stored => format!("stored {stored}"),
        Proof::BothStored => format!("stored {stored} of both"),
    }
}

/// Why a file was not checked, if it was not.
pub fn cause(verdict: &Verdict) -> Option<String> {
    match verdict {
        Verdict::Unreadable(cause) | Verdict::Unchecked(cause) => Some(cause.clone()),
        Verdict::Prose(number) => Some(format!(
            "line {number} is improperly formatted, or the file is missing"
        )),
        _ => None,
    }
}

/// In JSON, and in a remark.
pub fn respelling(respelling: Respelling) -> (&'static str, &'static str) {
    match respelling {
        Respelling::Trimmed => ("blanks", "without the blanks around the listed name"),
        Respelling::WithoutReturn => ("return", "without the CR after the listed name"),
        Respelling::WithReturn => ("return", "with the CR after the listed name"),
        Respelling::Decoded => ("percent", "by percent-decoding the listed name"),
        Respelling::Slashes => (
            "backslashes",
            "with slashes for the backslashes of a Windows list",
        ),
        Respelling::UnicodeForm => ("unicode", "under another Unicode form of the listed name"),
        Respelling::BesideList => ("beside-list", "beside the list, and not at the listed path"),
    }
}

/// Such as "audit: 9 ok, 1 changed, 0 missing, ...".
pub fn summary(job: Kind, totals: &Totals) -> String {
    let is_shown = |&&own: &&Status| own != Status::Unchecked || totals.of(own).files > 0;
    let counts = STATUSES
        .iter()
        .filter(is_shown)
        .map(|&own| format!("{} {}", totals.of(own).files, status(own)));
    format!("{}: {}", kind(job), counts.collect::<Vec<_>>().join(", "))
}

pub fn proofs(totals: &Totals) -> impl Iterator<Item = String> {
    totals.proofs.iter().map(|&(how, algorithm, amount)| {
        format!(
            "{} of {} matched ({})",
            count(amount.files, "file"),
            HumanBytes(amount.bytes),
            proof(how, algorithm)
        )
    })
}

/// What a pass by stored checksums is not worth.
pub fn unread_objects(totals: &Totals) -> Option<String> {
    totals.proofs.iter().any(|&(proof, ..)| proof != Proof::Read).then(|| {
        "a stored checksum proves what was uploaded; only reading an object, as --download does, finds damage that came later".into()
    })
}

pub fn respellings(totals: &Totals) -> impl Iterator<Item = String> {
    totals.respelled.iter().map(|(&how, (count, first))| {
        let how = respelling(how).1;
        let first = first.display();
        match count {
            1 => format!("{first} was found {how}"),
            _ => format!("{count} files were found {how}, such as {first}"),
        }
    })
}

pub fn weak_matches(totals: &Totals) -> Option<String> {
    let problem = "matched only by a weak digest, which a forged file could have too";
    warning(totals.only_weak, "file was", "files were", problem)
}

pub fn passed_over(
    PassedOver {
        links,
        special_files,
    }: PassedOver,
) -> impl Iterator<Item = String> {
    let links = (links > 0).then(|| {
        format!(
            "left out {} to a folder, to no file, or out of the source",
            count(links, "symbolic link")
        )
    });
    let special_files = (special_files > 0).then(|| {
        format!(
            "left out {}, such as pipes, sockets and devices",
            count(special_files, "special file")
        )
    });
    links.into_iter().chain(special_files)
}

/// In capitals, as GNU's tools and `shasum` write these summaries.
pub fn warning(count: u64, one: &str, many: &str, problem: &str) -> Option<String> {
    let subject = if count == 1 { one } else { many };
    (count > 0).then(|| format!("WARNING: {count} {subject} {problem}"))
}
