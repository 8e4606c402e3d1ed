//! The rounds of the AVX2 kernel, in assembly, because their order is worth 4%.
//!
//! Only two of the four vector pipes shift, and a compiler groups the shifts. This order is the
//! fastest that simulated annealing found on a Zen 3. Any order that keeps the dependencies is right.

use core::{
    arch::{asm, x86_64::__m256i},
    hint::black_box,
    ptr,
};

use hashlane_hashes::families::sha2::ROUND_CONSTANTS;

use super::{
    rounds::{Rounds, Schedule, eight_times},
    ymm::Ymm,
};

#[repr(align(32))]
pub(super) struct Aligned<T>(T);

/// Each in all four lanes, so that adding it takes one instruction.
static CONSTANTS: Aligned<[[u64; 4]; 80]> = {
    let mut table = [[0; 4]; 80];
    let mut t = 0;
    while t < 80 {
        table[t] = [ROUND_CONSTANTS[t]; 4];
        t += 1;
    }
    Aligned(table)
};

pub(super) static ROTATE_ONE_BYTE: Aligned<[[u8; 16]; 2]> =
    Aligned([[1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8]; 2]);

/// a to h, and b ^ c, which the round before computed as its a ^ b.
type Working = [__m256i; 9];

impl Rounds for Ymm {
    #[inline(always)]
    unsafe fn run(working: [Self; 8], schedule: &mut Schedule<Self>) -> [Self; 8] {
        let [a, b, c, d, e, f, g, h] = working;
        let mut working = [a.0, b.0, c.0, d.0, e.0, f.0, g.0, h.0, b.xor(c).0];
        let words = ptr::from_mut(schedule).cast::<Self>();
        let at = |group: usize| {
            (
                words.wrapping_add(8 * group),
                CONSTANTS.0.as_ptr().wrapping_add(8 * group),
            )
        };
        // Unrolled, these loops would overflow the cache of decoded instructions.
        for (w, k) in (0..black_box(8)).map(at) {
            // SAFETY: sixteen words were given, and each of rounds 0 to 63 sets the next.
            eight_times!(STEP => { working = unsafe { round_and_extend::<STEP>(working, w, k) }; });
        }
        for (w, k) in (8..black_box(10)).map(at) {
            // SAFETY: all eighty words are set by now.
            eight_times!(STEP => { working = unsafe { round::<STEP>(working, w, k) }; });
        }
        let [a, b, c, d, e, f, g, h, _] = working;
        [
            Self(a),
            Self(b),
            Self(c),
            Self(d),
            Self(e),
            Self(f),
            Self(g),
            Self(h),
        ]
    }
}

/// Defines round `STEP` of the eight whose words start at `w`, and whose constants start at `k`.
/// `p` to `u` are scratch.
///
/// # Safety
/// The CPU has AVX2. The words that the round reads are set, and any that it writes is in bounds.
macro_rules! round {
    ($name:ident $(with $symbol:ident = $table:ident)? { $($line:literal,)+ }) => {
        #[inline]
        #[target_feature(enable = "avx2")]
        unsafe fn $name<const STEP: usize>(working: Working, w: *mut Ymm, k: *const [u64; 4]) -> Working {
            let [a, b, c, mut d, e, f, g, mut h, bc] = working;
            let ab;
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    $($line,)+
                    a = in(ymm_reg) a, b = in(ymm_reg) b, d = inout(ymm_reg) d,
                    e = in(ymm_reg) e, f = in(ymm_reg) f, g = in(ymm_reg) g, h = inout(ymm_reg) h,
                    bc = inout(ymm_reg) bc => _, ab = out(ymm_reg) ab,
                    p = out(ymm_reg) _, q = out(ymm_reg) _, r = out(ymm_reg) _,
                    s = out(ymm_reg) _, t = out(ymm_reg) _, u = out(ymm_reg) _,
                    w = in(reg) w, k = in(reg) k, step = const STEP, $($symbol = sym $table,)?
                    options(nostack, preserves_flags),
                );
            }
            [h, a, b, c, d, e, f, g, ab]
        }
    };
}

