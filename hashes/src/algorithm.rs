//! An algorithm is a row of the registry, and a digest length.

use alloc::vec::Vec;

use crate::{
    digest::Digest,
    family::Family,
    registry::REGISTRY,
    row::{Length, Row, Strength},
    state::State,
};

/// One hash algorithm. Parse it from a name; it displays as its canonical one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Algorithm {
    row: u16,
    bits: u16,
}

impl Algorithm {
    /// SHA-512/256, the default.
    pub const SHA512_256: Self = Self::named("sha512/256");
    /// SHA-512/224.
    pub const SHA512_224: Self = Self::named("sha512/224");
    /// SHA-512.
    pub const SHA512: Self = Self::named("sha512");
    /// SHA-384.
    pub const SHA384: Self = Self::named("sha384");
    /// SHA-256.
    pub const SHA256: Self = Self::named("sha256");
    /// SHA-224.
    pub const SHA224: Self = Self::named("sha224");

    /// The six SHA-2 algorithms that FIPS 180-4 approves.
    pub const FIPS: [Self; 6] = [
        Self::SHA512_256,
        Self::SHA512_224,
        Self::SHA512,
        Self::SHA384,
        Self::SHA256,
        Self::SHA224,
    ];

    /// For constants, such as `Algorithm::named("sha384")`. Parse a name that a user gives.
    ///
    /// # Panics
    /// Unless it is the canonical name of an algorithm of fixed length.
    pub const fn named(name: &str) -> Self {
        Self::of_row(row_named(name), None).expect("the name has no length in it")
    }

    /// SHA-512/t, for `bits` from 1 to 511 except 384.
    pub const fn sha512_t(bits: u16) -> Option<Self> {
        Self::of_row(row_named("sha512/T"), Some(bits))
    }

    /// Each algorithm of fixed length, and the shortest and longest of each other row.
    pub fn examples() -> impl Iterator<Item = Self> {
        REGISTRY
            .iter()
            .enumerate()
            .flat_map(|(index, row)| match row.length {
                Length::Fixed(_) => [Self::of_row(index, None), None],
                Length::Chosen(all) => {
                    [all.step, all.max].map(|bits| Self::of_row(index, Some(bits)))
                }
            })
            .flatten()
    }

    /// `bits` is for a row whose name chooses the length.
    pub(crate) const fn of_row(row: usize, bits: Option<u16>) -> Option<Self> {
        let bits = match (REGISTRY[row].length, bits) {
            (Length::Fixed(bits), None) => bits,
            (Length::Chosen(lengths), Some(bits)) if lengths.allows(bits) => {
                let mut own_rows = lengths.own_rows;
                while let [name, rest @ ..] = own_rows {
                    if Self::named(name).bits == bits {
                        return Some(Self::named(name));
                    }
                    own_rows = rest;
                }
                bits
            }
            _ => return None,
        };
        Some(Self {
            row: row as u16,
            bits,
        })
    }

    /// Its place in the [`REGISTRY`].
    #[inline]
    pub const fn row_index(self) -> usize {
        self.row as usize
    }

    #[inline]
    pub(crate) const fn row(self) -> &'static Row {
        &REGISTRY[self.row_index()]
    }

    /// The compression function or permutation that the algorithm runs on.
    #[inline]
    pub const fn family(self) -> Family {
        self.row().family
    }

    /// The length of a digest.
    pub const fn digest_bits(self) -> u16 {
        self.bits
    }

    /// The length of a digest, rounded up to whole bytes.
    pub const fn digest_bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// How well it resists somebody who forges a message.
    pub const fn strength(self) -> Strength {
        self.row().strength
    }

    /// The contents of its object identifier in DER, if it has one.
    pub const fn oid(self) -> Option<&'static [u8]> {
        match self.row().oid {
            [] => None,
            oid => Some(oid),
        }
    }

    /// The state before the first block.
    #[inline]
    pub fn first_state(self) -> State {
        self.row().first_state(self.bits)
    }

    /// The digest that a message's final state stands for.
    #[inline]
    pub fn digest_of(self, state: &State) -> Digest {
        let mut digest = Digest::EMPTY;
        digest.set(self.row(), state, self.bits);
        digest
    }

    /// Writes the digest of a final state that has these words. `digest` has the right length.
    #[doc(hidden)]
    #[inline(always)]
    pub fn write_digest(self, words: &[u64], digest: &mut [u8]) {
        let row = self.row();
        let encoding = row.family.0.encoding;
        let is_whole_words = usize::from(self.bits) & (8 * encoding.word_bytes - 1) == 0;
        if is_whole_words && row.digest_words.is_empty() {
            encoding.write(words, digest);
        } else {
            self.write_unusual_digest(words, digest);
        }
    }

    #[cold]
    fn write_unusual_digest(self, words: &[u64], digest: &mut [u8]) {
        let count = self.family().state_words();
        let mut state = State::zeroed(count);
        state[..count].copy_from_slice(&words[..count]);
        digest.copy_from_slice(&self.digest_of(&state));
    }

    /// Appends that digest. It is made in its place, since moving one costs a batch several percent.
    #[doc(hidden)]
    #[inline]
    pub fn push_digest_of(self, state: &State, digests: &mut Vec<Digest>) {
        digests.push(Digest::EMPTY);
        let last = digests.len() - 1;
        digests[last].set(self.row(), state, self.bits);
    }
}

impl Default for Algorithm {
    fn default() -> Self {
        Self::SHA512_256
    }
}

impl Family {
    /// Every family, in the order of the registry.
    pub fn all() -> impl Iterator<Item = Self> {
        REGISTRY
            .chunk_by(|one, next| one.family == next.family)
            .map(|rows| rows[0].family)
    }

    /// The canonical names of the family's algorithms. Capital letters stand for a length in bits.
    pub const fn algorithm_names(self) -> &'static [&'static str] {
        static NAMES: [&str; REGISTRY.len()] = {
            let mut names = [""; REGISTRY.len()];
            let mut index = 0;
            while index < names.len() {
                names[index] = REGISTRY[index].name;
                index += 1;
            }
            names
        };
        let mut start = 0;
        while !is_same(REGISTRY[start].family.name(), self.name()) {
            start += 1;
        }
        let mut end = start;
        while end < NAMES.len() && is_same(REGISTRY[end].family.name(), self.name()) {
            end += 1;
        }
        NAMES.split_at(end).0.split_at(start).1
    }
}

const fn row_named(name: &str) -> usize {
    let mut index = 0;
    while index < REGISTRY.len() {
        if is_same(REGISTRY[index].name, name) {
            return index;
        }
        index += 1;
    }
    panic!("the registry has no such name")
}

/// `==` is not available in a constant.
const fn is_same(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
}
