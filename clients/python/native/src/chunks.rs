//! A stream that is cut into chunks.

use hashlane_client::{Algorithm, Chunk, ChunkUpload, Options};
use hashlane_proto::{
    requests::{algorithm_or, check_size},
    v1::ChunkRequest,
};
use prost::Message;
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::{
    buffer::View,
    error::Failure,
    exclusive::Exclusive,
    host::{Host, Owned},
    work::Work,
};

/// Data goes in, and each write gives the chunks that are ready.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Chunks {
    #[pyo3(get)]
    algorithm: String,
    expected_size_bytes: Option<u64>,
    state: Exclusive<State>,
}

struct State {
    upload: Option<Owned<ChunkUpload>>,
    size_bytes: u64,
}

#[pymethods]
impl Chunks {
    #[new]
    fn new(py: Python<'_>, request: &[u8]) -> Result<Self, Failure> {
        let host = Host::get(py)?;
        let fields = ChunkRequest::decode(request)?;
        let algorithm = algorithm_or(&fields.algorithm, Algorithm::default())?;
        let options = Options::new(algorithm).on(&fields.backend);
        let upload = host
            .client
            .chunks(&options, fields.to_chunker()?, fields.whole_digest)?;
        let state = State {
            upload: Some(host.own(upload)),
            size_bytes: 0,
        };
        Ok(Self {
            algorithm: algorithm.to_string(),
            expected_size_bytes: fields.expected_size_bytes,
            state: Exclusive::new(state),
        })
    }

    fn write(&self, py: Python<'_>, data: &Bound<'_, PyAny>) -> Result<Work, Failure> {
        let view = View::of(data)?;
        let mut state = self.state.claim()?;
        state.size_bytes += view.as_ref().len() as u64;
        check_size(state.size_bytes, self.expected_size_bytes, false)?;
        Ok(Work::new(Host::get(py)?, async move {
            let upload = state.upload.as_mut().ok_or_else(ended)?.get()?;
            Ok(tuples(upload.write(view.into_lasting()).await?))
        }))
    }

    /// Gives the remaining chunks, and any digest of the whole.
    fn finish(&self, py: Python<'_>) -> Result<Work, Failure> {
        let mut state = self.state.claim()?;
        check_size(state.size_bytes, self.expected_size_bytes, true)?;
        let upload = state.upload.take().ok_or_else(ended)?.take()?;
        Ok(Work::new(Host::get(py)?, async move {
            let (chunks, summary) = upload.finish().await?;
            let whole = summary.digest.as_deref().unwrap_or_default().to_vec();
            Ok((tuples(chunks), whole))
        }))
    }
}

fn tuples(chunks: Vec<Chunk>) -> Vec<(u64, u64, Vec<u8>)> {
    let tuple = |chunk: Chunk| (chunk.offset, chunk.size_bytes, chunk.digest.to_vec());
    chunks.into_iter().map(tuple).collect()
}

fn ended() -> PyErr {
    PyRuntimeError::new_err("the stream has ended")
}
