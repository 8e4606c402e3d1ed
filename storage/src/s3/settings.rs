//! The credentials, endpoint, retry times and time limits of an S3 client.

use std::{env, fs, sync::Arc, time::Duration};

use object_store::{
    ClientOptions, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, Checksum},
    client::{HttpClient, HttpConnector},
};
use reqwest::{Certificate, Url};

use super::{
    as_stored::AsStored,
    profile::{Profile, variable},
};
use crate::{
    cause,
    http::transport::{Connector, is_true},
};

/// Where a bucket's credentials may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credentials {
    /// `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or else the profile in `~/.aws`.
    Keys,
    /// Without those, the role of this machine or container, from its metadata service.
    Instance,
}

/// How to reach a bucket, beside the `AWS_*` variables and the profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BucketSettings {
    /// By default only keys.
    pub credentials: Credentials,
    /// A profile of `~/.aws` that alone gives the credentials, the endpoint and the region. The
    /// variables then count for none of them, since they are meant for another service.
    pub profile: Option<String>,
    /// A request fails after this much silence. By default 30 s.
    pub timeout: Duration,
    /// How long a failure that may pass is retried. By default 60 s, or 2 s until the first answer.
    pub retry_time: Option<Duration>,
    /// Hears of a failure that lasts.
    pub warn: fn(&str),
    /// Whether errors leave out where the bucket is, as a server's must. `warn` then hears that.
    pub is_private: bool,
}

impl Default for BucketSettings {
    fn default() -> Self {
        Self {
            credentials: Credentials::Keys,
            profile: None,
            timeout: Duration::from_secs(30),
            retry_time: None,
            warn: |_| {},
            is_private: false,
        }
    }
}

/// The library's client, and what it takes to sign and send a request as that client would.
pub struct Clients {
    pub s3: AmazonS3,
    pub http: HttpClient,
    pub region: String,
    /// For messages.
    pub endpoint: String,
    pub requester_pays: bool,
}

/// A client set up by the `AWS_*` variables and the profile, which fails a request after `timeout` of silence.
/// It tries each request once, and leaves the rest to a `Retrier`.
pub fn clients(bucket: &str, settings: &BucketSettings) -> Result<Clients, String> {
    let profile = Profile::load(settings.profile.as_deref())?;
    let connector = Connector {
        timeout: settings.timeout,
        authorities: authorities(&profile)?,
    };
    // The library's retries count from a request's start, so a long transfer would get none.
    let no_retries = RetryConfig {
        max_retries: 0,
        ..RetryConfig::default()
    };
    let builder = AmazonS3Builder::new()
        .with_retry(no_retries)
        // The signature needs this digest anyway, and the service refuses a body that differs.
        .with_checksum_algorithm(Checksum::SHA256)
        .with_http_connector(AsStored(connector.clone()));
    let builder = variables()
        .filter(|(key, _)| match key {
            Key::Endpoint | Key::S3Endpoint => false,
            Key::AccessKeyId
            | Key::SecretAccessKey
            | Key::Token
            | Key::Region
            | Key::DefaultRegion => settings.profile.is_none(),
            _ => true,
        })
        .fold(builder, |builder, (key, value)| {
            builder.with_config(key, value)
        });
    let region = builder.get_config_value(&Key::Region);
    let region = region
        .as_deref()
        .or(profile.get("region"))
        .unwrap_or("us-east-1");
    let mut builder = builder.with_region(region).with_bucket_name(bucket);
    let endpoint = endpoint(&profile, settings)?;
    if let Some(endpoint) = &endpoint {
        builder = builder.with_endpoint(endpoint.as_str().trim_end_matches('/'));
        builder = builder.with_allow_http(endpoint.scheme() == "http");
    }
    let options = variables().fold(ClientOptions::new(), |options, variable| match variable {
        (Key::Client(key), value) => options.with_config(key, value),
        _ => options,
    });
    let keys = [Key::AccessKeyId, Key::SecretAccessKey].map(|key| builder.get_config_value(&key));
    if keys.contains(&None) {
        let may_ask_metadata = settings.credentials == Credentials::Instance;
        let http = connector.connect(&options.clone().with_allow_http(true));
        let http = http.map_err(|error| error.to_string())?;
        match profile
            .credentials(region, http, may_ask_metadata)?
            .filter(|_| keys == [None, None])
        {
            Some(credentials) => builder = builder.with_credentials(Arc::new(credentials)),
            // Left alone, object_store goes on to ask a metadata address.
            None if may_ask_metadata => {}
            None => return Err(
                "no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
                    .into(),
            ),
        }
    }
    let options =
        options.with_allow_http(endpoint.as_ref().is_some_and(|url| url.scheme() == "http"));
    let payer = builder
        .get_config_value(&Key::RequestPayer)
        .unwrap_or_default();
    Ok(Clients {
        region: region.into(),
        endpoint: match endpoint {
            Some(url) => url.origin().ascii_serialization(),
            None => format!("https://s3.{region}.amazonaws.com"),
        },
        requester_pays: is_true(&payer) || payer.eq_ignore_ascii_case("requester"),
        s3: builder.build().map_err(|error| error.to_string())?,
        http: AsStored(connector)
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

/// `None` for AWS itself.
fn endpoint(profile: &Profile, settings: &BucketSettings) -> Result<Option<Url>, String> {
    let names = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
    let from_variable = names
        .into_iter()
        .find_map(variable)
        .filter(|_| settings.profile.is_none());
    let endpoint = from_variable.as_deref().or(profile.endpoint());
    let Some(endpoint) = endpoint.filter(|_| !profile.ignores_endpoints()) else {
        return Ok(None);
    };
    match Url::parse(endpoint) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
        _ => Err("AWS_ENDPOINT_URL, or the profile's endpoint_url, must be an address that starts with http:// or https://".into()),
    }
}

fn authorities(profile: &Profile) -> Result<Option<Vec<Certificate>>, String> {
    let from_variable = variable("AWS_CA_BUNDLE");
    let Some(path) = from_variable.as_deref().or(profile.get("ca_bundle")) else {
        return Ok(None);
    };
    let pem = fs::read(path).map_err(|error| format!("the CA bundle {path}: {}", cause(&error)))?;
    match Certificate::from_pem_bundle(&pem) {
        Ok(certificates) if !certificates.is_empty() => Ok(Some(certificates)),
        _ => Err(format!("the CA bundle {path} has no certificate in PEM")),
    }
}
