//! A pack's header and table, as the manual describes them. Nothing in them is trusted: each count
//! and size is held to a limit that follows from the index before anything is allocated for it.

use std::ops::Range;

use bytes::{Buf, BufMut, TryGetError};
use zstd::{bulk::Compressor, zstd_safe};

use crate::{ChunkId, Entry, Index, IndexId, compression::max_frame_bytes};

pub const MAGIC: &[u8; 8] = b"HLPACK\r\n";
const FORMAT_VERSION: u32 = 1;
pub const HEADER_BYTES: usize = 60;
pub const MAX_VERSIONS: usize = 64;
/// The chunks of one delta together.
pub const MAX_DELTA_BYTES: usize = 8 << 20;
const TABLE_LEVEL: i32 = 15;

/// The bases of a delta together. Without this, a short delta could have a whole seed read.
pub fn max_prefix_bytes(delta_bytes: usize, max_chunk_bytes: usize) -> usize {
    (4 * (delta_bytes + max_chunk_bytes)).min(3 * MAX_DELTA_BYTES)
}

fn max_table_bytes(chunk_count: usize) -> usize {
    ((8 << 20) + 128 * chunk_count).min(1 << 30)
}

/// Why bytes are not a pack of an index.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("not a pack")]
    NotAPack,
    #[error("the pack is of version {0}, which needs a newer hashlane")]
    Newer(u32),
    #[error("the pack was made for another index")]
    OtherIndex,
    #[error("the pack is truncated")]
    Truncated,
    #[error("the pack is damaged: {0}")]
    Damaged(&'static str),
    #[error("its table would be over the limit of {} MiB; name fewer versions", .0 >> 20)]
    TableTooLarge(usize),
}

impl From<TryGetError> for FormatError {
    fn from(_: TryGetError) -> Self {
        Self::Damaged("its table ends early")
    }
}

fn require(holds: bool, fault: &'static str) -> Result<(), FormatError> {
    holds.then_some(()).ok_or(FormatError::Damaged(fault))
}

#[derive(Debug)]
pub struct Header {
    stored_table_bytes: usize,
    table_bytes: usize,
    pub size_bytes: u64,
}

impl Header {
    /// `start` is the pack's first bytes, or all of a shorter file.
    pub fn read(mut start: &[u8], index: &Index) -> Result<Self, FormatError> {
        if !start.starts_with(MAGIC) {
            return Err(FormatError::NotAPack);
        }
        if start.len() < HEADER_BYTES {
            return Err(FormatError::Truncated);
        }
        start.advance(MAGIC.len());
        match start.get_u32_le() {
            FORMAT_VERSION => {}
            0 => return Err(FormatError::Damaged("its version is 0")),
            newer => return Err(FormatError::Newer(newer)),
        }
        let header = Self {
            stored_table_bytes: start.get_u32_le() as usize,
            table_bytes: start.get_u32_le() as usize,
            size_bytes: start.get_u64_le(),
        };
        if !start.starts_with(&IndexId::of(index).0) {
            return Err(FormatError::OtherIndex);
        }
        require(
            header.table_bytes <= max_table_bytes(index.entries.len())
                && header.stored_table_bytes as u64 <= max_frame_bytes(header.table_bytes),
            "its table is larger than that of this index can be",
        )?;
        Ok(header)
    }

    /// The table is followed by the body, from whose start its spans count.
    pub fn table_span(&self) -> Range<u64> {
        HEADER_BYTES as u64..(HEADER_BYTES + self.stored_table_bytes) as u64
    }
}

/// A chunk's place in [`Table::chunks`].
pub type ChunkNumber = u32;

#[derive(Debug, PartialEq)]
pub struct Table {
    /// The different ones of the index in order, and then those that are only bases.
    pub chunks: Vec<Entry>,
    /// Where the frame of each of the index's lies.
    pub frames: Vec<Range<u64>>,
    pub versions: Vec<Version>,
}

#[derive(Debug, PartialEq)]
pub struct Version {
    /// The SHA-256 of its deltas, one after the other.
    pub checksum: [u8; 32],
    pub deltas: Vec<Delta>,
}

