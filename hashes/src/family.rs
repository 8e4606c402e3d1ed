//! What the algorithms of one family share.

use alloc::{vec, vec::Vec};
use core::{
    fmt,
    hash::{Hash, Hasher},
    ptr,
};

use crate::state::State;

/// A compression function or permutation, with all that a job needs to know of it.
#[derive(Clone, Copy)]
pub struct Family(pub(crate) &'static Definition);

pub(crate) struct Definition {
    /// As plugins and `Describe` know it.
    pub name: &'static str,
    pub block_bytes: usize,
    /// Whether a message's last block is treated specially even when it is full.
    pub holds_last_block: bool,
    pub state_words: usize,
    /// The digest is a part of the final state in this encoding, usually its start.
    pub encoding: StateEncoding,
    /// The longest message whose length the padding can hold.
    pub max_message_bytes: u64,
    /// Takes what follows the whole blocks, and the length of the message.
    pub pad: fn(&mut PaddedTail, &[u8], u128),
    /// The algorithm as its standard writes it. It pads for itself, so that `pad` is tested too.
    pub reference: fn(&mut [u64], ReferenceInput<'_>),
}

/// A job's data, as a reference sees it.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceInput<'a> {
    pub bytes_before: u64,
    pub data: &'a [u8],
    pub last: bool,
}

/// How a state's words become bytes.
#[derive(Clone, Copy)]
pub(crate) struct StateEncoding {
    pub word_bytes: usize,
    pub order: ByteOrder,
}

#[derive(Clone, Copy)]
pub(crate) enum ByteOrder {
    BigEndian,
    LittleEndian,
}

impl StateEncoding {
    /// Writes as many words as fit.
    #[inline]
    pub fn write(self, words: &[u64], bytes: &mut [u8]) {
        #[inline]
        fn each<const N: usize>(words: &[u64], bytes: &mut [u8], encode: impl Fn(u64) -> [u8; N]) {
            for (place, &word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
                *place = encode(word);
            }
        }
        match (self.word_bytes, self.order) {
            (8, ByteOrder::BigEndian) => each(words, bytes, u64::to_be_bytes),
            (8, ByteOrder::LittleEndian) => each(words, bytes, u64::to_le_bytes),
            (_, ByteOrder::BigEndian) => each(words, bytes, |word| (word as u32).to_be_bytes()),
            (_, ByteOrder::LittleEndian) => each(words, bytes, |word| (word as u32).to_le_bytes()),
        }
    }

    fn read_word(self, bytes: &[u8]) -> u64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        match self.order {
            ByteOrder::BigEndian => bytes.iter().fold(0, append),
            ByteOrder::LittleEndian => bytes.iter().rev().fold(0, append),
        }
    }
}

impl Family {
    /// What plugins and `Describe` call it.
    pub const fn name(self) -> &'static str {
        self.0.name
    }

    /// The size of one word of the state: 4 or 8.
    pub const fn word_bytes(self) -> usize {
        self.0.encoding.word_bytes
    }

    /// The size of one block. It need not be a power of two.
    #[inline]
    pub const fn block_bytes(self) -> usize {
        self.0.block_bytes
    }

    /// The words of a state that count.
    #[inline]
    pub const fn state_words(self) -> usize {
        self.0.state_words
    }

    /// The size of an encoded state.
    pub const fn state_bytes(self) -> usize {
        self.state_words() * self.word_bytes()
    }

    /// How many of the last bytes of a message of this size must wait for more data, or for its end.
    /// That is its partial block, or for some families even a full one.
    #[inline]
    pub fn held_bytes(self, size_bytes: u64) -> usize {
        let block_bytes = self.block_bytes() as u64;
        // A division costs a short message several percent.
        let partial = match block_bytes.is_power_of_two() {
            true => size_bytes & (block_bytes - 1),
            false => size_bytes % block_bytes,
        };
        match partial == 0 && size_bytes > 0 && self.0.holds_last_block {
            true => self.block_bytes(),
            false => partial as usize,
        }
    }

    /// For the data that ends a message: returns its whole blocks, and leaves in `tail` the padded
    /// ones that follow them.
    #[inline]
    pub fn split_padded<'a>(
        self,
        bytes_before: u64,
        data: &'a [u8],
        tail: &mut PaddedTail,
    ) -> &'a [u8] {
        let (blocks, rest) = data.split_at(data.len() - self.held_bytes(data.len() as u64));
        (self.0.pad)(tail, rest, u128::from(bytes_before) + data.len() as u128);
        blocks
    }

    /// A state as checkpoints and plugins have it.
    pub fn encode(self, state: &State) -> Vec<u8> {
        let mut bytes = vec![0; self.state_bytes()];
        self.0.encoding.write(state, &mut bytes);
        bytes
    }

    /// The reverse of [`encode`](Self::encode). `None` if the length is wrong.
    pub fn decode(self, bytes: &[u8]) -> Option<State> {
        let mut state = State::zeroed(self.state_words());
        for (word, bytes) in state.iter_mut().zip(bytes.chunks(self.word_bytes())) {
            *word = self.0.encoding.read_word(bytes);
        }
        (bytes.len() == self.state_bytes()).then_some(state)
    }
}

impl PartialEq for Family {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Family {}

impl Hash for Family {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

impl fmt::Debug for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, rest) = self.name().split_at(1);
        write!(f, "{}{rest}", first.to_ascii_uppercase())
    }
}

/// The last one or two blocks of a message: the end of its data, and its padding.
#[derive(Clone)]
pub struct PaddedTail {
    bytes: [u8; Self::CAPACITY],
    len: usize,
}

impl PaddedTail {
    const CAPACITY: usize = 256;

    /// No blocks at all.
    pub const EMPTY: Self = Self {
        bytes: [0; Self::CAPACITY],
        len: 0,
    };

    /// Whole blocks.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Becomes `rest` and then zeros, `len` bytes in all, for the family to mark.
    #[inline]
    pub(crate) fn fill(&mut self, rest: &[u8], len: usize) -> &mut [u8] {
        self.bytes.fill(0);
        self.bytes[..rest.len()].copy_from_slice(rest);
        self.len = len;
        &mut self.bytes[..len]
    }

    /// Merkle and Damgård's padding: a one bit, zeros, and the encoded length.
    #[inline]
    pub(crate) fn fill_with_length(&mut self, rest: &[u8], block_bytes: usize, length: &[u8]) {
        let fits = rest.len() + length.len() < block_bytes;
        let len = block_bytes * if fits { 1 } else { 2 };
        let blocks = self.fill(rest, len);
        blocks[rest.len()] = 0x80;
        blocks[len - length.len()..].copy_from_slice(length);
    }
}
