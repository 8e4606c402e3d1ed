//! The load generator behind `hashlane bench`. It is not a public interface; its JSON is.
//!
//! A [`Plan`] becomes cases. Each gets a `workload` whose right answers are known beforehand,
//! `drive` runs that against a server, and `sweep` gathers the runs into a [`Report`].

mod algorithms;
mod call;
mod counters;
mod drive;
mod gate;
mod local;
mod message;
mod objects;
mod oracle;
mod pace;
mod plan;
pub mod present;
mod replicas;
mod report;
mod saturate;
mod schedule;
mod sizes;
mod summary;
mod survey;
mod sweep;
mod tally;
mod target;
mod thread_time;
mod timeline;
mod upload;
mod warnings;
mod workload;

pub use algorithms::CallAlgorithms;
pub use gate::Gate;
pub use objects::MirroredSource;
use plan::Case;
pub use plan::{CallKind, Load, Plan};
pub use report::Report;
pub use schedule::Stage;
pub use sizes::Sizes;
pub use sweep::{SweepProgress, sweep};
pub use target::TargetServer;
