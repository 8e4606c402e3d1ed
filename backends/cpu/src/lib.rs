//! The CPU backend: SHA-512 on SIMD lanes, one message to a lane.
//!
//! There are three layers. [`CpuBackend`] picks a kernel, `lanes` keeps that kernel's lanes
//! filled from a list of jobs, and `kernels` know only states and whole blocks.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

mod backend;
#[cfg(feature = "std")]
mod calibrate;
mod kernels;
mod lanes;
mod select;
mod sha256;

pub use backend::CpuBackend;
pub use select::{KERNEL_NAMES, KernelError};
