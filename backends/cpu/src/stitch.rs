//! A kernel that takes one message through each of several families in one loop.

use alloc::{boxed::Box, vec::Vec};

use hashlane_hashes::{Family, Job};

/// What a stitched kernel takes of each message at a time: whole blocks of every family.
pub(crate) const UNIT_BYTES: usize = 512;

/// Advances each job's state by so many units from the start of its data.
type Compress = dyn Fn(&mut [Job<'_>], usize) + Send + Sync;

pub(crate) struct Stitch {
    /// None of them holds its last block back.
    pub families: Vec<Family>,
    pub compress: Box<Compress>,
}

/// Whether the jobs are exactly one of each family.
pub(crate) fn are_one_of_each(jobs: &[Job<'_>], families: &[Family]) -> bool {
    let has_job = |&family: &Family| jobs.iter().any(|job| job.family == family);
    jobs.len() == families.len() && families.iter().all(has_job)
}

impl Stitch {
    pub fn is_among(&self, families: &[Family]) -> bool {
        self.families.iter().all(|own| families.contains(own))
    }

    /// The jobs go together as far as the shortest, and `run_rest` finishes each.
    pub fn run(&self, jobs: &mut [Job<'_>], run_rest: impl Fn(&mut [Job<'_>])) {
        let shortest = jobs.iter().map(|job| job.data.len()).min();
        let units = shortest.unwrap_or(0) / UNIT_BYTES;
        (self.compress)(jobs, units);
        for job in jobs {
            let mut rest = [job.clone()];
            rest[0].data = &job.data[units * UNIT_BYTES..];
            rest[0].bytes_before += (units * UNIT_BYTES) as u64;
            run_rest(&mut rest);
            let [rest] = rest;
            job.state = rest.state;
        }
    }
}
