//! A server's life: it starts the engine and the listeners, serves, and drains.

use std::{
    collections::BTreeMap, future::pending, net::SocketAddr, pin::pin, sync::Arc, time::Duration,
};

use futures_util::FutureExt;
use hashlane_engine::Engine;
use hashlane_storage::Source;
use tokio::time::{Instant, sleep, timeout};
use tracing::field::display;

use crate::{
    AccessFiles, Address, Limits, StartError,
    access::{Access, sources::Sources, tenants::DirectoryLoader},
    admission::budget,
    calls,
    dispatch::Dispatcher,
    listening::{
        connection::{self, Lifetime},
        listener::Listener,
        threads::Threads,
    },
    state::{ServerState, Stage},
    watching::{health::Health, metrics::Metrics, record::CallRecord, scrape, traces::Traces},
};

/// How a server is set up.
#[derive(Clone)]
pub struct Settings {
    /// Where it takes calls.
    pub listen: Address,
    /// Where it serves `/metrics`, if anywhere.
    pub metrics_listen: Option<SocketAddr>,
    /// What it allows.
    pub limits: Limits,
    /// Who may call.
    pub access: AccessFiles,
    /// Whether, without credentials, it takes calls from other machines and serves its sources to
    /// other users.
    pub allow_unauthenticated: bool,
    /// The folders and buckets that callers may hash, by name.
    pub sources: BTreeMap<String, Source>,
    /// Without credentials, HTTP reaches sources by these names, beside addresses and `localhost`.
    pub allowed_hosts: Vec<String>,
    /// How long open calls may go on once it has been told to stop.
    pub grace_period: Duration,
}

/// A server that has its ports, but does not answer yet.
pub struct Server {
    state: Arc<ServerState>,
    health: Health,
    calls: Listener,
    scrapes: Option<Listener>,
    threads: Threads,
    grace_period: Duration,
    lifetime: Lifetime,
}

/// Connections past the limit that are kept for long enough to be told of it.
const MAX_EXCESS_CONNECTIONS: usize = 128;
/// Scrapers are few, and must not be able to use up the descriptors.
const MAX_SCRAPERS: usize = 64;
/// For the last replies to reach their clients, and for calls that crossed the GOAWAY to arrive.
const CLOSING_TIME: Duration = Duration::from_secs(1);

impl Server {
    /// Starts the engine and binds the ports. It needs a Tokio runtime.
    pub fn bind(
        settings: Settings,
        mut engine: hashlane_engine::Config,
    ) -> Result<Self, StartError> {
        let metrics = Arc::new(Metrics::new(calls::names()));
        let for_meters = metrics.clone();
        engine.meters = Box::new(move |backend| for_meters.meter(backend));
        let health = Health::default();
        engine.observer = health.observer();
        engine.favours_small_calls = true;
        let engine = Engine::start(engine).map_err(StartError::Workers)?;

        let has_sources = !settings.sources.is_empty();
        let source_names = settings.sources.keys().cloned().collect();
        let budget_bytes = budget::refusal_bytes(settings.limits.max_buffered_bytes);
        let sources = Sources::new(settings.sources, budget_bytes, engine.max_backlog_bytes());
        let readers = sources.readers.clone();
        let has_client_ca = settings.access.has_client_ca();
        let loader = DirectoryLoader::new(engine.clone(), readers, source_names, has_client_ca);
        let access = Access::load(settings.access, loader)?;
        let may_serve_others = access.authenticates() || settings.allow_unauthenticated;
        if !(settings.listen.is_local() || may_serve_others) {
            return Err(StartError::Unauthenticated(settings.listen));
        }
        let calls = Listener::bind(settings.listen)?;
        let scrapes = settings
            .metrics_listen
            .map(Address::Tcp)
            .map(Listener::bind)
            .transpose()?;
        let mut state = ServerState::new(engine, settings.limits, metrics, access, sources);
        state.allowed_hosts = settings.allowed_hosts;
        state.keeps_sources_to_own_user = has_sources && !may_serve_others;
        state.traces = Traces::start()?;
        Ok(Self {
            state: Arc::new(state),
            health,
            calls,
            scrapes,
            threads: Threads::start().map_err(StartError::Workers)?,
            grace_period: settings.grace_period,
            lifetime: Lifetime::Unlimited,
        })
    }

