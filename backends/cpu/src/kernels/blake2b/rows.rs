//! Compresses whole blocks of one message, with a row of its 4 × 4 matrix in each register.

use hashlane_hashes::families::blake2b::{IV, SIGMA};

use super::{
    rounds::{COUNT, LENGTH, ROTATIONS, count_block, mix, unroll},
    wide::Transfer,
};

/// Four words of one message.
pub(super) trait Row: Transfer<4> {
    /// Lane `i` takes the word of lane `(i + count) % 4`.
    fn rotate_lanes(self, count: usize) -> Self;
    /// The words of `block` at these indices.
    fn gather(block: &[u8; 128], indices: [usize; 4]) -> Self;
}

#[inline(always)]
pub(super) fn compress<R: Row>(state: &mut [u64; 10], blocks: &[[u8; 128]]) {
    let halves = state.as_chunks().0;
    let initial = IV.as_chunks().0;
    let mut low = R::from_words(halves[0]);
    let mut high = R::from_words(halves[1]);
    let mut count = state[COUNT];
    let length = state[LENGTH];
    for block in blocks {
        let final_flag = count_block(&mut count, length);
        let position = R::from_words([count, 0, final_flag, 0]);
        let mut rows = [
            low,
            high,
            R::from_words(initial[0]),
            R::from_words(initial[1]).xor(position),
        ];
        unroll!(ROUND in [0 1 2 3 4 5 6 7 8 9 10 11] {
            rows = round(rows, block, &SIGMA[ROUND % 10]);
        });
        let [a, b, c, d] = rows;
        low = low.xor(c).opaque().xor(a);
        high = high.xor(d).opaque().xor(b);
    }
    state[..4].copy_from_slice(&low.to_words());
    state[4..8].copy_from_slice(&high.to_words());
    state[COUNT] = count;
}

#[inline(always)]
fn round<R: Row>(mut rows: [R; 4], block: &[u8; 128], order: &[usize; 16]) -> [R; 4] {
    unroll!(HALF in [0 1] {
        let indices = [order[HALF], order[2 + HALF], order[4 + HALF], order[6 + HALF]];
        rows = mix(rows, R::gather(block, indices), ROTATIONS[HALF]);
    });
    // Row `b` is the last to be ready, so the other three move to line the diagonals up with it.
    // That leaves the last diagonal in the first lane.
    let [a, b, c, d] = rows;
    rows = [a.rotate_lanes(3), b, c.rotate_lanes(1), d.rotate_lanes(2)];
    unroll!(HALF in [0 1] {
        let indices = [order[14 + HALF], order[8 + HALF], order[10 + HALF], order[12 + HALF]];
        rows = mix(rows, R::gather(block, indices), ROTATIONS[HALF]);
    });
    let [a, b, c, d] = rows;
    [a.rotate_lanes(1), b, c.rotate_lanes(3), d.rotate_lanes(2)]
}
