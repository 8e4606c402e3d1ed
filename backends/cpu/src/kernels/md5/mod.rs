//! Kernels for MD5.
//!
//! Each step waits for the one before it, so one register leaves most of the processor idle. The
//! widest kernels interleave two, and the narrower ones finish sooner when messages are few.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
pub(super) mod rounds;

use hashlane_hashes::families::md5::MD5;

use crate::{features::InstructionSet, group::Group};

pub(super) fn group(instructions: InstructionSet) -> Group {
    let alone = Group::new(&[MD5], "portable", portable::OneLane);
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => alone
            .with("avx512", avx512::ThirtyTwoLanes(token))
            .with("avx512", avx512::SixteenLanes(token))
            .with("avx512", avx512::EightLanes(token)),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => alone
            .with("avx2", avx2::SixteenLanes(token))
            .with("avx2", avx2::EightLanes(token)),
        _ => alone,
    }
}
