//! The rounds of RFC 7693, written once for a word of any number of messages.

use hashlane_hashes::families::blake2b::{IV, SIGMA};

/// Words that take the same operations, one in each lane.
pub(super) trait Lanes: Copy {
    /// Whether all four columns take the first half of G before any takes the second.
    /// That keeps the vector pipes busy, but is slower in general registers.
    const INTERLEAVE: bool = true;

    fn splat(word: u64) -> Self;
    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `bits` is 16, 24, 32 or 63, and is a constant once the round is inlined.
    fn rotate_right(self, bits: u32) -> Self;
    /// The same value, hidden from the compiler so that it cannot reorder a sum across it.
    fn opaque(self) -> Self;
}

/// Repeats `$body`, written out so that every index is a constant.
macro_rules! unroll {
    ($index:ident in [$($each:literal)+] $body:block) => {
        $({
            const $index: usize = $each;
            $body
        })+
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use unroll;

/// The rotations in the first and the second half of the function G.
pub(super) const ROTATIONS: [[u32; 2]; 2] = [[32, 24], [16, 63]];

/// Half of the function G.
#[inline(always)]
pub(super) fn mix<L: Lanes>([a, b, c, d]: [L; 4], word: L, rotations: [u32; 2]) -> [L; 4] {
    // `b` is the last to be ready, so it is added last.
    let a = a.add(word).opaque().add(b);
    let d = d.xor(a).rotate_right(rotations[0]);
    let c = c.add(d);
    let b = b.xor(c).rotate_right(rotations[1]);
    [a, b, c, d]
}

/// The function F, for a counter whose high word is zero.
#[inline(always)]
pub(super) fn compress<L: Lanes>(
    chain: &mut [L; 8],
    message: impl Fn(usize) -> L,
    count: L,
    final_flag: L,
) {
    let mut v = [count; 16];
    for index in 0..8 {
        v[index] = chain[index];
        v[index + 8] = L::splat(IV[index]);
    }
    v[12] = v[12].xor(count);
    v[14] = v[14].xor(final_flag);
    unroll!(ROUND in [0 1 2 3 4 5 6 7 8 9 10 11] {
        round(&mut v, &message, &SIGMA[ROUND % 10]);
    });
    for index in 0..8 {
        chain[index] = chain[index].xor(v[index]).xor(v[index + 8]);
    }
}

#[inline(always)]
fn round<L: Lanes>(v: &mut [L; 16], message: &impl Fn(usize) -> L, order: &[usize; 16]) {
    unroll!(DIAGONAL in [0 1] {
        unroll!(STEP in [0 1 2 3 4 5 6 7] {
            let (a, half) = if L::INTERLEAVE { (STEP % 4, STEP / 4) } else { (STEP / 2, STEP % 2) };
            let b = 4 + (a + DIAGONAL) % 4;
            let c = 8 + (a + 2 * DIAGONAL) % 4;
            let d = 12 + (a + 3 * DIAGONAL) % 4;
            let word = message(order[8 * DIAGONAL + 2 * a + half]);
            [v[a], v[b], v[c], v[d]] = mix([v[a], v[b], v[c], v[d]], word, ROTATIONS[half]);
        });
    });
}

/// The state word that counts the message bytes before the next block.
pub(super) const COUNT: usize = 8;
/// The state word with the length of the whole message if these blocks end it,
/// and `u64::MAX` if not.
pub(super) const LENGTH: usize = 9;

/// Counts one more block without its padding. Returns the final flag: all ones, or zero.
#[inline(always)]
pub(super) fn count_block(count: &mut u64, length: u64) -> u64 {
    *count = count.saturating_add(128).min(length);
    if *count == length { u64::MAX } else { 0 }
}
