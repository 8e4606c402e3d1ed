use alloc::vec::Vec;
use core::cmp::Reverse;

use hashlane_hashes::{
    Algorithm, Backend, BackendInfo, Family, FamilySupport, Fault, Job, RunCost, conformance,
    run_rows_as_jobs,
};

use crate::{
    group::Group,
    kernels::Kernels,
    select::{self, KernelError},
    stitch::are_one_of_each,
};

/// Hashes on the calling thread. It exists only if its kernels gave the known answers.
pub struct CpuBackend {
    info: BackendInfo,
    kernels: Kernels,
}

impl CpuBackend {
    /// What requests call this backend.
    pub const NAME: &str = "cpu";

    /// Starts the kernels for the named instructions, or with `"auto"` for the best that this
    /// processor has. It measures which are fastest, and for how many jobs.
    #[cfg(feature = "std")]
    pub fn new(kernel: &str) -> Result<Self, KernelError> {
        Self::start(kernel, crate::calibrate::choose_kernels)
    }

    /// Gives it another name, so that it can run beside one with other kernels.
    pub fn renamed(mut self, name: &str) -> Self {
        self.info.name = name.into();
        self
    }

    /// Like `new`, but with a given threshold instead of a measured one.
    pub fn with_break_even(kernel: &str, break_even_lanes: usize) -> Result<Self, KernelError> {
        Self::with_candidate(kernel, break_even_lanes, 0)
    }

    /// As many backends as it takes to run every kernel that `new` could choose.
    pub fn every_candidate(
        kernel: &str,
        break_even_lanes: usize,
    ) -> Result<Vec<Self>, KernelError> {
        let groups = Kernels::all(select::by_name(kernel)?.1).groups;
        let count = groups
            .iter()
            .fold(1, |most, group| group.wide.len().max(most));
        let start = |index| Self::with_candidate(kernel, break_even_lanes, index);
        (0..count).map(start).collect()
    }

    fn with_candidate(kernel: &str, break_even: usize, index: usize) -> Result<Self, KernelError> {
        Self::start(kernel, |kernels| {
            for Group { wide, .. } in &mut kernels.groups {
                wide.drain(..index.min(wide.len()));
                wide.iter_mut()
                    .for_each(|kernel| kernel.break_even = break_even);
            }
        })
    }

    /// It has the families of the groups that `choose` leaves.
    pub(crate) fn start(
        kernel: &str,
        choose: impl FnOnce(&mut Kernels),
    ) -> Result<Self, KernelError> {
        let (name, instructions) = select::by_name(kernel)?;
        let mut kernels = Kernels::all(instructions);
        choose(&mut kernels);
        let backend = Self {
            info: info_of(name, &kernels),
            kernels,
        };
        conformance::known_answers(&backend)
            .map_err(|failure| KernelError::Wrong { name, failure })?;
        Ok(backend)
    }

    fn group_of(&self, family: Family) -> &Group {
        let support = self.info.support(family);
        &self.kernels.groups[support.expect("the CPU has every family").group]
    }

    fn run_in_groups(&self, mut jobs: &mut [Job<'_>]) {
        while let Some(first) = jobs.first() {
            let family = first.family;
            let group = self.group_of(family);
            let belongs =
                |job: &&Job<'_>| job.family == family || group.families.contains(&job.family);
            let count = jobs.iter().take_while(belongs).count();
            group.run(jobs.split_off_mut(..count).expect("they were counted"));
        }
    }
}

pub(crate) fn info_of(kernel: &str, kernels: &Kernels) -> BackendInfo {
    let groups = kernels.groups.iter().enumerate();
    BackendInfo {
        name: CpuBackend::NAME.into(),
        kernel: kernel.into(),
        families: groups.flat_map(supports).collect(),
        runs_on_caller: true,
        simulated: false,
        projected_bytes_per_second: None,
        whole_messages: None,
    }
}

fn supports((index, group): (usize, &Group)) -> impl Iterator<Item = FamilySupport> {
    let (kernel, lanes) = group
        .wide
        .first()
        .map_or((group.single_name, 1), |widest| (widest.name, widest.lanes));
    group.families.iter().map(move |&family| FamilySupport {
        group: index,
        break_even_lanes: group
            .wide
            .last()
            .map_or(1, |narrowest| narrowest.break_even),
        ..FamilySupport::new(family, kernel, lanes)
    })
}

impl Backend for CpuBackend {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        let mut stitches = self.kernels.stitches.iter();
        match stitches.find(|stitch| are_one_of_each(jobs, &stitch.families)) {
            Some(stitch) => stitch.run(jobs, |rest| self.run_in_groups(rest)),
            None => self.run_in_groups(jobs),
        }
        RunCost::default()
    }

    fn run_rows(
        &self,
        algorithm: Algorithm,
        rows: &[&[u8]],
        digests: &mut [u8],
    ) -> Result<(), Fault> {
        let widest = self.group_of(algorithm.family()).wide.first();
        let Some(kernel) = widest.filter(|kernel| rows.len() >= kernel.lanes) else {
            return run_rows_as_jobs(self, algorithm, rows, 0..rows.len(), digests);
        };
        let mut left = (kernel.run_rows)(algorithm, rows, digests);
        // With the short ones last, no lane is idle for long at the end.
        left.sort_unstable_by_key(|&place| Reverse(rows[place].len()));
        run_rows_as_jobs(self, algorithm, rows, left.into_iter(), digests)
    }

    fn stitches(&self, among: &[Family]) -> Vec<Vec<Family>> {
        let stitches = self.kernels.stitches.iter().rev();
        let fitting = stitches.filter(|stitch| stitch.is_among(among));
        fitting.map(|stitch| stitch.families.clone()).collect()
    }
}
