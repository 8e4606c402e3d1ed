//! `gpg --print-md`: `name: ` and the digest in groups, over several lines. `--print-mds` sets
//! `TAG = ` before each digest. Of standard input, neither gives a name.

use crate::list::{
    claim::{Certainty, Claim, Reading},
    line::Expectation,
    prose::{is_like_file_name, surrounds_digest},
    rules::Rules,
    value::hex_groups,
};

/// Those of MD5. Fewer, with no name or tag before them, are a line of SFV, or prose.
const LEAST_DIGITS: usize = 32;
/// Above any digest's.
const MAX_DIGITS: usize = 1024;

#[derive(Default)]
pub(super) struct Gpg {
    name: Option<Vec<u8>>,
    tag: Option<String>,
    hex: String,
    group_digits: usize,
}

impl Gpg {
    pub fn begin(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii();
        let (name, rest) = match line.iter().rposition(|&byte| byte == b':') {
            Some(at) => (Some(line[..at].to_vec()), &line[at + 1..]),
            None => (None, line),
        };
        let mut claim = Self {
            name,
            ..Self::default()
        };
        // After a long name, the digest starts on the next line.
        (rest.is_empty() && claim.name.is_some() || claim.extend(rest)).then_some(claim)
    }

    /// Returns whether the line is more of this digest.
    pub fn extend(&mut self, line: &[u8]) -> bool {
        let (tag, rest) = match line.iter().position(|&byte| byte == b'=') {
            Some(at) if self.hex.is_empty() => (Some(line[..at].trim_ascii()), &line[at + 1..]),
            _ => (None, line),
        };
        let fits = |(digits, width): &(String, usize)| match self.hex.len() {
            0 => tag.map_or(self.name.is_some() || digits.len() >= LEAST_DIGITS, is_word),
            so_far => so_far < MAX_DIGITS && *width == self.group_digits,
        };
        let Some((digits, width)) = hex_groups(rest).filter(fits) else {
            return false;
        };
        self.tag = self
            .tag
            .take()
            .or(tag.map(|tag| String::from_utf8_lossy(tag).into()));
        self.hex.push_str(&digits);
        self.group_digits = width;
        true
    }

    pub fn finish(self, rules: &Rules) -> Reading {
        let (label, certainty) = match self.tag.as_deref().map(str::parse) {
            // Groups of four are also how people write a key's fingerprint.
            None if self.group_digits == 4 || self.name.is_none() => (None, Certainty::Likely),
            None => (None, Certainty::Certain),
            Some(label) => (label.ok(), Certainty::Certain),
        };
        let algorithms = rules.candidates(label, self.hex.len());
        let name = self.name.as_deref();
        match self.tag {
            Some(tag) if label.is_none() || algorithms.is_empty() => {
                Reading::lacking_column(name.unwrap_or_default(), tag)
            }
            _ if !algorithms.is_empty() => {
                let expectations = vec![Expectation::new(algorithms, self.hex)];
                Reading::Claim(Claim::new(name, expectations, certainty))
            }
            _ if is_damaged(name.unwrap_or_default(), self.hex.len()) => Reading::damaged(name),
            _ => Reading::Unknown,
        }
    }
}

/// Unlike `Checksums of a.zip:`, `Version: 20260101` and `Key ID: 0123 4567 89AB CDEF`.
fn is_damaged(name: &[u8], digits: usize) -> bool {
    match digits {
        0 => is_like_file_name(name) && !name.contains(&b' '),
        1..16 => is_like_file_name(name),
        _ => !surrounds_digest(name, digits),
    }
}

/// Unlike `Key fingerprint`.
fn is_word(tag: &[u8]) -> bool {
    tag.iter().all(u8::is_ascii_alphanumeric)
}
