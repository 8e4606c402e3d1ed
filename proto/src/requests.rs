//! What the fields of a request ask for.

use hashlane_hashes::Algorithm;
use hashlane_signing::{Prehasher, SignerOptions};
use hashlane_types::{Affixes, Checkpoint, Chunker, Cutting, Error, Objects, Request};

use crate::v1::{ChunkRequest, HashObjectsRequest, PrehashRequest, PrehashStreamRequest};

/// The algorithm that a request names. An empty name means `default`.
pub fn algorithm_or(name: &str, default: Algorithm) -> Result<Algorithm, Error> {
    if name.is_empty() {
        return Ok(default);
    }
    name.parse().map_err(|why| Error::Invalid(format!("{why}")))
}

/// What the usual fields of a call ask for.
pub fn request_of(
    algorithm: &str,
    backend: &str,
    extra_algorithms: &[String],
    expected_digests: &[String],
) -> Result<Request, Error> {
    Request::new([algorithm_or(algorithm, Algorithm::default())?], backend)
        .parse_more(extra_algorithms, expected_digests)
}

/// A stream's main algorithm, and its checkpoint if it has one. That comes before `default`.
pub fn stream_start(
    algorithm: &str,
    checkpoint: &[u8],
    default: Algorithm,
) -> Result<(Algorithm, Option<Checkpoint>), Error> {
    let resumed = match checkpoint {
        [] => None,
        token => Some(Checkpoint::from_bytes(token)?),
    };
    let default = resumed.as_ref().map_or(default, Checkpoint::algorithm);
    Ok((algorithm_or(algorithm, default)?, resumed))
}

/// Compares a stream with its `expected_size_bytes`. One that is not whole may still be short.
pub fn check_size(size: u64, expected: Option<u64>, is_whole: bool) -> Result<(), Error> {
    match expected {
        Some(expected) if size > expected || is_whole && size < expected => Err(Error::Invalid(
            format!("got {size} bytes, but expected_size_bytes is {expected}"),
        )),
        _ => Ok(()),
    }
}

/// The two requests for a prehash are separate messages with the same fields.
macro_rules! prehash_request {
    ($request:ty) => {
        impl $request {
            /// The options for its scheme.
            pub fn signer_options(&self) -> SignerOptions {
                let mut options = SignerOptions::default();
                options.context = self.context.to_vec();
                options.namespace = self.namespace.clone();
                options.curve = self.curve.clone();
                options.signing_algorithm = self.signing_algorithm.clone();
                options.nonce = self.nonce.to_vec();
                options.request_certificate = self.request_certificate;
                options.public_key = self.public_key.to_vec();
                options.key_id = self.key_id.clone();
                options.creation_time = self.creation_time;
                options
            }

            /// What an empty `algorithm` means.
            pub fn usual_algorithm(&self) -> Algorithm {
                Prehasher::algorithm_for(&self.scheme, &self.signer_options())
            }

            /// The object that it names in place of data, if it does.
            pub fn object(&self) -> Result<Option<Objects>, Error> {
                named_object(&self.source, &self.path, &self.path_bytes)
            }
        }
    };
}

prehash_request!(PrehashRequest);
prehash_request!(PrehashStreamRequest);

impl ChunkRequest {
    /// How to cut, and what to compute.
    pub fn cutting(&self) -> Result<Cutting, Error> {
        let sizes = [self.min_bytes, self.average_bytes, self.max_bytes];
        let [min, average, max] = sizes.map(|size| size as usize);
        Ok(Cutting {
            algorithm: algorithm_or(&self.algorithm, Algorithm::default())?,
            backend: self.backend.clone(),
            chunker: Chunker::new(&self.chunker, min, average, max)?,
            whole_digest: self.whole_digest,
        })
    }

    /// The name of the object that it has in place of data, if it does.
    pub fn object_name(&self) -> Result<Option<Vec<u8>>, Error> {
        let object = named_object(&self.source, &self.path, &self.path_bytes)?;
        let is_resumed = self.start_offset > 0;
        let problem = match object {
            None if is_resumed || !self.version.is_empty() => {
                "start_offset and version go with a source"
            }
            _ if is_resumed && self.version.is_empty() => {
                "start_offset needs the version of its chunks"
            }
            _ if is_resumed && self.whole_digest => "start_offset does not go with whole_digest",
            _ => return Ok(object.and_then(|object| object.paths?.pop())),
        };
        Err(Error::Invalid(problem.into()))
    }
}

fn named_object(source: &str, path: &str, path_bytes: &[u8]) -> Result<Option<Objects>, Error> {
    let path = text_or_bytes("path", path.into(), path_bytes.into())?;
    match (source.is_empty(), path.is_empty()) {
        (true, true) => Ok(None),
        (false, false) => {
            let object = Objects::named(source, [path]);
            object.check().map(|()| Some(object))
        }
        _ => Err(Error::Invalid("source and path go together".into())),
    }
}

impl HashObjectsRequest {
    /// What to compute of each object.
    pub fn request(&self) -> Result<Request, Error> {
        let mut request = request_of(&self.algorithm, &self.backend, &self.extra_algorithms, &[])?;
        request.affixes = Affixes::new(&self.data_prefix, &self.data_suffix)?;
        Ok(request)
    }

    /// Which objects it means.
    pub fn into_objects(self) -> Result<Objects, Error> {
        let prefix = text_or_bytes("prefix", self.prefix.into(), self.prefix_bytes.into())?;
        let start_after = text_or_bytes(
            "start_after",
            self.start_after.into(),
            self.start_after_bytes.into(),
        )?;
        let paths: Vec<Vec<u8>> = text_or_bytes(
            "paths",
            self.paths.into_iter().map(Vec::from).collect(),
            self.paths_bytes.into_iter().map(Vec::from).collect(),
        )?;
        if paths.len() > Objects::MAX_PATHS {
            return Err(Error::Invalid(format!(
                "the request has over {} paths; split it",
                Objects::MAX_PATHS
            )));
        }
        let mut objects = Objects::under(self.source, prefix)
            .after(start_after)
            .in_parts(self.part_bytes)
            .shard(self.shard_index, self.shard_count);
        objects.paths = Some(paths).filter(|paths| !paths.is_empty());
        objects.exclude = self.exclude;
        objects.skip_links = self.skip_links;
        objects.head_bytes = self.head_bytes;
        objects.as_uploaded = self.as_uploaded;
        Ok(objects)
    }
}

/// The value of `field` or of `field_bytes`, whichever is set.
fn text_or_bytes<T>(field: &str, text: Vec<T>, bytes: Vec<T>) -> Result<Vec<T>, Error> {
    match (text.is_empty(), bytes.is_empty()) {
        (true, _) => Ok(bytes),
        (_, true) => Ok(text),
        _ => Err(Error::Invalid(format!(
            "set {field} or {field}_bytes, and not both"
        ))),
    }
}
