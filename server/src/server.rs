//! Starts the engine and the listeners, and accepts connections until told to stop.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use hashlane_engine::Engine;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
};
use tracing::field::display;

use crate::{
    Limits, app::App, connection, health::Health, metrics, metrics::Metrics, router::Router,
};

/// How a server is set up.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where it takes calls. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// Where it serves `/metrics`, if anywhere.
    pub metrics_listen: Option<SocketAddr>,
    /// What it allows.
    pub limits: Limits,
}

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The address is in use, or is not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The system gave no threads.
    #[error("cannot start the workers: {0}")]
    Workers(io::Error),
}

/// A server that has its ports, but does not answer yet.
pub struct Server {
    app: Arc<App>,
    health: Health,
    calls: TcpListener,
    scrapes: Option<TcpListener>,
}

/// The kernel lowers it to its own limit.
const LISTEN_BACKLOG: u32 = 4096;
/// Scrapers are few, and must not be able to use up the descriptors.
const MAX_SCRAPERS: u32 = 64;

impl Server {
    /// Starts the engine and binds the ports. It needs a Tokio runtime.
    pub fn bind(
        settings: Settings,
        mut engine: hashlane_engine::Config,
    ) -> Result<Self, StartError> {
        let calls = listen(settings.listen)?;
        let scrapes = settings.metrics_listen.map(listen).transpose()?;
        let metrics = Arc::new(Metrics::new());
        let for_meters = metrics.clone();
        engine.meters = Box::new(move |backend| for_meters.meter(backend));
        let health = Health::default();
        engine.observer = health.observer();
        let engine = Engine::start(engine).map_err(StartError::Workers)?;
        let app = Arc::new(App::new(engine, settings.limits, metrics));
        Ok(Self {
            app,
            health,
            calls,
            scrapes,
        })
    }

    /// Answers requests until `stop` completes.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let app = &self.app;
        self.health.publish(&app.engine).await;
        tracing::info!(route = %app.engine.route().join(","), "auto follows this route");
        let router = Router::new(app.clone(), self.health.reporter.clone());
        let calls = accept(&self.calls, app.limits.max_connections, |socket| {
            connection::serve(socket, router.clone(), app.limits)
        });
        let scrapes = async {
            match &self.scrapes {
                Some(listener) => {
                    accept(listener, MAX_SCRAPERS, |socket| {
                        metrics::serve(socket, app.clone())
                    })
                    .await;
                }
                None => std::future::pending().await,
            }
        };
        let address = |listener: &TcpListener| listener.local_addr().ok().map(display);
        tracing::info!(
            address = address(&self.calls),
            metrics = self.scrapes.as_ref().and_then(address),
            "listening"
        );
        tokio::select! {
            () = calls => {}
            () = scrapes => {}
            () = self.health.follow(&app.engine) => {}
            () = stop => {}
        }
    }
}

fn listen(address: SocketAddr) -> Result<TcpListener, StartError> {
    let bind = || {
        let socket = match address {
            SocketAddr::V4(_) => TcpSocket::new_v4(),
            SocketAddr::V6(_) => TcpSocket::new_v6(),
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(LISTEN_BACKLOG)
    };
    bind().map_err(|error| StartError::Listen(address, error))
}

async fn accept<F>(listener: &TcpListener, limit: u32, serve: impl Fn(TcpStream) -> F)
where
    F: Future<Output = ()> + Send + 'static,
{
    let places = Arc::new(Semaphore::new(limit as usize));
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                let Ok(place) = places.clone().try_acquire_owned() else {
                    continue;
                };
                let connection = serve(socket);
                tokio::spawn(async move {
                    connection.await;
                    drop(place);
                });
            }
            Err(error) => {
                // Usually the descriptors have run out, and an immediate retry would only spin.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
