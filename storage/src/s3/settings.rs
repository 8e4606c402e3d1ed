//! The credentials, endpoint, retry times and time limits of an S3 client.

use std::{env, time::Duration};

use object_store::{
    ClientConfigKey, ClientOptions, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, Checksum},
    client::{HttpClient, HttpConnector},
};
use reqwest::Url;

use super::as_stored::AsStored;
use crate::http::transport::{Connector, is_true};

/// Where a bucket's credentials may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credentials {
    /// Only `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.
    Keys,
    /// Without keys, the role of this machine or container, from its metadata service.
    Instance,
}

/// How to reach a bucket, beside the `AWS_*` variables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BucketSettings {
    /// By default only keys.
    pub credentials: Credentials,
    /// A request fails after this much silence. By default 30 s.
    pub timeout: Duration,
    /// How long a failure that may pass is retried. By default 60 s, or 2 s until the first answer.
    pub retry_time: Option<Duration>,
    /// Hears of a failure that lasts.
    pub warn: fn(&str),
}

impl Default for BucketSettings {
    fn default() -> Self {
        Self {
            credentials: Credentials::Keys,
            timeout: Duration::from_secs(30),
            retry_time: None,
            warn: |_| {},
        }
    }
}

/// The library's client, and what it takes to sign and send a request as that client would.
pub struct Clients {
    pub s3: AmazonS3,
    pub http: HttpClient,
    pub region: String,
    pub requester_pays: bool,
}

/// A client set up by the `AWS_*` variables, which fails a request after `timeout` of silence.
/// It tries each request once, and leaves the rest to a `Retrier`.
pub fn clients(bucket: &str, settings: &BucketSettings) -> Result<Clients, String> {
    let BucketSettings {
        credentials,
        timeout,
        ..
    } = *settings;
    // The library's retries count from a request's start, so a long transfer would get none.
    let no_retries = RetryConfig {
        max_retries: 0,
        ..RetryConfig::default()
    };
    let builder = AmazonS3Builder::new()
        .with_retry(no_retries)
        // The signature needs this digest anyway, and the service refuses a body that differs.
        .with_checksum_algorithm(Checksum::SHA256)
        .with_http_connector(AsStored(Connector { timeout }));
    let builder = variables().fold(builder, |builder, (key, value)| {
        builder.with_config(key, value)
    });

    let keys = [Key::AccessKeyId, Key::SecretAccessKey].map(|key| builder.get_config_value(&key));
    // Left alone, object_store would go on to ask a metadata address.
    if credentials == Credentials::Keys && keys.contains(&None) {
        return Err("no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".into());
    }
    let builder = allow_endpoint(builder)?.with_bucket_name(bucket);
    let options = variables().fold(ClientOptions::new(), |options, variable| match variable {
        (Key::Client(key), value) => options.with_config(key, value),
        _ => options,
    });
    let allows_http = builder.get_config_value(&Key::Client(ClientConfigKey::AllowHttp));
    let options = options.with_config(ClientConfigKey::AllowHttp, allows_http.unwrap_or_default());
    let payer = builder
        .get_config_value(&Key::RequestPayer)
        .unwrap_or_default();
    Ok(Clients {
        region: builder
            .get_config_value(&Key::Region)
            .unwrap_or("us-east-1".into()),
        requester_pays: is_true(&payer) || payer.eq_ignore_ascii_case("requester"),
        s3: builder.build().map_err(|error| error.to_string())?,
        http: AsStored(Connector { timeout })
            .connect(&options)
            .map_err(|error| error.to_string())?,
    })
}

/// What `AmazonS3Builder::from_env` reads, less the empty variables, which it takes for values.
fn variables() -> impl Iterator<Item = (Key, String)> {
    env::vars_os().filter_map(|(name, value)| {
        let name = name.to_str().filter(|name| name.starts_with("AWS_"))?;
        let value = value.into_string().ok().filter(|value| !value.is_empty())?;
        Some((name.to_ascii_lowercase().parse().ok()?, value))
    })
}

fn allow_endpoint(builder: AmazonS3Builder) -> Result<AmazonS3Builder, &'static str> {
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
