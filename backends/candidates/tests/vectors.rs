//! The candidates against the answers that their designers gave NIST.

use hashlane_hashes::{Algorithm, Job, Strength, reference};

/// We know of no published digests of these. They differ from `skein-512-round2` only in these first
/// states, which are from the `skein_iv.h` of Skein 1.2.
#[rustfmt::skip]
const OLD_SKEIN_STATES: [(&str, [u64; 8]); 2] = [
    ("skein-224-round2", [
        0x10c550456bf94560, 0x59004af1f558accc, 0x82bd1bf9b7461dfd, 0x46b0f3a47c2af60e,
        0xecc8498ce80a8dca, 0x50a1da3310c836ef, 0x3538f92a39165a80, 0x896a4329cd5dcf2a,
    ]),
    ("skein-256-round2", [
        0x85a195b18b2264ec, 0x7a6dac64c047c2b0, 0xe1a21465ee3fe124, 0x1d2117356504425a,
        0xc962dc0fc0046f2c, 0x8d5a3e904b1be9c8, 0xafb7174bbd8feee9, 0x7fe63d9bf94edeb8,
    ]),
];

fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split(' ').collect())
}

fn messages() -> Vec<Vec<u8>> {
    let decoded = rows(include_str!("messages.txt")).map(|row| hex::decode(row[1]).unwrap());
    decoded.collect()
}

fn candidates() -> impl Iterator<Item = Algorithm> {
    Algorithm::examples().filter(|algorithm| algorithm.strength() == Strength::Candidate)
}

#[test]
fn every_message_of_nist_has_its_published_digest() {
    let messages = messages();
    let mut wrong = Vec::new();
    for row in rows(include_str!("every_answer.txt")) {
        let algorithm = row[0].parse().unwrap();
        let digests = messages
            .iter()
            .map(|message| reference::hash(algorithm, message).to_vec());
        let joined: Vec<u8> = digests.flatten().collect();
        if reference::hash(Algorithm::SHA256, &joined).to_string() != row[1] {
            wrong.push(algorithm);
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn every_candidate_has_its_known_answers() {
    let messages = messages();
    let mut wrong = Vec::new();
    let mut unchecked: Vec<_> = candidates().collect();
    for (name, words) in OLD_SKEIN_STATES {
        let algorithm = Algorithm::named(name);
        assert_eq!(*algorithm.first_state(), words, "{name}");
        unchecked.retain(|&other| other != algorithm);
    }
    for row in rows(include_str!("answers.txt")) {
        let algorithm = row[0].parse().unwrap();
        let length: usize = row[1].parse().unwrap();
        if reference::hash(algorithm, &messages[length]).to_string() != row[2] {
            wrong.push((algorithm, length));
        }
        unchecked.retain(|&other| other != algorithm);
    }
    assert_eq!((wrong, unchecked), (vec![], vec![]));
}

#[test]
fn a_message_goes_on_from_an_encoded_state() {
    let data = messages().concat();
    for algorithm in candidates() {
        let family = algorithm.family();
        let block = algorithm.family().block_bytes();
        for length in [2 * block, 2 * block + 1, 3 * block - 1, 3 * block] {
            let message = &data[..length];
            let (start, end) = message.split_at(length - family.held_bytes(length as u64));
            let state = reference::run(&Job::new(family, algorithm.first_state(), 0, start, false));
            let state = family.decode(&family.encode(&state)).unwrap();
            let state = reference::run(&Job::new(family, state, start.len() as u64, end, true));
            let whole = reference::hash(algorithm, message);
            assert_eq!(algorithm.digest_of(&state), whole, "{algorithm}, {length}");
        }
    }
}
