//! The measurements of `make bench` that need our own code. Each prints one number.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use bytes::Bytes;
use clap::Parser;
use hashlane_client::{Client, Options};
use hashlane_core::{Algorithm, Backend, Job};
use hashlane_cpu::CpuBackend;
use rustix::time::{ClockId, clock_gettime};
use sha2::{Digest, Sha512_256};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Measurement {
    /// The median microseconds of a 1 KiB call to `cpu`, on a connection that keeps `backend` full
    Latency {
        server: String,
        backend: String,
        seconds: f64,
    },
    /// Bytes per CPU second of whole messages, `at_once` to a call
    Kernel {
        kernel: String,
        message_bytes: usize,
        at_once: usize,
        seconds: f64,
    },
    /// The bytes that a server hashed, with every digest checked
    Streams {
        server: String,
        backend: String,
        streams: usize,
        stream_bytes: usize,
        seconds: f64,
    },
}

fn main() -> Result<()> {
    let figure = match Measurement::parse() {
        Measurement::Kernel {
            kernel: name,
            message_bytes,
            at_once,
            seconds,
        } => kernel(&CpuBackend::new(&name)?, message_bytes, at_once, seconds),
        Measurement::Streams {
            server,
            backend,
            streams: count,
            stream_bytes,
            seconds,
        } => {
            let options = Options::default().on(backend);
            runtime()?.block_on(async {
                let client = Client::connect(&server).await?;
                streams(&client, &options, count, stream_bytes, seconds).await
            })?
        }
        Measurement::Latency {
            server,
            backend,
            seconds,
        } => runtime()?.block_on(latency(&server, &Options::default().on(backend), seconds))?,
    };
    println!("{figure:.0}");
    Ok(())
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

fn cpu_seconds() -> f64 {
    let now = clock_gettime(ClockId::ProcessCPUTime);
    now.tv_sec as f64 + now.tv_nsec as f64 * 1e-9
}

/// Like the peers, it pays for padding and for writing each digest out.
fn kernel(backend: &CpuBackend, message_bytes: usize, at_once: usize, seconds: f64) -> f64 {
    let algorithm = Algorithm::SHA512_256;
    let messages = vec![0x5a; at_once * message_bytes];
    let calls_between_clocks = (1 << 20) / messages.len() + 1;
    let (start, mut bytes, mut jobs) = (cpu_seconds(), 0, Vec::new());
    while cpu_seconds() - start < seconds {
        for _ in 0..calls_between_clocks {
            jobs.clear();
            jobs.extend(
                messages
                    .chunks(message_bytes)
                    .map(|data| Job::whole(algorithm, data)),
            );
            backend.run(&mut jobs);
            for job in &jobs {
                black_box(algorithm.digest(&job.state));
            }
            bytes += messages.len();
        }
    }
    bytes as f64 / (cpu_seconds() - start)
}

async fn streams(
    client: &Client,
    options: &Options,
    count: usize,
    stream_bytes: usize,
    seconds: f64,
) -> Result<f64> {
    let data: Bytes = (0..stream_bytes).map(|index| (index % 251) as u8).collect();
    let expected = Sha512_256::digest(&data);
    let end = Instant::now() + Duration::from_secs_f64(seconds);
    let mut running = tokio::task::JoinSet::new();
    for _ in 0..count {
        let (client, options, data) = (client.clone(), options.clone(), data.clone());
        running.spawn(async move {
            let mut bytes = 0;
            while Instant::now() < end {
                let mut upload = client.upload(&options)?;
                upload.write(data.clone()).await?;
                ensure!(
                    *upload.finish().await?.digest == expected[..],
                    "a wrong digest"
                );
                bytes += data.len();
            }
            Ok(bytes as f64)
        });
    }
    running.join_all().await.into_iter().sum()
}

async fn latency(server: &str, load: &Options, seconds: f64) -> Result<f64> {
    let client = Client::connect(server).await?;
    let probe = async {
        let (start, mut times) = (Instant::now(), Vec::new());
        while start.elapsed().as_secs_f64() < seconds {
            tokio::time::sleep(Duration::from_millis(5)).await;
            let sent = Instant::now();
            client
                .hash(&Options::default().on("cpu"), vec![0; 1024])
                .await?;
            times.push(sent.elapsed());
        }
        times.sort();
        Ok(times[times.len() / 2].as_secs_f64() * 1e6)
    };
    Ok(tokio::try_join!(streams(&client, load, 16, 4 << 20, seconds), probe)?.1)
}
