//! From the client's errors to the package's exceptions.

use hashlane_client::{EngineError, Error, ErrorKind};
use prost::DecodeError;
use pyo3::{exceptions::PyValueError, prelude::*, types::PyType};

/// Why a call gave no result. It needs no interpreter until it is raised.
pub enum Failure {
    Client(Error),
    Python(PyErr),
}

impl Failure {
    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::Client(Error::new(kind, message))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Client(error)
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        Self::Client(error.into())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<DecodeError> for Failure {
    fn from(error: DecodeError) -> Self {
        Self::Python(PyValueError::new_err(error.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Client(error) => {
                Python::attach(|py| exception(py, &error).unwrap_or_else(|other| other))
            }
            Failure::Python(error) => error,
        }
    }
}

fn exception(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let name = match error.kind() {
        ErrorKind::InvalidArgument => "InvalidArgument",
        ErrorKind::Unsupported => "Unsupported",
        ErrorKind::LimitExceeded => "LimitExceeded",
        ErrorKind::Unavailable => "Unavailable",
        ErrorKind::DataLoss => "DataLoss",
        ErrorKind::NotFound => "NotFound",
        ErrorKind::PermissionDenied => "PermissionDenied",
        _ => "Error",
    };
    let class = py.import("hashlane._errors")?.getattr(name)?;
    Ok(PyErr::from_type(
        class.cast_into::<PyType>()?,
        error.to_string(),
    ))
}
