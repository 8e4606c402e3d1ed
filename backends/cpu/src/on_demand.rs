//! The CPU backend of a command, which seldom needs more than one family and may have little to do.

use std::sync::OnceLock;

use hashlane_hashes::{
    Algorithm, Backend, BackendInfo, Family, FamilySupport, Fault, Job, RunCost,
};

use crate::{
    backend::{CpuBackend, info_of},
    calibrate::choose_kernels,
    kernels::Kernels,
    select::{self, KernelError},
    stitch::are_one_of_each,
};

/// As [`CpuBackend`], but each kernel is timed and tested when it is first needed. If it does not
/// give the known answers then, every job that needs it fails.
pub struct OnDemandCpu {
    info: BackendInfo,
    /// For each group, its single-stream kernel.
    singles: Vec<Part>,
    /// For each group, all its kernels.
    with_lanes: Vec<Part>,
    /// The smaller sets come first.
    stitches: Vec<Part>,
}

/// A backend for a few families.
struct Part {
    families: Vec<Family>,
    has_lanes: bool,
    /// It holds `None` if a kernel was wrong.
    backend: OnceLock<Option<CpuBackend>>,
}

impl Part {
    fn new(families: &[Family], has_lanes: bool) -> Self {
        Self {
            families: families.into(),
            has_lanes,
            backend: OnceLock::new(),
        }
    }

    fn choose(&self, kernels: &mut Kernels) {
        let Kernels { groups, stitches } = kernels;
        groups.retain(|group| self.families.contains(&group.families[0]));
        stitches.retain(|stitch| stitch.is_among(&self.families));
        if !self.has_lanes {
            groups.iter_mut().for_each(|group| group.wide.clear());
        }
        choose_kernels(kernels);
    }
}

impl OnDemandCpu {
    /// Takes the same names as [`CpuBackend::new`].
    pub fn new(kernel: &str) -> Result<Self, KernelError> {
        let (name, instructions) = select::by_name(kernel)?;
        let kernels = Kernels::all(instructions);
        let parts = |has_lanes| {
            let groups = kernels.groups.iter();
            groups.map(move |group| Part::new(&group.families, has_lanes))
        };
        let stitches = kernels.stitches.iter();
        Ok(Self {
            info: info_of(name, &kernels),
            singles: parts(false).collect(),
            with_lanes: parts(true).collect(),
            stitches: stitches.map(|of| Part::new(&of.families, false)).collect(),
        })
    }

    fn started<'a>(&self, part: &'a Part) -> Option<&'a CpuBackend> {
        let start = || CpuBackend::start(&self.info.kernel, |kernels| part.choose(kernels)).ok();
        part.backend.get_or_init(start).as_ref()
    }

    fn run_on(&self, part: &Part, jobs: &mut [Job<'_>]) {
        match self.started(part) {
            Some(backend) => drop(backend.run(jobs)),
            None => {
                for job in jobs {
                    job.fault = Some(Fault::WrongAnswer);
                }
            }
        }
    }

    fn part_for(&self, family: Family, job_count: usize) -> &Part {
        let parts = match job_count {
            0 | 1 => &self.singles,
            _ => &self.with_lanes,
        };
        &parts[self.group_of(family)]
    }

    fn group_of(&self, family: Family) -> usize {
        let support = self.info.support(family);
        support.expect("the CPU has every family").group
    }
}

impl Backend for OnDemandCpu {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        let mut stitches = self.stitches.iter();
        if let Some(part) = stitches.find(|part| are_one_of_each(jobs, &part.families)) {
            self.run_on(part, jobs);
            return RunCost::default();
        }
        let share_lanes = |one: &Job<'_>, next: &Job<'_>| {
            one.family == next.family || self.group_of(one.family) == self.group_of(next.family)
        };
        for jobs in jobs.chunk_by_mut(share_lanes) {
            self.run_on(self.part_for(jobs[0].family, jobs.len()), jobs);
        }
        RunCost::default()
    }

    fn run_rows(
        &self,
        algorithm: Algorithm,
        rows: &[&[u8]],
        digests: &mut [u8],
    ) -> Result<(), Fault> {
        let started = self.started(self.part_for(algorithm.family(), rows.len()));
        let backend = started.ok_or(Fault::WrongAnswer)?;
        backend.run_rows(algorithm, rows, digests)
    }

    fn measured_support(&self, family: Family) -> Option<&FamilySupport> {
        let started = self.started(&self.with_lanes[self.group_of(family)]);
        started.map_or(&self.info, Backend::info).support(family)
    }

    fn stitches(&self, among: &[Family]) -> Vec<Vec<Family>> {
        let fits = |part: &&Part| part.families.iter().all(|own| among.contains(own));
        let largest = self.stitches.iter().rfind(fits);
        let started = largest.and_then(|part| self.started(part));
        started.map_or(Vec::new(), |backend| backend.stitches(among))
    }
}
