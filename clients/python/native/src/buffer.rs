//! Python's buffers, read where they lie and from any thread.

#![allow(unsafe_code, reason = "the buffer protocol gives a bare pointer")]

use std::{ptr::NonNull, slice};

use bytes::Bytes;
use pyo3::{
    buffer::PyUntypedBuffer,
    exceptions::PyBufferError,
    intern,
    prelude::*,
    types::{PyBytes, PyMemoryView},
};

/// A contiguous buffer that cannot move or be freed while this exists.
///
/// Dropping it needs no GIL, which a `PyBuffer` would make the engine's workers wait for.
pub struct View {
    /// A `bytes`, or a `memoryview` that nobody else could release.
    _owner: Py<PyAny>,
    start: NonNull<u8>,
    len: usize,
    pub is_immutable: bool,
}

// SAFETY: it only reads, and its owner keeps the memory in place.
unsafe impl Send for View {}
// SAFETY: likewise.
unsafe impl Sync for View {}

impl View {
    pub fn of(data: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = data.cast_exact::<PyBytes>() {
            let contents = bytes.as_bytes();
            return Ok(Self {
                _owner: data.clone().unbind(),
                start: NonNull::from(contents).cast(),
                len: contents.len(),
                is_immutable: true,
            });
        }
        let own = PyMemoryView::from(data)?;
        let buffer = PyUntypedBuffer::get(&own)?;
        if !buffer.is_c_contiguous() {
            return Err(PyBufferError::new_err("the buffer is not contiguous"));
        }
        let exporter = own.getattr(intern!(data.py(), "obj"))?;
        Ok(Self {
            start: NonNull::new(buffer.buf_ptr().cast()).unwrap_or(NonNull::dangling()),
            len: buffer.len_bytes(),
            is_immutable: exporter.is_exact_instance_of::<PyBytes>(),
            _owner: own.into_any().unbind(),
        })
    }

    /// For work that outlasts the call, after which the caller may reuse its buffer.
    pub fn into_lasting(self) -> Bytes {
        match self.is_immutable {
            true => Bytes::from_owner(self),
            false => Bytes::copy_from_slice(self.as_ref()),
        }
    }
}

impl AsRef<[u8]> for View {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the owner keeps these bytes in place. As with hashlib, a caller must not write to
        // them during its call, and the kernels take them only as data.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}
