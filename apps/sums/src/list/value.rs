//! A digest as one word: hex, base64, `sha256:HEX`, or Subresource Integrity's `sha384-BASE64`.
//! That of a multipart upload ends in `-N`.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::Algorithm;
use hashlane_types::{ExpectedDigest, Objects};

use super::line::Expectation;

pub(super) struct Value {
    pub algorithm: Option<Algorithm>,
    /// In lower case.
    pub hex: String,
    /// As in an `Expectation`.
    pub part_count: u32,
}

impl Value {
    pub fn parse(word: &[u8]) -> Option<Self> {
        let text = str::from_utf8(word).ok()?;
        // S3 gives an ETag in quotes.
        let unquoted = text
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let text = unquoted.unwrap_or(text);
        let of_parts = text.rsplit_once('-').and_then(|(digest, count)| {
            let part_count = count
                .parse()
                .ok()
                .filter(|count| (1..=Objects::MAX_PARTS).contains(count))?;
            Some((digest, part_count))
        });
        let (text, part_count) = of_parts.unwrap_or((text, 0));
        let (algorithm, hex) = if text.is_empty() {
            return None;
        } else if is_hex(text.as_bytes()) {
            (None, text.to_ascii_lowercase())
        } else if let Ok(bytes) = BASE64_STANDARD.decode(text) {
            (None, hex::encode(bytes))
        } else {
            // Anything may follow a question mark in SRI.
            let labelled: ExpectedDigest = text.split('?').next()?.parse().ok()?;
            (Some(labelled.algorithm()), labelled.digest().to_string())
        };
        Some(Self {
            algorithm,
            hex,
            part_count,
        })
    }

    pub fn expectation(self, algorithms: Vec<Algorithm>) -> Expectation {
        Expectation {
            algorithms,
            hex: self.hex,
            part_count: self.part_count,
        }
    }
}

pub(super) fn is_hex(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_hexdigit)
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn split_while(text: &[u8], belongs: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| belongs(byte)).count())
}

pub(super) fn skip_blanks(text: &[u8]) -> &[u8] {
    split_while(text, is_blank).1
}

/// The digits of a text that is all groups of two, four or eight of them, and a group's length.
pub(super) fn hex_groups(text: &[u8]) -> Option<(String, usize)> {
    let groups = text
        .split(|&byte| is_blank(byte))
        .filter(|group| !group.is_empty());
    let width = groups.clone().next()?.len();
    let fits = |group: &[u8]| group.len() == width && is_hex(group);
    let digits = groups
        .clone()
        .flatten()
        .map(|digit| digit.to_ascii_lowercase() as char);
    (matches!(width, 2 | 4 | 8) && groups.clone().all(fits)).then(|| (digits.collect(), width))
}
