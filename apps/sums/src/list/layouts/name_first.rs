//! `name digest`, also with several digests as rhash writes them; `name:digest`; SFV;
//! and a digest with no name.

use std::collections::HashSet;

use hashlane_hashes::Algorithm;

use crate::{
    MAX_ALGORITHMS,
    list::{
        claim::{Certainty, Claim},
        line::Expectation,
        rules::{Rules, is_weak},
        value::{Value, is_blank, is_hex},
    },
};

const CRC32: Algorithm = Algorithm::named("crc32");

/// More than rhash has algorithms.
const MAX_DIGESTS: usize = 40;

pub(super) fn read(rules: &Rules, line: &[u8]) -> Option<Claim> {
    if let Some(claim) = read_with_colon(rules, line.trim_ascii()) {
        return Some(claim);
    }
    let mut name = line.trim_ascii();
    let mut words = Vec::new();
    while words.len() < MAX_DIGESTS {
        let start = name
            .iter()
            .rposition(|&byte| is_blank(byte))
            .map_or(0, |at| at + 1);
        let (before, word) = name.split_at(start);
        // A name may end in a word that looks like a digest, but rhash sets two spaces before each,
        // except in SFV.
        let is_long_hex = !before.is_empty() && word.len() >= 32 && is_hex(word);
        let is_in_row = is_long_hex || before.ends_with(b"  ") && is_like_digest(word);
        if !(words.is_empty() || is_in_row) {
            break;
        }
        words.push(word);
        name = before.trim_ascii_end();
    }
    let mut expectations: Vec<_> = words
        .iter()
        .rev()
        .filter_map(|word| expectation(rules, word))
        .collect();
    let is_row = words.len() > 1 && is_like_digest(words[0]);
    if words.len() > 1 && (!is_row || words.iter().any(|word| has_lost_digits(word))) {
        return None;
    }
    if is_row {
        keep_to_one_read(&mut expectations);
    }
    let is_sfv = expectations.iter().all(|expected| expected.hex.len() == 8);
    let mut name = Some(name).filter(|name| !name.is_empty());
    if let Some([label @ .., b':' | b'=']) = name {
        name = Some(label.trim_ascii_end());
        // `SHA256: digest` names no file.
        let algorithm = String::from_utf8_lossy(label).parse().ok();
        if let (Some(algorithm), [only]) = (algorithm, &mut expectations[..]) {
            name = None;
            only.algorithms = vec![rules.labelled(algorithm, only.hex.len())?];
        }
    }
    let certainty = match is_row {
        true => Certainty::Certain,
        false if is_sfv => Certainty::Sfv,
        false => Certainty::Likely,
    };
    (!expectations.is_empty()).then(|| Claim {
        trailing_digests: words.len(),
        ..Claim::new(name, expectations, certainty)
    })
}

fn read_with_colon(rules: &Rules, line: &[u8]) -> Option<Claim> {
    let colon = line.iter().rposition(|&byte| byte == b':')?;
    let (name, digest) = (&line[..colon], &line[colon + 1..]);
    // Then the colon is that of `sha256:HEX`.
    let last_word = line.rsplit(|&byte| is_blank(byte)).next()?;
    if name.is_empty() || last_word.len() <= digest.len() || Value::parse(last_word).is_some() {
        return None;
    }
    let expected = expectation(rules, digest).filter(|expected| expected.hex.len() > 8)?;
    Some(Claim::new(Some(name), vec![expected], Certainty::Likely))
}

/// A row that has a sound digest passes by one of those or not at all, so its weak ones can go.
fn keep_to_one_read(row: &mut Vec<Expectation>) {
    let is_sound = |expected: &Expectation| !expected.algorithms.iter().copied().all(is_weak);
    if row.iter().any(is_sound) {
        row.retain(is_sound);
    }
    let mut kept = HashSet::new();
    for expected in row {
        expected.algorithms.retain(|&algorithm| {
            if kept.len() < MAX_ALGORITHMS {
                kept.insert(algorithm);
            }
            kept.contains(&algorithm)
        });
    }
}

/// Of any algorithm, in hex or in the base32 that rhash has for some.
fn is_like_digest(word: &[u8]) -> bool {
    let is_long = word.len() >= 32
        && word
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
    is_long || word.len() == 8 && is_hex(word)
}

/// Otherwise it would count as being of an algorithm that is not tried.
fn has_lost_digits(word: &[u8]) -> bool {
    is_hex(word) && !word.len().is_multiple_of(8)
}

fn expectation(rules: &Rules, word: &[u8]) -> Option<Expectation> {
    let value = Value::parse(word)?;
    let mut algorithms = rules.candidates(value.algorithm, value.hex.len());
    if algorithms.is_empty() && word.len() == 8 && is_hex(word) {
        algorithms.extend(rules.labelled(CRC32, word.len()));
    }
    (!algorithms.is_empty()).then(|| value.expectation(algorithms))
}
