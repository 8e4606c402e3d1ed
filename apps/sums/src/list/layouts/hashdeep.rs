//! `hashdeep`: the header `%%%% size,md5,sha256,filename`, and then rows of those columns.

use hashlane_hashes::Algorithm;

use crate::list::{
    claim::{Certainty, Claim, Reading},
    line::Expectation,
    rules::Rules,
    value::is_hex,
};

/// Twice hashdeep's longest. Each column that is skipped costs a copy of each name.
const MAX_HEADER_BYTES: usize = 96;

/// Those between the size and the name, each with its algorithm unless we lack it.
pub(super) struct Columns(Vec<(String, Option<Algorithm>)>);

impl Columns {
    /// From what follows the `%%%% `.
    pub fn parse(header: &[u8]) -> Option<Self> {
        let names = str::from_utf8(header).ok()?.trim();
        if names.len() > MAX_HEADER_BYTES {
            return None;
        }
        let names = names
            .strip_prefix("size,")?
            .strip_suffix(",filename")?
            .split(',');
        Some(Self(
            names.map(|name| (name.into(), name.parse().ok())).collect(),
        ))
    }

    /// The claim, and what it leaves out.
    pub fn read(&self, rules: &Rules, line: &[u8]) -> Option<Vec<Reading>> {
        // The name is not quoted, and may hold commas.
        let cells: Vec<_> = line
            .splitn(self.0.len() + 2, |&byte| byte == b',')
            .collect();
        let [size, digests @ .., name] = &cells[..] else {
            return None;
        };
        let size_bytes = str::from_utf8(size).ok()?.trim().parse().ok()?;
        if digests.len() != self.0.len()
            || !digests.iter().all(|digest| is_hex(digest))
            || name.is_empty()
        {
            return None;
        }
        let mut expectations = Vec::new();
        let mut readings = Vec::new();
        for ((column, label), digest) in self.0.iter().zip(digests) {
            match label.and_then(|label| rules.labelled(label, digest.len())) {
                Some(algorithm) => {
                    let hex = String::from_utf8_lossy(digest).to_ascii_lowercase();
                    expectations.push(Expectation::new(vec![algorithm], hex));
                }
                None => readings.push(Reading::lacking_column(name, column)),
            }
        }
        readings.extend((!expectations.is_empty()).then(|| {
            Reading::Claim(Claim {
                size_bytes: Some(size_bytes),
                ..Claim::new(Some(name), expectations, Certainty::Certain)
            })
        }));
        Some(readings)
    }
}
