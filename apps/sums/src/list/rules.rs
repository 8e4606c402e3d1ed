//! Which algorithms a digest may be of.

use hashlane_hashes::{Algorithm, Strength};

use crate::dialect::{Dialect, LEAST_INFERRED_BITS, resized, untagged_as};

/// Beside SHA-2, those that a common tool writes without a tag.
const COMMON: [Algorithm; 4] = [
    Algorithm::named("md5"),
    Algorithm::named("sha1"),
    Algorithm::named("blake3"),
    Algorithm::named("blake2b"),
];

/// Whether somebody could make another file with the same digest.
pub fn is_weak(algorithm: Algorithm) -> bool {
    algorithm.digest_bits() < LEAST_INFERRED_BITS || algorithm.strength() != Strength::Unbroken
}

/// Any file could match a digest of a few bits by chance. A CRC is short by design, and says so.
fn is_cut_too_short(algorithm: Algorithm) -> bool {
    algorithm.digest_bits() < LEAST_INFERRED_BITS && algorithm.strength() != Strength::Checksum
}

/// One for each list.
pub(super) struct Rules {
    pub dialect: Dialect,
    pub is_for_audit: bool,
    /// Those that the user named, if any.
    pub named: Vec<Algorithm>,
    pub lacking_families: Vec<&'static str>,
    /// Those that the list's name suggests.
    pub hinted: Vec<Algorithm>,
}

impl Rules {
    /// The algorithm of a digest that the list labels with this one, if it counts.
    pub fn labelled(&self, label: Algorithm, digits: usize) -> Option<Algorithm> {
        // OpenSSL's tags for SHAKE do not say how long the digest is.
        let algorithm = resized(label, digits).unwrap_or(label);
        let is_it =
            |&named: &Algorithm| named == algorithm || resized(named, digits) == Some(algorithm);
        let counts = match self.dialect {
            // Who names a sound algorithm must not get a weak one in its place.
            Dialect::Shasum(_) => !is_weak(algorithm),
            _ if self.named.is_empty() => !is_cut_too_short(algorithm),
            _ => self.named.iter().any(is_it),
        };
        (counts && self.has(algorithm)).then_some(algorithm)
    }

    /// What a digest with no label could be.
    pub fn unlabelled(&self, digits: usize) -> Vec<Algorithm> {
        let fitting = |named: &[Algorithm]| -> Vec<_> {
            let fitted = named
                .iter()
                .filter_map(|&algorithm| untagged_as(algorithm, digits));
            fitted.filter(|&algorithm| self.has(algorithm)).collect()
        };
        let mut candidates = self.dialect.candidates(digits);
        match (self.dialect, &self.named[..]) {
            (Dialect::Any, []) => {
                // A name is only a guess, since SHA256SUMS may well hold SHA-512/256.
                let mut guesses = fitting(&self.hinted);
                if guesses.is_empty() {
                    let fits = |algorithm: &Algorithm| {
                        2 * algorithm.digest_bytes() == digits && self.has(*algorithm)
                    };
                    guesses.extend(COMMON.into_iter().filter(fits));
                }
                guesses.retain(|guess| !candidates.contains(guess));
                candidates.extend(guesses);
                candidates
            }
            (Dialect::Any, named) => fitting(named),
            _ => candidates,
        }
    }

    /// Empty if the digest does not count.
    pub fn candidates(&self, label: Option<Algorithm>, digits: usize) -> Vec<Algorithm> {
        match label {
            Some(label) => Vec::from_iter(self.labelled(label, digits)),
            None => self.unlabelled(digits),
        }
    }

    fn has(&self, algorithm: Algorithm) -> bool {
        !self.lacking_families.contains(&algorithm.family().name())
    }
}
