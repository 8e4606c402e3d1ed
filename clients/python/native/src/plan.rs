//! What a request asks for, worked out once for any number of messages.

use std::sync::Arc;

use hashlane_client::{Algorithm, Checkpoint, Options, Prehasher};
use hashlane_proto::{
    requests::stream_start,
    v1::{HashStreamRequest, PrehashStreamRequest},
};
use hashlane_types::Request;
use prost::Message;
use pyo3::prelude::*;

use crate::{error::Failure, host::Host};

type SignerParameters = Vec<(String, String)>;

/// The options of a stream's first request.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Plan(pub Arc<Asked>);

pub struct Asked {
    pub options: Options,
    pub from: Checkpoint,
    pub expected_size_bytes: Option<u64>,
    pub prehasher: Option<Prehasher>,
    /// Whether it is for one digest of a new message, and nothing else.
    pub is_simple: bool,
}

impl Plan {
    fn checked(
        py: Python<'_>,
        request: Request,
        resumed: Option<Checkpoint>,
        expected_size_bytes: Option<u64>,
        prehasher: Option<Prehasher>,
    ) -> Result<Self, Failure> {
        let from = resumed.map_or_else(|| request.start(), Ok)?;
        let is_simple = request.is_plain()
            && from.is_start()
            && from.extra_algorithms().is_empty()
            && expected_size_bytes.is_none();
        let options = Options::from(request);
        // It refuses a backend or a checkpoint that does not fit, before any data is read.
        Host::get(py)?.client.resume(&options, &from)?;
        Ok(Self(Arc::new(Asked {
            options,
            from,
            expected_size_bytes,
            prehasher,
            is_simple,
        })))
    }
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python<'_>, request: &[u8]) -> Result<Self, Failure> {
        let fields = HashStreamRequest::decode(request)?;
        let (algorithm, resumed) =
            stream_start(&fields.algorithm, &fields.checkpoint, Algorithm::default())?;
        let request = Request::new([algorithm], fields.backend)
            .parse_more(&fields.extra_algorithms, &fields.expected_digests)?;
        Self::checked(py, request, resumed, fields.expected_size_bytes, None)
    }

    #[staticmethod]
    fn for_signer(py: Python<'_>, request: &[u8]) -> Result<Self, Failure> {
        let fields = PrehashStreamRequest::decode(request)?;
        let (algorithm, resumed) = stream_start(
            &fields.algorithm,
            &fields.checkpoint,
            fields.usual_algorithm(),
        )?;
        let prehasher =
            py.detach(|| Prehasher::new(&fields.scheme, algorithm, fields.signer_options()))?;
        let request = prehasher.request(&fields.backend);
        Self::checked(
            py,
            request,
            resumed,
            fields.expected_size_bytes,
            Some(prehasher),
        )
    }

    /// The canonical names, in the order of a result's digests.
    #[getter]
    fn algorithms(&self) -> Vec<String> {
        let from = &self.0.from;
        let all = [from.algorithm()]
            .into_iter()
            .chain(from.extra_algorithms());
        all.map(|algorithm| algorithm.to_string()).collect()
    }

    #[getter]
    fn is_simple(&self) -> bool {
        self.0.is_simple
    }

    #[getter]
    fn digest_bytes(&self) -> usize {
        self.0.options.algorithm.digest_bytes()
    }

    #[getter]
    fn block_bytes(&self) -> usize {
        self.0.options.algorithm.family().block_bytes()
    }

    /// What its signer must sign for this digest, and the settings that go with that.
    fn encode(&self, digest: &[u8]) -> Result<(Vec<u8>, SignerParameters), Failure> {
        let prehasher = self.0.prehasher.as_ref().expect("it is for a signer");
        let prehash = prehasher.encode_digest(digest, prehasher.affixes())?;
        Ok((
            prehash.signer_input,
            prehash.signer_parameters.into_iter().collect(),
        ))
    }
}
