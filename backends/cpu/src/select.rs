//! Finds an instruction set by its name, and checks that this processor has it.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use hashlane_hashes::{Quoted, conformance::Failure};

use crate::features::{self, InstructionSet};

/// Every set of kernels, for any processor, the most preferred first.
pub const KERNEL_NAMES: [&str; 4] = ["avx512", "avx2", "armv8-sha512", "portable"];

/// Why the CPU backend did not start.
#[derive(Debug, thiserror::Error)]
pub enum KernelError {
    /// No kernel has this name.
    #[error("unknown kernel {0}; choose auto, {choices}", choices = KERNEL_NAMES.join(", "))]
    Unknown(String),
    /// The processor lacks the kernel's instructions.
    #[error("this CPU cannot run the {name} kernel; it can run {}", supported().join(", "))]
    Unsupported {
        /// The kernel.
        name: &'static str,
    },
    /// The kernel computes wrong digests here.
    #[error("the {name} kernel failed its known-answer test: {failure}")]
    Wrong {
        /// The kernel.
        name: &'static str,
        /// What it got wrong.
        failure: Failure,
    },
}

/// The instruction set that `--kernel` names, with its canonical name.
pub(crate) fn by_name(name: &str) -> Result<(&'static str, InstructionSet), KernelError> {
    let name = match name.eq_ignore_ascii_case("auto") {
        true => supported()[0],
        false => KERNEL_NAMES
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name))
            .ok_or_else(|| KernelError::Unknown(Quoted(name).to_string()))?,
    };
    Ok((name, detect(name).ok_or(KernelError::Unsupported { name })?))
}

fn supported() -> Vec<&'static str> {
    let runs = |name: &&'static str| detect(name).is_some();
    KERNEL_NAMES.into_iter().filter(runs).collect()
}

fn detect(name: &str) -> Option<InstructionSet> {
    match name {
        #[cfg(target_arch = "x86_64")]
        "avx512" => features::Avx512::detect().map(InstructionSet::Avx512),
        #[cfg(target_arch = "x86_64")]
        "avx2" => features::Avx2::detect().map(InstructionSet::Avx2),
        #[cfg(target_arch = "aarch64")]
        "armv8-sha512" => features::Armv8::detect().map(InstructionSet::Armv8),
        "portable" => Some(InstructionSet::Portable),
        _ => None,
    }
}
