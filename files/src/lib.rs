//! Hashes the objects of a source on an engine, side by side, and gives the results in order.
//!
//! `names` cuts a listing into groups. Each group's task hashes its small files in batches, and
//! starts a task for every other object. `readers` bounds how many read at once, and [`Job`] waits
//! for the tasks in order. It needs a Tokio runtime, and dropping it cancels them all.

mod error;
mod hasher;
mod job;
mod names;
mod readers;
mod task;

pub use error::Error;
pub use hasher::OnRead;
pub use job::{Job, Place};
pub use readers::{READER_BYTES, SharedReaders};
