//! Makes the candidates' families and rows.

use crate::{
    family::{
        ByteOrder::{self, BigEndian, LittleEndian},
        Definition, Family, ReferenceInput, StateEncoding,
    },
    row::{Length, Row, Start, Strength},
};

pub(super) const BIG_32: StateEncoding = encoding(4, BigEndian);
pub(super) const BIG_64: StateEncoding = encoding(8, BigEndian);
pub(super) const LITTLE_32: StateEncoding = encoding(4, LittleEndian);
pub(super) const LITTLE_64: StateEncoding = encoding(8, LittleEndian);

const fn encoding(word_bytes: usize, order: ByteOrder) -> StateEncoding {
    StateEncoding { word_bytes, order }
}

pub(super) const fn definition(
    name: &'static str,
    block_bytes: usize,
    state_words: usize,
    encoding: StateEncoding,
    reference: fn(&mut [u64], ReferenceInput<'_>),
) -> Definition {
    Definition {
        name,
        block_bytes,
        holds_last_block: false,
        state_words,
        encoding,
        // The circuits count bits in 64 bits, although some of the definitions allow more.
        max_message_bytes: u64::MAX / 8,
        // Only a kernel needs this, and a candidate runs as it is written here.
        pad: |tail, _, _| tail.clear(),
        reference,
    }
}

/// `start` gets a state of zeros, and the digest's length.
pub(super) const fn row(
    name: &'static str,
    bits: u16,
    family: Family,
    start: fn(&mut [u64], u16),
) -> Row {
    Row {
        strength: Strength::Candidate,
        start: Start::Computed(start),
        ..Row::new(name, family, Length::Fixed(bits))
    }
}

impl Row {
    /// Its digest is these 32-bit words of the encoded state.
    pub(super) const fn taking(self, digest_words: &'static [u8]) -> Self {
        Self {
            digest_words,
            ..self
        }
    }

    /// Its digest is the end of the encoded state.
    pub(super) const fn taking_end(self) -> Self {
        const COUNTING: [u8; 64] = {
            let mut numbers = [0; 64];
            let mut index = 0;
            while index < numbers.len() {
                numbers[index] = index as u8;
                index += 1;
            }
            numbers
        };
        let all = COUNTING.split_at(self.family.state_bytes() / 4).0;
        let bits = self.digest_bits().expect("a candidate has one length");
        self.taking(all.split_at(all.len() - bits as usize / 32).1)
    }
}

pub(super) const fn count(parts: &[&[Row]]) -> usize {
    match parts {
        [] => 0,
        [first, others @ ..] => first.len() + count(others),
    }
}

pub(crate) const fn joined<const COUNT: usize>(mut parts: &[&[Row]]) -> [Row; COUNT] {
    let mut rows = [parts[0][0]; COUNT];
    while let [first, others @ ..] = parts {
        let rest = rows.split_at_mut(COUNT - count(parts)).1;
        rest.split_at_mut(first.len()).0.copy_from_slice(first);
        parts = others;
    }
    rows
}
