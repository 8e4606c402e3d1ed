//! A finding as cells of text, for the page and for CSV.

use std::{os::unix::ffi::OsStrExt, path::Path};

use hashlane_sums::{Finding, Sum, Verdict};

use crate::{findings::words, visible::visible};

pub const HEADINGS: [&str; 8] = [
    "status",
    "path",
    "size_bytes",
    "algorithm",
    "expected",
    "actual",
    "proof",
    "note",
];

/// A cell is empty where nothing is known.
pub struct Row {
    pub status: &'static str,
    pub path: String,
    pub size_bytes: Option<u64>,
    pub algorithm: String,
    pub expected: String,
    pub actual: String,
    pub proof: String,
    pub note: String,
}

fn name(path: &Path) -> String {
    visible(path.as_os_str().as_bytes())
}

impl Row {
    pub fn of(finding: &Finding) -> Self {
        let actual = finding.actual().first();
        let (algorithm, proof) = match finding.verdict {
            Verdict::Matched(by) => (Some(by.algorithm), words::proof(by.proof, by.algorithm)),
            _ => (actual.map(|sum| sum.algorithm), String::new()),
        };
        let detail = match &finding.verdict {
            Verdict::Moved(from) => Some(format!("moved from {}", name(from))),
            Verdict::Changed(difference) => {
                let other_size = difference
                    .expected_size_bytes
                    .filter(|&size| Some(size) != finding.size_bytes);
                other_size.map(|size| format!("it should have {size} bytes"))
            }
            other => words::cause(other).map(|cause| visible(cause.as_bytes())),
        };
        let respelled = finding.respelled.as_ref().map(|respelled| {
            format!(
                "found {}, {}",
                words::respelling(respelled.how).1,
                name(&respelled.listed)
            )
        });
        Self {
            status: words::status(finding.verdict.status()),
            path: name(&finding.path),
            size_bytes: finding.size_bytes,
            algorithm: algorithm
                .map(|algorithm| algorithm.to_string())
                .unwrap_or_default(),
            expected: finding.expected().unwrap_or_default(),
            actual: actual.map(Sum::to_string).unwrap_or_default(),
            proof,
            note: detail
                .into_iter()
                .chain(respelled)
                .collect::<Vec<_>>()
                .join("; "),
        }
    }

    /// In the order of the headings.
    pub fn cells(self) -> [String; 8] {
        let size_bytes = self
            .size_bytes
            .map(|size| size.to_string())
            .unwrap_or_default();
        [
            self.status.into(),
            self.path,
            size_bytes,
            self.algorithm,
            self.expected,
            self.actual,
            self.proof,
            self.note,
        ]
    }
}
