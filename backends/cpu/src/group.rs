//! The kernels of families that can share lanes, behind one interface.

use alloc::{boxed::Box, vec::Vec};

use hashlane_hashes::{Algorithm, Family, Job};

use crate::{
    kernel::{Single, Wide},
    lanes::{self, Word},
    rows,
};

/// A single-stream kernel needs a run-up, so on jobs this short full lanes always beat it.
const SHORT_JOB_BYTES: usize = 1024;

/// Takes the jobs, the fewest that it should run, and what runs the others.
type RunWide = dyn Fn(&mut [Job<'_>], usize, &dyn Fn(&mut [Job<'_>])) + Send + Sync;
/// Takes rows and the room for their digests, and returns the places of those that it has left.
type RunRows = dyn Fn(Algorithm, &[&[u8]], &mut [u8]) -> Vec<usize> + Send + Sync;
type RunSingle = dyn Fn(&mut [Job<'_>]) + Send + Sync;

pub(crate) struct Group {
    pub families: Vec<Family>,
    pub single_name: &'static str,
    pub single: Box<RunSingle>,
    /// Each hands the jobs that are too few for it to the next, and the last to `single`.
    pub wide: Vec<WideKernel>,
}

pub(crate) struct WideKernel {
    pub name: &'static str,
    pub lanes: usize,
    /// The fewest jobs that are worth running on it.
    pub break_even: usize,
    pub run: Box<RunWide>,
    pub run_rows: Box<RunRows>,
}

impl Group {
    pub fn new<W: Word, const WORDS: usize, const BLOCK: usize>(
        families: &[Family],
        name: &'static str,
        kernel: impl Single<W, WORDS, BLOCK>,
    ) -> Self {
        assert!(families.iter().all(|family| family.block_bytes() == BLOCK));
        Self {
            families: families.into(),
            single_name: name,
            single: Box::new(move |jobs| lanes::run_single(kernel, jobs)),
            wide: Vec::new(),
        }
    }

    /// For a family whose library takes a whole job, and has no lanes for several.
    pub fn of_library(family: Family, name: &'static str, run: fn(&mut Job<'_>)) -> Self {
        Self {
            families: [family].into(),
            single_name: name,
            single: Box::new(move |jobs| jobs.iter_mut().for_each(run)),
            wide: Vec::new(),
        }
    }

    /// Adds a kernel with lanes. The likeliest to be fastest comes first.
    pub fn with<W: Word, const LANES: usize, const WORDS: usize, const BLOCK: usize>(
        mut self,
        name: &'static str,
        kernel: impl Wide<W, LANES, WORDS, BLOCK>,
    ) -> Self {
        assert_eq!(self.families[0].block_bytes(), BLOCK);
        self.wide.push(WideKernel {
            name,
            lanes: LANES,
            break_even: LANES,
            run: Box::new(move |jobs, fewest, rest| lanes::run_wide(kernel, jobs, fewest, rest)),
            run_rows: Box::new(move |algorithm, rows, digests| {
                rows::run(kernel, algorithm, rows, digests)
            }),
        });
        self
    }

    pub fn run(&self, jobs: &mut [Job<'_>]) {
        self.run_on(&self.wide, jobs);
    }

    fn run_on(&self, wide: &[WideKernel], jobs: &mut [Job<'_>]) {
        let [kernel, narrower @ ..] = wide else {
            return (self.single)(jobs);
        };
        let are_short = || jobs.iter().all(|job| job.data.len() <= SHORT_JOB_BYTES);
        let fewest = match kernel.break_even > kernel.lanes && are_short() {
            true => kernel.lanes,
            false => kernel.break_even,
        };
        if jobs.len() < fewest {
            return self.run_on(narrower, jobs);
        }
        (kernel.run)(jobs, fewest, &|rest| self.run_on(narrower, rest));
    }
}
