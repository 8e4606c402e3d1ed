//! The rounds of RFC 1321, written once for a word of any number of messages.

use hashlane_hashes::families::md5::{SHIFTS, SINES};

use crate::kernels::words32::lanes::{ByteOrder, Lanes, Rounds, unroll};

pub(super) struct Md5;

impl Rounds<4> for Md5 {
    const BYTE_ORDER: ByteOrder = ByteOrder::Little;

    #[inline(always)]
    fn run<L: Lanes>(
        mut state: [L; 4],
        block: impl Fn(usize) -> L,
        mut interleaved: impl FnMut(usize),
    ) -> [L; 4] {
        unroll!(ROUND in [0 1 2 3] => {
            unroll!(STEP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
                if STEP.is_multiple_of(4) {
                    interleaved(4 * ROUND + STEP / 4);
                }
                state = step::<L, ROUND>(state, &block, STEP)
            })
        });
        state
    }
}

#[inline(always)]
pub(crate) fn step<L: Lanes, const ROUND: usize>(
    [a, b, c, d]: [L; 4],
    block: &impl Fn(usize) -> L,
    step: usize,
) -> [L; 4] {
    let word = block([step, 5 * step + 1, 3 * step + 5, 7 * step][ROUND] % 16);
    // The last round adds `c ^ (b | !d)`, which is `-1 - (c ^ (!b & d))`. That form needs no `not`.
    let constant = SINES[16 * ROUND + step].wrapping_sub(u32::from(ROUND == 3));
    // Only `b` comes from the step before, so all that does without it is summed first.
    let early = a.add(word).add(L::splat(constant)).opaque();
    let sum = match ROUND {
        0 => early.add(b.choose(c, d)),
        1 => early.add_chosen(d, b, c),
        2 => early.add(b.xor_both(c, d)),
        _ => early.sub(c.xor_and_not(b, d)),
    };
    [d, b.add(sum.rotate_left(SHIFTS[ROUND][step % 4])), b, c]
}
