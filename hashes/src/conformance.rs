//! One suite for every kernel, core and plugin. It compares a backend with the reference, and both
//! with published digests.

use alloc::{collections::BTreeMap, format, string::String, string::ToString, vec, vec::Vec};

use crate::{
    algorithm::Algorithm,
    backend::{Backend, FamilySupport},
    family::Family,
    job::Job,
    reference,
};

/// The most that a stitched kernel takes of each message at a time.
const STITCH_BYTES: usize = 512;

/// How a backend failed a check.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

/// One check, which tries every family that the backend has.
pub type Check = fn(&dyn Backend) -> Result<(), Failure>;

/// The whole suite, by name.
pub const CHECKS: [(&str, Check); 5] = [
    ("known answers", known_answers),
    ("every length around the padding boundaries", every_length),
    (
        "lanes of unequal length and mixed algorithms",
        unequal_lanes,
    ),
    ("random splits", random_splits),
    ("lengths past 2^32 bits and bytes", long_counts),
];

/// The checks that apply to a backend. The last two need one that can load a state.
pub fn checks_for(backend: &dyn Backend) -> &'static [(&'static str, Check)] {
    &CHECKS[..if loads_states(backend) { 5 } else { 3 }]
}

/// The start-up test. Each message runs alone, in half of the lanes and in all, since those may be
/// different kernels; so does one long enough for a kernel that works on several blocks at a time.
/// Then comes a message in two jobs, as every stream is, and last each set of stitched families.
pub fn known_answers(backend: &dyn Backend) -> Result<(), Failure> {
    for &FamilySupport { family, lanes, .. } in &backend.info().families {
        let plain = first_algorithm(backend, family);
        let unit = unit_bytes(family);
        let data = pattern(9 * unit + 1);
        let mut widths = Vec::from([1, lanes.div_ceil(2), lanes]);
        widths.dedup();
        for width in widths {
            for algorithm in algorithms(backend, family) {
                if !loads_states(backend) {
                    compare(backend, [Job::whole(algorithm, &data[..unit + 1])].into())?;
                }
                for &(message, expected) in algorithm.row().known_answers {
                    let cases = (0..width).map(|_| (message.as_bytes(), expected));
                    published(backend, algorithm, &cases.collect::<Vec<_>>())?;
                }
            }
            let len = if width == 1 { data.len() } else { 2 * unit };
            let jobs = (0..width).map(|lane| Job::whole(plain, &data[lane % (7 * unit)..][..len]));
            compare(backend, jobs.collect())?;
        }
        if !loads_states(backend) {
            continue;
        }
        let (start, end) = data[..2 * unit + 44].split_at(unit);
        let job = Job::new(family, plain.first_state(), 0, start, false);
        let state = compare(backend, [job].into())?.remove(0).state;
        let bytes_before = (1 << 33 | 1) * unit as u64;
        compare(
            backend,
            [Job::new(family, state, bytes_before, end, true)].into(),
        )?;
    }
    for stitched in stitches(backend) {
        let data = pattern(2 * STITCH_BYTES + 200);
        let job = |(place, &family)| Job::whole(first_algorithm(backend, family), &data[place..]);
        compare(backend, stitched.iter().enumerate().map(job).collect())?;
    }
    Ok(())
}

/// Hashes messages side by side, and compares each digest with the given one in hex.
pub fn published(
    backend: &dyn Backend,
    algorithm: Algorithm,
    cases: &[(&[u8], &str)],
) -> Result<(), Failure> {
    let jobs = cases
        .iter()
        .map(|(message, _)| Job::whole(algorithm, message));
    for (job, (message, expected)) in run(backend, jobs.collect())?.iter().zip(cases) {
        let digest = algorithm.digest_of(&job.state).to_string();
        if digest != *expected {
            let len = message.len();
            return Err(Failure(format!(
                "{algorithm} of a message of {len} bytes gave {digest}, not {expected}"
            )));
        }
    }
    Ok(())
}

/// Three blocks cross each boundary of the padding twice.
fn every_length(backend: &dyn Backend) -> Result<(), Failure> {
    for family in families(backend) {
        let algorithm = first_algorithm(backend, family);
        let data = pattern(3 * unit_bytes(family) + 1);
        let jobs = (0..=data.len()).map(|len| Job::whole(algorithm, &data[..len]));
        compare(backend, jobs.clone().collect())?;
        for job in jobs {
            compare(backend, [job].into())?;
        }
        if backend.info().runs_on_caller {
            rows_of_every_length(backend, family)?;
        }
        if !loads_states(backend) {
            continue;
        }
        let unfinished = (0..=3).map(|blocks| Job {
            last: false,
            ..Job::whole(algorithm, &data[..blocks * family.block_bytes()])
        });
        compare(backend, unfinished.collect())?;
    }
    Ok(())
}

