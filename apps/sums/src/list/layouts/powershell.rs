//! PowerShell's `Get-FileHash` as CSV: a header with `Hash`, `Path` and mostly `Algorithm`, in any
//! order, and a row for each file.

use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position, Reader, ReaderBuilder};

use crate::list::{
    claim::{Certainty, Claim, Reading},
    item::Cause,
    rules::Rules,
    value::Value,
};

/// `Export-Csv -UseCulture` and spreadsheets write the others.
const DELIMITERS: [u8; 3] = *b",;\t";
const MAX_HEADER_BYTES: usize = 512;
/// Shorter than any digest.
const MAX_COLUMN_NAME_BYTES: usize = 31;

pub(super) struct Table {
    /// It is given one line at a time, since other layouts may follow.
    reader: Reader<Cursor<Vec<u8>>>,
    width: usize,
    algorithm: Option<usize>,
    hash: usize,
    path: usize,
}

impl Table {
    pub fn begin(header: &[u8]) -> Option<Self> {
        let has = |word: &[u8]| {
            header
                .windows(word.len())
                .any(|part| part.eq_ignore_ascii_case(word))
        };
        if header.len() > MAX_HEADER_BYTES || !has(b"hash") || !has(b"path") {
            return None;
        }
        let delimiter = header.iter().find(|byte| DELIMITERS.contains(byte))?;
        let mut reader = ReaderBuilder::new()
            .delimiter(*delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::default());
        let names = cells_of(&mut reader, header)?;
        // It has run into its first row.
        if names.iter().any(|name| name.len() > MAX_COLUMN_NAME_BYTES) {
            return None;
        }
        let column = |name: &[u8]| {
            let mut names = names.iter();
            names.position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name))
        };
        Some(Self {
            width: names.len(),
            algorithm: column(b"Algorithm"),
            hash: column(b"Hash")?,
            path: column(b"Path")?,
            reader,
        })
    }

    /// `None` if the line is no row. A row that a spreadsheet has left empty has no reading.
    pub fn read(&mut self, rules: &Rules, line: &[u8]) -> Option<Option<Reading>> {
        let cells = cells_of(&mut self.reader, line.trim_ascii_end())?;
        if cells.iter().all(<[u8]>::is_empty) {
            return Some(None);
        }
        // A quote that stays open is where the list breaks off.
        let is_closed = line.iter().filter(|&&byte| byte == b'"').count() % 2 == 0;
        let is_whole = cells.len() > self.hash.max(self.path)
            && cells.iter().skip(self.width).all(<[u8]>::is_empty);
        if !is_closed || !is_whole {
            return line
                .starts_with(b"\"")
                .then(|| Some(Reading::damaged(None)));
        }
        let label = self.algorithm.and_then(|column| cells.get(column));
        Some(Some(row(
            rules,
            label,
            cells[self.hash].trim_ascii(),
            &cells[self.path],
        )))
    }
}

fn cells_of(reader: &mut Reader<Cursor<Vec<u8>>>, line: &[u8]) -> Option<ByteRecord> {
    *reader.get_mut() = Cursor::new(line.into());
    reader.seek_raw(SeekFrom::Start(0), Position::new()).ok()?;
    let mut cells = ByteRecord::new();
    let has_record = reader.read_byte_record(&mut cells).ok()?;
    // A stray CR ends a record too, and what follows it would be lost.
    let has_more = reader.read_byte_record(&mut ByteRecord::new()).ok()?;
    (has_record && !has_more).then_some(cells)
}

fn row(rules: &Rules, label: Option<&[u8]>, digest: &[u8], name: &[u8]) -> Reading {
    let name = Some(name).filter(|name| !name.is_empty());
    let (Some(name), Some(value)) = (name, Value::parse(digest)) else {
        let cause = if digest.is_empty() {
            Cause::Blank
        } else {
            Cause::Damaged
        };
        return Reading::Unchecked(name.map(Vec::from), cause);
    };
    let label = label.map(|label| String::from_utf8_lossy(label.trim_ascii()));
    let algorithms = match label.as_deref().map(str::parse) {
        Some(Err(_)) => Vec::new(),
        parsed => rules.candidates(parsed.and_then(Result::ok), value.hex.len()),
    };
    match label {
        _ if !algorithms.is_empty() => {
            let expectations = vec![value.expectation(algorithms)];
            Reading::Claim(Claim::new(Some(name), expectations, Certainty::Certain))
        }
        Some(label) => Reading::lacking_column(name, label),
        None => Reading::damaged(Some(name)),
    }
}
