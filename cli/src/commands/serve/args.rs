//! The flags of `hashlane serve`.

use std::{collections::BTreeMap, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use clap::value_parser;
use hashlane_engine::Config;
use hashlane_server::{AccessFiles, Address, Limits, Settings, TlsFiles};
use hashlane_storage::Source;

use super::log::LogFormat;
use crate::{
    flags::{ACCESS, BucketArgs, EngineArgs, values},
    output::{Usage, about_file},
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to take calls: HOST:PORT or unix:PATH; port 0 picks a free one
    #[arg(long, env = "HASHLANE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051", value_parser = address)]
    listen: Address,

    /// Where to serve /metrics, or "off"
    #[arg(long, env = "HASHLANE_METRICS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:9464", value_parser = address_or_off)]
    metrics_listen: MetricsAddress,

    /// How long open calls may go on after SIGTERM
    #[arg(long, env = "HASHLANE_GRACE_PERIOD", value_name = "TIME", default_value = "30s", value_parser = values::duration)]
    grace_period: Duration,

    /// Tell each connection to go after about this long, so that new replicas get load [default: never]
    #[arg(long, env = "HASHLANE_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = values::duration)]
    pub max_connection_age: Option<Duration>,

    /// How to write the log, which goes to standard error
    #[arg(
        long,
        env = "HASHLANE_LOG_FORMAT",
        value_name = "FORMAT",
        value_enum,
        ignore_case = true,
        default_value = "text"
    )]
    pub log_format: LogFormat,

    /// Log one line for each call
    #[arg(long, env = "HASHLANE_REQUEST_LOG", value_parser = values::switch)]
    pub request_log: bool,

    /// For the server that `bench` starts, which must not outlive even a killed one
    #[arg(long, hide = true)]
    pub exit_with_parent: bool,

    #[command(flatten)]
    access: AccessArgs,

    #[command(flatten)]
    engine: EngineArgs,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    sources: ServedSourceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = ACCESS)]
struct AccessArgs {
    /// Bearer tokens, one a line, of which each call needs one
    #[arg(long, env = "HASHLANE_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Tenants, with their credentials, limits and sources, as [tenants.NAME] tables of TOML
    #[arg(long, env = "HASHLANE_TENANT_FILE", value_name = "FILE")]
    tenant_file: Option<PathBuf>,

    /// Speak TLS, with this PEM certificate and chain
    #[arg(
        long,
        env = "HASHLANE_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM key
    #[arg(
        long,
        env = "HASHLANE_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_key: Option<PathBuf>,

    /// Each call needs a client certificate from one of these PEM authorities
    #[arg(
        long,
        env = "HASHLANE_TLS_CLIENT_CA",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_client_ca: Option<PathBuf>,

    /// Let a tenant's token do without a client certificate
    #[arg(long, env = "HASHLANE_TLS_CLIENT_CERT_OPTIONAL", value_parser = values::switch)]
    tls_client_cert_optional: bool,

    /// Without a token or a certificate, take calls from other machines, and serve the sources to
    /// every user
    #[arg(long, env = "HASHLANE_ALLOW_UNAUTHENTICATED", value_parser = values::switch)]
    allow_unauthenticated: bool,

    /// Without credentials, let HTTP requests to this host name use the sources; repeat it, or use commas
    #[arg(
        long,
        env = "HASHLANE_ALLOW_HOST",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    allow_host: Vec<String>,
}

/// An alias, so that clap does not take it for an optional flag.
type MetricsAddress = Option<SocketAddr>;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The data in one request
    #[arg(long, env = "HASHLANE_MAX_MESSAGE_BYTES", value_name = "SIZE", default_value = "4MiB", value_parser = message_size)]
    max_message_bytes: usize,

    /// The items in one batch
    #[arg(long, env = "HASHLANE_MAX_BATCH_ITEMS", value_name = "N", default_value_t = 50_000, value_parser = value_parser!(u32).range(1..))]
    max_batch_items: u32,

    /// The hashing calls open at once
    #[arg(long, env = "HASHLANE_MAX_STREAMS", value_name = "N", default_value_t = 16_384, value_parser = value_parser!(u32).range(1..))]
    max_streams: u32,

    /// The data waiting for each backend, past which it takes no new calls
    #[arg(long, env = "HASHLANE_MAX_BACKLOG_BYTES", value_name = "SIZE", default_value = "256MiB", value_parser = backlog_size)]
    max_backlog_bytes: usize,

    /// The connections open at once
    #[arg(long, env = "HASHLANE_MAX_CONNECTIONS", value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    max_connections: u32,

    /// The server's memory; calls are refused before they take more
    #[arg(long, env = "HASHLANE_MAX_BUFFERED_BYTES", value_name = "SIZE", default_value = "1GiB", value_parser = values::size)]
    max_buffered_bytes: usize,

    /// How long a new connection may take to make a call, and a new call to send anything
    #[arg(long, env = "HASHLANE_FIRST_MESSAGE_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = values::duration)]
    first_message_timeout: Duration,

    /// How long a call may wait for its client's next bytes
    #[arg(long, env = "HASHLANE_IDLE_TIMEOUT", value_name = "TIME", default_value = "60s", value_parser = values::duration)]
    idle_timeout: Duration,
}