/// Rows of each length fill some lanes and leave some over, and a few are too long to be grouped.
fn rows_of_every_length(backend: &dyn Backend, family: Family) -> Result<(), Failure> {
    let unit = unit_bytes(family);
    let data = pattern(20 * unit);
    let lengths = (0..=3 * unit + 1).chain([8 * unit, 9 * unit, 19 * unit]);
    let rows: Vec<_> = lengths.map(|len| &data[len % 7..][..len]).collect();
    for algorithm in algorithms(backend, family) {
        let mut digests = vec![0; rows.len() * algorithm.digest_bytes()];
        backend
            .run_rows(algorithm, &rows, &mut digests)
            .map_err(|fault| Failure(fault.to_string()))?;
        for (row, digest) in rows.iter().zip(digests.chunks(algorithm.digest_bytes())) {
            if *digest != *reference::hash(algorithm, row) {
                let len = row.len();
                return Err(Failure(format!(
                    "wrong {algorithm} of a row of {len} bytes"
                )));
            }
        }
    }
    Ok(())
}

/// Every number of jobs up to two refills, so that each lane is seen empty, full and refilled.
fn unequal_lanes(backend: &dyn Backend) -> Result<(), Failure> {
    let data = pattern(4096);
    let mut random = Random(1);
    for (algorithms, lanes) in mixtures(backend) {
        for count in 0..=3 * lanes + 1 {
            let jobs = (0..count).map(|_| {
                let algorithm = algorithms[random.below(algorithms.len())];
                let start = random.below(251);
                let len = random.below(3800);
                Job::whole(algorithm, &data[start..start + len])
            });
            compare(backend, jobs.collect())?;
        }
    }
    Ok(())
}

/// Messages go through in pieces, some of them empty, and end while their neighbours go on.
fn random_splits(backend: &dyn Backend) -> Result<(), Failure> {
    let mut random = Random(2);
    for (algorithms, lanes) in mixtures(backend) {
        let data = pattern(47 * unit_bytes(algorithms[0].family()));
        let messages = (0..2 * lanes + 3)
            .map(|index| {
                let algorithm = algorithms[index % algorithms.len()];
                Job::whole(algorithm, &data[random.below(data.len())..])
            })
            .collect();
        in_random_pieces(backend, messages, 14, &mut random)?;
    }
    stitched_splits(backend)
}

/// Stitched messages come in any order, and are seldom at the same place or equally long.
fn stitched_splits(backend: &dyn Backend) -> Result<(), Failure> {
    let mut random = Random(3);
    let data = pattern(40 * STITCH_BYTES);
    for mut stitched in stitches(backend) {
        for _ in 0..2 * stitched.len() {
            stitched.rotate_left(1);
            let messages = stitched.iter().map(|&family| {
                let start = random.below(4 * STITCH_BYTES);
                Job::whole(first_algorithm(backend, family), &data[start..])
            });
            in_random_pieces(backend, messages.collect(), 60, &mut random)?;
        }
    }
    Ok(())
}

/// Each call has the next piece of every message that has not ended.
fn in_random_pieces(
    backend: &dyn Backend,
    mut messages: Vec<Job<'_>>,
    most_units: usize,
    random: &mut Random,
) -> Result<(), Failure> {
    while !messages.is_empty() {
        let pieces = messages.iter().map(|rest| {
            let family = rest.family;
            let mut piece = rest.clone();
            let len = random.below(most_units * unit_bytes(family));
            let len = len - len % family.block_bytes();
            if len + family.held_bytes(rest.data.len() as u64) <= rest.data.len() {
                piece.data = &rest.data[..len];
                piece.last = false;
            }
            piece
        });
        let mut pieces = compare(backend, pieces.collect())?.into_iter();
        messages.retain_mut(|rest| {
            let piece = pieces.next().expect("one piece for each message");
            rest.state = piece.state;
            rest.bytes_before += piece.data.len() as u64;
            rest.data = &rest.data[piece.data.len()..];
            !piece.last
        });
    }
    Ok(())
}

