//! A store in an S3-compatible bucket.

use std::{env, time::Duration};

use bytes::Bytes;
use object_store::{
    ObjectStoreExt, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key},
    path::Path,
};
use reqwest::Url;
use tokio::runtime::Handle;

use crate::{ChunkId, Entry, Error, Flaw, Store, compression::max_frame_bytes};

/// Requests mostly wait, so the number of cores does not matter.
const REQUESTS_AT_ONCE: usize = 16;
const RETRIES: usize = 6;
const RETRY_TIME: Duration = Duration::from_secs(60);

/// Where a bucket's credentials may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credentials {
    /// Only `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.
    Keys,
    /// Without keys, the role of this machine or container, from its metadata service.
    Instance,
}

/// Chunks under a prefix of a bucket, laid out as in a folder.
pub struct Bucket {
    s3: AmazonS3,
    prefix: Path,
    address: String,
    runtime: Handle,
}

impl Bucket {
    /// Takes `s3://BUCKET/PREFIX`, and the rest from the `AWS_*` variables. Sends nothing yet.
    pub fn new(address: &str, credentials: Credentials, runtime: Handle) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Settings(format!("{address}: {cause}"));
        let rest = address.strip_prefix("s3://").unwrap_or_default();
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(refuse("a store is a folder, or s3://BUCKET/PREFIX"));
        }
        let prefix = Path::parse(prefix).map_err(|error| refuse(&error.to_string()))?;
        let builder = settings(credentials)
            .map_err(refuse)?
            .with_bucket_name(name);
        // An error means that the program has chosen a provider already.
        #[allow(deprecated, reason = "only for its lack of post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let s3 = builder
            .build()
            .map_err(|error| refuse(&error.to_string()))?;
        Ok(Self {
            s3,
            prefix,
            address: address.into(),
            runtime,
        })
    }

    fn key(&self, id: &ChunkId) -> Path {
        let chunk = Path::from(id.relative_path());
        self.prefix.parts().chain(chunk.parts()).collect()
    }

    fn failure(&self, error: &object_store::Error) -> Error {
        Error::Bucket(format!("{}: {error}", self.address))
    }

    fn look_up<T>(
        &self,
        request: impl Future<Output = object_store::Result<Result<T, Flaw>>>,
    ) -> Result<Result<T, Flaw>, Error> {
        self.runtime.block_on(request).or_else(|error| match error {
            object_store::Error::NotFound { .. } if !error.to_string().contains("NoSuchBucket") => {
                Ok(Err(Flaw::Missing))
            }
            _ => Err(self.failure(&error)),
        })
    }
}

fn settings(credentials: Credentials) -> Result<AmazonS3Builder, &'static str> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let keys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(variable);
    // Left alone, object_store would go on to ask a metadata address.
    if credentials == Credentials::Keys && keys.contains(&None) {
        return Err("no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    let builder = AmazonS3Builder::from_env().with_retry(RetryConfig {
        max_retries: RETRIES,
        retry_timeout: RETRY_TIME,
        ..RetryConfig::default()
    });
    let mut endpoints = [Key::S3Endpoint, Key::Endpoint].into_iter();
    let Some(endpoint) = endpoints.find_map(|key| builder.get_config_value(&key)) else {
        return Ok(builder);
    };
    match Url::parse(&endpoint).as_ref().map(Url::scheme) {
        Ok("https") => Ok(builder),
        Ok("http") => Ok(builder.with_allow_http(true)),
        _ => Err("AWS_ENDPOINT_URL must be an address that starts with http:// or https://"),
    }
}

impl Store for Bucket {
    /// An upload that breaks off leaves no object, so it is enough that there is one.
    fn has(&self, entry: &Entry) -> Result<Result<(), Flaw>, Error> {
        self.look_up(async {
            Ok(match self.s3.head(&self.key(&entry.id)).await?.size {
                0 => Err(Flaw::Unreadable("it is empty".into())),
                _ => Ok(()),
            })
        })
    }

    fn get(&self, entry: &Entry) -> Result<Result<Bytes, Flaw>, Error> {
        self.look_up(async {
            let object = self.s3.get(&self.key(&entry.id)).await?;
            if object.meta.size > max_frame_bytes(entry.size_bytes) {
                return Ok(Err(Flaw::TooLong(entry.size_bytes)));
            }
            object.bytes().await.map(Ok)
        })
    }

    /// Two writers of one name write the same contents, so either may win.
    fn put(&self, id: &ChunkId, frame: Vec<u8>, _replace: bool) -> Result<(), Error> {
        let reply = self
            .runtime
            .block_on(self.s3.put(&self.key(id), frame.into()));
        reply.map(drop).map_err(|error| self.failure(&error))
    }

    /// An object is durable when its upload is answered.
    fn sync(&self) -> Result<(), Error> {
        Ok(())
    }

    fn concurrency(&self) -> usize {
        REQUESTS_AT_ONCE
    }
}
