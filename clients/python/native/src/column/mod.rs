//! Hashes an Arrow column into another, without a Python object for any row.

mod import;
mod values;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use arrow_array::{
    Array, ArrayRef, FixedSizeBinaryArray, LargeStringArray, RecordBatch, RecordBatchIterator,
    StructArray, cast::AsArray, ffi::to_ffi, ffi_stream::FFI_ArrowArrayStream,
};
use arrow_buffer::{NullBuffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field};
use hashlane_client::Client;
use hex_simd::AsciiCase;
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyCapsule};

use self::import::{Arrays, invalid};
use crate::{
    error::Failure,
    host::Host,
    plan::{Asked, Plan},
    work::block_on,
};

/// A step's rows and digests stay in the cache.
const STEP_ROWS: usize = 2048;
/// Enough to fill the lanes with long values, and soon done.
const STEP_BYTES: usize = 32 << 20;
/// How often Python may look at its signals and its deadline.
const CHECK_PERIOD: Duration = Duration::from_millis(50);

/// Returns the digests, and whether they are a table. `check` raises to stop the work.
#[pyfunction]
pub fn hash_column(
    plan: &Plan,
    column: &Bound<'_, PyAny>,
    is_hex: bool,
    check: Py<PyAny>,
) -> Result<(Column, bool), Failure> {
    let py = column.py();
    let mut arrays = Arrays::of(column)?;
    let name = name_in_table(&arrays.data_type)?;
    let mut hashing = Hashing {
        client: &Host::get(py)?.client,
        asked: &plan.0,
        is_hex,
        check,
        last_check: Instant::now(),
    };
    let width = hashing.width();
    let digests = py.detach(|| {
        let mut digests = Vec::new();
        let mut all_nulls = NullBufferBuilder::new(0);
        while let Some(array) = arrays.next()? {
            let (values, nulls) = match array.as_struct_opt() {
                Some(table) => {
                    let only = table.column(0);
                    (
                        only,
                        NullBuffer::union(table.nulls(), only.logical_nulls().as_ref()),
                    )
                }
                None => (&array, array.logical_nulls()),
            };
            hashing.append(values, nulls.as_ref(), &mut digests)?;
            match nulls {
                Some(nulls) => all_nulls.append_buffer(&nulls),
                None => all_nulls.append_n_non_nulls(array.len()),
            }
        }
        Ok::<_, Failure>(into_array(digests, width, all_nulls.finish(), is_hex)?)
    })?;
    let Some(name) = name else {
        return Ok((Column(digests), false));
    };
    let field = Field::new(name, digests.data_type().clone(), true);
    let table = StructArray::from(vec![(Arc::new(field), digests)]);
    Ok((Column(Arc::new(table)), true))
}

/// The name of a table's only column, or `None` for a bare column. It refuses all else.
fn name_in_table(data_type: &DataType) -> PyResult<Option<String>> {
    let (name, of_values) = match data_type {
        DataType::Struct(fields) if fields.len() == 1 => {
            (Some(fields[0].name().clone()), fields[0].data_type())
        }
        DataType::Struct(fields) => {
            return Err(PyTypeError::new_err(format!(
                "hash_column takes one column, not a table or struct of {}",
                fields.len()
            )));
        }
        bare => (None, bare),
    };
    if values::has_bytes(of_values) {
        return Ok(name);
    }
    Err(PyTypeError::new_err(format!(
        "hash_column takes strings or binaries, not {}; cast the column first",
        of_values.to_string().to_lowercase()
    )))
}

struct Hashing<'a> {
    client: &'a Client,
    asked: &'a Asked,
    is_hex: bool,
    check: Py<PyAny>,
    last_check: Instant,
}

