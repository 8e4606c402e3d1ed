//! Cuts a list into lines, whichever way they end.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    mem,
    path::Path,
    time::Duration,
};

use hashlane_storage::{is_readable_within, open_path, text_of};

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
}

pub(super) struct TextLine {
    /// From 1.
    pub number: u64,
    pub text: Vec<u8>,
    /// Whether a CR was taken off its end.
    pub had_return: bool,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open_path(path)?;
        Ok(Self {
            text: BufReader::new(text_of(file.try_clone()?)),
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
        if text.pop_if(|last| *last == self.ending).is_none() {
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
        Ok((length > 0).then(|| TextLine {
            number: self.count,
            had_return: text.pop_if(|last| *last == b'\r').is_some(),
            text,
        }))
    }
}
