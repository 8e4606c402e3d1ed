//! Kernels for `Keccak-f[1600]`, the permutation of SHA-3 and SHAKE.
//!
//! A block is as long as the rate. Each kernel passes the rate at run time to one function, so
//! that its rounds are compiled once for all rates.

mod absorb;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod bmi;
mod portable;
mod rounds;

use hashlane_hashes::{Family, families::keccak::*};

use crate::{features::InstructionSet, group::Group};

/// Families of one rate share lanes.
pub(super) fn groups(instructions: InstructionSet) -> [Group; 5] {
    [
        group::<144>(instructions, &[SHA3_224]),
        group::<136>(instructions, &[SHA3_256, SHAKE256, KECCAK_256]),
        group::<104>(instructions, &[SHA3_384]),
        group::<72>(instructions, &[SHA3_512, KECCAK_512]),
        group::<168>(instructions, &[SHAKE128]),
    ]
}

fn group<const RATE: usize>(instructions: InstructionSet, families: &[Family]) -> Group {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => {
            Group::new::<_, 25, RATE>(families, "avx512", avx512::OneLane(token))
                .with::<_, 8, 25, RATE>("avx512", avx512::EightLanes(token))
                .with::<_, 4, 25, RATE>("avx512", avx512::FourLanes(token))
        }
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => {
            Group::new::<_, 25, RATE>(families, "bmi", bmi::OneLane(token))
                .with::<_, 4, 25, RATE>("avx2", avx2::FourLanes(token))
        }
        _ => Group::new::<_, 25, RATE>(families, "portable", portable::OneLane),
    }
}
