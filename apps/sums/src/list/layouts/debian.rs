//! Debian's `Release`, `.changes` and `.dsc`: a field such as `SHA256:` or `Checksums-Sha256:`, and
//! below it ` digest size name`. The `Files:` of a `.changes` has two more words before the name.

use hashlane_hashes::Algorithm;

use crate::list::{
    claim::{Certainty, Claim, Reading},
    line::Expectation,
    prose::words,
    rules::Rules,
    value::{is_blank, is_hex, skip_blanks, split_while},
};

/// Those of MD5.
const LEAST_DIGITS: usize = 32;

/// What a line would be in a control file.
pub(super) enum Part {
    Row(Reading),
    /// A field's name, or text of a field that has no checksums.
    Field,
    Neither,
}

#[derive(Default)]
pub(super) struct Debian {
    field: Option<Field>,
    /// Whether a row has shown the list to be a control file.
    pub has_rows: bool,
}

struct Field {
    /// That of its algorithm, if it has checksums.
    name: String,
    /// A field of checksums has nothing on its own line.
    has_value: bool,
    may_have_sections: bool,
}

impl Debian {
    pub fn read(&mut self, rules: &Rules, line: &[u8]) -> Part {
        if !line.first().is_some_and(|&byte| is_blank(byte)) {
            self.field = Field::parse(line);
            return self.field.as_ref().map_or(Part::Neither, |_| Part::Field);
        }
        let Some(field) = &self.field else {
            return Part::Neither;
        };
        if let Some(row) = field.row(rules, line) {
            self.has_rows = true;
            return Part::Row(row);
        }
        // What a damaged row is, the other readers must say.
        match field.name.parse::<Algorithm>().is_ok() {
            true => Part::Neither,
            false => Part::Field,
        }
    }
}

impl Field {
    fn parse(line: &[u8]) -> Option<Self> {
        let (name, rest) = split_while(line, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let value = rest.strip_prefix(b":")?;
        if !name.first()?.is_ascii_uppercase() || value.first().is_some_and(|&byte| !is_blank(byte))
        {
            return None;
        }
        let may_have_sections = name == b"Files";
        let name = match str::from_utf8(name).ok()? {
            "Files" | "MD5Sum" | "MD5sum" => "MD5",
            name => name.strip_prefix("Checksums-").unwrap_or(name),
        };
        Some(Self {
            name: name.into(),
            may_have_sections,
            has_value: !value.trim_ascii().is_empty(),
        })
    }

    fn row(&self, rules: &Rules, line: &[u8]) -> Option<Reading> {
        let words: Vec<_> = words(line).take(6).collect();
        let (digest, size, name) = match words[..] {
            [digest, size, _, _, name] if self.may_have_sections => (digest, size, name),
            [digest, size, _, ..] => (digest, size, after_word(after_word(line)).trim_ascii_end()),
            _ => return None,
        };
        let size_bytes = str::from_utf8(size).ok()?.parse().ok()?;
        if self.has_value || digest.len() < LEAST_DIGITS || !is_hex(digest) {
            return None;
        }
        let label = self.name.parse().ok();
        let Some(algorithm) = label.and_then(|label| rules.labelled(label, digest.len())) else {
            return Some(Reading::lacking_column(name, &self.name));
        };
        let hex = String::from_utf8_lossy(digest).to_ascii_lowercase();
        let expectations = vec![Expectation::new(vec![algorithm], hex)];
        Some(Reading::Claim(Claim {
            size_bytes: Some(size_bytes),
            ..Claim::new(Some(name), expectations, Certainty::Certain)
        }))
    }
}

fn after_word(text: &[u8]) -> &[u8] {
    skip_blanks(split_while(skip_blanks(text), |byte| !is_blank(byte)).1)
}
