//! A stream that is cut into chunks.

use hashlane_client::{Chunk, ChunkUpload, Client, ObjectChunks, Options};
use hashlane_proto::{requests::check_size, v1::ChunkRequest};
use hashlane_types::Cutter;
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
        let cutting = fields.cutting()?;
        let upload = host.client.chunk_sink(&cutting)?;
        let state = State {
            upload: Some(host.own(upload)),
            size_bytes: 0,
        };
        Ok(Self {
            algorithm: cutting.algorithm.to_string(),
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

/// The chunks of an object in a source.
#[pyclass(frozen, module = "hashlane._native")]
pub struct ChunksOfObject {
    #[pyo3(get)]
    algorithm: String,
    pages: Exclusive<Owned<ObjectChunks>>,
}

impl ChunksOfObject {
    pub fn begin(py: Python<'_>, client: &Client, fields: &ChunkRequest) -> Result<Self, Failure> {
        let cutting = fields.cutting()?;
        let name = fields.object_name()?.unwrap_or_default();
        let options = Options::new(cutting.algorithm).on(cutting.backend);
        let pages = client.chunk_object(
            &options,
            cutting.chunker,
            cutting.whole_digest,
            &fields.source,
            name,
        )?;
        Ok(Self {
            algorithm: cutting.algorithm.to_string(),
            pages: Exclusive::new(Host::get(py)?.own(pages)),
        })
    }
}

#[pymethods]
impl ChunksOfObject {
    /// Gives the next chunks. After the last it gives none, and the digest of the whole, which is
    /// empty unless it was asked for.
    fn next_page(&self, py: Python<'_>) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let mut pages = self.pages.claim()?;
        let work = Work::new(host, async move {
            let pages = pages.get()?;
            Ok(match pages.next_page().await? {
                Some(chunks) => (tuples(chunks), None),
                None => {
                    let digest = pages.summary().and_then(|summary| summary.digest);
                    (
                        Vec::new(),
                        Some(digest.as_deref().unwrap_or_default().to_vec()),
                    )
                }
            })
        });
        Ok(work.in_runtime(host.runtime(py)?))
    }
}

fn tuples(chunks: Vec<Chunk>) -> Vec<(u64, u64, Vec<u8>)> {
    let tuple = |chunk: Chunk| (chunk.offset, chunk.size_bytes, chunk.digest.to_vec());
    chunks.into_iter().map(tuple).collect()
}

fn ended() -> PyErr {
    PyRuntimeError::new_err("the stream has ended")
}