    /// Tells each connection to go after about this long, so that its client finds new replicas.
    /// Its open calls still finish.
    pub fn set_max_connection_age(&mut self, age: Duration) {
        self.lifetime = Lifetime::About(age);
    }

    /// Reports each call that ends to a [`RequestLog`](crate::RequestLog).
    pub fn set_request_log(&mut self, log: impl Fn(&CallRecord<'_>) + Send + Sync + 'static) {
        let state = Arc::get_mut(&mut self.state).expect("only a running server shares it");
        state.request_log = Some(Box::new(log));
    }

    /// Its engine. Devices close when the last clone is dropped, which may wait for them.
    pub fn engine(&self) -> Engine {
        self.state.engine.clone()
    }

    /// A function that has the files of tokens, tenants and certificates read again at once.
    pub fn reloader(&self) -> impl Fn() + Send + 'static {
        let access = self.state.access.clone();
        move || access.reload_now()
    }

    /// Answers requests until `stop` completes, and then drains. A second `stop` cuts that short.
    pub async fn run(mut self, mut stop: impl AsyncFnMut()) {
        let state = &self.state;
        self.health.publish(state).await;
        let dispatcher = Dispatcher::new(
            state.clone(),
            self.health.reporter.clone(),
            self.scrapes.is_some(),
        );
        tracing::info!(route = %state.engine.route().join(","), "auto follows this route");
        if state.keeps_sources_to_own_user {
            tracing::info!("asks for no credentials, so only its own user may use the sources");
        }
        let metrics = self
            .scrapes
            .as_ref()
            .map(|listener| display(&listener.address));
        tracing::info!(address = %self.calls.address, metrics, "listening");

        let max_connections = state.limits.max_connections as usize + MAX_EXCESS_CONNECTIONS;
        // With the port closed, a balancer sees at once that it must go elsewhere.
        let calls = self
            .calls
            .serve(max_connections, state.stopping(), |socket, permit| {
                let admitted = state.admit_connection();
                let lifetime = admitted
                    .as_ref()
                    .map_or(Lifetime::Excess, |_| self.lifetime);
                let connection =
                    connection::serve(socket, state.clone(), dispatcher.clone(), lifetime);
                self.threads
                    .spawn(connection.map(|()| drop((permit, admitted))));
            });
        let scrapes = async {
            if let Some(listener) = self.scrapes {
                let serve = |socket, permit| {
                    tokio::spawn(scrape::serve(socket, state.clone()).map(|()| drop(permit)));
                };
                listener.serve(MAX_SCRAPERS, pending(), serve).await;
            }
        };
        let health = self.health.follow(state);
        let access = state.access.clone().follow();
        let mut serving = pin!(async { tokio::join!(calls, scrapes, health, access) });
        tokio::select! {
            _ = &mut serving => {}
            () = stop() => {}
        }
        tokio::select! {
            _ = serving => {}
            () = stop() => {}
            () = drain(state, self.grace_period) => {}
        }
        if let Some(traces) = &state.traces {
            traces.close().await;
        }
        tracing::info!(unfinished_calls = state.open_streams(), "stopped");
    }
}

async fn drain(state: &ServerState, grace_period: Duration) {
    state.stage.send_replace(Stage::Draining);
    tracing::info!(open_calls = state.open_streams(), "draining");
    let _ = timeout(grace_period, until_drained(state)).await;
}

/// A connection closes after its last call. One that only watches health never would.
async fn until_drained(state: &ServerState) {
    let mut last_busy = Instant::now();
    loop {
        sleep(Duration::from_millis(5)).await;
        if state.open_streams() > 0 {
            last_busy = Instant::now();
        } else if state.open_connections() == 0 || last_busy.elapsed() >= CLOSING_TIME {
            return;
        }
    }
}
