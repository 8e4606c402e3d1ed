//! Tells the text around a list from its checksums. Release notes have commits, fingerprints and dates.

use super::{
    claim::{Certainty, Claim},
    value::{is_blank, is_hex},
};

/// What stands before a digest that is of no file.
const LABELS: [&str; 9] = [
    "commit",
    "fingerprint",
    "git",
    "id",
    "key",
    "merge",
    "parent",
    "revision",
    "tree",
];
/// In hex digits.
const DIGEST_LENGTHS: [usize; 6] = [32, 40, 56, 64, 96, 128];
/// Those of a commit's name and of a key's fingerprint.
const IDENTIFIER_DIGITS: usize = 40;
const SENTENCE_WORDS: usize = 3;

pub(super) fn is_digest_length(digits: usize) -> bool {
    DIGEST_LENGTHS.contains(&digits)
}

/// Whether its last word has a folder or an extension.
pub(super) fn is_like_file_name(text: &[u8]) -> bool {
    let word = words(text).last().unwrap_or_default();
    let has_extension = |dot: usize| {
        let extension = &word[dot + 1..];
        extension.iter().all(u8::is_ascii_alphanumeric)
            && extension.iter().any(u8::is_ascii_alphabetic)
    };
    word.len() > 1 && word.contains(&b'/')
        || word
            .iter()
            .rposition(|&byte| byte == b'.')
            .is_some_and(has_extension)
}

/// Whether it starts or ends with such a name, or has one that a separator ends.
pub(super) fn mentions_file(text: &[u8]) -> bool {
    let first = words(text).next().unwrap_or_default();
    let mut ended = text
        .split(|byte| b":)".contains(byte))
        .flat_map(before_double_blank);
    is_like_file_name(first) || ended.any(is_like_file_name)
}

fn before_double_blank(text: &[u8]) -> [&[u8]; 2] {
    let end = text.windows(2).position(|pair| pair == b"  ");
    [&text[..end.unwrap_or(0)], text]
}

/// As what is left of a digest that gpg has set in groups.
fn has_hex_groups(text: &[u8]) -> bool {
    words(text)
        .filter(|word| word.len() >= 4 && is_hex(word))
        .count()
        >= 3
}

/// Whether a digest of so many digits, with this text beside it, is of something other than a file.
pub(super) fn surrounds_digest(text: &[u8], digits: usize) -> bool {
    let lower_case = String::from_utf8_lossy(text).to_lowercase();
    let marks = ["http://", "https://", "@sha256"];
    if marks.iter().any(|mark| lower_case.contains(mark)) {
        return true;
    }
    let has_label = lower_case
        .split(|letter: char| !letter.is_alphanumeric())
        .any(|word| LABELS.contains(&word));
    let is_sentence = words(text).count() >= SENTENCE_WORDS && is_digest_length(digits);
    (has_label || is_sentence) && !mentions_file(text)
}

/// Whether the claim may only happen to have its layout.
pub(super) fn may_be(claim: &Claim) -> bool {
    let digits = claim.expectations[0].hex.len();
    match (claim.certainty, &claim.name) {
        (Certainty::Certain, _) => false,
        (Certainty::Sfv, name) => !name
            .as_deref()
            .is_some_and(|name| mentions_file(name) || has_hex_groups(name)),
        (Certainty::Likely, Some(name)) => surrounds_digest(name, digits),
        (Certainty::Likely, None) => digits == IDENTIFIER_DIGITS,
    }
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_blank(byte))
        .filter(|word| !word.is_empty())
}
