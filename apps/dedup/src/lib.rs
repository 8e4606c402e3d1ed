//! Stores and restores deduplicated files, in the index and store formats of casync.
//!
//! A [`Scan`] is asynchronous. Every other function blocks its thread, so call none from a task.

mod access;
mod add;
mod check;
mod compression;
mod cut;
mod error;
mod fetch;
mod hasher;
mod id;
mod in_order;
mod in_place;
mod index;
mod index_file;
mod location;
mod needs;
mod new_file;
mod origins;
mod pack;
mod prune;
mod record;
mod restore;
mod scan;
mod seed;
mod staged;
mod store;
mod target;
mod verify;
mod writers;

pub use access::Readers;
pub use add::{AddOptions, Comparison, add};
pub use error::{ChunkFlaw, Error};
pub use hasher::BlockingClient;
pub use id::{ChunkId, Naming};
pub use in_place::restore_in_place;
pub use index::{Entry, Index, IndexError};
pub use location::{Location, Network};
pub use needs::{Needs, needs};
pub use origins::{CacheUse, OriginKind, Origins, Share};
pub use pack::{Pack, PackFindings, Packed, PackedVersion, Packer};
pub use prune::{Need, PruneOptions, PruneOutcome, Pruned, Unnamed, prune};
pub use record::IndexId;
pub use restore::{restore, restore_to_path};
pub use scan::{ChunkTotals, Found, Identical, Scan};
pub use seed::Seed;
pub use store::{Folder, ReadStore, Store};
pub use verify::{BadChunk, Verification};
pub use writers::Added;
