//! Where chunks are kept, under their names.

mod bucket;
mod bucket_access;
mod bucket_claims;
mod bucket_pruning;
mod folder;
mod folder_claims;
mod folder_pruning;
mod interface;
mod remote;
mod web;

pub use folder::Folder;
pub use interface::{ReadStore, Store};

pub(crate) use self::{
    bucket::BucketStore,
    interface::{Claims, Held, ListedChunk, Pruning, decode_ids, encode_ids, threads_for},
    web::WebStore,
};
