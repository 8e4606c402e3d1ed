//! From flags to a client, of a server or of an engine in this process.

use std::{
    env,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use hashlane_client::{Client, Connection};
use hashlane_engine::{Engine, OnCallers};
use hashlane_files::{Order, Parts, Paths, Place, Shard, in_bucket};
use hashlane_storage::is_standard_stream;
use hashlane_types::Request;
use tokio::runtime::{Builder, Runtime, RuntimeFlavor};

use super::{EngineArgs, threads, values};
use crate::{
    output::{remark, warn},
    progress::{DelayedBar, total_bytes},
    small_file,
};

const MAX_PEM_BYTES: usize = 16 << 20;
/// More threads would shorten a larger file's time by more than they take to start.
const SMALL_LONE_BYTES: u64 = 32 << 20;
/// Lanes would save more on larger or more files than it takes to set them up.
const SMALL_JOB_BYTES: u64 = 2 << 20;
const SMALL_JOB_FILES: usize = 64;
/// They start only for several digests, and then one for each that is not stitched.
const SMALL_JOB_WORKERS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// A client, and the runtime that drives it.
pub struct Session {
    pub client: Client,
    pub runtime: Runtime,
}

impl Session {
    /// The way to whole files in this place, whose reading moves the bar.
    pub fn paths(
        &self,
        place: Place,
        request: Request,
        bar: &Arc<DelayedBar>,
    ) -> Result<Paths<Client>> {
        if self.runtime.handle().runtime_flavor() == RuntimeFlavor::MultiThread {
            threads::reserve_reader(&self.runtime)?;
        }
        let bar = bar.clone();
        Ok(Paths {
            hasher: self.client.clone(),
            backends: self.runtime.block_on(self.client.backends())?,
            request,
            place,
            parts: Parts::Whole,
            shard: Shard::default(),
            order: Order::InTurn,
            bookmarks: None,
            on_read: Arc::new(move |size| bar.advance(size as u64)),
        })
    }
}

#[derive(clap::Args)]
pub struct HashingArgs {
    /// The backend: auto, a name from `hashlane backends`, or a variant such as cpu/avx2 or fpga/basic
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::name)]
    pub backend: String,

    #[command(flatten)]
    client: ClientArgs,
}

impl HashingArgs {
    pub fn start(&self) -> Result<Session> {
        self.client.start(Some(&self.backend))
    }

    /// Leaves any server aside.
    pub fn start_in_process(&self) -> Result<Session> {
        self.client.start_with(None, Some(&self.backend))
    }

    /// A client of the server, if there is one, that the session's runtime drives.
    pub fn connect_beside(&self, session: &Session) -> Option<Result<Client>> {
        Some(
            self.client
                .connect(self.client.server.address()?, &session.runtime),
        )
    }

    /// For a command that reads these paths of this machine. A loop or `find -exec` gives it so little
    /// that one thread is done before more could pay for their start.
    pub fn start_for(&self, paths: &[PathBuf]) -> Result<Session> {
        if !is_small_job(paths) {
            return self.start();
        }
        hashlane_storage::block_this_thread();
        let mut runtime = Builder::new_current_thread();
        if self.has_server() {
            runtime.enable_io();
        }
        let runtime = runtime.enable_time().build()?;
        self.client.start_on(
            runtime,
            self.client.server.address(),
            Some(&self.backend),
            SMALL_JOB_WORKERS,
            OnCallers::Everything,
        )
    }

    pub fn has_server(&self) -> bool {
        self.client.server.address().is_some()
    }
}

fn is_small_job(paths: &[PathBuf]) -> bool {
    let most_bytes = match paths.len() {
        1 => SMALL_LONE_BYTES,
        2..=SMALL_JOB_FILES => SMALL_JOB_BYTES,
        _ => return false,
    };
    let is_path = |path: &PathBuf| !is_standard_stream(path) && in_bucket(path).is_none();
    paths.iter().all(is_path) && total_bytes(paths).is_some_and(|total| total <= most_bytes)
}

#[derive(clap::Args)]
pub struct ClientArgs {
    #[command(flatten)]
    server: ServerArgs,

    /// How often to try again, without progress, when the server is lost or busy
    #[arg(long, env = "HASHLANE_RETRIES", value_name = "N", default_value_t = Connection::default().retries)]
    retries: u32,

    #[command(flatten)]
    engine: EngineArgs,
}

impl ClientArgs {
    /// `backend` is the one that the command will ask for, if it has one.
    pub fn start(&self, backend: Option<&str>) -> Result<Session> {
        self.start_with(self.server.address(), backend)
    }

    fn start_with(&self, server: Option<&str>, backend: Option<&str>) -> Result<Session> {
        let threads = threads::for_one_pool()?;
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads.get())
            // A reader's thread that has ended might not be had again.
            .thread_keep_alive(Duration::from_secs(u32::MAX.into()))
            .enable_all()
            .build()?;
        self.start_on(runtime, server, backend, threads, OnCallers::WithoutLanes)
    }

    fn connect(&self, address: &str, runtime: &Runtime) -> Result<Client> {
        let mut connection = self.server.tls.connection()?;
        connection.retries = self.retries;
        Ok(runtime.block_on(Client::connect_with(address, &connection))?)
    }

    fn start_on(
        &self,
        runtime: Runtime,
        server: Option<&str>,
        backend: Option<&str>,
        workers: NonZeroUsize,
        on_callers: OnCallers,
    ) -> Result<Session> {
        let client = match server {
            Some(address) => self.connect(address, &runtime)?,
            None => {
                let mut config = self.engine.config_for(backend, workers, on_callers)?;
                config.workers = threads::within_limit(config.workers);
                config.observer = Arc::new(|name, cause| match cause {
                    Some(cause) => warn(&format!("backend {name} is quarantined: {cause}")),
                    None => remark(format_args!("backend {name} is back in use")),
                });
                Client::in_process(Engine::start(config).context(threads::NO_THREAD)?)
            }
        };
        Ok(Session { client, runtime })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
struct ServerArgs {
    /// Use the server at HOST:PORT, https://HOST:PORT or unix:PATH, with the token in HASHLANE_TOKEN,
    /// instead of an engine of this command's own; beyond loopback, a token needs TLS or
    /// http://HOST:PORT
    #[arg(long, env = "HASHLANE_SERVER", value_name = "ADDR")]
    server: Option<String>,

    #[command(flatten)]
    tls: TlsArgs,
}

#[derive(clap::Args)]
pub struct TlsArgs {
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

impl ServerArgs {
    fn address(&self) -> Option<&str> {
        self.server.as_deref().filter(|address| !address.is_empty())
    }
}

impl TlsArgs {
    pub fn connection(&self) -> Result<Connection> {
        let read_pem = |path: &Path| small_file::read_text(path, MAX_PEM_BYTES);
        let read = |path: &Option<PathBuf>| path.as_deref().map(read_pem).transpose();
        let mut connection = Connection::default();
        // There is no flag for it, since other users can read a command line.
        connection.token = env::var("HASHLANE_TOKEN")
            .ok()
            .filter(|token| !token.is_empty());
        connection.tls_ca = read(&self.tls_ca)?;
        connection.tls_client_cert_and_key =
            read(&self.tls_client_cert)?.zip(read(&self.tls_client_key)?);
        Ok(connection)
    }
}
