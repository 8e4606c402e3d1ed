//! From flags to backends, an engine or a client.

use std::{
    env,
    ffi::OsString,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::builder::FalseyValueParser;
use hashlane_client::{Client, Connection};
use hashlane_core::Backend;
use hashlane_cpu::{CpuBackend, KernelError};
use hashlane_engine::{AUTO, Config, Engine, MissingBackend};
use hashlane_plugin::PluginBackend;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::runtime::Runtime;

use crate::{
    output::{Usage, about_file, remark},
    units,
};

/// No plugin may take these, whether or not this build has the backend.
const RESERVED_NAMES: [&str; 4] = [AUTO, CpuBackend::NAME, "fpga", "hls"];

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The threads that hash on the CPU [default: one for each core]
    #[arg(long, env = "HASHLANE_WORKERS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,

    /// The CPU kernel: auto, avx512, avx2, armv8-sha512 or portable
    #[arg(long, env = "HASHLANE_KERNEL", default_value = "auto")]
    kernel: String,

    /// Load a backend from this shared library; repeat it, or separate several with colons
    #[arg(
        long,
        env = "HASHLANE_PLUGIN",
        value_name = "LIB",
        value_delimiter = ':'
    )]
    plugin: Vec<OsString>,

    /// How long a device may go without finishing a job, before it counts as hung
    #[arg(long, env = "HASHLANE_WATCHDOG", value_name = "TIME", default_value = "5s", value_parser = units::duration)]
    watchdog: Duration,

    /// The backends that auto tries, in order [default: those that are not simulated, cpu first]
    #[arg(
        long,
        env = "HASHLANE_ROUTE",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    route: Vec<String>,

    /// Recompute each job of the other backends on the CPU, before it counts
    #[arg(long, env = "HASHLANE_CROSS_CHECK", value_parser = FalseyValueParser::new())]
    cross_check: bool,

    /// The pause before a quarantined backend is retested; it doubles while the retests fail
    #[arg(long, env = "HASHLANE_RETEST_INTERVAL", value_name = "TIME", default_value = "1s", value_parser = units::duration)]
    retest_interval: Duration,
}

impl EngineArgs {
    /// Starts the backends. Each has passed its known-answer test.
    pub fn config(&self) -> Result<Config> {
        self.config_for(None)
    }

    /// They apply to an engine that the command starts, and a user may not know that it starts none.
    pub fn warn_if_given(&self, server: &str) {
        let is_given = self.workers.is_some()
            || self.kernel != "auto"
            || !self.plugin.is_empty()
            || !self.route.is_empty()
            || self.cross_check;
        if is_given {
            remark(format_args!(
                "warning: flags such as --kernel and --plugin do not reach the server at {server}"
            ));
        }
    }

    /// The variables that give another process these settings.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let seconds = |time: Duration| time.as_secs_f64().to_string().into();
        let mut variables = vec![
            ("HASHLANE_KERNEL", self.kernel.clone().into()),
            ("HASHLANE_PLUGIN", self.plugin.join(":".as_ref())),
            ("HASHLANE_WATCHDOG", seconds(self.watchdog)),
            ("HASHLANE_ROUTE", self.route.join(",").into()),
            ("HASHLANE_CROSS_CHECK", self.cross_check.to_string().into()),
            ("HASHLANE_RETEST_INTERVAL", seconds(self.retest_interval)),
        ];
        variables.extend(
            self.workers
                .map(|count| ("HASHLANE_WORKERS", count.to_string().into())),
        );
        variables
    }

    /// If all requests will name `backend`, the models start only if that could reach them.
    fn config_for(&self, backend: Option<&str>) -> Result<Config> {
        let cpu = CpuBackend::new(&self.kernel).map_err(|error| match error {
            KernelError::Unknown(_) => anyhow::Error::from(Usage(error.to_string())),
            _ => error.into(),
        })?;
        let mut config = Config::new(vec![Arc::new(cpu)]);
        config.checker = self.cross_check.then(|| config.backends[0].clone());
        config.retest_interval = self.retest_interval;
        let needs_models =
            !matches!(backend, Some(AUTO | CpuBackend::NAME)) || !self.route.is_empty();
        let models: [(_, fn(_) -> _); 2] =
            [("fpga", hashlane_fpga::start), ("hls", hashlane_hls::start)];
        for (name, start) in models.into_iter().filter(|_| needs_models) {
            match start(self.watchdog) {
                Ok(model) => config.backends.push(Arc::new(model)),
                Err(reason) => config.missing.push(MissingBackend {
                    name: name.into(),
                    reason,
                    simulated: true,
                }),
            }
        }
        // Empty parts are what `HASHLANE_PLUGIN=$HASHLANE_PLUGIN:more.so` leaves.
        for path in (self.plugin.iter().filter(|path| !path.is_empty())).map(Path::new) {
            let plugin = (self.load_plugin(path, &config))
                .with_context(|| format!("refused plugin {}", path.display()))?;
            config.backends.push(Arc::new(plugin));
        }
        if let Some(workers) = self
            .workers
            .and_then(|count| NonZeroUsize::new(count.into()))
        {
            config.workers = workers;
        }
        let route = self.route.iter().map(|name| name.trim());
        (config.set_route(route.filter(|name| !name.is_empty())))
            .map_err(hashlane_client::Error::from)
            .context("refused --route")?;
        Ok(config)
    }

    fn load_plugin(&self, path: &Path, config: &Config) -> Result<PluginBackend> {
        let plugin = PluginBackend::load(path, self.watchdog)?;
        let name = plugin.info().name.as_str();
        ensure!(
            !RESERVED_NAMES.contains(&name),
            "the name {name} is reserved"
        );
        let is_taken = (config.backends.iter()).any(|other| other.info().name == name);
        ensure!(!is_taken, "another plugin already has the name {name}");
        Ok(plugin)
    }
}

