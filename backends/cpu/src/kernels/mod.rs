//! One module for each family, with one file for each instruction set.

mod blake2b;
mod blake3;
mod crc;
mod keccak;
mod md5;
mod sha1;
mod sha256;
mod sha512;
mod words32;

use alloc::vec::Vec;

use hashlane_hashes::{Family, Job, reference};

use crate::{features::InstructionSet, group::Group};

/// Every family's kernels for these instructions. The default algorithm's come first. A family
/// that has none runs as its reference.
pub(crate) fn groups(instructions: InstructionSet) -> Vec<Group> {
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
