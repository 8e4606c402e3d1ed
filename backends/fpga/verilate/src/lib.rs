//! Turns circuits into C++ with Verilator, and joins that to the driver in `cpp/`, behind the plugin
//! header. The build scripts of the simulated backends use it, and so does `hashlane model build`.

#[cfg(feature = "cargo")]
mod cargo;
mod catalog;
mod circuit;
mod description;
mod generate;

#[cfg(feature = "cargo")]
pub use cargo::build;
pub use catalog::{Catalog, DESCRIPTION_FILE};
pub use circuit::{CHIP, Circuit, Parameters, Placement, Projection, UserFiles};
pub use generate::{CXX_FLAGS, CircuitSet, Generated, MODEL_FLAGS, RTL_FOLDERS, Verilator};
