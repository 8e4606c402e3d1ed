//! Many whole messages, hashed on the calling thread.

use pyo3::{prelude::*, types::PyList};

use crate::{
    buffer::View,
    error::Failure,
    host::Host,
    plan::{Asked, Plan},
    work::block_on,
};

/// Getting the GIL back can take milliseconds, so it is kept for less data than this, as in hashlib.
const DETACHED_BYTES: usize = 2048;

/// For each algorithm, the rows' digests one after another.
pub fn hash(py: Python<'_>, asked: &Asked, rows: &[&[u8]]) -> Result<Vec<Vec<u8>>, Failure> {
    let client = &Host::get(py)?.client;
    let run = || block_on(client.hash_rows(&asked.options, rows));
    let batch = match rows {
        [row] if row.len() < DETACHED_BYTES => run(),
        _ => py.detach(run),
    };
    Ok(batch?.digests)
}

/// The same, for a list of contiguous buffers.
#[pyfunction]
pub fn hash_items(plan: &Plan, items: &Bound<'_, PyList>) -> Result<Vec<Vec<u8>>, Failure> {
    let mut views = Vec::with_capacity(items.len());
    for item in items {
        views.push(View::of(&item)?);
    }
    let rows: Vec<_> = views.iter().map(View::as_ref).collect();
    hash(items.py(), &plan.0, &rows)
}
