//! A kernel alone, on whole messages in memory.

use std::hint::black_box;

use anyhow::Result;
use blake2b_simd::{
    Params,
    many::{HashManyJob, hash_many},
};
use hashlane_cpu::CpuBackend;
use hashlane_hashes::{Algorithm, Backend, Job};

use crate::clock::cpu_seconds;

#[derive(clap::Args)]
pub struct Args {
    /// One of ours, or the peer blake2b_simd
    kernel: String,
    /// Several, joined with +, hash the same message, stitched where the backend offers that
    algorithms: String,
    message_bytes: usize,
    /// The messages in each call
    at_once: usize,
    seconds: f64,
}

/// Like the peers, it pays for padding and for writing each digest out.
pub fn speed(args: &Args) -> Result<f64> {
    let algorithms = args.algorithms.split('+').map(str::parse);
    let algorithms = algorithms.collect::<Result<Vec<Algorithm>, _>>()?;
    let algorithm = algorithms[0];
    let data = vec![0x5a; args.at_once * args.message_bytes];
    let messages = || data.chunks(args.message_bytes);
    if args.kernel == "blake2b_simd" {
        let parameters = Params::new();
        return Ok(repeat(args, || {
            let mut jobs: Vec<_> = messages()
                .map(|message| HashManyJob::new(&parameters, message))
                .collect();
            hash_many(&mut jobs);
            jobs.iter().for_each(|job| _ = black_box(job.to_hash()));
        }));
    }
    let backend = CpuBackend::new(&args.kernel)?;
    if algorithms.len() > 1 {
        return Ok(repeat(args, several_digests(&backend, &algorithms, &data)));
    }
    let mut jobs = Vec::new();
    Ok(repeat(args, || {
        jobs.clear();
        jobs.extend(messages().map(|message| Job::whole(algorithm, message)));
        backend.run(&mut jobs);
        for job in &jobs {
            black_box(algorithm.digest_of(&job.state));
        }
    }))
}

/// It calls the backend as the engine does: once for the stitched families, and once for each other.
fn several_digests(backend: &CpuBackend, algorithms: &[Algorithm], data: &[u8]) -> impl FnMut() {
    let families: Vec<_> = algorithms.iter().map(|of| of.family()).collect();
    let stitched = backend.stitches(&families).into_iter().next();
    let stitched = stitched.unwrap_or_default();
    let (together, apart): (Vec<Algorithm>, Vec<_>) =
        (algorithms.iter()).partition(|algorithm| stitched.contains(&algorithm.family()));
    move || {
        for call in apart.chunks(1).chain([&together[..]]) {
            let mut jobs: Vec<_> = call.iter().map(|&of| Job::whole(of, data)).collect();
            backend.run(&mut jobs);
            for (algorithm, job) in call.iter().zip(&jobs) {
                black_box(algorithm.digest_of(&job.state));
            }
        }
    }
}

/// Bytes per CPU second, of a call that hashes all the messages.
fn repeat(args: &Args, mut call: impl FnMut()) -> f64 {
    let call_bytes = args.at_once * args.message_bytes;
    let calls_between_clocks = (1 << 20) / call_bytes + 1;
    let start = cpu_seconds();
    let mut bytes = 0;
    while cpu_seconds() - start < args.seconds {
        (0..calls_between_clocks).for_each(|_| call());
        bytes += calls_between_clocks * call_bytes;
    }
    bytes as f64 / (cpu_seconds() - start)
}
