//! `TAG (name) = digest`, of BSD's tools, `cksum -a` and `--tag`, and OpenSSL's `TAG(name)= digest`.

use hashlane_hashes::Algorithm;

use crate::{
    dialect::Dialect,
    list::{
        claim::{Certainty, Claim, Reading},
        item::Expectation,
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
    Some(match tag.parse() {
        // rhash pads a short tag.
        _ if is_padded && !matches!(rules.dialect, Dialect::Any) => Reading::Improper,
        Ok(label) => claim(rules, (&tag, label), name, value).into(),
        Err(_) => Reading::Skipped {
            name: name.into(),
            algorithm: tag.into(),
            is_tagged: true,
        },
    })
}

fn claim(
    rules: &Rules,
    (tag, label): (&str, Algorithm),
    name: &[u8],
    value: &[u8],
) -> Option<Claim> {
    let fits = |value: &Value| {
        let algorithm = rules.labelled(label, value.hex.len());
        value.algorithm.is_none()
            && algorithm.is_some_and(|algorithm| 2 * algorithm.digest_bytes() == value.hex.len())
    };
    let (word, after) = split_while(value, |byte| byte.is_ascii_graphic());
    let (hex, after) = match Value::parse(word).filter(fits) {
        Some(value) => (value.hex, after),
        None => {
            let (digits, after) = split_while(value, |byte| byte.is_ascii_hexdigit());
            (String::from_utf8_lossy(digits).to_ascii_lowercase(), after)
        }
    };
    let algorithm = rules.labelled(label, hex.len())?;
    let is_proper = match rules.dialect {
        Dialect::Gnu(own) => {
            let is_exact = after.is_empty() && hex.len() == 2 * algorithm.digest_bytes();
            tag.starts_with(&own.tag()[..3]) && is_exact
        }
        // Here a digest of the wrong length is a mismatch, as it is to shasum.
        _ => !name.is_empty() && !hex.is_empty(),
    };
    let algorithms = vec![algorithm];
    is_proper.then(|| {
        Claim::new(
            Some(name),
            Expectation { algorithms, hex },
            Certainty::Certain,
        )
    })
}
