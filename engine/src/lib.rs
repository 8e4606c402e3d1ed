//! Turns requests into jobs, and keeps the lanes of each backend full.
//!
//! An [`Engine`] routes a request to a backend. A [`Stream`] cuts its data into whole blocks and
//! appends them to a task. That backend's scheduler then advances many tasks side by side.
//! A fault stops a task at its last good state, and its request takes it to the next backend.
//! The futures here run on any executor, and dropping one cancels its work.

mod activity;
mod backlog;
mod batch;
mod blocks;
mod caller;
mod chunk_stream;
mod config;
mod engine;
mod hasher;
mod meter;
mod piece;
mod router;
mod scheduler;
mod sharing;
mod status;
mod stream;
mod task;
mod task_set;
mod tenant;
mod whole_message;

pub use activity::{Activity, Failover};
pub use chunk_stream::ChunkStream;
pub use config::{Absence, Config, MissingBackend, Observer, OnCallers};
pub use engine::Engine;
pub use hashlane_types::{
    AUTO, Affixes, BackendStatus, Checkpoint, Chunk, ChunkSummary, Chunker, Error, ErrorKind,
    ExpectedDigest, ExtraDigests, FamilyStatus, Hashed, HashedBatch, Receipt,
};
pub use meter::Meter;
pub use stream::Stream;
pub use tenant::Tenant;
