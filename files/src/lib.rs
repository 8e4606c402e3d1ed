//! Names in, results out, in order. Every command and call that reads many files does it here.
//!
//! `pipeline` decides how each file is read: small ones in batches, large ones as streams, and
//! pipes in their turn. What becomes of the bytes is its [`Work`], which mostly is [`Digests`].
//!
//! A [`SourceJob`] runs it for one `HashObjects` call, and a [`ChunkJob`] cuts one file. [`Paths`] runs it for the paths that a user
//! has named, or has a server do that. All of it needs a Tokio runtime, and stops when it is dropped.

mod chunk_job;
mod chunks;
mod digests;
mod parts;
mod paths;
mod pipeline;
mod readers;
mod server_source;
mod source_job;
mod sponsor;
mod task;
mod trees;

pub use chunk_job::{ChunkJob, ChunkedObject};
pub use chunks::FileCutter;
pub use digests::{BookmarkKey, Bookmarks, Digests};
pub use parts::{NEVER_COMPOSITE, Parts};
pub use paths::{Filter, Paths, Place};
pub use pipeline::{Error, Reading, SmallFile, Step, Work};
pub use readers::{READER_BYTES, SharedReaders};
pub use server_source::{ServerPages, SourceServer};
pub use source_job::SourceJob;
pub use sponsor::{Effort, Sponsor};
pub use task::{Event, FileTask, ListedFile, OnEvent, Order};
pub use trees::{Aside, Shard, Trees, as_folder, in_bucket, name_in_source, shown_in_source};
