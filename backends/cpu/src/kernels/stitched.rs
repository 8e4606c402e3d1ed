//! MD5 in one loop with SHA-1, SHA-256 and SHA-512, or with some of them.
//!
//! Each step of MD5 waits for the one before it, which leaves most of the processor idle. The SHA
//! instructions and SHA-512's rounds run in those gaps. The SHA instructions are slow next to AVX
//! code, so SHA-512's schedule is made apart, for four blocks at a time.

use alloc::{boxed::Box, vec::Vec};
use core::arch::asm;

use hashlane_hashes::{
    Family, Job,
    families::{
        md5::MD5,
        sha1::SHA1,
        sha2::{SHA256, SHA512},
    },
};

use super::{
    md5, sha1, sha256,
    sha512::{scalar_round, x86_single::FourBlocks},
    words32::{blocks::Block, lanes::unroll},
};
use crate::{
    features::{Avx2, ShaNi},
    lanes::{load, store},
    stitch::{Stitch, UNIT_BYTES},
};

/// The smaller sets come first.
pub(super) fn stitches(avx2: Avx2, sha_ni: ShaNi) -> Vec<Stitch> {
    Vec::from([
        stitch::<true, false, false>(avx2, sha_ni),
        stitch::<false, true, false>(avx2, sha_ni),
        stitch::<false, false, true>(avx2, sha_ni),
        stitch::<true, true, false>(avx2, sha_ni),
        stitch::<false, true, true>(avx2, sha_ni),
        stitch::<true, true, true>(avx2, sha_ni),
    ])
}

fn stitch<const HAS_SHA1: bool, const HAS_SHA256: bool, const HAS_SHA512: bool>(
    _: Avx2,
    _: ShaNi,
) -> Stitch {
    let others = [(SHA1, HAS_SHA1), (SHA256, HAS_SHA256), (SHA512, HAS_SHA512)];
    let others = others.into_iter().filter(|&(_, is_in)| is_in);
    let others = others.map(|(family, _)| family);
    Stitch {
        families: [MD5].into_iter().chain(others).collect(),
        compress: Box::new(|jobs, units| {
            // SAFETY: the tokens prove the features.
            unsafe { compress::<HAS_SHA1, HAS_SHA256, HAS_SHA512>(jobs, units) }
        }),
    }
}

/// One message's state, and the data that is to go into it.
struct Strand<'a, Word, const WORDS: usize> {
    words: [Word; WORDS],
    units: &'a [[u8; UNIT_BYTES]],
}

impl<'a, Word: crate::lanes::Word, const WORDS: usize> Strand<'a, Word, WORDS> {
    /// It is empty if no job has the family.
    fn of(family: Family, jobs: &[Job<'a>]) -> Self {
        let job = jobs.iter().find(|job| job.family == family);
        Self {
            words: job.map_or([Word::default(); WORDS], load),
            units: job.map_or(&[], |job| job.data.as_chunks().0),
        }
    }

    #[inline(always)]
    fn block(&self, unit: usize, index: usize) -> &'a Block {
        &self.units[unit].as_chunks().0[index]
    }
}

fn put<Word: crate::lanes::Word, const WORDS: usize>(
    family: Family,
    words: [Word; WORDS],
    jobs: &mut [Job<'_>],
) {
    if let Some(job) = jobs.iter_mut().find(|job| job.family == family) {
        store(job, words);
    }
}

/// # Safety
/// The processor has AVX2 too.
#[target_feature(enable = "sha,sse4.1,ssse3,bmi1,bmi2")]
unsafe fn compress<const HAS_SHA1: bool, const HAS_SHA256: bool, const HAS_SHA512: bool>(
    jobs: &mut [Job<'_>],
    units: usize,
) {
    let of_md5 = Strand::<u32, 4>::of(MD5, jobs);
    let of_sha1 = Strand::<u32, 5>::of(SHA1, jobs);
    let of_sha256 = Strand::<u32, 8>::of(SHA256, jobs);
    let of_sha512 = Strand::<u64, 8>::of(SHA512, jobs);
    let mut md5_state = of_md5.words;
    let mut sha1_state = sha1::sha_ni::State::of(of_sha1.words);
    let mut sha256_state = sha256::sha_ni::State::of(of_sha256.words);
    let mut sha512_state = of_sha512.words;
    let mut sha512 = sha512_state;
    let mut schedules = FourBlocks::new();

    for unit in 0..units {
        let mut sha512_inputs = &[[0; 4]; 80];
        if HAS_SHA512 {
            let blocks = &of_sha512.units[unit].as_chunks().0.as_chunks().0[0];
            // SAFETY: the caller's promise.
            sha512_inputs = unsafe { schedules.expand(blocks) };
        }
        // A pass has one block of each of the others, and half a block of SHA-512.
        for pass in 0..UNIT_BYTES / size_of::<Block>() {
            let md5_block = of_md5.block(unit, pass);
            let md5_word = |index: usize| u32::from_le_bytes(md5_block.as_chunks().0[index]);
            let mut md5 = md5_state;
            let mut sha1 = match HAS_SHA1 {
                true => sha1_state.begin(of_sha1.block(unit, pass)),
                false => sha1::sha_ni::Working::IDLE,
            };
            let mut sha256 = match HAS_SHA256 {
                true => sha256_state.begin(of_sha256.block(unit, pass)),
                false => sha256::sha_ni::Working::IDLE,
            };
            let half: &[[u64; 4]; 40] = &sha512_inputs.as_chunks().0[pass % 2];

            // Each of MD5's 64 steps is followed by what has come due of the others' rounds.
            unroll!(ROUND in [0 1 2 3] => {
                unroll!(STEP in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
                    md5 = md5::rounds::step::<u32, ROUND>(md5, &md5_word, STEP);
                    if HAS_SHA256 && STEP.is_multiple_of(4) {
                        sha256.four_rounds::<{ 4 * ROUND + STEP / 4 }>();
                    }
                    if HAS_SHA1 && STEP % 3 == 2 {
                        sha1.four_rounds::<{ 5 * ROUND + STEP / 3 }, { ROUND as i32 }>();
                    }
                    if HAS_SHA512 && (STEP + 1) * 5 / 8 != STEP * 5 / 8 {
                        sha512 = scalar_round(sha512, half[10 * ROUND + STEP * 5 / 8][pass / 2]);
                        // Left to itself, the compiler sorts the two hashes apart again.
                        sha512[0] = in_order(sha512[0]);
                        sha512[4] = in_order(sha512[4]);
                        md5[1] = in_order(md5[1].into()) as u32;
                    }
                })
            });

            for (word, addend) in md5_state.iter_mut().zip(md5) {
                *word = word.wrapping_add(addend);
            }
            sha1_state.end(sha1);
            sha256_state.end(sha256);
            if HAS_SHA512 && pass % 2 == 1 {
                for (word, addend) in sha512_state.iter_mut().zip(sha512) {
                    *word = word.wrapping_add(addend);
                }
                sha512 = sha512_state;
            }
        }
    }
    put(MD5, md5_state, jobs);
    put(SHA1, sha1_state.words(), jobs);
    put(SHA256, sha256_state.words(), jobs);
    put(SHA512, sha512_state, jobs);
}

/// The same value. The compiler keeps these calls in order, and so the work that leads to each.
#[inline(always)]
fn in_order(mut value: u64) -> u64 {
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {} */", inout(reg) value, options(nomem, nostack, preserves_flags)) };
    value
}
