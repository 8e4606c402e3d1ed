//! A pack is one file for one index, which is read by range. It holds each chunk's own frame, and
//! for each earlier version deltas: runs of new chunks, compressed against chunks of that version.

mod deltas;
mod feed;
mod format;
mod frames;
mod matching;
mod open;
mod packer;
mod plan;
mod prefixed;
mod source;
mod stage;
mod suppliers;
mod verify;

pub use open::Pack;
pub use packer::{Packed, PackedVersion, Packer};
pub(crate) use suppliers::Suppliers;
pub use verify::PackFindings;
