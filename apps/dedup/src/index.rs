//! The `.caibx` format: a header, an end offset and a name for each chunk, and a tail.
//! Every number is a little-endian u64.

use std::{
    collections::HashSet,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    ops::Range,
};

use crate::{ChunkId, Naming};

const HEADER_BYTES: u64 = 48;
const INDEX_TYPE: u64 = 0x9682_4d9c_7b12_9ff9;
const TABLE_HEADER: [u64; 2] = [u64::MAX, 0xe75b_9e11_2f17_417d];
const TAIL_MARKER: u64 = 0x4b4f_050e_5549_ecd1;
const SHA512_256_FLAG: u64 = 0x2000_0000_0000_0000;
/// What casync sets beside it. They concern only its archives of folders.
const OTHER_FLAGS: u64 = 0x9000_0000_0000_0000;
/// casync's own limit. It bounds what an index can make a reader allocate.
const MAX_CHUNK_BYTES: u64 = 128 << 20;

/// The chunks of one file, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    /// The digest that names the chunks.
    pub naming: Naming,
    /// The chunker's minimum, average and maximum, in bytes.
    pub sizes: [usize; 3],
    /// A chunk is listed each time that it occurs.
    pub entries: Vec<Entry>,
}

/// One chunk of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Its name.
    pub id: ChunkId,
    /// Its uncompressed size.
    pub size_bytes: usize,
}

impl Entry {
    pub(crate) fn span_at(&self, offset: u64) -> Range<u64> {
        offset..offset + self.size_bytes as u64
    }
}

/// Why bytes are not an index.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexError {
    /// They start with something else.
    #[error("not a .caibx index")]
    NotAnIndex,
    /// They end before the tail does.
    #[error("the index is truncated")]
    Truncated,
    /// They contradict themselves.
    #[error("the index is damaged: {0}")]
    Damaged(String),
    /// They could not be read.
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for IndexError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Io(error),
        }
    }
}

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(IndexError::Damaged(format!($($message)+)));
        }
    };
}

impl Index {
    /// The bytes that every index starts with.
    pub(crate) fn start() -> Vec<u8> {
        [HEADER_BYTES, INDEX_TYPE].map(u64::to_le_bytes).concat()
    }

    /// Whether a whole index can be so long.
    pub(crate) fn may_take(file_bytes: u64) -> bool {
        file_bytes
            .checked_sub(104)
            .is_some_and(|table| table % 40 == 0)
    }

    /// Stops at the first fault, and allocates only for entries that it has read.
    pub fn read(reader: impl Read) -> Result<Self, IndexError> {
        let reader = &mut BufReader::new(reader);
        if words(reader)? != [HEADER_BYTES] || words(reader)? != [INDEX_TYPE] {
            return Err(IndexError::NotAnIndex);
        }
        let [flags, min, average, max] = words(reader)?;
        require!(
            [1, min, average, max, MAX_CHUNK_BYTES].is_sorted(),
            "its chunk sizes {min}:{average}:{max} are not in order between 1 byte and 128 MiB"
        );
        require!(words(reader)? == TABLE_HEADER, "its table has no header");

        let mut entries = Vec::new();
        let mut start = 0;
        // No chunk ends at 0, so that is the tail's first word.
        while let [end @ 1..=u64::MAX] = words(reader)? {
            let size = end.saturating_sub(start);
            require!(
                (1..=max).contains(&size),
                "chunk {} runs from byte {start} to {end}, but must hold 1 to {max} bytes",
                entries.len() + 1
            );
            let mut id = ChunkId([0; 32]);
            let size_bytes = size as usize;
            reader.read_exact(&mut id.0)?;
            entries.push(Entry { id, size_bytes });
            start = end;
        }
        let count = entries.len();
        require!(
            words::<4>(reader)? == tail(count)[1..],
            "its tail does not fit the {count} chunks before it"
        );
        require!(reader.fill_buf()?.is_empty(), "bytes follow its tail");
        Ok(Self {
            naming: match flags & SHA512_256_FLAG {
                0 => Naming::Sha256,
                _ => Naming::Sha512_256,
            },
            sizes: [min, average, max].map(|size| size as usize),
            entries,
        })
    }

    /// Writes the bytes that casync would write for these chunks.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let writer = &mut BufWriter::new(writer);
        let flags = match self.naming {
            Naming::Sha512_256 => OTHER_FLAGS | SHA512_256_FLAG,
            Naming::Sha256 => OTHER_FLAGS,
        };
        write_words(writer, &[HEADER_BYTES, INDEX_TYPE, flags])?;
        write_words(writer, &self.sizes.map(|size| size as u64))?;
        write_words(writer, &TABLE_HEADER)?;
        let mut end = 0;
        for entry in &self.entries {
            end += entry.size_bytes as u64;
            write_words(writer, &[end])?;
            writer.write_all(&entry.id.0)?;
        }
        write_words(writer, &tail(self.entries.len()))?;
        writer.flush()
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("a vector grows");
        bytes
    }

    /// The size of the file.
    pub fn size_bytes(&self) -> u64 {
        total_bytes(&self.entries)
    }

    /// Each entry, with where it starts in the file.
    pub fn placed(&self) -> impl Iterator<Item = (Entry, u64)> {
        self.entries.iter().scan(0, |end, entry| {
            *end += entry.size_bytes as u64;
            Some((*entry, *end - entry.size_bytes as u64))
        })
    }

    /// Each different entry once, in order of first use.
    pub fn distinct(&self) -> Vec<Entry> {
        let mut seen = HashSet::new();
        self.entries
            .iter()
            .copied()
            .filter(|&entry| seen.insert(entry))
            .collect()
    }
}

pub(crate) fn total_bytes(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.size_bytes as u64).sum()
}

fn tail(chunks: usize) -> [u64; 5] {
    [0, 0, HEADER_BYTES, 56 + 40 * chunks as u64, TAIL_MARKER]
}

fn words<const N: usize>(reader: &mut impl Read) -> io::Result<[u64; N]> {
    let mut bytes = [[0; 8]; N];
    reader.read_exact(bytes.as_flattened_mut())?;
    Ok(bytes.map(u64::from_le_bytes))
}

fn write_words(writer: &mut impl Write, words: &[u64]) -> io::Result<()> {
    words
        .iter()
        .try_for_each(|word| writer.write_all(&word.to_le_bytes()))
}
