//! The CPU backend: hashes on SIMD lanes, one message to a lane.
//!
//! There are three layers. [`CpuBackend`] picks each family's kernels, `lanes` keeps a kernel's
//! lanes filled from a list of jobs, or `rows` from short messages, and `kernels` know only states
//! and whole blocks.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

mod backend;
#[cfg(feature = "std")]
mod calibrate;
mod features;
mod group;
mod kernel;
mod kernels;
mod lanes;
#[cfg(feature = "std")]
mod on_demand;
mod rows;
mod select;
mod stitch;

pub use backend::CpuBackend;
#[cfg(feature = "std")]
pub use on_demand::OnDemandCpu;
pub use select::{KERNEL_NAMES, KernelError};
