//! From flags to backends, an engine or a client.

use std::{num::NonZeroUsize, sync::Arc};

use anyhow::Result;
use hashlane_client::Client;
use hashlane_cpu::{CpuBackend, KernelError};
use hashlane_engine::{Config, Engine, MissingBackend};
use tokio::runtime::Runtime;

use crate::output::Usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The threads that hash on the CPU [default: one for each core]
    #[arg(long, env = "HASHLANE_WORKERS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,

    /// The CPU kernel: auto, avx512, avx2, armv8-sha512 or portable
    #[arg(long, env = "HASHLANE_KERNEL", default_value = "auto")]
    kernel: String,
}

impl EngineArgs {
    /// Starts the backends. Each has passed its known-answer test.
    pub fn config(&self) -> Result<Config> {
        let cpu = CpuBackend::new(&self.kernel).map_err(|error| match error {
            KernelError::Unknown(_) => anyhow::Error::from(Usage(error.to_string())),
            _ => error.into(),
        })?;
        let mut config = Config::new(vec![Arc::new(cpu)]);
        config.missing = Vec::from(["fpga", "hls"].map(|name| MissingBackend {
            name: name.into(),
            reason: "it is not part of this build".into(),
            simulated: true,
        }));
        if let Some(workers) = self
            .workers
            .and_then(|count| NonZeroUsize::new(count.into()))
        {
            config.workers = workers;
        }
        Ok(config)
    }
}

#[derive(clap::Args)]
pub struct ClientArgs {
    /// Use the server at HOST:PORT, instead of hashing in this process
    #[arg(long, env = "HASHLANE_SERVER", value_name = "ADDR")]
    server: Option<String>,

    #[command(flatten)]
    engine: EngineArgs,
}

/// A client, and the runtime that drives it.
pub struct Session {
    pub client: Client,
    pub runtime: Runtime,
}

impl ClientArgs {
    pub fn start(&self) -> Result<Session> {
        let runtime = Runtime::new()?;
        let client = match self.server.as_deref().filter(|address| !address.is_empty()) {
            Some(address) => runtime.block_on(Client::connect(address))?,
            None => Client::in_process(Engine::start(self.engine.config()?)?),
        };
        Ok(Session { client, runtime })
    }
}
