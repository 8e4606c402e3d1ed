//! Takes a column out of the capsules of Arrow's C data interface.
//!
//! Arrow's own reader of streams takes only those of tables.

#![allow(
    unsafe_code,
    reason = "a capsule has a bare pointer, and a stream has C functions"
)]

use std::ffi::{CStr, c_int};

use arrow_array::{
    ArrayRef,
    cast::AsArray,
    ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type},
    ffi_stream::FFI_ArrowArrayStream,
    make_array, new_null_array,
};
use arrow_schema::{ArrowError, DataType};
use pyo3::{
    exceptions::{PyOSError, PyValueError},
    intern,
    prelude::*,
    types::PyCapsule,
};

/// The arrays of one column, in order.
pub struct Arrays {
    pub data_type: DataType,
    rest: Rest,
}

enum Rest {
    One(Option<FFI_ArrowArray>),
    Stream(FFI_ArrowArrayStream),
}

impl Arrays {
    pub fn of(column: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = column.py();
        let Some(export) = column.getattr_opt(intern!(py, "__arrow_c_stream__"))? else {
            let capsules = column.call_method0(intern!(py, "__arrow_c_array__"))?;
            let (schema, array): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
                capsules.extract()?;
            let schema = schema.pointer_checked(Some(c"arrow_schema"))?;
            let array = array.pointer_checked(Some(c"arrow_array"))?;
            // SAFETY: capsules of these names hold these structures, which a consumer may move out.
            let (schema, array) = unsafe {
                (
                    FFI_ArrowSchema::from_raw(schema.cast().as_ptr()),
                    FFI_ArrowArray::from_raw(array.cast().as_ptr()),
                )
            };
            if array.is_released() || schema.release().is_none() {
                return Err(consumed());
            }
            return Ok(Self {
                data_type: DataType::try_from(&schema).map_err(invalid)?,
                rest: Rest::One(Some(array)),
            });
        };
        let capsule = export.call0()?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: likewise.
        let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) };
        let get_schema = stream
            .release()
            .and(stream.get_schema())
            .ok_or_else(consumed)?;
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: it is this stream's own function, and the stream has not been released.
        let status = unsafe { get_schema(&raw mut stream, &raw mut schema) };
        check(&mut stream, status)?;
        Ok(Self {
            data_type: DataType::try_from(&schema).map_err(invalid)?,
            rest: Rest::Stream(stream),
        })
    }

    /// A producer may compute each array now, so call it without the GIL.
    pub fn next(&mut self) -> PyResult<Option<ArrayRef>> {
        let array = match &mut self.rest {
            Rest::One(array) => array.take(),
            Rest::Stream(stream) => {
                let get_next = stream.get_next().ok_or_else(consumed)?;
                let mut array = FFI_ArrowArray::empty();
                // SAFETY: it is this stream's own function, and the stream has not been released.
                let status = unsafe { get_next(stream, &raw mut array) };
                check(stream, status)?;
                Some(array).filter(|array| !array.is_released())
            }
        };
        let Some(array) = array else {
            return Ok(None);
        };
        // Polars gives such an array a buffer, which Arrow would refuse.
        if self.data_type == DataType::Null {
            return Ok(Some(new_null_array(&DataType::Null, array.len())));
        }
        // SAFETY: the producer promises that the array fits its schema.
        let data = unsafe { from_ffi_and_data_type(array, self.data_type.clone()) };
        let array = make_array(data.map_err(invalid)?);
        check_keys(&array).map_err(invalid)?;
        Ok(Some(array))
    }
}

/// Arrow would take a key outside its dictionary for the last one inside.
fn check_keys(array: &ArrayRef) -> Result<(), ArrowError> {
    match array.data_type() {
        DataType::Struct(_) => array.as_struct().columns().iter().try_for_each(check_keys),
        DataType::Dictionary(..) => array.to_data().validate_values(),
        _ => Ok(()),
    }
}

fn check(stream: &mut FFI_ArrowArrayStream, status: c_int) -> PyResult<()> {
    if status == 0 {
        return Ok(());
    }
    let get_last_error = FFI_ArrowArrayStream::get_last_error(stream);
    // SAFETY: it is this stream's own function, and gives null or a string that lasts until the
    // stream's next call.
    let cause = get_last_error.and_then(|get| unsafe {
        let text = get(stream);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    });
    let cause = cause.unwrap_or_else(|| format!("error {status}"));
    Err(PyOSError::new_err(format!(
        "the column could not be read: {cause}"
    )))
}

fn consumed() -> PyErr {
    PyValueError::new_err("the column has been consumed already")
}

pub fn invalid(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the column is not valid Arrow: {error}"))
}
