//! Kernels for SHA-256.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
#[cfg(target_arch = "x86_64")]
mod rounds;
#[cfg(target_arch = "x86_64")]
pub(super) mod sha_ni;

use hashlane_hashes::families::sha2::SHA256;

#[cfg(target_arch = "x86_64")]
use crate::features::{Avx2, ShaNi};
use crate::{features::InstructionSet, group::Group};

pub(super) fn group(instructions: InstructionSet) -> Group {
    let alone = Group::new(&[SHA256], "sha2 crate", portable::OneLane);
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => with_narrower(
            alone.with("avx512", avx512::SixteenLanes(token)),
            token.avx2(),
        ),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => with_narrower(alone, token),
        _ => alone,
    }
}

#[cfg(target_arch = "x86_64")]
fn with_narrower(group: Group, token: Avx2) -> Group {
    let group = group.with("avx2", avx2::EightLanes(token));
    match ShaNi::detect() {
        Some(token) => group.with("sha-ni", sha_ni::TwoLanes(token)),
        None => group,
    }
}
