//! Hashes many files side by side, and reads checksum lists. It prints nothing.
//!
//! Jobs come from a [`Walk`], or from a [`list`] by way of [`verify`]. [`hash_files`] reads the files
//! on many threads, and gives the results in order. [`ObjectHasher`] has a source read them instead.
//! Every function blocks its thread.

pub mod audit;
mod batch;
mod dialect;
mod exclude;
mod files;
mod input;
mod job;
mod limits;
pub mod list;
mod objects;
pub mod ordered;
mod session;
pub mod text;
pub mod verify;
mod walk;

pub use dialect::Dialect;
pub use exclude::{Exclusions, Pattern};
pub use files::{Event, Settings, hash_files};
pub use input::{Input, is_standard_stream, reads_terminal};
pub use job::{Job, MAX_ALGORITHMS, Step, Sums};
pub use limits::spare_descriptors;
pub use objects::{Argument, ObjectHasher, Root};
pub use session::{FileResult, Session};
pub use walk::{Found, Walk, output_file};
