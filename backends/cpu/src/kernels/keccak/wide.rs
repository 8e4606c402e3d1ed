//! Absorbs whole blocks of `N` messages into their states.

use super::{
    blocks::{Blocks, WordBytes},
    rounds::{self, Lanes},
};

/// Moves words between memory and `N` lanes.
pub(super) trait Transfer<const N: usize>: Lanes {
    fn from_words(words: [u64; N]) -> Self;
    fn to_words(self) -> [u64; N];
    /// Transposes two neighbouring words of each message.
    fn from_pairs(pairs: [&[WordBytes; 2]; N]) -> [Self; 2];
}

#[inline(always)]
pub(super) fn absorb<L: Transfer<N>, const N: usize>(
    states: &mut [[u64; N]; 25],
    blocks: Blocks<N>,
) {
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

#[inline(always)]
fn load_pair<L: Transfer<N>, const N: usize>(messages: &[&[WordBytes]; N], start: usize) -> [L; 2] {
    let mut pairs = [&[[0; 8]; 2]; N];
    for (pair, message) in pairs.iter_mut().zip(messages) {
        *pair = &message[start..start + 2].as_chunks().0[0];
    }
    L::from_pairs(pairs)
}
