//! The baseline: hashing on one core of this machine, with no server.

use std::{
    hint::black_box,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use hashlane_hashes::Algorithm;

use crate::{message::Payload, oracle, thread_time::ThreadTime};

/// Beyond this, a message's length no longer changes the speed.
const LONG_BYTES: usize = 1 << 20;
const DURATION: Duration = Duration::from_millis(300);

/// The implementation, and its bytes per CPU second. It is OpenSSL wherever that can be had: the
/// libraries that check replies are slower, and would flatter the server.
///
/// Several algorithms run one after another, so their times add up.
pub(crate) fn measure(algorithms: &[Algorithm], size_bytes: usize) -> (String, f64) {
    let size_bytes = size_bytes.min(LONG_BYTES);
    let mut names = Vec::new();
    let mut seconds_per_byte = 0.0;
    for &algorithm in algorithms {
        let (name, speed) =
            by_openssl(algorithm, size_bytes).unwrap_or_else(|| by_oracle(algorithm, size_bytes));
        if !names.contains(&name) {
            names.push(name);
        }
        seconds_per_byte += speed.recip();
    }
    (names.join(" and "), seconds_per_byte.recip())
}

fn by_openssl(algorithm: Algorithm, size_bytes: usize) -> Option<(String, f64)> {
    let openssl = |arguments: &[&str]| {
        let output = Command::new("openssl")
            .args(arguments)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        output
            .status
            .success()
            .then(|| String::from_utf8(output.stdout).ok())?
    };
    // OpenSSL refuses a name that it does not know.
    let name = algorithm
        .to_string()
        .replace('/', "-")
        .replace("blake2b", "blake2b512");
    let version = openssl(&["version"])?;
    let size = size_bytes.to_string();
    let table = openssl(&[
        "speed", "-mr", "-seconds", "1", "-bytes", &size, "-evp", &name,
    ])?;
    let speed = table.trim().rsplit(':').next()?.parse().ok()?;
    Some((
        version
            .split_whitespace()
            .take(2)
            .collect::<Vec<_>>()
            .join(" "),
        speed,
    ))
}

fn by_oracle(algorithm: Algorithm, size_bytes: usize) -> (String, f64) {
    let message = Payload::numbered(0, size_bytes);
    let start = Instant::now();
    let start_cpu = ThreadTime::so_far().cpu_seconds;
    let mut count = 0;
    while start.elapsed() < DURATION {
        for _ in 0..16 {
            black_box(oracle::digest(algorithm, message));
        }
        count += 16;
    }
    let speed = (count * size_bytes) as f64 / (ThreadTime::so_far().cpu_seconds - start_cpu);
    (oracle::implementation(algorithm).0.into(), speed)
}