#[derive(Debug, PartialEq)]
pub struct Delta {
    pub span: Range<u64>,
    /// What it inflates to. They ascend through all the deltas of a version.
    pub members: Vec<ChunkNumber>,
    /// What its prefix is made of.
    pub bases: Vec<ChunkNumber>,
}

impl Table {
    pub fn entries(&self, numbers: &[ChunkNumber]) -> Vec<Entry> {
        let entry = |&number: &ChunkNumber| self.chunks[number as usize];
        numbers.iter().map(entry).collect()
    }

    pub fn size_of(&self, numbers: &[ChunkNumber]) -> usize {
        let size = |&number: &ChunkNumber| self.chunks[number as usize].size_bytes;
        numbers.iter().map(size).sum()
    }

    pub fn old_chunks(&self) -> &[Entry] {
        &self.chunks[self.frames.len()..]
    }

    /// The deltas come first, and the frames last.
    pub fn body_bytes(&self) -> u64 {
        self.frames.last().map_or(0, |frame| frame.end)
    }

    /// All that comes before the body.
    pub fn with_header(&self, index: &Index) -> Result<Vec<u8>, FormatError> {
        let table = self.encode();
        let limit = max_table_bytes(index.entries.len());
        if table.len() > limit {
            return Err(FormatError::TableTooLarge(limit));
        }
        let compress = || {
            let mut compressor = Compressor::new(TABLE_LEVEL)?;
            compressor.include_checksum(true)?;
            compressor.compress(&table)
        };
        let stored = compress().expect("the settings are valid");
        let mut bytes = MAGIC.to_vec();
        bytes.put_u32_le(FORMAT_VERSION);
        bytes.put_u32_le(stored.len() as u32);
        bytes.put_u32_le(table.len() as u32);
        bytes.put_u64_le((HEADER_BYTES + stored.len()) as u64 + self.body_bytes());
        bytes.put_slice(&IndexId::of(index).0);
        bytes.put_slice(&stored);
        Ok(bytes)
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        bytes.put_u32_le(self.old_chunks().len() as u32);
        for entry in self.old_chunks() {
            bytes.put_slice(&entry.id.0);
        }
        for entry in self.old_chunks() {
            bytes.put_u32_le(entry.size_bytes as u32);
        }
        bytes.put_u32_le(self.versions.len() as u32);
        for version in &self.versions {
            bytes.put_slice(&version.checksum);
            bytes.put_u32_le(version.deltas.len() as u32);
            for delta in &version.deltas {
                bytes.put_u32_le(length(&delta.span) as u32);
                put_numbers(&mut bytes, &delta.members);
                put_numbers(&mut bytes, &delta.bases);
            }
        }
        for frame in &self.frames {
            bytes.put_u32_le(length(frame) as u32);
        }
        bytes
    }

    /// `stored` is the header's span for it.
    pub fn read(stored: &[u8], header: &Header, index: &Index) -> Result<Self, FormatError> {
        let mut bytes = Vec::with_capacity(header.table_bytes);
        require(
            zstd_safe::decompress(&mut bytes, stored) == Ok(header.table_bytes),
            "its table does not decompress to its stated size",
        )?;
        let table = Self::decode(&bytes, index)?;
        require(
            header.table_span().end + table.body_bytes() == header.size_bytes,
            "its parts do not add up to its stated size",
        )?;
        Ok(table)
    }

    fn decode(bytes: &[u8], index: &Index) -> Result<Self, FormatError> {
        let chunks = index.distinct();
        let mut decoder = Decoder {
            rest: bytes,
            own_count: chunks.len(),
            max_chunk_bytes: index.sizes[2],
            body_bytes: 0,
            table: Self {
                chunks,
                frames: Vec::new(),
                versions: Vec::new(),
            },
        };
        decoder.old_chunks()?;
        let version_count = decoder.rest.try_get_u32_le()? as usize;
        require(version_count <= MAX_VERSIONS, "it has over 64 versions")?;
        for _ in 0..version_count {
            decoder.version()?;
        }
        for number in 0..decoder.own_count {
            let span = decoder.span_for(decoder.table.chunks[number].size_bytes)?;
            decoder.table.frames.push(span);
        }
        require(decoder.rest.is_empty(), "bytes follow its table")?;
        Ok(decoder.table)
    }
}

