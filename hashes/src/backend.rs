//! The contract between the engine and whatever computes hashes.

use alloc::{string::String, vec::Vec};

use crate::{
    algorithm::Algorithm,
    family::Family,
    job::{Fault, Job},
    state::State,
};

/// Something that advances hash states. It keeps nothing from one call to the next.
pub trait Backend: Send + Sync {
    /// What the backend is and can do.
    fn info(&self) -> &BackendInfo;

    /// Runs independent jobs, any number of them, and returns when each has a result or a fault.
    /// Neighbours of one [group](FamilySupport::group) may share lanes.
    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost;

    /// Hashes each row as a whole message, and fills `digests` with theirs, one after another.
    /// A backend may do that faster than a job for each row would be.
    fn run_rows(
        &self,
        algorithm: Algorithm,
        rows: &[&[u8]],
        digests: &mut [u8],
    ) -> Result<(), Fault> {
        run_rows_as_jobs(self, algorithm, rows, 0..rows.len(), digests)
    }

    /// How it runs many jobs of this family. A backend that measures a family only when it is
    /// first asked may have promised more lanes in its [`info`](Self::info).
    fn measured_support(&self, family: Family) -> Option<&FamilySupport> {
        self.info().support(family)
    }

    /// The sets among these families that it stitches, the largest first. A call with exactly one
    /// job of each family in a set is faster than those jobs are one after another.
    fn stitches(&self, _among: &[Family]) -> Vec<Vec<Family>> {
        Vec::new()
    }
}

/// Does the part of [`Backend::run_rows`] that concerns the rows at these places.
pub fn run_rows_as_jobs(
    backend: &(impl Backend + ?Sized),
    algorithm: Algorithm,
    rows: &[&[u8]],
    places: impl Iterator<Item = usize> + Clone,
    digests: &mut [u8],
) -> Result<(), Fault> {
    let job_at = |place: usize| Job::whole(algorithm, rows[place]);
    let mut jobs: Vec<_> = places.clone().map(job_at).collect();
    backend.run(&mut jobs);
    let size = algorithm.digest_bytes();
    for (place, job) in places.zip(&jobs) {
        job.fault.map_or(Ok(()), Err)?;
        algorithm.write_digest(&job.state, &mut digests[place * size..][..size]);
    }
    Ok(())
}

/// The fixed facts about a backend.
#[derive(Clone, Debug)]
pub struct BackendInfo {
    /// What requests call it.
    pub name: String,
    /// The kernels or circuits that do the work.
    pub kernel: String,
    /// The families that it takes jobs of: at least one, and its main one first.
    pub families: Vec<FamilySupport>,
    /// Whether it runs on the calling thread, so that each thread brings its own lanes.
    /// Otherwise it is one device, which one thread feeds.
    pub runs_on_caller: bool,
    /// Whether it is a model of hardware, and counts clock cycles.
    pub simulated: bool,
    /// For a model: what the real circuit would hash with full lanes, by place and route.
    pub projected_bytes_per_second: Option<f64>,
    /// If it cannot load a state: the only algorithms that it has. Each job is then a whole message
    /// of one of them, and only the digest in the resulting state counts.
    pub whole_messages: Option<Vec<Algorithm>>,
}

impl BackendInfo {
    /// How it runs this family, if it does.
    pub fn support(&self, family: Family) -> Option<&FamilySupport> {
        self.families
            .iter()
            .find(|support| support.family == family)
    }

    /// Whether it computes this algorithm.
    pub fn has(&self, algorithm: Algorithm) -> bool {
        match &self.whole_messages {
            Some(algorithms) => algorithms.contains(&algorithm),
            None => self.support(algorithm.family()).is_some(),
        }
    }

    /// For a backend of whole messages: the algorithm of a job that starts from `state`. Of those
    /// that differ only in where they cut the digest, it is the longest.
    pub fn whole_algorithm(&self, family: Family, state: &State) -> Option<Algorithm> {
        self.whole_messages
            .iter()
            .flatten()
            .copied()
            .filter(|algorithm| algorithm.family() == family && algorithm.first_state() == *state)
            .max_by_key(|algorithm| algorithm.digest_bytes())
    }

    /// What tells whether two results of this job, which has not run yet, are the same.
    pub fn comparison(&self, job: &Job<'_>) -> impl Fn(&State, &State) -> bool + use<> {
        let whole = self.whole_algorithm(job.family, &job.state);
        move |one, other| match whole {
            Some(algorithm) => algorithm.digest_of(one) == algorithm.digest_of(other),
            None => one == other,
        }
    }
}

/// How a backend runs one family.
#[derive(Clone, Debug)]
pub struct FamilySupport {
    /// The family.
    pub family: Family,
    /// The kernel or circuit.
    pub kernel: String,
    /// Families with the same number share lanes, and have equally many. The numbers start at 0.
    pub group: usize,
    /// How many jobs advance together.
    pub lanes: usize,
    /// With fewer jobs than this, running them together is no faster than one after another.
    pub break_even_lanes: usize,
    /// For a model: the clock rate of the real circuit, by place and route.
    pub projected_clock_hz: Option<f64>,
    /// For a model: the area of the real circuit, in four-input LUTs.
    pub area_luts: Option<u64>,
    /// For a model: the real circuit's flip-flops.
    pub flip_flops: Option<u64>,
    /// The chip, if those figures are from hashlane's own place and route.
    pub chip: Option<String>,
}

impl FamilySupport {
    /// In group 0, with lanes that always pay.
    pub fn new(family: Family, kernel: &str, lanes: usize) -> Self {
        Self {
            family,
            kernel: kernel.into(),
            group: 0,
            lanes,
            break_even_lanes: 1,
            projected_clock_hz: None,
            area_luts: None,
            flip_flops: None,
            chip: None,
        }
    }
}

/// What one call to [`Backend::run`] cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunCost {
    /// The clock cycles in which a simulated backend held any job, each counted once.
    pub busy_cycles: u64,
}
