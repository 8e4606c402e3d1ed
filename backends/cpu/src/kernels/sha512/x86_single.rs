//! One message on x86: rounds on the integer units, the schedule on the vector units.
//!
//! A block's schedule depends on nothing but the block. So four consecutive blocks go through the
//! four AVX2 lanes, interleaved with the rounds of the four blocks before them. That loop needs all
//! fifteen integer registers, which the compiler does not manage without spills, hence assembly.

use core::{
    arch::naked_asm,
    mem::{MaybeUninit, offset_of},
};

use hashlane_hashes::families::sha2::ROUND_CONSTANTS;

use super::{
    avx2_rounds::ROTATE_ONE_BYTE,
    rounds::{self, Block, Lanes, Schedule},
    ymm::Ymm,
};

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(super) fn compress(state: &mut [u64; 8], blocks: &[Block]) {
    let (fours, rest) = blocks.as_chunks::<4>();
    if !fours.is_empty() {
        compress_in_fours(state, fours);
    }
    if !rest.is_empty() {
        rounds::compress_scalar(state, rest);
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn compress_in_fours(state: &mut [u64; 8], fours: &[[Block; 4]]) {
    let mut current = &mut FourBlocks::new();
    let mut next = &mut FourBlocks::new();
    current.expand(&fours[0]);
    for index in 0..fours.len() {
        // After the last four blocks, the vector units expand the same ones again for nobody.
        next.load(fours.get(index + 1).unwrap_or(&fours[index]));
        // SAFETY: all inputs of `current` are set, and sixteen words of `next`.
        unsafe { run_and_expand(state, current, next) };
        (current, next) = (next, current);
    }
}

/// Four consecutive blocks, one in each lane.
#[repr(C)]
pub(crate) struct FourBlocks {
    /// Each round's constant plus its message word.
    inputs: [MaybeUninit<Ymm>; 80],
    schedule: Schedule<Ymm>,
}

impl FourBlocks {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            inputs: [const { MaybeUninit::uninit() }; 80],
            schedule: Schedule::new(),
        }
    }

    /// Gives each round's input for each of the blocks.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    pub fn expand(&mut self, blocks: &[Block; 4]) -> &[[u64; 4]; 80] {
        self.load(blocks);
        for t in 16..80 {
            // SAFETY: `load` set sixteen words, and this loop the others before `t`.
            let words = unsafe { self.schedule.extend(t) };
            self.set_input(t, words);
        }
        // SAFETY: all eighty are set, and each is four words.
        unsafe { &*self.inputs.as_ptr().cast() }
    }

    #[inline(always)]
    fn load(&mut self, blocks: &[Block; 4]) {
        for pair in 0..8 {
            let [even, odd] = self.schedule.load_pair(&blocks.each_ref(), pair);
            self.set_input(2 * pair, even);
            self.set_input(2 * pair + 1, odd);
        }
    }

    #[inline(always)]
    fn set_input(&mut self, t: usize, words: Ymm) {
        self.inputs[t].write(words.add(Ymm::splat(ROUND_CONSTANTS[t])));
    }
}

static CONSTANTS: [u64; 80] = ROUND_CONSTANTS;

/// Round `step` of eight. `bc` holds b ^ c; `ab` receives a ^ b, which is the next round's b ^ c.
/// As in `avx2_rounds`, the order is the fastest that a search found, with the gaps for `expand`.
#[rustfmt::skip]
macro_rules! round {
    ($step:literal: $a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt, $bc:tt $ab:tt $(, $part:tt)?) => { concat!(
        op!(andn rax, $e, $g),
        $(expand!($part, 0),)?
        op!(add $h, [rsi + 32 * $step]),
        op!(rorx rbx, $e, 14),
        op!(rorx $ab, $e, 41),
        $(expand!($part, 1),)?
        op!(add $h, rax),
        op!(mov rax, $f),
        op!(and rax, $e),
        op!(xor rbx, $ab),
        op!(add $h, rax),      // + Ch(e, f, g), in two disjoint halves
        op!(mov $ab, $b),
        op!(rorx rax, $e, 18),
        op!(xor $ab, $a),
        op!(xor rax, rbx),
        op!(and $bc, $ab),
        op!(rorx rbx, $a, 34),
        $(expand!($part, 2),)?
        op!(add $h, rax),      // + Σ1(e): T1
        op!(rorx rax, $a, 28),
        op!(xor rax, rbx),
        op!(xor $bc, $b),
        $(expand!($part, 3),)?
        op!(add $d, $h),       // the next e
        op!(rorx rbx, $a, 39),
        op!(xor rax, rbx),
        op!(add $h, $bc),      // + Maj(a, b, c)
        op!(add $h, rax),      // + Σ0(a): the next a
    )};
}

