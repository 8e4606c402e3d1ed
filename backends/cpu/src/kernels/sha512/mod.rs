//! SHA-512's compression function.

#[cfg(target_arch = "aarch64")]
mod armv8;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_rounds;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod avx512_narrow;
mod interleaved;
mod portable;
mod rounds;
#[cfg(target_arch = "x86_64")]
mod ternary;
#[cfg(target_arch = "x86_64")]
pub(super) mod x86_single;
#[cfg(target_arch = "x86_64")]
mod ymm;

use hashlane_hashes::families::sha2::SHA512;

use crate::{features::InstructionSet, group::Group};

/// One round of one message, given the sum of its constant and its message word.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn scalar_round(working: [u64; 8], input: u64) -> [u64; 8] {
    rounds::round(working, input)
}

pub(super) fn group(instructions: InstructionSet) -> Group {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => Group::new(&[SHA512], "avx2", avx2::Kernel(token.avx2()))
            .with("avx512", avx512::Kernel(token))
            .with("avx512", avx512_narrow::Kernel(token)),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => {
            Group::new(&[SHA512], "avx2", avx2::Kernel(token)).with("avx2", avx2::Kernel(token))
        }
        #[cfg(target_arch = "aarch64")]
        InstructionSet::Armv8(token) => {
            let name = "armv8-sha512";
            let kernel = armv8::Kernel(token);
            Group::new(&[SHA512], name, kernel).with(name, kernel)
        }
        InstructionSet::Portable => {
            Group::new(&[SHA512], "portable", portable::Kernel).with("portable", portable::Kernel)
        }
    }
}
