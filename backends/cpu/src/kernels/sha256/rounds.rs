//! The SHA-256 rounds of FIPS 180-4, written once for a word of any number of messages.

use hashlane_hashes::families::sha2;

use crate::kernels::words32::lanes::{ByteOrder, Lanes, Rounds, unroll};

pub(super) struct Sha256;

impl Rounds<8> for Sha256 {
    const BYTE_ORDER: ByteOrder = ByteOrder::Big;

    #[inline(always)]
    fn run<L: Lanes>(
        mut state: [L; 8],
        block: impl Fn(usize) -> L,
        mut interleaved: impl FnMut(usize),
    ) -> [L; 8] {
        let mut schedule = [L::splat(0); 16];
        unroll!(T in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => schedule[T] = block(T));
        let groups: &[[u32; 16]] = ROUND_CONSTANTS.as_chunks().0;
        for constants in &groups[..3] {
            unroll!(T in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
                state = round(state, schedule[T], constants[T]);
                schedule[T] = word_sixteen_rounds_later(&schedule, T)
            });
        }
        // These rounds extend no schedule, so they have room for other work.
        unroll!(T in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
            interleaved(T);
            state = round(state, schedule[T], groups[3][T])
        });
        state
    }
}

/// `schedule` holds the words of rounds `t` to `t + 15`, each at its round modulo 16.
#[inline(always)]
fn word_sixteen_rounds_later<L: Lanes>(schedule: &[L; 16], t: usize) -> L {
    schedule[t]
        .add(small_sigma(schedule[(t + 1) % 16], [7, 18, 3]))
        .add(schedule[(t + 9) % 16])
        .add(small_sigma(schedule[(t + 14) % 16], [17, 19, 10]))
}

#[inline(always)]
fn round<L: Lanes>([a, b, c, d, e, f, g, h]: [L; 8], word: L, constant: u32) -> [L; 8] {
    // Only `a` and `e` come from the round before, so all that does without them is summed first.
    let early = h.add(word).add(L::splat(constant)).opaque();
    let first = early
        .add(e.choose(f, g))
        .add(big_sigma(e, [6, 11, 25]))
        .opaque();
    let second = big_sigma(a, [2, 13, 22]).add(a.majority(b, c));
    [first.add(second), a, b, c, d.add(first), e, f, g]
}

#[inline(always)]
fn big_sigma<L: Lanes>(word: L, [first, second, third]: [u32; 3]) -> L {
    word.rotate_right(first)
        .xor_both(word.rotate_right(second), word.rotate_right(third))
}

#[inline(always)]
fn small_sigma<L: Lanes>(word: L, [first, second, shift]: [u32; 3]) -> L {
    word.rotate_right(first)
        .xor_both(word.rotate_right(second), word.shift_right(shift))
}

/// The upper halves of the first 64 round constants of SHA-512.
pub(super) const ROUND_CONSTANTS: [u32; 64] = {
    let mut constants = [0; 64];
    let mut round = 0;
    while round < 64 {
        constants[round] = (sha2::ROUND_CONSTANTS[round] >> 32) as u32;
        round += 1;
    }
    constants
};
