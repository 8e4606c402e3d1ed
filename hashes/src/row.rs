//! What the registry says of an algorithm.

use alloc::{format, string::String};

use crate::{family::Family, state::State};

/// One algorithm, or several that differ only in a length that is part of their names.
#[derive(Clone, Copy)]
pub struct Row {
    /// The canonical name. Capital letters in it stand for the digest's length in bits.
    pub name: &'static str,
    /// What it runs on.
    pub family: Family,
    /// What it can be trusted with.
    pub strength: Strength,
    pub(crate) length: Length,
    pub(crate) start: Start,
    /// The 32-bit words of the encoded state that make the digest, if those are not the first.
    pub(crate) digest_words: &'static [u8],
    /// Other tools' names for it are any of the prefixes, and then any of the endings.
    pub(crate) prefixes: &'static [&'static str],
    pub(crate) endings: &'static [&'static str],
    /// The metrics' name for it, if that is not its own. Rows may share one.
    pub(crate) label: Option<&'static str>,
    /// Its pattern in a tagged checksum line, if that is not its name in capitals. `#` is the bits.
    pub(crate) tag: Option<&'static str>,
    /// The contents of its object identifier in DER, or nothing.
    pub(crate) oid: &'static [u8],
    /// Published messages and their digests, for the start-up test.
    pub(crate) known_answers: &'static [(&'static str, &'static str)],
}

/// How well an algorithm resists somebody who forges a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strength {
    /// As well as the length of its digest allows, as far as is known.
    Unbroken,
    /// Collisions can be made. It is here for the formats that need it.
    Broken,
    /// It finds accidents, and was never meant to do more.
    Checksum,
    /// It was proposed as a standard and not chosen. It is here only to be compared.
    Candidate,
}

/// The length of the digest, in bits.
#[derive(Clone, Copy)]
pub(crate) enum Length {
    Fixed(u16),
    Chosen(Lengths),
}

/// The multiples of `step` up to `max`.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    pub step: u16,
    pub max: u16,
    pub except: Option<u16>,
    /// The rows that stand for some of these lengths.
    pub own_rows: &'static [&'static str],
}

/// The state before the first block.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Zeros,
    Words(&'static [u64; 8]),
    ByLength(fn(u16) -> [u64; 8]),
    /// For a state of any size. The function gets zeros, and the length.
    #[cfg_attr(not(feature = "candidates"), expect(dead_code))]
    Computed(fn(&mut [u64], u16)),
}

impl Row {
    /// A row that has none of the optional parts.
    pub(crate) const fn new(name: &'static str, family: Family, length: Length) -> Self {
        Self {
            name,
            family,
            strength: Strength::Unbroken,
            length,
            start: Start::Zeros,
            digest_words: &[],
            prefixes: &[""],
            endings: &[],
            label: None,
            tag: None,
            oid: &[],
            known_answers: &[],
        }
    }

    /// The length of a digest, unless the name chooses it.
    pub const fn digest_bits(&self) -> Option<u16> {
        match self.length {
            Length::Fixed(bits) => Some(bits),
            Length::Chosen(_) => None,
        }
    }

    /// What the metrics call it. Clients cannot add labels, since lengths are left out.
    pub fn label(&self) -> String {
        self.label.unwrap_or(self.name).to_ascii_lowercase()
    }

    #[inline]
    pub(crate) fn first_state(&self, bits: u16) -> State {
        match self.start {
            Start::Zeros => State::zeroed(self.family.state_words()),
            Start::Words(words) => (*words).into(),
            Start::ByLength(generate) => generate(bits).into(),
            Start::Computed(compute) => {
                let mut state = State::zeroed(self.family.state_words());
                compute(&mut state[..self.family.state_words()], bits);
                state
            }
        }
    }
}

impl Lengths {
    pub const fn allows(self, bits: u16) -> bool {
        let is_excepted = matches!(self.except, Some(except) if except == bits);
        bits > 0 && bits <= self.max && bits.is_multiple_of(self.step) && !is_excepted
    }

    pub fn describe(self) -> String {
        let mut text = match self.step {
            1 => format!("from 1 to {}", self.max),
            step => format!("a multiple of {step} up to {}", self.max),
        };
        text.extend(self.except.map(|except| format!(" except {except}")));
        text
    }
}