impl Hashing<'_> {
    /// The bytes of one row of the result.
    fn width(&self) -> usize {
        self.asked.options.algorithm.digest_bytes() * if self.is_hex { 2 } else { 1 }
    }

    /// Appends a digest for each row. A null gets one too, which nobody reads.
    fn append(
        &mut self,
        array: &dyn Array,
        nulls: Option<&NullBuffer>,
        digests: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let width = self.width();
        reserve(digests, array.len() * width);
        // A slice or a chunk may have a dictionary that is far longer than itself.
        if let Some(dictionary) = array.as_any_dictionary_opt()
            && (1..=array.len()).contains(&dictionary.values().len())
        {
            let values = dictionary.values();
            let mut of_values = Vec::new();
            self.append(values, values.logical_nulls().as_ref(), &mut of_values)?;
            for key in dictionary.normalized_keys() {
                digests.extend_from_slice(&of_values[key * width..][..width]);
            }
            return Ok(());
        }
        let value_at = values::value_at(array);
        let mut rows = Vec::with_capacity(STEP_ROWS.min(array.len()));
        let mut size_bytes = 0;
        for index in 0..array.len() {
            let is_null = nulls.is_some_and(|nulls| nulls.is_null(index));
            let row = if is_null { &[] } else { value_at(index) };
            size_bytes += row.len();
            rows.push(row);
            if rows.len() == STEP_ROWS || size_bytes >= STEP_BYTES {
                self.step(&rows, digests)?;
                rows.clear();
                size_bytes = 0;
            }
        }
        self.step(&rows, digests)
    }

    fn step(&mut self, rows: &[&[u8]], digests: &mut Vec<u8>) -> Result<(), Failure> {
        if self.last_check.elapsed() > CHECK_PERIOD {
            // Running any Python runs its signal handlers too.
            Python::attach(|py| self.check.call0(py).map(drop))?;
            self.last_check = Instant::now();
        }
        let batch = block_on(self.client.hash_rows(&self.asked.options, rows))?;
        match self.is_hex {
            true => hex_simd::encode_append(&batch.digests[0], digests, AsciiCase::Lower),
            false => digests.extend_from_slice(&batch.digests[0]),
        }
        Ok(())
    }
}

/// With small pages, the faults of a large result would cost half as much as its hashing.
fn reserve(digests: &mut Vec<u8>, more_bytes: usize) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let before = digests.capacity();
    digests.reserve(more_bytes);
    if digests.capacity() == before || digests.capacity() < 2 * HUGE_PAGE_BYTES {
        return;
    }
    // From the start of its first page, since a mapping that is split could not grow in place.
    let skipped = digests.as_ptr().addr() % rustix::param::page_size();
    let start = digests.as_mut_ptr().wrapping_sub(skipped);
    #[allow(unsafe_code, reason = "no safe call gives this advice")]
    // SAFETY: this advice changes no contents and no mapping, and a refusal only leaves it slower.
    unsafe {
        libc::madvise(
            start.cast(),
            skipped + digests.capacity(),
            libc::MADV_HUGEPAGE,
        );
    }
}

fn into_array(
    digests: Vec<u8>,
    width: usize,
    nulls: Option<NullBuffer>,
    is_hex: bool,
) -> PyResult<ArrayRef> {
    if !is_hex {
        let array = FixedSizeBinaryArray::try_new(width as i32, digests.into(), nulls);
        return Ok(Arc::new(array.map_err(invalid)?));
    }
    let offsets = OffsetBuffer::from_repeated_length(width, digests.len() / width);
    #[allow(
        unsafe_code,
        reason = "checking the text would cost a fifth of hashing it"
    )]
    // SAFETY: hex is ASCII, and there is one digest of this width for each offset and each null.
    let array = unsafe { LargeStringArray::new_unchecked(offsets, digests.into(), nulls) };
    Ok(Arc::new(array))
}

/// Digests that any Arrow library can take, any number of times.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Column(ArrayRef);

#[pymethods]
impl Column {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        let (array, _) = to_ffi(&self.0.to_data()).map_err(invalid)?;
        let field = Field::new("", self.0.data_type().clone(), true);
        let schema = arrow_schema::ffi::FFI_ArrowSchema::try_from(&field).map_err(invalid)?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }

    /// Only for a table.
    fn __arrow_c_stream__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batch = RecordBatch::from(self.0.as_struct());
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
