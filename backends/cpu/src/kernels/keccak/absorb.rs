//! Absorbs whole blocks into the state of one message, or into the states of `N`.

use super::rounds::{self, Lanes};

/// Moves words between memory and `N` lanes.
#[cfg(target_arch = "x86_64")]
pub(super) trait Transfer<const N: usize>: Lanes {
    fn from_words(words: [u64; N]) -> Self;
    fn to_words(self) -> [u64; N];
    /// Transposes two neighbouring words of each message.
    fn from_pairs(pairs: [&[WordBytes; 2]; N]) -> [Self; 2];
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn wide<L: Transfer<N>, const N: usize>(states: &mut [[u64; N]; 25], blocks: Blocks<N>) {
    let Blocks {
        mut messages,
        words_per_block,
    } = blocks;
    // With one length for all messages, one bounds check serves them all.
    let length = messages[0].len();
    for message in &mut messages {
        *message = &message[..length];
    }
    let mut state = [L::splat(0); 25];
    for (word, words) in state.iter_mut().zip(&*states) {
        *word = L::from_words(*words);
    }
    let mut start = 0;
    while start < length {
        let (pairs, odd_word) = state[..words_per_block].as_chunks_mut();
        for [first, second] in pairs {
            let input = load_pair::<L, N>(&messages, start);
            *first = first.xor(input[0]);
            *second = second.xor(input[1]);
            start += 2;
        }
        if let [last] = odd_word {
            // This pair starts a word early, so that it ends within the block.
            *last = last.xor(load_pair::<L, N>(&messages, start - 1)[1]);
            start += 1;
        }
        rounds::permute(&mut state);
    }
    for (words, word) in states.iter_mut().zip(&state) {
        *words = word.to_words();
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn load_pair<L: Transfer<N>, const N: usize>(messages: &[&[WordBytes]; N], start: usize) -> [L; 2] {
    let mut pairs = [&[[0; 8]; 2]; N];
    for (pair, message) in pairs.iter_mut().zip(messages) {
        *pair = &message[start..start + 2].as_chunks().0[0];
    }
    L::from_pairs(pairs)
}

/// A word as it lies in a message: little-endian, at any alignment.
pub(super) type WordBytes = [u8; 8];

/// The blocks of `N` messages, with the rate as a value and no longer as part of the type.
pub(super) struct Blocks<'a, const N: usize> {
    pub messages: [&'a [WordBytes]; N],
    pub words_per_block: usize,
}

impl<'a, const N: usize> Blocks<'a, N> {
    #[inline(always)]
    pub fn new<const RATE: usize>(blocks: [&'a [[u8; RATE]]; N]) -> Self {
        // Lanes load words in pairs, so a block has at least two.
        const { assert!(RATE.is_multiple_of(8) && 16 <= RATE && RATE <= 200) };
        Self {
            messages: blocks.map(|blocks| blocks.as_flattened().as_chunks().0),
            words_per_block: RATE / 8,
        }
    }
}

/// Every lane holds the same message, and `first_lane` reads it back.
#[inline(always)]
pub(super) fn single<L: Lanes>(
    words: &mut [u64; 25],
    blocks: Blocks<1>,
    first_lane: impl Fn(L) -> u64,
) {
    let mut state = [L::splat(0); 25];
    for (word, &value) in state.iter_mut().zip(&*words) {
        *word = L::splat(value);
    }
    for block in blocks.messages[0].chunks_exact(blocks.words_per_block) {
        // A loop over all 25 words is unrolled, so the state can stay in registers between blocks.
        for (index, word) in state.iter_mut().enumerate() {
            if let Some(&input) = block.get(index) {
                *word = word.xor(L::splat(u64::from_le_bytes(input)));
            }
        }
        rounds::permute(&mut state);
    }
    for (value, &word) in words.iter_mut().zip(&state) {
        *value = first_lane(word);
    }
}
