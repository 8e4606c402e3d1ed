//! One module for each family, with one file for each instruction set.

mod blake2b;
mod blake3;
mod crc;
mod keccak;
mod md5;
mod sha1;
mod sha256;
mod sha512;
#[cfg(target_arch = "x86_64")]
mod stitched;
mod words32;

use alloc::vec::Vec;

use hashlane_hashes::{Family, Job, reference};

#[cfg(target_arch = "x86_64")]
use crate::features::ShaNi;
use crate::{features::InstructionSet, group::Group, stitch::Stitch};

/// The kernels that a backend may choose from, or has chosen.
pub(crate) struct Kernels {
    pub groups: Vec<Group>,
    /// The smaller sets come first.
    pub stitches: Vec<Stitch>,
}

impl Kernels {
    pub fn all(instructions: InstructionSet) -> Self {
        Self {
            groups: groups(instructions),
            stitches: stitches(instructions).unwrap_or_default(),
        }
    }
}

fn stitches(instructions: InstructionSet) -> Option<Vec<Stitch>> {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512(token) => Some(stitched::stitches(token.avx2(), ShaNi::detect()?)),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2(token) => Some(stitched::stitches(token, ShaNi::detect()?)),
        _ => None,
    }
}

/// Every family's kernels for these instructions. The default algorithm's come first. A family
/// that has none runs as its reference.
fn groups(instructions: InstructionSet) -> Vec<Group> {
    let mut groups = Vec::from([sha512::group(instructions), sha256::group(instructions)]);
    groups.extend(keccak::groups(instructions));
    groups.extend([sha1::group, md5::group, blake2b::group].map(|group| group(instructions)));
    groups.push(blake3::group());
    groups.extend(crc::groups());
    for family in Family::all() {
        if !groups.iter().any(|group| group.families.contains(&family)) {
            let run = |job: &mut Job<'_>| job.state = reference::run(job);
            groups.push(Group::of_library(family, "reference", run));
        }
    }
    groups
}
