//! Kernels for BLAKE2b.
//!
//! State words 0 to 7 are the chaining value. `counter` describes words 8 and 9.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
mod rounds;
#[cfg(target_arch = "x86_64")]
mod rows;
#[cfg(target_arch = "x86_64")]
mod wide;
#[cfg(target_arch = "x86_64")]
mod ymm;

use hashlane_hashes::families::blake2b::BLAKE2B;

use crate::{features::InstructionSet, group::Group};

pub(super) fn group(instructions: InstructionSet) -> Group {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => Group::new(&[BLAKE2B], "avx512", avx512::OneLane(token))
            .with("avx512", avx512::EightLanes(token))
            .with("avx512", avx512::FourLanes(token)),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => Group::new(&[BLAKE2B], "avx2", avx2::OneLane(token))
            .with("avx2", avx2::FourLanes(token)),
        _ => Group::new(&[BLAKE2B], "portable", portable::OneLane),
    }
}
