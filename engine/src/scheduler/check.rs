//! The cross-check: a trusted backend recomputes another's jobs before they count.

use std::sync::Arc;

use hashlane_hashes::{Backend, Fault, Job, RunCost};

use crate::Meter;

pub(crate) struct Checker {
    pub backend: Arc<dyn Backend>,
    pub meter: Arc<dyn Meter>,
}

impl Checker {
    /// Runs the jobs on `suspect`. One that it gets wrong is left with [`Fault::Mismatch`] and
    /// the checker's state.
    pub fn run(&self, suspect: &dyn Backend, jobs: &mut [Job<'_>]) -> RunCost {
        let mut trusted = jobs.to_vec();
        let comparisons: Vec<_> = jobs
            .iter()
            .map(|job| suspect.info().comparison(job))
            .collect();
        let usage = suspect.run(jobs);
        self.backend.run(&mut trusted);
        for ((job, trusted), is_same) in jobs.iter_mut().zip(trusted).zip(comparisons) {
            // A result that could not be checked does not count either.
            job.fault = job.fault.or(trusted.fault);
            if job.fault.is_none() && !is_same(&job.state, &trusted.state) {
                job.state = trusted.state;
                job.fault = Some(Fault::Mismatch);
            }
        }
        usage
    }
}