// It also sets the word sixteen ahead.
round!(round_and_extend with rotate_one_byte = ROTATE_ONE_BYTE {
    "vpsllq  {p}, {e}, 23",
    "vmovdqa {q}, [{w} + 32 * ({step} + 1)]",
    "vpshufb {r}, {q}, [rip + {rotate_one_byte}]",
    "vpsllq  {s}, {e}, 46",
    "vpxor   {p}, {p}, {s}",
    "vpsrlq  {s}, {q}, 7",
    "vpsrlq  {t}, {e}, 18",
    "vpsrlq  {u}, {e}, 41",
    "vpxor   {p}, {p}, {t}",
    "vpsrlq  {t}, {q}, 1",
    "vpsllq  {q}, {q}, 63",
    "vpxor   {r}, {r}, {s}",
    "vpxor   {t}, {t}, {q}",
    "vpsrlq  {q}, {e}, 14",
    "vpsrlq  {s}, {a}, 28",
    "vpaddq  {h}, {h}, [{w} + 32 * {step}]",
    "vpaddq  {h}, {h}, [{k} + 32 * {step}]",
    "vpxor   {u}, {u}, {p}",
    "vpxor   {q}, {q}, {u}",
    "vpxor   {p}, {f}, {g}",
    "vpand   {p}, {p}, {e}",
    "vpxor   {p}, {p}, {g}",
    "vpaddq  {h}, {h}, {p}",                             // + Ch(e, f, g)
    "vpsllq  {p}, {e}, 50",
    "vpxor   {q}, {q}, {p}",
    "vpsrlq  {p}, {a}, 39",
    "vpsllq  {u}, {a}, 25",
    "vpaddq  {h}, {h}, {q}",                             // + Σ1(e): T1
    "vpxor   {s}, {s}, {p}",
    "vpxor   {r}, {r}, {t}",                             // σ0
    "vmovdqa {p}, [{w} + 32 * ({step} + 14)]",
    "vpsllq  {q}, {a}, 36",
    "vpxor   {u}, {u}, {s}",
    "vpsrlq  {s}, {p}, 6",
    "vpsllq  {t}, {a}, 30",
    "vpxor   {q}, {q}, {u}",
    "vpxor   {t}, {t}, {q}",
    "vpsllq  {q}, {p}, 3",
    "vpsrlq  {u}, {p}, 19",
    "vpxor   {s}, {s}, {q}",
    "vpsrlq  {q}, {a}, 34",
    "vpxor   {t}, {t}, {q}",
    "vpsrlq  {q}, {p}, 61",
    "vpxor   {u}, {u}, {s}",
    "vpsllq  {p}, {p}, 45",
    "vpaddq  {r}, {r}, [{w} + 32 * {step}]",
    "vpaddq  {r}, {r}, [{w} + 32 * ({step} + 9)]",
    "vpaddq  {d}, {d}, {h}",                             // the next e
    "vpxor   {ab}, {a}, {b}",
    "vpxor   {q}, {q}, {u}",
    "vpand   {bc}, {bc}, {ab}",
    "vpxor   {bc}, {bc}, {b}",
    "vpaddq  {h}, {h}, {bc}",                            // + Maj(a, b, c)
    "vpxor   {p}, {p}, {q}",
    "vpaddq  {r}, {r}, {p}",                             // + σ1
    "vmovdqa [{w} + 32 * ({step} + 16)], {r}",
    "vpaddq  {h}, {h}, {t}",                             // + Σ0(a): the next a
});

round!(round {
    "vpsrlq  {p}, {e}, 14",
    "vpsllq  {q}, {e}, 50",
    "vpsllq  {r}, {e}, 23",
    "vpsrlq  {s}, {e}, 18",
    "vpxor   {p}, {p}, {q}",
    "vpsllq  {q}, {e}, 46",
    "vpsrlq  {t}, {e}, 41",
    "vpxor   {r}, {r}, {s}",
    "vpxor   {p}, {p}, {q}",
    "vpsllq  {q}, {a}, 30",
    "vpaddq  {h}, {h}, [{k} + 32 * {step}]",
    "vpaddq  {h}, {h}, [{w} + 32 * {step}]",
    "vpxor   {s}, {f}, {g}",
    "vpsrlq  {u}, {a}, 34",
    "vpxor   {t}, {t}, {r}",
    "vpand   {s}, {s}, {e}",
    "vpsrlq  {r}, {a}, 39",
    "vpxor   {s}, {s}, {g}",
    "vpxor   {p}, {p}, {t}",
    "vpaddq  {h}, {h}, {s}",                             // + Ch(e, f, g)
    "vpsllq  {s}, {a}, 25",
    "vpxor   {q}, {q}, {u}",
    "vpxor   {ab}, {a}, {b}",
    "vpaddq  {h}, {h}, {p}",                             // + Σ1(e): T1
    "vpand   {bc}, {bc}, {ab}",
    "vpxor   {r}, {r}, {s}",
    "vpxor   {bc}, {bc}, {b}",
    "vpsllq  {p}, {a}, 36",
    "vpaddq  {d}, {d}, {h}",                             // the next e
    "vpxor   {q}, {q}, {r}",
    "vpaddq  {h}, {h}, {bc}",                            // + Maj(a, b, c)
    "vpsrlq  {r}, {a}, 28",
    "vpxor   {p}, {p}, {q}",
    "vpxor   {r}, {r}, {p}",
    "vpaddq  {h}, {h}, {r}",                             // + Σ0(a): the next a
});
