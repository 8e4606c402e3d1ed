//! What a hash is, and the contract that every backend keeps.
//!
//! A [`Family`] is a compression function or permutation with its block size and padding, and one
//! file in [`families`] defines it. An [`Algorithm`] is a row of the registry: a family, an initial
//! state, an output length and names. A backend sees only [`Job`]s, so one kernel or circuit serves
//! a whole family.
//!
//! The crate needs no operating system, so the conformance suite also runs on a bare emulator.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

mod algorithm;
mod backend;
#[cfg(feature = "candidates")]
#[path = "../../backends/candidates/families/mod.rs"]
mod candidates;
pub mod compact_constants;
pub mod conformance;
mod digest;
pub mod families;
mod family;
mod job;
mod names;
pub mod reference;
mod registry;
mod row;
mod state;

pub use algorithm::Algorithm;
pub use backend::{Backend, BackendInfo, FamilySupport, RunCost, run_rows_as_jobs};
pub use digest::Digest;
pub use family::{Family, PaddedTail};
pub use job::{Cancellation, Fault, Job};
pub use names::{Quoted, UnknownAlgorithm};
pub use registry::REGISTRY;
pub use row::{Row, Strength};
pub use state::State;
