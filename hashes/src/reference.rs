//! Each family's slow and plain implementation, which is the oracle for every backend.

use crate::{algorithm::Algorithm, digest::Digest, family::ReferenceInput, job::Job, state::State};

/// Hashes a whole message.
pub fn hash(algorithm: Algorithm, message: &[u8]) -> Digest {
    algorithm.digest_of(&run(&Job::whole(algorithm, message)))
}

/// The state that a backend must give for `job`.
pub fn run(job: &Job<'_>) -> State {
    let mut state = job.state.clone();
    let input = ReferenceInput {
        bytes_before: job.bytes_before,
        data: job.data,
        last: job.last,
    };
    (job.family.0.reference)(&mut state[..job.family.state_words()], input);
    state
}
