//! Turns requests into jobs, and keeps the lanes of each backend full.
//!
//! An [`Engine`] routes a request to a backend. A [`Stream`] cuts its data into whole blocks and
//! appends them to a task. That backend's scheduler then advances many tasks side by side.
//! The futures here run on any executor, and dropping one cancels its work.

mod batch;
mod blocks;
mod engine;
mod error;
mod meter;
mod outcome;
mod scheduler;
mod status;
mod stream;
mod task;

pub use engine::{AUTO, Config, Engine, MissingBackend};
pub use error::{Error, ErrorKind};
pub use meter::Meter;
pub use outcome::{Hashed, HashedBatch, Receipt};
pub use status::BackendStatus;
pub use stream::Stream;
