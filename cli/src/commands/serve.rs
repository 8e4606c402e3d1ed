//! `hashlane serve`.

use std::{
    io,
    net::{SocketAddr, ToSocketAddrs},
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use clap::value_parser;
use hashlane_server::{Limits, Server, Settings};
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::{setup::EngineArgs, units};

#[derive(clap::Args)]
pub struct Args {
    /// Where to take calls; port 0 picks a free one
    #[arg(long, env = "HASHLANE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051", value_parser = address)]
    listen: SocketAddr,

    /// Where to serve /metrics, or "off"
    #[arg(long, env = "HASHLANE_METRICS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:9464", value_parser = address_or_off)]
    metrics_listen: MetricsAddress,

    #[command(flatten)]
    engine: EngineArgs,

    #[command(flatten)]
    limits: LimitArgs,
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
    #[arg(long, env = "HASHLANE_MAX_BACKLOG", value_name = "SIZE", default_value = "256MiB", value_parser = backlog_size)]
    max_backlog: usize,

    /// The connections open at once
    #[arg(long, env = "HASHLANE_MAX_CONNECTIONS", value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    max_connections: u32,

    /// How long a call may wait for its client's next bytes
    #[arg(long, env = "HASHLANE_IDLE_TIMEOUT", value_name = "TIME", default_value = "60s", value_parser = units::duration)]
    idle_timeout: Duration,
}

pub fn run(args: Args) -> Result<ExitCode> {
    (tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false))
    .init();
    raise_file_limit();
    let settings = Settings {
        listen: args.listen,
        metrics_listen: args.metrics_listen,
        limits: Limits {
            max_message_bytes: args.limits.max_message_bytes,
            max_batch_items: args.limits.max_batch_items,
            max_streams: args.limits.max_streams,
            max_connections: args.limits.max_connections,
            idle_timeout: args.limits.idle_timeout,
        },
    };
    let mut engine = args.engine.config()?;
    engine.max_backlog_bytes = args.limits.max_backlog;
    for info in engine.backends.iter().map(|backend| backend.info()) {
        let (backend, kernel) = (&info.name, &info.kernel);
        tracing::info!(%backend, %kernel, lanes = info.lanes, "passed its known-answer test");
    }
    tokio::runtime::Runtime::new()?.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        Server::bind(settings, engine)?.run(stop).await;
        Ok(ExitCode::SUCCESS)
    })
}

/// The usual soft limit of 1,024 files is too few for as many connections.
fn raise_file_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("{error}; expected HOST:PORT"));
    (found?.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| "the host has no address".into())
}

fn address_or_off(text: &str) -> Result<MetricsAddress, String> {
    (text != "off").then(|| address(text)).transpose()
}

/// hashlane's clients send 256 KiB at a time, and protobuf ends at 2 GiB.
fn message_size(text: &str) -> Result<usize, String> {
    (Some(units::size(text)?).filter(|size| (256 << 10..=1 << 30).contains(size)))
        .ok_or_else(|| "it must be from 256KiB to 1GiB".into())
}

fn backlog_size(text: &str) -> Result<usize, String> {
    (Some(units::size(text)?).filter(|&size| size > 0)).ok_or_else(|| "it must be above 0".into())
}
