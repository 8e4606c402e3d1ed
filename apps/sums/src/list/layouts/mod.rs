//! One reader for each layout. A line goes to the first that knows it.

mod certutil;
mod damaged;
mod debian;
mod digest_first;
mod gpg;
mod hashdeep;
mod name_first;
mod powershell;
mod stanza;
mod tagged;

pub(super) use self::damaged::is_cut_short;
use self::{
    certutil::Certutil,
    debian::{Debian, Part},
    digest_first::DigestFirst,
    gpg::Gpg,
    hashdeep::Columns,
    powershell::Table,
    stanza::Stanza,
};
use super::{claim::Reading, rules::Rules, value::skip_blanks};
use crate::dialect::Dialect;

/// What the readers remember from line to line.
#[derive(Default)]
pub(super) struct Layouts {
    digest_first: DigestFirst,
    debian: Debian,
    stanza: Option<Stanza>,
    columns: Option<Columns>,
    table: Option<Table>,
    /// How many digests the first line had whose name comes first.
    row_width: Option<usize>,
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
        match self.debian.read(rules, line) {
            Part::Row(reading) => return on_reading(number, reading),
            Part::Field => on_reading(number, Reading::Field),
            Part::Neither => {}
        }
        if let [b'#', comment @ ..] = line {
            self.stanza = Stanza::parse(comment).or(self.stanza.take());
            if let Some(claim) = name_first::read(rules, line) {
                on_reading(number, Reading::Commented(claim));
            }
        } else if let Some(header) = line.strip_prefix(b"%%%% ") {
            self.columns = Columns::parse(header);
            if self.columns.is_none() && header.trim_ascii() != b"HASHDEEP-1.0" {
                on_reading(number, Reading::damaged(None));
            }
        } else if let Some(row) = self.read_row(rules, line) {
            row.into_iter()
                .for_each(|reading| on_reading(number, reading));
        } else if let Some(reading) = self.read_as_gnu(rules, line) {
            on_reading(number, reading);
        } else if let Some(table) = Table::begin(line) {
            self.table = Some(table);
        } else if line.starts_with(b";") {
            let claim =
                name_first::read(rules, line).filter(|_| matches!(rules.dialect, Dialect::Any));
            on_reading(number, claim.map_or(Reading::Semicolon, Reading::Commented));
        } else if let Some(unfinished) = Certutil::begin(line)
            .map(Unfinished::Certutil)
            .or_else(|| Gpg::begin(line).map(Unfinished::Gpg))
        {
            self.unfinished = Some((number, unfinished));
        } else if let Some(claim) = name_first::read(rules, line) {
            // One digest is enough for a row, so only its width shows that it has run into the next.
            let width = *self.row_width.get_or_insert(claim.trailing_digests);
            match rules.is_for_audit && width != claim.trailing_digests {
                true => on_reading(number, Reading::damaged(claim.name.as_deref())),
                false => on_reading(number, Reading::Claim(claim)),
            }
        } else if self.columns.is_some() && line[0].is_ascii_digit() {
            on_reading(number, Reading::damaged(None));
        } else {
            on_reading(number, damaged::read(line));
        }
    }

    /// Whether the list has shown itself to be one of Debian's.
    pub fn is_control_file(&self) -> bool {
        self.debian.has_rows
    }

    /// The two layouts whose rows follow a header.
    fn read_row(&mut self, rules: &Rules, line: &[u8]) -> Option<Vec<Reading>> {
        let mut columns = self.columns.iter();
        if let Some(row) = columns.find_map(|columns| columns.read(rules, line)) {
            return Some(row);
        }
        let table = self.table.as_mut()?;
        let row = Vec::from_iter(table.read(rules, line)?);
        // Tables get concatenated, each with its header.
        let is_claim = matches!(row[..], [Reading::Claim(_)]);
        (is_claim || Table::begin(line).is_none()).then_some(row)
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
            Reading::Unchecked(name, _) => name.as_mut(),
            _ => None,
        };
        if let Some(name) = name.filter(|_| escaped.is_some()) {
            match rules.dialect.unescape(name) {
                Some(plain) => *name = plain,
                None => return Some(Reading::damaged(None)),
            }
        }
        Some(reading)
    }
}
