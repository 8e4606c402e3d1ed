//! One reader for each layout. A line goes to the first that knows it.

mod certutil;
mod digest_first;
mod gpg;
mod hashdeep;
mod name_first;
mod stanza;
mod tagged;

use self::{
    certutil::Certutil, digest_first::DigestFirst, gpg::Gpg, hashdeep::Columns, stanza::Stanza,
};
use super::{
    claim::{Certainty, Reading},
    rules::Rules,
    value::skip_blanks,
};
use crate::dialect::Dialect;

/// What the readers remember from line to line.
#[derive(Default)]
pub(super) struct Layouts {
    digest_first: DigestFirst,
    stanza: Option<Stanza>,
    columns: Option<Columns>,
    /// A claim of several lines, and the number of its first.
    unfinished: Option<(u64, Unfinished)>,
}

enum Unfinished {
    Gpg(Gpg),
    Certutil(Certutil),
}

impl Layouts {
    /// The line has no ending. `on_reading` gets each reading with the number of its first line.
    pub fn read(
        &mut self,
        rules: &Rules,
        number: u64,
        line: &[u8],
        on_reading: &mut impl FnMut(u64, Reading),
    ) {
        let is_blank = line.trim_ascii().is_empty() && !matches!(rules.dialect, Dialect::Gnu(_));
        let goes_on = |(_, unfinished): &mut (u64, Unfinished)| match unfinished {
            Unfinished::Gpg(claim) => claim.extend(line),
            Unfinished::Certutil(claim) => claim.extend(line),
        };
        if is_blank || line.is_empty() || self.unfinished.as_mut().is_some_and(goes_on) {
            return;
        }
        self.finish(rules, on_reading);
        if let [b'#', comment @ ..] = line {
            self.stanza = Stanza::parse(comment).or(self.stanza.take());
            if let Some(claim) =
                name_first::read(rules, line).filter(|claim| claim.certainty == Certainty::Sfv)
            {
                on_reading(number, Reading::Commented(claim));
            }
        } else if let Some(header) = line.strip_prefix(b"%%%% ") {
            self.columns = Columns::parse(header);
        } else if let Some(row) = self
            .columns
            .as_ref()
            .and_then(|columns| columns.read(rules, line))
        {
            row.into_iter()
                .for_each(|reading| on_reading(number, reading));
        } else if let Some(reading) = self.read_as_gnu(rules, line) {
            on_reading(number, reading);
        } else if line.starts_with(b";") {
            on_reading(number, Reading::Semicolon);
        } else if let Some(unfinished) = Certutil::begin(line)
            .map(Unfinished::Certutil)
            .or_else(|| Gpg::begin(line).map(Unfinished::Gpg))
        {
            self.unfinished = Some((number, unfinished));
        } else {
            on_reading(number, name_first::read(rules, line).into());
        }
    }

    /// Ends a claim of several lines.
    pub fn finish(&mut self, rules: &Rules, on_reading: &mut impl FnMut(u64, Reading)) {
        match self.unfinished.take() {
            Some((number, Unfinished::Gpg(claim))) => on_reading(number, claim.finish(rules)),
            Some((number, Unfinished::Certutil(claim))) => on_reading(number, claim.finish(rules)),
            None => {}
        }
    }

    /// The two layouts in which a backslash at the start announces escapes in the name.
    fn read_as_gnu(&mut self, rules: &Rules, line: &[u8]) -> Option<Reading> {
        let line = skip_blanks(line);
        let escaped = line.strip_prefix(b"\\");
        let line = escaped.unwrap_or(line);
        let mut reading = tagged::read(rules, line)
            .or_else(|| self.digest_first.read(rules, self.stanza.as_ref(), line))?;
        let name = match &mut reading {
            Reading::Claim(claim) => claim.name.as_mut(),
            Reading::Skipped { name, .. } => Some(name),
            _ => None,
        };
        if let Some(name) = name.filter(|_| escaped.is_some()) {
            match rules.dialect.unescape(name) {
                Some(plain) => *name = plain,
                None => return Some(Reading::Improper),
            }
        }
        Some(reading)
    }
}