impl Args {
    pub fn max_buffered_bytes(&self) -> usize {
        self.limits.max_buffered_bytes
    }

    pub fn settings(&self) -> Result<Settings> {
        let has_tenants = self.access.tenant_file.is_some();
        ensure!(
            has_tenants || !self.access.tls_client_cert_optional,
            Usage("--tls-client-cert-optional needs --tenant-file".into())
        );
        let tls = self
            .access
            .tls_cert
            .clone()
            .zip(self.access.tls_key.clone());
        let settings = Settings {
            access: AccessFiles {
                tokens: self.access.token_file.clone(),
                tenants: self.access.tenant_file.clone(),
                certificate_is_optional: self.access.tls_client_cert_optional,
                tls: tls.map(|(certificate, key)| TlsFiles {
                    certificate,
                    key,
                    client_ca: self.access.tls_client_ca.clone(),
                }),
            },
            allow_unauthenticated: self.access.allow_unauthenticated,
            allowed_hosts: self.access.allow_host.clone(),
            sources: self.sources.open()?,
            grace_period: self.grace_period,
            listen: self.listen.clone(),
            metrics_listen: self.metrics_listen,
            limits: Limits {
                max_message_bytes: self.limits.max_message_bytes,
                max_batch_items: self.limits.max_batch_items,
                max_streams: self.limits.max_streams,
                max_connections: self.limits.max_connections,
                max_buffered_bytes: self.limits.max_buffered_bytes,
                first_message_timeout: self.limits.first_message_timeout,
                idle_timeout: self.limits.idle_timeout,
            },
        };
        let least = settings.limits.least_buffered_bytes(has_tenants);
        ensure!(
            settings.limits.max_buffered_bytes >= least,
            Usage(format!(
                "--max-buffered-bytes must be at least {least}, to hold the largest request"
            ))
        );
        Ok(settings)
    }

    /// Starts the backends.
    pub fn engine_config(&self) -> Result<Config> {
        let mut config = self.engine.config()?;
        config.max_backlog_bytes = self.limits.max_backlog_bytes;
        Ok(config)
    }
}

fn address(text: &str) -> Result<Address, String> {
    match text.strip_prefix("unix:") {
        Some(path) => Ok(Address::Unix(
            path.strip_prefix("//").unwrap_or(path).into(),
        )),
        None => values::socket_address(text).map(Address::Tcp),
    }
}

fn address_or_off(text: &str) -> Result<MetricsAddress, String> {
    (!text.trim().eq_ignore_ascii_case("off"))
        .then(|| values::socket_address(text))
        .transpose()
}

/// hashlane's clients send 256 KiB at a time, and protobuf ends at 2 GiB.
fn message_size(text: &str) -> Result<usize, String> {
    values::size_within(text, 256 << 10..=1 << 30, "from 256KiB to 1GiB")
}

fn backlog_size(text: &str) -> Result<usize, String> {
    values::size_within(text, 1.., "above zero")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct ServedSourceArgs {
    /// Let callers hash what is in NAME=FOLDER or NAME=s3://BUCKET/PREFIX, which is as good as
    /// reading it; without credentials, only the server's own user may; repeat it, or put ; between
    /// several
    #[arg(long, env = "HASHLANE_SOURCE", value_name = "NAME=PLACE", value_delimiter = ';', value_parser = values::named_place)]
    source: Vec<(String, PathBuf)>,

    #[command(flatten)]
    buckets: BucketArgs,
}

impl ServedSourceArgs {
    pub fn open(&self) -> Result<BTreeMap<String, Source>> {
        let mut settings = self.buckets.settings(|message| tracing::warn!("{message}"));
        settings.is_private = true;
        let mut sources = BTreeMap::new();
        for (name, place) in &self.source {
            let source = Source::open(place, &settings)
                .map_err(|error| about_file(place, &error).context(format!("source {name}")))?;
            ensure!(
                sources.insert(name.clone(), source).is_none(),
                Usage(format!("two sources are named {name}"))
            );
        }
        Ok(sources)
    }
}
