//! A line that no layout knows may still have been meant as a checksum.

use hashlane_hashes::Algorithm;

use crate::{
    dialect::Dialect,
    list::{
        claim::Reading,
        item::Cause,
        prose::{self, is_digest_length, is_like_file_name},
        value::{is_blank, is_hex, skip_blanks, split_while},
    },
};

/// An MD5 that has lost a quarter. No date, size or short commit is as long.
const LEAST_DIGITS: usize = 24;

pub(super) fn read(line: &[u8]) -> Reading {
    // No text has these. A crash leaves them, and so does appending UTF-16.
    if line.contains(&0) {
        return Reading::damaged(None);
    }
    blank_digest(line)
        .or_else(|| digest_first(skip_blanks(line)))
        .or_else(|| tagged(skip_blanks(line)))
        .or_else(|| digest_among_words(line))
        .or_else(|| sfv(line))
        .unwrap_or(Reading::Unknown)
}

/// Whether the last line, which has no ending, is the start of one more checksum.
pub(in crate::list) fn is_cut_short(line: &[u8], line_before: &[u8]) -> bool {
    let start = &line[..line.len().min(3)];
    let last = prose::words(line).last().unwrap_or_default();
    let is_digest_start = is_nearly_hex(line.trim_ascii()) || is_like_base64(last);
    let is_link = line.windows(3).any(|part| part == b"://");
    let has_name = prose::mentions_file(line) && !is_link;
    !line.is_empty() && (is_digest_start || has_name || line_before.starts_with(start))
}

/// rclone fills the place of a digest that it does not know with blanks, and perhaps a word.
fn blank_digest(line: &[u8]) -> Option<Reading> {
    let (blanks, rest) = split_while(line, |byte| byte == b' ');
    let after_word = [&b"UNSUPPORTED  "[..], b"ERROR  "]
        .iter()
        .find_map(|word| rest.strip_prefix(*word));
    let name = after_word.unwrap_or(rest);
    let width = (line.len() - name.len()).checked_sub(2)?;
    let is_short_checksum = matches!(width, 8 | 16) && is_like_file_name(name);
    let is_one_word = prose::words(name).count() == 1;
    (!blanks.is_empty() && (is_digest_length(width) || is_short_checksum && is_one_word))
        .then(|| Reading::Unchecked(Some(name.into()), Cause::Blank))
}

fn digest_first(line: &[u8]) -> Option<Reading> {
    let escaped = line.strip_prefix(b"\\");
    let (word, [_, rest @ ..]) = split_while(escaped.unwrap_or(line), |byte| !is_blank(byte))
    else {
        return None;
    };
    let (has_mark, name) = match rest {
        [b' ' | b'*', name @ ..] => (true, name),
        name => (false, name),
    };
    let is_decimal = word.iter().all(u8::is_ascii_digit);
    let is_meant = match word.len() {
        _ if is_like_base64(word) && (has_mark || is_like_file_name(name)) => true,
        _ if !is_nearly_hex(word) => false,
        LEAST_DIGITS.. => true,
        8.. if has_mark && !is_decimal => true,
        // Beside a short digest, the decimal sum and the size that `cksum` writes.
        4.. => is_like_file_name(name) && (has_mark || is_decimal && starts_with_size(name)),
        _ => false,
    };
    let plain = escaped.and_then(|_| Dialect::Any.unescape(name));
    let name = plain.as_deref().unwrap_or(name);
    is_meant.then(|| match is_hex(word) && is_digest_length(word.len()) {
        true => Reading::lacking_line(name, format!("a {}-bit hash", 4 * word.len())),
        false => Reading::damaged(Some(name)),
    })
}

fn starts_with_size(text: &[u8]) -> bool {
    matches!(
        split_while(text, |byte| byte.is_ascii_digit()),
        ([_, ..], [b' ', ..])
    )
}

fn tagged(line: &[u8]) -> Option<Reading> {
    let line = line.strip_prefix(b"\\").unwrap_or(line);
    let (tag, rest) = split_while(line, |byte| byte.is_ascii_graphic() && byte != b'(');
    let rest = skip_blanks(rest).strip_prefix(b"(")?;
    let tag = str::from_utf8(tag).ok()?;
    let is_tag = tag.starts_with(char::is_alphabetic) && tag.parse::<Algorithm>().is_ok();
    let name = rest
        .iter()
        .rposition(|&byte| byte == b')')
        .map(|end| &rest[..end]);
    // Unlike the heading `SHA256 (recommended):`.
    let is_meant = rest.contains(&b'=') || name.is_none_or(is_like_file_name);
    (is_tag && is_meant).then(|| Reading::damaged(name))
}

/// A digest anywhere in the line, in one piece or in groups.
fn digest_among_words(line: &[u8]) -> Option<Reading> {
    let is_separator = |byte: &u8| b" \t,:;=\"'`|()".contains(byte);
    let mut longest = (0, 0..0);
    let mut run = (0, 0..0);
    let mut start = 0;
    for word in line.split(is_separator) {
        let end = start + word.len();
        if word.len() >= 2 && is_nearly_hex(word) {
            let run_start = if run.0 == 0 { start } else { run.1.start };
            run = (run.0 + word.len(), run_start..end);
            if run.0 > longest.0 {
                longest = run.clone();
            }
        } else if !word.is_empty() {
            run.0 = 0;
        }
        start = end + 1;
    }
    let (digits, place) = longest;
    // Otherwise it is a row of decimal numbers.
    let has_letter = line[place.clone()].iter().any(u8::is_ascii_alphabetic);
    let trim = |text| trim_by(text, is_separator);
    let text = match trim(&line[..place.start]) {
        [] => trim(&line[place.end..]),
        before => before,
    };
    (digits >= LEAST_DIGITS && has_letter && !prose::surrounds_digest(text, digits))
        .then(|| Reading::damaged(Some(text).filter(|name| is_like_file_name(name))))
}

fn trim_by(text: &[u8], is_edge: impl Fn(&u8) -> bool) -> &[u8] {
    let start = text.iter().take_while(|byte| is_edge(byte)).count();
    let end = text.iter().rposition(|byte| !is_edge(byte));
    &text[start..end.map_or(start, |last| last + 1)]
}

fn sfv(line: &[u8]) -> Option<Reading> {
    let last = prose::words(line).last()?;
    let other_count = last.iter().filter(|byte| !byte.is_ascii_hexdigit()).count();
    let is_like_crc = other_count <= 1 && last.iter().any(u8::is_ascii_digit);
    (is_like_crc || is_like_file_name(line)).then_some(Reading::DamagedSfv)
}

/// A UUID is not: it has four dashes.
fn is_nearly_hex(word: &[u8]) -> bool {
    let other_count = word.iter().filter(|byte| !byte.is_ascii_hexdigit()).count();
    !word.is_empty() && other_count <= (word.len() / 8).min(3)
}

fn is_like_base64(word: &[u8]) -> bool {
    let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase];
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=-".contains(byte);
    word.len() >= 20
        && word.iter().filter(|byte| !is_letter(byte)).count() <= 1
        && kinds
            .iter()
            .all(|kind| word.iter().filter(|byte| kind(byte)).count() >= word.len() / 8)
}