/// A job carries the count so far, so the end of a huge message needs none of its start.
fn long_counts(backend: &dyn Backend) -> Result<(), Failure> {
    for family in families(backend) {
        let unit = unit_bytes(family);
        let data = pattern(2 * unit + 44);
        let mut jobs = Vec::new();
        // 2^32 bits, 2^32 bytes, 2^64 bits and the largest counts.
        let boundaries = [1 << 29, 1 << 32, 1 << 61, u64::MAX - 4 * unit as u64 + 1];
        for boundary in boundaries {
            let bytes_before = (boundary - 1) / unit as u64 * unit as u64;
            for len in [0, unit - 1, unit, data.len()] {
                let size = bytes_before + len as u64;
                if size <= family.0.max_message_bytes && family.held_bytes(size) <= len {
                    let job = Job::whole(first_algorithm(backend, family), &data[..len]);
                    jobs.push(Job {
                        bytes_before,
                        ..job
                    });
                }
            }
        }
        compare(backend, jobs)?;
    }
    Ok(())
}

/// Whole blocks, and enough bytes to reach every path of a family whose blocks are tiny.
fn unit_bytes(family: Family) -> usize {
    64usize.next_multiple_of(family.block_bytes())
}

fn families(backend: &dyn Backend) -> impl Iterator<Item = Family> {
    backend.info().families.iter().map(|support| support.family)
}

fn stitches(backend: &dyn Backend) -> Vec<Vec<Family>> {
    backend.stitches(&families(backend).collect::<Vec<_>>())
}

fn loads_states(backend: &dyn Backend) -> bool {
    backend.info().whole_messages.is_none()
}

fn algorithms(backend: &dyn Backend, family: Family) -> impl Iterator<Item = Algorithm> + use<> {
    let all = backend.info().whole_messages.clone();
    all.unwrap_or_else(|| Algorithm::examples().collect())
        .into_iter()
        .filter(move |algorithm| algorithm.family() == family)
}

fn first_algorithm(backend: &dyn Backend, family: Family) -> Algorithm {
    algorithms(backend, family)
        .next()
        .expect("every family has an algorithm")
}

/// The algorithms of each group with its lanes, and then those of all groups together.
fn mixtures(backend: &dyn Backend) -> Vec<(Vec<Algorithm>, usize)> {
    let mut groups = BTreeMap::new();
    for support in &backend.info().families {
        let (mixture, _) = groups
            .entry(support.group)
            .or_insert((Vec::new(), support.lanes));
        mixture.extend(algorithms(backend, support.family));
    }
    let all = families(backend)
        .flat_map(|family| algorithms(backend, family))
        .collect();
    let together = (groups.len() > 1).then_some((all, backend.info().families[0].lanes));
    groups.into_values().chain(together).collect()
}

fn run<'a>(backend: &dyn Backend, mut jobs: Vec<Job<'a>>) -> Result<Vec<Job<'a>>, Failure> {
    backend.run(&mut jobs);
    match jobs.iter().find_map(|job| job.fault) {
        Some(fault) => Err(Failure(fault.to_string())),
        None => Ok(jobs),
    }
}

fn compare<'a>(backend: &dyn Backend, jobs: Vec<Job<'a>>) -> Result<Vec<Job<'a>>, Failure> {
    let given = jobs.clone();
    let jobs = run(backend, jobs)?;
    for (index, (before, job)) in given.iter().zip(&jobs).enumerate() {
        let expected = reference::run(before);
        if backend.info().comparison(before)(&job.state, &expected) {
            continue;
        }
        let family = job.family;
        let starts = |algorithm: &Algorithm| algorithm.first_state() == before.state;
        let (what, [actual, expected]) = match algorithms(backend, family).into_iter().find(starts)
        {
            Some(algorithm) if job.last && job.bytes_before == 0 => (
                algorithm.to_string(),
                [&job.state, &expected].map(|state| algorithm.digest_of(state).to_string()),
            ),
            _ => {
                let words = family.state_words();
                (
                    format!("the state of {}", family.name()),
                    [&job.state, &expected].map(|state| format!("{:x?}", &state[..words])),
                )
            }
        };
        return Err(Failure(format!(
            "{what} gave {actual}, not {expected}, in job {} of {}: {} bytes after {}, last: {}",
            index + 1,
            jobs.len(),
            job.data.len(),
            job.bytes_before,
            job.last,
        )));
    }
    Ok(jobs)
}

/// Its period is prime, so swapped words, blocks or lanes show.
fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

/// A linear congruential generator: the same cases on every machine.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}