pub(super) fn length(span: &Range<u64>) -> u64 {
    span.end - span.start
}

/// As steps, which mostly are 1 and so compress to almost nothing.
fn put_numbers(bytes: &mut Vec<u8>, numbers: &[ChunkNumber]) {
    bytes.put_u32_le(numbers.len() as u32);
    let mut previous = 0;
    for &number in numbers {
        bytes.put_u32_le(number.wrapping_sub(previous));
        previous = number;
    }
}

struct Decoder<'a> {
    rest: &'a [u8],
    /// The number of the index's different chunks.
    own_count: usize,
    max_chunk_bytes: usize,
    body_bytes: u64,
    table: Table,
}

impl<'a> Decoder<'a> {
    fn array<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]], FormatError> {
        let bytes = self.rest.split_off(..count.saturating_mul(N));
        let bytes = bytes.ok_or(FormatError::Damaged("its table ends early"))?;
        Ok(bytes.as_chunks().0)
    }

    fn old_chunks(&mut self) -> Result<(), FormatError> {
        let count = self.rest.try_get_u32_le()? as usize;
        for &id in self.array(count)? {
            let size_bytes = self.rest.try_get_u32_le()? as usize;
            require(
                (1..=self.max_chunk_bytes).contains(&size_bytes),
                "an old chunk has a size that the index does not allow",
            )?;
            let id = ChunkId(id);
            self.table.chunks.push(Entry { id, size_bytes });
        }
        Ok(())
    }

    fn version(&mut self) -> Result<(), FormatError> {
        let checksum = self.array(1)?[0];
        let mut deltas = Vec::<Delta>::new();
        for _ in 0..self.rest.try_get_u32_le()? {
            let stored_bytes = self.rest.try_get_u32_le()?;
            let members = self.numbers(self.own_count)?;
            let bases = self.numbers(self.table.chunks.len())?;
            let before = deltas.last().and_then(|delta| delta.members.last());
            require(
                members.first() > before && members.is_sorted_by(|one, next| one < next),
                "a delta's chunks are out of order",
            )?;
            let size_bytes = self.table.size_of(&members);
            let prefix_limit = max_prefix_bytes(size_bytes, self.max_chunk_bytes);
            require(
                size_bytes <= MAX_DELTA_BYTES && self.table.size_of(&bases) <= prefix_limit,
                "a delta has too many chunks or bases",
            )?;
            deltas.push(Delta {
                span: self.span(stored_bytes, size_bytes)?,
                members,
                bases,
            });
        }
        self.table.versions.push(Version { checksum, deltas });
        Ok(())
    }

    fn numbers(&mut self, end: usize) -> Result<Vec<ChunkNumber>, FormatError> {
        let count = self.rest.try_get_u32_le()? as usize;
        let mut number: ChunkNumber = 0;
        let steps = self.array(count)?.iter();
        steps
            .map(|&step| {
                number = number.wrapping_add(u32::from_le_bytes(step));
                require(
                    (number as usize) < end,
                    "a delta names a chunk that it lacks",
                )?;
                Ok(number)
            })
            .collect()
    }

    fn span_for(&mut self, size_bytes: usize) -> Result<Range<u64>, FormatError> {
        let stored_bytes = self.rest.try_get_u32_le()?;
        self.span(stored_bytes, size_bytes)
    }

    fn span(&mut self, stored_bytes: u32, size_bytes: usize) -> Result<Range<u64>, FormatError> {
        require(
            (1..=max_frame_bytes(size_bytes)).contains(&stored_bytes.into()),
            "a frame is empty, or far larger than its data",
        )?;
        let start = self.body_bytes;
        self.body_bytes += u64::from(stored_bytes);
        Ok(start..self.body_bytes)
    }
}

#[cfg(test)]
mod tests;
