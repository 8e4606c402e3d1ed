//! The module `hashlane._native`: the Rust client in Python's own process.
//!
//! Python checks the arguments and encodes them as it would for a server, so the requests here are
//! those of the schema. Whatever may wait is a [`work::Work`], which Python drives from a thread or
//! from an event loop. No thread of Rust's ever calls into Python.

mod buffer;
mod chunks;
mod column;
mod error;
mod exclusive;
mod host;
mod message;
mod plan;
mod rows;
mod sources;
mod work;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::{
        chunks::{Chunks, ChunksOfObject},
        column::{Column, hash_column},
        message::Message,
        plan::Plan,
        rows::hash_items,
        sources::{Objects, Sources},
        work::{Bell, Work},
    };
}
