//! Windows' `certutil -hashfile`: `SHA256 hash of name:`, the digest, and a line that reports success.
//! Older versions write `of file name:`, and a space after each byte.

use crate::list::{
    claim::{Certainty, Claim, Reading},
    line::Expectation,
    rules::Rules,
    value::{hex_groups, is_hex},
};

pub(super) struct Certutil {
    tag: String,
    name: Vec<u8>,
    hex: Option<String>,
}

impl Certutil {
    pub fn begin(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii().strip_suffix(b":")?;
        let (tag, rest) = line.split_at(line.iter().position(|&byte| byte == b' ')?);
        Some(Self {
            name: rest.strip_prefix(b" hash of ")?.into(),
            tag: String::from_utf8_lossy(tag).into(),
            hex: None,
        })
    }

    /// Returns whether the line belongs to it.
    pub fn extend(&mut self, line: &[u8]) -> bool {
        let line = line.trim_ascii();
        if self.hex.is_some() {
            return line == b"CertUtil: -hashfile command completed successfully.";
        }
        if is_hex(line) {
            self.hex = Some(String::from_utf8_lossy(line).to_ascii_lowercase());
        } else if let Some((hex, _)) = hex_groups(line) {
            self.hex = Some(hex);
            self.name = self
                .name
                .strip_prefix(b"file ")
                .unwrap_or(&self.name)
                .into();
        }
        self.hex.is_some()
    }

    pub fn finish(self, rules: &Rules) -> Reading {
        let Some(hex) = self.hex else {
            return Reading::damaged(Some(&self.name));
        };
        match self
            .tag
            .parse()
            .ok()
            .and_then(|label| rules.labelled(label, hex.len()))
        {
            Some(algorithm) => Reading::Claim(Claim::new(
                Some(&self.name),
                vec![Expectation::new(vec![algorithm], hex)],
                Certainty::Certain,
            )),
            None => Reading::lacking_column(&self.name, self.tag),
        }
    }
}
