//! What the name of a backend says about it.

use anyhow::{Result, ensure};
use hashlane_cpu::CpuBackend;
use hashlane_engine::AUTO;

/// No plugin may take these, whether or not this build has the backend.
const RESERVED_NAMES: [&str; 4] = [AUTO, CpuBackend::NAME, "fpga", "hls"];

pub fn is_reserved(name: &str) -> bool {
    RESERVED_NAMES.contains(&name)
}

pub fn check_not_reserved(name: &str) -> Result<()> {
    ensure!(!is_reserved(name), "the name {name} is reserved");
    Ok(())
}

pub fn is_variant(name: &str) -> bool {
    name.contains('/')
}

pub fn kernel_of(variant: &str) -> Option<&str> {
    variant.strip_prefix(CpuBackend::NAME)?.strip_prefix('/')
}
