//! A finding's fields in JSON, but for its path.

use hashlane_sums::{Finding, Status, Sum, Verdict, job::Kind};
use serde_json::{Value, json};

use super::words;
use crate::output::set_path;

/// As its own command prints them. `-c` keeps to the words of the tools that it stands in for.
pub fn fields(kind: Kind, finding: &Finding) -> Value {
    match (kind, &finding.verdict) {
        (Kind::Comparison, _) => all_fields(finding),
        (Kind::Check, Verdict::Missing(cause)) => json!({"status": "unreadable", "error": cause}),
        (Kind::Check, Verdict::Changed(_)) => with_status("failed", finding),
        _ => with_status(words::status(finding.verdict.status()), finding),
    }
}

/// With the sizes, the proofs, and the digests of missing and new files too.
pub fn all_fields(finding: &Finding) -> Value {
    let status = finding.verdict.status();
    let mut fields = with_status(words::status(status), finding);
    if let Verdict::Matched(by) = finding.verdict {
        fields["proof"] = json!(by.proof);
    }
    if matches!(status, Status::Missing | Status::New | Status::Moved) {
        add_digests(&mut fields, finding.expected(), finding.actual().first());
    }
    if let Some(size_bytes) = finding.size_bytes {
        fields["size_bytes"] = size_bytes.into();
    }
    fields
}

fn with_status(status: &str, finding: &Finding) -> Value {
    let mut fields = json!({"status": status});
    match &finding.verdict {
        Verdict::Matched(by) => fields["algorithm"] = json!(by.algorithm),
        Verdict::Changed(difference) => {
            add_digests(&mut fields, finding.expected(), difference.actual.first());
            if let [_, others @ ..] = &difference.actual[..]
                && !others.is_empty()
            {
                let each = others
                    .iter()
                    .map(|sum| json!({"algorithm": sum.algorithm, "hex": sum.to_string()}));
                fields["extra_digests"] = each.collect();
            }
            if let Some(expected) = difference.expected_size_bytes {
                fields["expected_size_bytes"] = expected.into();
                fields["size_bytes"] = finding.size_bytes.into();
            }
        }
        Verdict::Moved(from) => set_path(&mut fields, "from", from),
        Verdict::Missing(_) | Verdict::New => {}
        Verdict::Unreadable(_) | Verdict::Unchecked(_) | Verdict::Prose(_) => {
            fields["error"] = words::cause(&finding.verdict).into()
        }
    }
    if let Some(respelled) = &finding.respelled {
        set_path(&mut fields, "listed_as", &respelled.listed);
        fields["respelling"] = words::respelling(respelled.how).0.into();
    }
    fields
}

fn add_digests(fields: &mut Value, expected: Option<String>, actual: Option<&Sum>) {
    fields["algorithm"] = json!(actual.map(|sum| sum.algorithm));
    fields["expected"] = expected.into();
    fields["actual"] = actual.map(Sum::to_string).into();
}
