//! NIST's byte-oriented test vectors, and those of MD5's and BLAKE2's authors, run on a backend.

use std::{error::Error, fs, path::Path};

use hashlane_hashes::{Algorithm, Backend, Job, conformance::published};

type TestResult = Result<(), Box<dyn Error>>;

/// Each algorithm's files start with this, below the `hashes` of PyPI's `cryptography_vectors`.
const FILES: [(&str, &str); 13] = [
    ("sha1", "SHA1/SHA1"),
    ("sha224", "SHA2/SHA224"),
    ("sha256", "SHA2/SHA256"),
    ("sha384", "SHA2/SHA384"),
    ("sha512", "SHA2/SHA512"),
    ("sha512/224", "SHA2/SHA512_224"),
    ("sha512/256", "SHA2/SHA512_256"),
    ("sha3-224", "SHA3/SHA3_224"),
    ("sha3-256", "SHA3/SHA3_256"),
    ("sha3-384", "SHA3/SHA3_384"),
    ("sha3-512", "SHA3/SHA3_512"),
    ("shake128", "SHAKE/SHAKE128"),
    ("shake256", "SHAKE/SHAKE256"),
];

pub fn check(backend: &dyn Backend, folder: &Path) -> TestResult {
    for (name, stem) in FILES {
        let read = |kind| fs::read_to_string(folder.join(format!("{stem}{kind}.rsp")));
        let algorithm = Algorithm::named(name);
        for kind in ["ShortMsg", "LongMsg"] {
            messages(backend, algorithm, &read(kind)?)?;
        }
        match stem.split('/').next() {
            Some("SHAKE") => {
                variable_output(backend, algorithm, &read("VariableOut")?)?;
                shake_monte_carlo(backend, algorithm, &read("Monte")?)?;
            }
            Some("SHA3") => monte_carlo(backend, algorithm, &read("Monte")?, 1)?,
            _ => monte_carlo(backend, algorithm, &read("Monte")?, 3)?,
        }
    }
    for (name, file) in [
        ("md5", "MD5/rfc-1321.txt"),
        ("blake2b", "blake2/blake2b.txt"),
    ] {
        messages(
            backend,
            Algorithm::named(name),
            &fs::read_to_string(folder.join(file))?,
        )?;
    }
    Ok(())
}

fn values<'a>(file: &'a str, names: &[&str]) -> Vec<&'a str> {
    let fields = file
        .lines()
        .filter_map(|line| line.trim_matches(['[', ']']).split_once(" = "));
    let found: Vec<_> = fields
        .filter(|(name, _)| names.contains(name))
        .map(|field| field.1)
        .collect();
    assert!(!found.is_empty(), "the file has no {names:?}");
    found
}

fn byte_values(file: &str, names: &[&str]) -> Vec<Vec<u8>> {
    values(file, names)
        .iter()
        .map(|text| hex::decode(text).unwrap())
        .collect()
}

fn messages(backend: &dyn Backend, algorithm: Algorithm, file: &str) -> TestResult {
    let messages = byte_values(file, &["Msg"]);
    let digests = values(file, &["MD", "Output"]);
    let bits = 4 * digests[0].len();
    let algorithm = match bits == usize::from(algorithm.digest_bits()) {
        true => algorithm,
        false => format!("{algorithm}/{bits}").parse()?,
    };
    let cases = messages
        .iter()
        .zip(values(file, &["Len"]))
        .zip(digests)
        .map(|((message, bits), digest)| (&message[..bits.parse::<usize>().unwrap() / 8], digest));
    Ok(published(backend, algorithm, &cases.collect::<Vec<_>>())?)
}

/// Each of the 100 checkpoints starts from the one before, so all can run side by side.
/// A message is the last `window` digests.
fn monte_carlo(
    backend: &dyn Backend,
    algorithm: Algorithm,
    file: &str,
    window: usize,
) -> TestResult {
    let digests = byte_values(file, &["Seed", "MD"]);
    let mut messages: Vec<_> = digests[..100]
        .iter()
        .map(|seed| seed.repeat(window))
        .collect();
    for _ in 0..1000 {
        let mut jobs: Vec<_> = messages
            .iter()
            .map(|message| Job::whole(algorithm, message))
            .collect();
        backend.run(&mut jobs);
        let next: Vec<_> = jobs
            .iter()
            .map(|job| algorithm.digest_of(&job.state))
            .collect();
        for (message, digest) in messages.iter_mut().zip(next) {
            message.drain(..digest.len());
            message.extend_from_slice(&digest);
        }
    }
    let is_right = |(message, digest): (&Vec<u8>, &Vec<u8>)| message.ends_with(digest);
    verdict(
        messages.iter().zip(&digests[1..]).all(is_right),
        algorithm,
        "Monte Carlo",
    )
}

fn variable_output(backend: &dyn Backend, algorithm: Algorithm, file: &str) -> TestResult {
    let outputs = two_blocks(backend, algorithm, &byte_values(file, &["Msg"]));
    let expected = byte_values(file, &["Output"]);
    let are_right = outputs
        .iter()
        .zip(&expected)
        .all(|(ours, theirs)| ours.starts_with(theirs));
    verdict(are_right, algorithm, "variable output")
}

/// SHA3VS, section 6.3.3: the end of each output chooses the length of the next.
fn shake_monte_carlo(backend: &dyn Backend, algorithm: Algorithm, file: &str) -> TestResult {
    let bound = |name| values(file, &[name])[0].parse::<usize>().unwrap() / 8;
    let least = bound("Minimum Output Length (bits)");
    let most = bound("Maximum Output Length (bits)");
    let next_length = |output: &[u8]| {
        least + usize::from(u16::from_be_bytes(*output.last_chunk().unwrap())) % (most - least + 1)
    };
    let expected = byte_values(file, &["Msg", "Output"]);
    let mut outputs = expected[..100].to_vec();
    for round in 0..1000 {
        let mut lengths: Vec<_> = outputs.iter().map(|output| next_length(output)).collect();
        if round == 0 {
            lengths[0] = most;
        }
        outputs.iter_mut().for_each(|output| output.resize(16, 0));
        outputs = two_blocks(backend, algorithm, &outputs);
        for (output, length) in outputs.iter_mut().zip(lengths) {
            output.truncate(length);
        }
    }
    verdict(outputs == expected[1..], algorithm, "Monte Carlo")
}

/// NIST asks for more output than any algorithm here has. Absorbing a block of zeros only
/// permutes the state, and so gives the next block.
fn two_blocks(backend: &dyn Backend, algorithm: Algorithm, messages: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let family = algorithm.family();
    let zeros = vec![0; family.block_bytes()];
    let mut jobs: Vec<_> = messages
        .iter()
        .map(|message| Job::whole(algorithm, message))
        .collect();
    let mut outputs = vec![Vec::new(); jobs.len()];
    for _ in 0..2 {
        backend.run(&mut jobs);
        for (job, output) in jobs.iter_mut().zip(&mut outputs) {
            output.extend(&family.encode(&job.state)[..zeros.len()]);
            job.data = &zeros;
            job.last = false;
        }
    }
    outputs
}

fn verdict(is_right: bool, algorithm: Algorithm, test: &str) -> TestResult {
    is_right
        .then_some(())
        .ok_or_else(|| format!("{algorithm} failed the {test} test").into())
}