#[derive(clap::Args)]
pub struct ClientArgs {
    /// Use the server at HOST:PORT, https://HOST:PORT or unix:PATH, with the token in HASHLANE_TOKEN,
    /// instead of hashing in this process
    #[arg(long, env = "HASHLANE_SERVER", value_name = "ADDR")]
    server: Option<String>,

    /// How often to try again, without progress, when the server is lost or busy
    #[arg(long, env = "HASHLANE_RETRIES", value_name = "N", default_value_t = Connection::default().retries)]
    retries: u32,

    #[command(flatten)]
    credentials: CredentialArgs,

    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(clap::Args)]
pub struct CredentialArgs {
    /// Use TLS, and trust these PEM authorities instead of the system's
    #[arg(long, env = "HASHLANE_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// Use TLS, and show this PEM certificate
    #[arg(
        long,
        env = "HASHLANE_TLS_CLIENT_CERT",
        value_name = "FILE",
        requires = "tls_client_key"
    )]
    tls_client_cert: Option<PathBuf>,

    /// The client certificate's PEM key
    #[arg(
        long,
        env = "HASHLANE_TLS_CLIENT_KEY",
        value_name = "FILE",
        requires = "tls_client_cert"
    )]
    tls_client_key: Option<PathBuf>,
}

/// A client, and the runtime that drives it.
pub struct Session {
    pub client: Client,
    pub runtime: Runtime,
}

impl CredentialArgs {
    pub fn connection(&self) -> Result<Connection> {
        let read = |path: &Option<PathBuf>| {
            let read = |path| fs::read(path).map_err(|error| about_file(path, &error));
            path.as_deref().map(read).transpose()
        };
        let mut connection = Connection::default();
        // There is no flag for it, since other users can read a command line.
        connection.token = env::var("HASHLANE_TOKEN")
            .ok()
            .filter(|token| !token.is_empty());
        connection.ca = read(&self.tls_ca)?;
        connection.certificate_and_key =
            read(&self.tls_client_cert)?.zip(read(&self.tls_client_key)?);
        Ok(connection)
    }
}

impl ClientArgs {
    /// `backend` is the one that the command will ask for, if it has one.
    pub fn start(&self, backend: Option<&str>) -> Result<Session> {
        let runtime = Runtime::new()?;
        let client = match self.server.as_deref().filter(|address| !address.is_empty()) {
            Some(address) => {
                let mut connection = self.credentials.connection()?;
                connection.retries = self.retries;
                runtime.block_on(Client::connect_with(address, &connection))?
            }
            None => {
                let mut config = self.engine.config_for(backend)?;
                config.observer = Arc::new(|name, cause| match cause {
                    Some(cause) => remark(format_args!("backend {name} is quarantined: {cause}")),
                    None => remark(format_args!("backend {name} is back in use")),
                });
                Client::in_process(Engine::start(config)?)
            }
        };
        Ok(Session { client, runtime })
    }
}

/// The usual soft limit of 1,024 files is too few for as many connections.
pub fn raise_file_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
}
