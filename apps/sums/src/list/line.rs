//! What is claimed of one file, and how its digests compare with that.

use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use super::{rules::is_weak, spellings::Name};

/// What is claimed of one file, in one place of a list.
pub struct Line {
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
pub struct Expectation {
    /// Several, if the list does not tell which.
    pub algorithms: Vec<Algorithm>,
    /// In lower case.
    pub hex: String,
    /// The `N` of a multipart ETag, `HEX-N`. It is 0 for the digest of a whole file.
    pub part_count: u32,
}

/// How a file matched its line.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// A sound one, if the line has any.
    pub algorithm: Algorithm,
    /// Whether it could have been another.
    pub is_guess: bool,
}

/// How a file differs from its line. Digests are in hex, with `-N` for one of parts.
#[derive(Debug)]
pub struct Difference {
    /// The first digest that does not match.
    pub expected: String,
    /// The file's, by each algorithm and part size that was tried for it, with the likeliest first.
    pub actual: Vec<(Algorithm, String)>,
    /// The file's size.
    pub size_bytes: u64,
    /// If the layout has it.
    pub expected_size_bytes: Option<u64>,
    /// As in an [`Expectation`].
    pub part_count: u32,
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
}

impl Match {
    pub(crate) fn soundest(matches: impl IntoIterator<Item = Self>) -> Option<Self> {
        matches
            .into_iter()
            .min_by_key(|found| is_weak(found.algorithm))
    }
}

impl Line {
    /// For a file that the user has named, with digests that must all match.
    pub fn given(name: Name, expectations: Vec<Expectation>) -> Self {
        Self {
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

    /// `sums` has digests by the first of `algorithms`, or by all of them for each part size.
    pub(crate) fn compare(
        &self,
        algorithms: &[Algorithm],
        sums: &ObjectDigests,
    ) -> Result<Match, Difference> {
        let mut best = None;
        let mut unmatched = None;
        for expected in &self.expectations {
            let mut tried = digests_for(expected, algorithms, sums);
            match tried.find(|(_, hex)| *hex == expected.hex) {
                Some((algorithm, _)) if sums.part_count == expected.part_count => {
                    let found = Match {
                        algorithm,
                        is_guess: expected.algorithms.len() > 1,
                    };
                    best = Match::soundest(best.into_iter().chain([found]));
                }
                _ => unmatched = unmatched.or(Some(expected)),
            }
        }
        let has_size = self.size_bytes.is_none_or(|size| size == sums.size_bytes);
        let is_enough =
            |best: &Match| unmatched.is_none() || self.is_row && !is_weak(best.algorithm);
        if let Some(best) = best.filter(|best| has_size && is_enough(best)) {
            return Ok(best);
        }
        let expected = unmatched.unwrap_or(&self.expectations[0]);
        let mut actual: Vec<_> = digests_for(expected, algorithms, sums)
            .map(|(algorithm, hex)| (algorithm, with_part_count(&hex, sums.part_count)))
            .collect();
        actual.sort_by_key(|&(algorithm, _)| Some(algorithm) != self.likely);
        Err(Difference {
            expected: with_part_count(&expected.hex, expected.part_count),
            actual,
            size_bytes: sums.size_bytes,
            expected_size_bytes: self.size_bytes,
            part_count: expected.part_count,
        })
    }
}

fn digests_for(
    expected: &Expectation,
    algorithms: &[Algorithm],
    sums: &ObjectDigests,
) -> impl Iterator<Item = (Algorithm, String)> {
    let all = algorithms.iter().cycle().zip(&sums.digests);
    all.filter(|(algorithm, _)| expected.algorithms.contains(algorithm))
        .map(|(&algorithm, digest)| (algorithm, hex::encode(&digest[..])))
}

fn with_part_count(hex: &str, part_count: u32) -> String {
    match part_count {
        0 => hex.into(),
        _ => format!("{hex}-{part_count}"),
    }
}
