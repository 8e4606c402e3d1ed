//! Algorithm names: the canonical ones, and the spellings of other tools.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt, str::FromStr};

use crate::{
    algorithm::Algorithm,
    registry::REGISTRY,
    row::{Length, Row, Strength},
};

/// A name that stands for no algorithm.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown algorithm {0}; choose {choices}", choices = choices())]
pub struct UnknownAlgorithm(String);

fn choices() -> String {
    let choice = |row: &Row| match (row.length, split_at_length(row.name)) {
        (Length::Chosen(lengths), Some([_, placeholder, _])) => {
            format!("{} ({placeholder} {})", row.name, lengths.describe())
        }
        _ => row.name.into(),
    };
    let is_candidate = |row: &Row| row.strength == Strength::Candidate;
    let mut choices: Vec<_> = REGISTRY
        .iter()
        .filter(|row| !is_candidate(row))
        .map(choice)
        .collect();
    if REGISTRY.iter().any(is_candidate) {
        choices.push("or a SHA-3 candidate, such as jh-256 or jh-256-round2".into());
    }
    choices.join(", ")
}

impl FromStr for Algorithm {
    type Err = UnknownAlgorithm;

    fn from_str(name: &str) -> Result<Self, UnknownAlgorithm> {
        let lower = name.trim().to_ascii_lowercase();
        let rows = REGISTRY.iter().enumerate();
        let by_any_spelling = || {
            rows.clone().find_map(|(index, row)| {
                let rests = row
                    .prefixes
                    .iter()
                    .filter_map(|prefix| lower.strip_prefix(prefix));
                let mut others =
                    rests.flat_map(|rest| row.endings.iter().map(move |&end| (rest, end)));
                matching(index, &lower, row.name)
                    .or_else(|| others.find_map(|(rest, ending)| matching(index, rest, ending)))
            })
        };
        rows.clone()
            .find(|(_, row)| row.name == lower)
            .map_or_else(by_any_spelling, |(index, _)| Self::of_row(index, None))
            .ok_or_else(|| UnknownAlgorithm(Quoted(name).to_string()))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Algorithm {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Algorithm {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(serde::de::Error::custom)
    }
}

/// The row's algorithm, if `name` fits one of its patterns.
fn matching(row: usize, name: &str, pattern: &str) -> Option<Algorithm> {
    let Some([before, _, after]) = split_at_length(pattern) else {
        return Algorithm::of_row(row, None).filter(|_| name == pattern);
    };
    let digits = name.strip_prefix(before)?.strip_suffix(after)?;
    // FIPS 180-4 allows t no leading zero.
    let bits = digits
        .parse()
        .ok()
        .filter(|_| !digits.starts_with(['0', '+']))?;
    Algorithm::of_row(row, Some(bits))
}

/// What stands before a pattern's capital letters, those letters, and what follows them.
fn split_at_length(pattern: &str) -> Option<[&str; 3]> {
    let is_capital = |letter: char| letter.is_ascii_uppercase();
    let start = pattern.find(is_capital)?;
    let end = pattern.rfind(is_capital)? + 1;
    Some([&pattern[..start], &pattern[start..end], &pattern[end..]])
}

impl Algorithm {
    /// The same hash with another length of output, if its name leaves the length open, as `shake128` does.
    pub fn with_digest_bits(self, bits: u16) -> Option<Self> {
        let name = self.row().name;
        let is_general =
            |row: &Row| matches!(row.length, Length::Chosen(all) if all.own_rows == [name]);
        Self::of_row(REGISTRY.iter().position(is_general)?, Some(bits))
    }

    /// Its name in a tagged checksum line, such as `SHA512/256`.
    pub fn tag(self) -> String {
        match self.row().tag {
            Some(pattern) => pattern.replace('#', &self.digest_bits().to_string()),
            None => self.to_string().to_ascii_uppercase(),
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match split_at_length(self.row().name) {
            Some([before, _, after]) => write!(f, "{before}{}{after}", self.digest_bits()),
            None => f.write_str(self.row().name),
        }
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Algorithm({self})")
    }
}

/// Shows a user's text in an error message: quoted, escaped, and short enough for a header.
pub struct Quoted<'a>(pub &'a str);

const MAX_QUOTED_CHARS: usize = 64;

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(MAX_QUOTED_CHARS) {
            Some((end, _)) => write!(f, "{:?}...", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Family;

    #[test]
    fn spellings_of_other_tools_are_understood() {
        for name in [
            "SHA-512/256",
            "sha512-256",
            "sha512_256",
            "SHA2-512/256",
            "SHA512t256",
            "512256",
            " sha512/256\n",
        ] {
            assert_eq!(name.parse(), Ok(Algorithm::SHA512_256), "{name}");
        }
        assert_eq!("SHA2-256".parse(), Ok(Algorithm::SHA256));
        for (name, canonical) in [
            ("SHA3_256", "sha3-256"),
            ("SHAKE-128/256", "shake128"),
            ("shake256-8", "shake256/8"),
            ("Keccak256", "keccak-256"),
        ] {
            assert_eq!(name.parse::<Algorithm>().unwrap().to_string(), canonical);
        }
        assert_eq!("sha224".parse(), Ok(Algorithm::SHA224));
    }

    #[test]
    fn every_canonical_name_and_tag_comes_back_unchanged() {
        for algorithm in Algorithm::examples().chain((0..512).filter_map(Algorithm::sha512_t)) {
            assert_eq!(algorithm.to_string().parse(), Ok(algorithm));
            assert_eq!(algorithm.tag().parse(), Ok(algorithm));
        }
    }

    #[test]
    fn the_families_list_every_row_once() {
        let listed = Family::all().flat_map(Family::algorithm_names);
        assert!(listed.eq(REGISTRY.iter().map(|row| &row.name)));
    }

    #[test]
    fn near_misses_are_refused() {
        for name in [
            "",
            "1",
            "blake2",
            "blake2b/520",
            "sha3",
            "sha3-128",
            "shake128/0",
            "shake128/12",
            "shake256/1032",
            "sha5122",
            "sha512/",
            "sha512/T",
            "sha512/0",
            "sha512/384",
            "sha512/512",
            "sha512/0256",
            "sha512/+256",
            "sha512/65792",
            "sha512/384-draft",
            "sha512_256-draft",
            "sha512/224-draft-primes",
        ] {
            assert!(name.parse::<Algorithm>().is_err(), "{name}");
        }
    }

    #[test]
    fn the_error_shows_hostile_names_short_and_escaped() {
        let error = "a\n".repeat(9999).parse::<Algorithm>().unwrap_err();
        assert!(error.to_string().len() < 1000);
        assert!(!error.to_string().contains('\n'));
    }
}
