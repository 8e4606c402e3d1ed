//! The one adapter for every device behind `include/hashlane_plugin.h`, loaded or linked in.
//!
//! A call into a plugin may never return, so callers make none. [`PluginBackend`] copies its jobs
//! into a `batch` and watches it, while a `thread` of its own feeds that batch to the `device`.

mod abi;
mod backend;
mod batch;
mod capabilities;
mod device;
mod error;
mod library;
mod raw_job;
mod thread;

pub use abi::{EntryFunction, PluginTable};
pub use backend::{CircuitFigures, PluginBackend};
pub use capabilities::check_name;
pub use error::PluginError;
