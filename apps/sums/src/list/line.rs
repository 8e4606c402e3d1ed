//! What is claimed of one file, and how its digests compare with that.

use std::fmt;

use hashlane_hashes::Algorithm;
use serde::{Deserialize, Serialize};

use super::{rules::is_weak, spellings::Name};
use crate::{
    contents::{Contents, Difference, Sum, write_digest},
    finding::{Match, Proof, Verdict},
};

/// What is claimed of one file, in one place of a list. A journal stores that of a missing file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    /// Its finding is marked with this, for whoever has it judged.
    #[serde(skip)]
    pub(crate) id: u64,
    /// From 1.
    pub(crate) number: u64,
    /// The name as written, and then what else it may mean. The first that exists is the file.
    pub(crate) names: Vec<Name>,
    /// Which of the names a file that does not exist is reported under.
    pub(crate) missing_name: usize,
    /// Not if the list also has the name in another Unicode form, which makes that another file.
    pub(crate) may_change_form: bool,
    /// All must match, unless it is a row.
    pub(crate) expectations: Vec<Expectation>,
    /// Of the algorithms that an untagged digest could be of, the one that something suggests.
    pub(crate) likely: Option<Algorithm>,
    /// It has several digests without labels. Some may be of algorithms that are not tried, so one
    /// sound digest that matches is enough.
    pub(crate) is_row: bool,
    /// If the layout has it.
    pub(crate) size_bytes: Option<u64>,
    /// It reads like prose that only happens to have a layout, and is that if there is no such file.
    pub(crate) is_doubtful: bool,
}

/// One digest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Expectation {
    /// Several, if the list does not tell which.
    pub algorithms: Vec<Algorithm>,
    /// In lower case.
    pub hex: String,
    /// The `N` of a multipart ETag, `HEX-N`. It is 0 for the digest of a whole file.
    pub part_count: u32,
}

impl fmt::Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_digest(out, &self.hex, self.part_count)
    }
}

impl Expectation {
    /// Of a whole file.
    pub(crate) fn new(algorithms: Vec<Algorithm>, hex: String) -> Self {
        Self {
            algorithms,
            hex,
            part_count: 0,
        }
    }

    /// A file's digests of this one's kind.
    fn rivals<'a>(&self, contents: &'a Contents) -> impl Iterator<Item = &'a Sum> {
        contents.sums.iter().filter(|sum| {
            self.algorithms.contains(&sum.algorithm)
                && (sum.part_count == 0) == (self.part_count == 0)
        })
    }
}

impl Line {
    /// For a file that the user has named, with digests that must all match.
    pub fn given(name: Name, expectations: Vec<Expectation>) -> Self {
        Self {
            id: 0,
            number: 1,
            names: vec![name],
            missing_name: 0,
            may_change_form: false,
            expectations,
            likely: None,
            is_row: false,
            size_bytes: None,
            is_doubtful: false,
        }
    }

    /// All that its digests could be of.
    pub fn algorithms(&self) -> impl Iterator<Item = Algorithm> {
        self.expectations
            .iter()
            .flat_map(|expected| expected.algorithms.iter().copied())
    }

    pub(crate) fn part_count(&self) -> u32 {
        self.expectations[0].part_count
    }

    /// Whether it has one digest, which could be of several algorithms.
    pub(crate) fn is_ambiguous(&self) -> bool {
        matches!(&self.expectations[..], [only] if only.algorithms.len() > 1)
    }

    /// Takes the first of these that its digest could be of, unless it has a likely one already.
    pub(crate) fn suggest(&mut self, algorithms: impl IntoIterator<Item = Algorithm>) {
        if self.likely.is_none() && self.is_ambiguous() {
            let candidates = &self.expectations[0].algorithms;
            self.likely = algorithms
                .into_iter()
                .find(|algorithm| candidates.contains(algorithm));
        }
    }

    pub(crate) fn compare(&self, contents: &Contents) -> Result<Match, Difference> {
        let mut best = None;
        let mut unmatched = None;
        for expected in &self.expectations {
            let is_it =
                |sum: &&Sum| sum.hex == expected.hex && sum.part_count == expected.part_count;
            match expected.rivals(contents).find(is_it) {
                Some(sum) => {
                    let found = Match {
                        is_guess: expected.algorithms.len() > 1,
                        ..Match::new(sum.algorithm, Proof::Read)
                    };
                    best = Match::soundest(best.into_iter().chain([found]));
                }
                None => unmatched = unmatched.or(Some(expected)),
            }
        }
        let has_size = self
            .size_bytes
            .is_none_or(|size| size == contents.size_bytes);
        let is_enough =
            |best: &Match| unmatched.is_none() || self.is_row && !is_weak(best.algorithm);
        if let Some(best) = best.filter(|best| has_size && is_enough(best)) {
            return Ok(best);
        }
        let expected = unmatched.unwrap_or(&self.expectations[0]);
        let mut actual: Vec<_> = expected.rivals(contents).cloned().collect();
        actual.sort_by_key(|sum| Some(sum.algorithm) != self.likely);
        Err(Difference {
            expected: expected.to_string(),
            actual,
            expected_size_bytes: self.size_bytes,
            part_count: expected.part_count,
        })
    }

    pub(crate) fn judge(&self, contents: &Contents) -> Verdict {
        self.compare(contents)
            .map_or_else(Verdict::Changed, Verdict::Matched)
    }

    /// The name that its file is likeliest to have.
    pub(crate) fn likely_name(&self) -> &Name {
        &self.names[self.missing_name]
    }
}
