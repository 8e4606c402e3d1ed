//! `hashlane serve`: the process around the server, with its signals and its exit.

mod args;
mod log;
mod request_log;

use std::{process::ExitCode, sync::mpsc, thread, time::Duration};

use anyhow::Result;
use hashlane_engine::{Absence, Config, Engine};
use hashlane_server::{MAX_BLOCKING_THREADS, Server};
use rustix::process::{Signal, set_parent_process_death_signal};
use tokio::{
    runtime::Builder,
    signal::unix::{SignalKind, signal},
};

pub use self::args::Args;
use self::log::Log;
use super::raise_file_limit;
use crate::allocator;

/// How long devices get to close, once the server has stopped.
const DEVICE_CLOSING_TIME: Duration = Duration::from_secs(2);

pub fn run(args: Args) -> Result<ExitCode> {
    allocator::fit_to(args.max_buffered_bytes());
    let log = Log::start(args.log_format)?;
    raise_file_limit();
    if args.exit_with_parent {
        set_parent_process_death_signal(Some(Signal::KILL))?;
    }
    let runtime = Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(MAX_BLOCKING_THREADS)
        .build()?;
    let engine = runtime.block_on(serve(args, &log))?;
    if !closes_in_time((runtime, engine)) {
        tracing::warn!("a device is busy or hung, and is left open");
        drop(log);
        // A plugin's exit handlers could wait for its device, or crash the thread that is in it.
        signal_hook::low_level::exit(0);
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the engine, whose devices are still open.
async fn serve(args: Args, log: &Log) -> Result<Engine> {
    let mut hangup = signal(SignalKind::hangup())?;
    // Once it is handled, a log that reaches the limit on file sizes only fails to grow.
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    let settings = args.settings()?;
    let config = args.engine_config()?;
    log_backends(&config);
    for (name, source) in &settings.sources {
        tracing::info!(source = %name, kind = %source.kind(), "callers may hash this source");
    }
    let mut server = Server::bind(settings, config)?;
    if args.request_log {
        let lines = log.lines();
        let format = args.log_format;
        server.set_request_log(move |call| lines.add(&request_log::line(call, format)));
    }
    if let Some(age) = args.max_connection_age {
        server.set_max_connection_age(age);
    }
    let engine = server.engine();
    let reload = server.reloader();
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            tracing::info!("got SIGHUP, and reads its access files again");
            reload();
        }
    });
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let stop = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    server.run(stop).await;
    Ok(engine)
}

fn log_backends(config: &Config) {
    for info in config.backends.iter().map(|backend| backend.info()) {
        let backend = &info.name;
        let kernel = &info.kernel;
        tracing::info!(%backend, %kernel, lanes = info.families[0].lanes, "passed its known-answer test");
    }
    for missing in &config.missing {
        let backend = &missing.name;
        let reason = &missing.reason;
        match missing.absence {
            Absence::NotBuilt => tracing::info!(%backend, %reason, "is not in this build"),
            Absence::Failed => tracing::error!(%backend, %reason, "was built, but does not work"),
        }
    }
}

/// Drops it on another thread, since that waits for every device.
fn closes_in_time(owner: impl Send + 'static) -> bool {
    let (closed, waiting) = mpsc::channel();
    thread::spawn(move || {
        drop(owner);
        closed.send(())
    });
    waiting.recv_timeout(DEVICE_CLOSING_TIME).is_ok()
}
