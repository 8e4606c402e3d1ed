//! Compresses whole blocks of `N` messages, one in each lane.

use super::rounds::{self, COUNT, LENGTH, Lanes, count_block};

/// Moves words between memory and `N` lanes.
pub(super) trait Transfer<const N: usize>: Lanes {
    fn from_words(words: [u64; N]) -> Self;
    fn to_words(self) -> [u64; N];
    /// Transposes words `2 * pair` and `2 * pair + 1` of each block.
    fn from_pairs(blocks: &[&[u8; 128]; N], pair: usize) -> [Self; 2];
}

#[inline(always)]
pub(super) fn compress<L: Transfer<N>, const N: usize>(
    states: &mut [[u64; N]; 10],
    mut messages: [&[[u8; 128]]; N],
) {
    // With one length for all messages, one bounds check serves them all.
    let block_count = messages[0].len();
    for message in &mut messages {
        *message = &message[..block_count];
    }
    let mut chain = [L::splat(0); 8];
    for (word, words) in chain.iter_mut().zip(&*states) {
        *word = L::from_words(*words);
    }
    let mut counts = states[COUNT];
    let lengths = states[LENGTH];
    for index in 0..block_count {
        let mut blocks = [&[0; 128]; N];
        for (block, message) in blocks.iter_mut().zip(&messages) {
            *block = &message[index];
        }
        let mut final_flags = [0; N];
        for lane in 0..N {
            final_flags[lane] = count_block(&mut counts[lane], lengths[lane]);
        }
        let mut pairs = [[L::splat(0); 2]; 8];
        for (pair, words) in pairs.iter_mut().enumerate() {
            *words = L::from_pairs(&blocks, pair);
        }
        let words = pairs.as_flattened();
        rounds::compress(
            &mut chain,
            |index| words[index],
            L::from_words(counts),
            L::from_words(final_flags),
        );
    }
    for (words, word) in states.iter_mut().zip(&chain) {
        *words = word.to_words();
    }
    states[COUNT] = counts;
}
