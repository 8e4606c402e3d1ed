//! `TAG (name) = digest`, of BSD's tools, `cksum -a` and `--tag`, and OpenSSL's `TAG(name)= digest`.

use hashlane_hashes::Algorithm;

use crate::{
    dialect::Dialect,
    list::{
        claim::{Certainty, Claim, Reading},
        line::Expectation,
        rules::Rules,
        value::{Value, is_hex, skip_blanks, split_while},
    },
};

pub(super) fn read(rules: &Rules, line: &[u8]) -> Option<Reading> {
    let (tag, rest) = split_while(line, |byte| byte.is_ascii_graphic() && byte != b'(');
    // An untagged line starts with its digest, and shasum's numbers are no tags.
    if !tag.first()?.is_ascii_alphabetic() || is_hex(tag) {
        return None;
    }
    let padded = skip_blanks(rest);
    let is_padded = rest.strip_prefix(b" ").unwrap_or(rest) != padded;
    let rest = padded.strip_prefix(b"(")?;
    // A name may hold ") = " itself, so the last one counts.
    let mut closers = (0..rest.len()).rev().filter(|&at| rest[at] == b')');
    let (name, value) = closers.find_map(|at| {
        let value = skip_blanks(skip_blanks(&rest[at + 1..]).strip_prefix(b"=")?);
        let is_digit = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
        value
            .first()
            .is_some_and(is_digit)
            .then_some((&rest[..at], value))
    })?;
    let tag = String::from_utf8_lossy(tag);
    let (word, _) = split_while(value, |byte| byte.is_ascii_graphic());
    Some(match tag.parse() {
        // rhash pads a short tag.
        _ if is_padded && !matches!(rules.dialect, Dialect::Any) => Reading::damaged(Some(name)),
        Ok(label) => read_value(rules, (&tag, label), name, value),
        Err(_) if is_hex(word) || word.len() >= 16 => Reading::lacking_line(name, tag),
        Err(_) => Reading::Unknown,
    })
}

fn read_value(rules: &Rules, (tag, label): (&str, Algorithm), name: &[u8], text: &[u8]) -> Reading {
    let fits = |value: &Value| {
        let algorithm = rules.labelled(label, value.hex.len());
        value.algorithm.is_none()
            && algorithm.is_some_and(|algorithm| 2 * algorithm.digest_bytes() == value.hex.len())
    };
    let (word, after) = split_while(text, |byte| byte.is_ascii_graphic());
    let (mut expected, after) = match Value::parse(word).filter(fits) {
        Some(value) => (value.expectation(Vec::new()), after),
        None => {
            let (digits, after) = split_while(text, |byte| byte.is_ascii_hexdigit());
            let hex = String::from_utf8_lossy(digits).to_ascii_lowercase();
            (Expectation::new(Vec::new(), hex), after)
        }
    };
    let digits = expected.hex.len();
    let Some(algorithm) = rules.labelled(label, digits) else {
        return Reading::lacking_line(name, tag);
    };
    let is_proper = match rules.dialect {
        Dialect::Gnu(own) => {
            let is_exact = after.is_empty() && digits == 2 * algorithm.digest_bytes();
            tag.starts_with(&own.tag()[..3]) && is_exact
        }
        // Here a digest of the wrong length is a mismatch, as it is to shasum.
        dialect => {
            // shasum ignores what follows the digest, though it may be the rest of a lost line.
            let is_lenient = matches!(dialect, Dialect::Shasum(_)) && !rules.is_for_audit;
            !name.is_empty() && digits > 0 && (is_lenient || after.trim_ascii().is_empty())
        }
    };
    expected.algorithms.push(algorithm);
    match is_proper {
        true => Reading::Claim(Claim::new(Some(name), vec![expected], Certainty::Certain)),
        false => Reading::damaged(Some(name)),
    }
}
