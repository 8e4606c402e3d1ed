//! SHA-512's rounds and message schedule, over a lane type.
//!
//! Everything here is inlined into a kernel's entry point, and takes on its instruction set.

use core::mem::MaybeUninit;

use hashlane_hashes::families::sha2::ROUND_CONSTANTS;

pub(super) type Block = [u8; 128];

/// One 64-bit word from each of `WIDTH` independent messages.
pub(super) trait Lanes: Copy {
    const WIDTH: usize;

    fn splat(word: u64) -> Self;
    /// From the first `WIDTH` words.
    fn load(words: &[u64]) -> Self;
    fn store(self, words: &mut [u64]);
    /// Big-endian words `2 * pair` and `2 * pair + 1` of the first `WIDTH` blocks.
    fn load_word_pair(blocks: &[&Block], pair: usize) -> [Self; 2];

    fn add(self, other: Self) -> Self;
    fn small_sigma0(self) -> Self;
    fn small_sigma1(self) -> Self;
}

/// A lane type that can run a block.
pub(super) trait Rounds: Lanes {
    /// Runs the eighty rounds, and completes the schedule on the way.
    ///
    /// # Safety
    /// The first sixteen words of `schedule` must have been set.
    unsafe fn run(working: [Self; 8], schedule: &mut Schedule<Self>) -> [Self; 8];
}

/// With these, a lane type gets its rounds from here.
pub(super) trait RoundFunctions: Lanes {
    fn choose(e: Self, f: Self, g: Self) -> Self;
    fn majority(a: Self, b: Self, c: Self) -> Self;
    fn big_sigma0(self) -> Self;
    fn big_sigma1(self) -> Self;
}

/// Expands its body for 0 to 7. After eight rounds every working variable is back in its
/// register, and a loop of that size still fits the processor's cache of decoded instructions.
macro_rules! eight_times {
    ($index:ident => $body:block) => {
        eight_times!($index => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident => $body:block; $($value:literal)*) => {
        $({ const $index: usize = $value; $body })*
    };
}
#[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
pub(super) use eight_times;

/// One round, given the sum of its constant and its message word.
#[inline(always)]
pub(super) fn round<L: RoundFunctions>([a, b, c, d, e, f, g, h]: [L; 8], input: L) -> [L; 8] {
    let t1 = h.add(input).add(L::choose(e, f, g)).add(e.big_sigma1());
    let new_e = d.add(t1);
    let new_a = t1.add(L::majority(a, b, c)).add(a.big_sigma0());
    [new_a, a, b, c, new_e, e, f, g]
}

/// The message schedule of one block in each lane. It starts uninitialised, since clearing it
/// would cost a one-block message several percent.
#[repr(transparent)]
pub(super) struct Schedule<L>([MaybeUninit<L>; 80]);

impl<L: Lanes> Schedule<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; 80])
    }

    /// Sets words `2 * pair` and `2 * pair + 1`, and returns them.
    #[inline(always)]
    pub fn load_pair(&mut self, blocks: &[&Block], pair: usize) -> [L; 2] {
        let [even, odd] = L::load_word_pair(blocks, pair);
        self.0[2 * pair].write(even);
        self.0[2 * pair + 1].write(odd);
        [even, odd]
    }

    /// # Safety
    /// Word `t` must have been set.
    #[inline(always)]
    unsafe fn word(&self, t: usize) -> L {
        // SAFETY: the caller's promise.
        unsafe { self.0[t].assume_init() }
    }

    /// Sets word `t` from the sixteen before it, and returns it.
    ///
    /// # Safety
    /// Those sixteen must have been set.
    #[inline(always)]
    pub unsafe fn extend(&mut self, t: usize) -> L {
        // SAFETY: the caller's promise.
        let word = unsafe {
            self.word(t - 16)
                .add(self.word(t - 7))
                .add(self.word(t - 15).small_sigma0())
                .add(self.word(t - 2).small_sigma1())
        };
        *self.0[t].write(word)
    }
}

impl<L: RoundFunctions> Rounds for L {
    #[inline(always)]
    unsafe fn run(mut working: [L; 8], schedule: &mut Schedule<L>) -> [L; 8] {
        // The schedule runs sixteen words ahead, so that no round waits for it.
        for group in 0..8 {
            eight_times!(STEP => {
                let t = 8 * group + STEP;
                // SAFETY: words up to `t + 15` were given or set by earlier rounds.
                unsafe {
                    working = round(working, schedule.word(t).add(L::splat(ROUND_CONSTANTS[t])));
                    schedule.extend(t + 16);
                }
            });
        }
        for group in 8..10 {
            eight_times!(STEP => {
                let t = 8 * group + STEP;
                // SAFETY: all eighty words are set by now.
                let word = unsafe { schedule.word(t) };
                working = round(working, word.add(L::splat(ROUND_CONSTANTS[t])));
            });
        }
        working
    }
}

/// Advances `N` states, stored as `states[word][lane]`, each by equally many blocks.
#[inline(always)]
pub(super) fn compress<L: Rounds, const N: usize>(
    states: &mut [[u64; N]; 8],
    blocks: [&[Block]; N],
) {
    const { assert!(L::WIDTH == N) };
    let count = blocks[0].len();
    assert!(blocks.iter().all(|lane| lane.len() == count));

    let mut schedule = Schedule::<L>::new();
    let mut working = [L::splat(0); 8];
    eight_times!(WORD => { working[WORD] = L::load(&states[WORD]); });
    for (index, first) in blocks[0].iter().enumerate() {
        let mut current = [first; N];
        for (block, lane) in current.iter_mut().zip(blocks) {
            *block = &lane[index];
        }
        eight_times!(PAIR => { schedule.load_pair(&current, PAIR); });

        // SAFETY: those eight pairs are the sixteen words.
        working = unsafe { L::run(working, &mut schedule) };
        eight_times!(WORD => {
            working[WORD] = working[WORD].add(L::load(&states[WORD]));
            working[WORD].store(&mut states[WORD]);
        });
    }
}

/// Advances one state with plain integers.
#[inline(always)]
pub(super) fn compress_scalar(state: &mut [u64; 8], blocks: &[Block]) {
    let mut states = state.map(|word| [word]);
    compress::<u64, 1>(&mut states, [blocks]);
    *state = states.map(|[word]| word);
}
