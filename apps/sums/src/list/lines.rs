//! Cuts a list into lines, whichever way they end.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    mem,
    path::Path,
    time::Duration,
};

use hashlane_storage::{Text, is_readable_within, open_path};

/// Far above any path, yet a disk image given by mistake does not fill the memory.
const MAX_LINE_BYTES: u64 = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A pipe that is silent for this long may be waiting for our answers.
const SILENCE: Duration = Duration::from_millis(20);

pub(super) struct Lines {
    text: BufReader<Box<dyn Read + Send>>,
    /// The file that `text` reads.
    file: File,
    ending: u8,
    count: u64,
    pub origin: Origin,
}

/// What the text so far shows of the system that it is from.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub is_utf16: bool,
    pub has_crlf: bool,
    pub has_bare_lf: bool,
}

pub(super) struct TextLine {
    /// From 1.
    pub number: u64,
    pub text: Vec<u8>,
    /// Whether a CR was taken off its end.
    pub had_return: bool,
    /// Only the last line can lack one.
    pub had_ending: bool,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open_path(path)?;
        let text = Text::of(file.try_clone()?)?;
        Ok(Self {
            text: BufReader::new(text.bytes),
            origin: Origin {
                is_utf16: text.was_utf16,
                ..Origin::default()
            },
            file,
            ending: b'\n',
            count: 0,
        })
    }

    /// Whether the next line, or the end, will come without a long wait.
    pub fn is_ready(&self) -> bool {
        self.text.buffer().contains(&self.ending) || is_readable_within(&self.file, SILENCE)
    }

    pub fn next(&mut self) -> io::Result<Option<TextLine>> {
        let mut text = Vec::new();
        let length = self
            .text
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(self.ending, &mut text)?;
        let had_ending = text.pop_if(|last| *last == self.ending).is_some();
        if !had_ending {
            // A list with no LF at all is from a classic Mac. Elsewhere a CR may be part of a name.
            if (self.count, self.ending) == (0, b'\n') && text.contains(&b'\r') {
                let rest = mem::replace(&mut self.text, BufReader::new(Box::new(io::empty())));
                self.text = BufReader::new(Box::new(Cursor::new(text).chain(rest)));
                self.ending = b'\r';
                return self.next();
            }
            if length as u64 == MAX_LINE_BYTES {
                self.text.skip_until(self.ending)?;
            }
        }
        // On any line, since lists get concatenated.
        if text.starts_with(BYTE_ORDER_MARK) {
            text.drain(..BYTE_ORDER_MARK.len());
        }
        self.count += 1;
        let had_return = text.pop_if(|last| *last == b'\r').is_some();
        self.origin.has_crlf |= had_ending && had_return;
        self.origin.has_bare_lf |= had_ending && !had_return;
        Ok((length > 0).then_some(TextLine {
            number: self.count,
            had_return,
            had_ending,
            text,
        }))
    }
}