/// One schedule step, spread over the four gaps of four rounds. It makes word `rdi / 8` of `next`.
/// rbx is free in a round's first gap.
#[rustfmt::skip]
macro_rules! expand {
    (0, 0) => { "vmovdqa ymm0, [rbp + 4 * rdi + {words} - 32 * 15]\n" };
    (0, 1) => { "vpshufb ymm1, ymm0, ymm5\n" };
    (0, 2) => { "vpsrlq ymm2, ymm0, 1; vpxor ymm1, ymm1, ymm2; vpsllq ymm2, ymm0, 63\n" };
    (0, 3) => { "vpxor ymm1, ymm1, ymm2\n" };
    (1, 0) => { "vpsrlq ymm2, ymm0, 7\n" };
    (1, 1) => { "vmovdqa ymm0, [rbp + 4 * rdi + {words} - 32 * 2]\n" };
    (1, 2) => { "vpxor ymm1, ymm1, ymm2; vpsrlq ymm3, ymm0, 6; vpsrlq ymm2, ymm0, 19\n" };
    (1, 3) => { "vpaddq ymm1, ymm1, [rbp + 4 * rdi + {words} - 32 * 16]\n" };
    (2, 0) => { "lea rbx, [rip + {constants}]; vpbroadcastq ymm4, qword ptr [rbx + rdi]\n" };
    (2, 1) => { "vpxor ymm3, ymm3, ymm2\n" };
    (2, 2) => { "vpsllq ymm2, ymm0, 45; vpxor ymm3, ymm3, ymm2; vpsrlq ymm2, ymm0, 61\n" };
    (2, 3) => { "vpaddq ymm1, ymm1, [rbp + 4 * rdi + {words} - 32 * 7]\n" };
    (3, 0) => { "vpxor ymm3, ymm3, ymm2\n" };
    (3, 1) => { "vpsllq ymm2, ymm0, 3; vpxor ymm3, ymm3, ymm2\n" };
    (3, 2) => { "vpaddq ymm1, ymm1, ymm3; vmovdqa [rbp + 4 * rdi + {words}], ymm1; vpaddq ymm1, ymm1, ymm4\n" };
    (3, 3) => { "vmovdqa [rbp + 4 * rdi], ymm1; add edi, 8\n" };
}

/// Eight rounds, with the named parts of `expand` in them.
#[rustfmt::skip]
macro_rules! eight_rounds {
    ($($p0:tt $p1:tt $p2:tt $p3:tt)?) => { concat!(
        round!(0: r8 r9 r10 r11 r12 r13 r14 r15, rcx rdx $(, $p0)?),
        round!(1: r15 r8 r9 r10 r11 r12 r13 r14, rdx rcx $(, $p1)?),
        round!(2: r14 r15 r8 r9 r10 r11 r12 r13, rcx rdx $(, $p2)?),
        round!(3: r13 r14 r15 r8 r9 r10 r11 r12, rdx rcx $(, $p3)?),
        round!(4: r12 r13 r14 r15 r8 r9 r10 r11, rcx rdx $(, $p0)?),
        round!(5: r11 r12 r13 r14 r15 r8 r9 r10, rdx rcx $(, $p1)?),
        round!(6: r10 r11 r12 r13 r14 r15 r8 r9, rcx rdx $(, $p2)?),
        round!(7: r9 r10 r11 r12 r13 r14 r15 r8, rdx rcx $(, $p3)?),
        "add rsi, 32 * 8\n",
    )};
}

macro_rules! op {
    ($($token:tt)*) => { concat!(stringify!($($token)*), "\n") };
}

/// Runs the four blocks of `current` on `state`, and completes the schedule and inputs of `next`.
///
/// a to h live in r8 to r15. rsi points at the round's input, and rbp at `next`.
///
/// # Safety
/// The CPU has AVX2, BMI1 and BMI2. All inputs of `current` are set, and sixteen words of `next`.
#[unsafe(naked)]
unsafe extern "sysv64" fn run_and_expand(
    state: &mut [u64; 8],
    current: &FourBlocks,
    next: &mut FourBlocks,
) {
    naked_asm!(
        ".irp saved, rbx, rbp, r12, r13, r14, r15, rdi; push \\saved; .endr",
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15; mov r\\n, [rdi + 8 * \\n - 64]; .endr",
        "vbroadcasti128 ymm5, [rip + {rotate_one_byte}]",
        "mov rbp, rdx",
        "mov edi, 8 * 16",
        "2:", // one block
        "mov rcx, r9",
        "xor rcx, r10",
        ".p2align 5",
        "3:", // 64 rounds and 16 schedule steps
        eight_rounds!(0 1 2 3),
        "test edi, 8 * 16 - 1",
        "jnz 3b",
        eight_rounds!(),
        eight_rounds!(),
        "mov rax, [rsp]",
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
        "add r\\n, [rax + 8 * \\n - 64]",
        "mov [rax + 8 * \\n - 64], r\\n",
        ".endr",
        "sub rsi, 32 * 80 - 8", // back to round 0, in the next lane
        "cmp edi, 8 * 80",
        "jne 2b",
        ".irp saved, rdi, r15, r14, r13, r12, rbp, rbx; pop \\saved; .endr",
        "ret",
        words = const offset_of!(FourBlocks, schedule),
        constants = sym CONSTANTS,
        rotate_one_byte = sym ROTATE_ONE_BYTE,
    )
}
