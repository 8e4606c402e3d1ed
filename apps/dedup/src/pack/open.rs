//! A pack whose table has been read.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use bytes::Bytes;
use parking_lot::Mutex;

use super::{
    Suppliers,
    deltas::Deltas,
    feed::{Body, Feed},
    format::{ChunkNumber, FormatError, HEADER_BYTES, Header, Table},
    frames::Frames,
    plan::Plan,
    source::PackSource,
};
use crate::{Entry, Error, Index, Location, Network, ReadStore, Readers};

/// The first request has room for the table of a small update: this, and a frame's size for each chunk.
const FIRST_REQUEST_BYTES: usize = 1024;
const TABLE_BYTES_PER_CHUNK: usize = 3;
/// A pipe needs a chunk each time that it occurs. So much of those is kept, and the rest read again.
const KEPT_BYTES: usize = 16 << 20;

/// A pack, as an origin of the chunks of its index.
pub struct Pack {
    pub(super) contents: Arc<Contents>,
    pub(super) deltas: Arc<Deltas>,
    pub(super) frames: Arc<Frames>,
    readers: Readers,
}

/// What a pack's deltas and its frames share.
pub(super) struct Contents {
    pub name: String,
    pub table: Table,
    pub body: Body,
    numbers: HashMap<Entry, ChunkNumber>,
}

impl Contents {
    pub fn number_of(&self, entry: &Entry) -> Option<ChunkNumber> {
        self.numbers.get(entry).copied()
    }

    /// Of each different one, in order.
    pub fn numbers_of(&self, entries: &[Entry]) -> Vec<ChunkNumber> {
        let mut seen = HashSet::new();
        let numbers = entries.iter().filter_map(|entry| self.number_of(entry));
        numbers.filter(|&number| seen.insert(number)).collect()
    }

    pub fn plan(&self, wanted: &[ChunkNumber], suppliers: &Suppliers) -> Plan {
        Plan::cheapest(&self.table, wanted, &suppliers.have(&self.table.chunks))
    }

    pub fn take(&self, feed: &mut Feed, span: &Range<u64>) -> Result<Option<Bytes>, Error> {
        let taken = feed.take(&self.body, span);
        taken.map_err(|problem| Error::Pack(self.name.clone(), problem))
    }

    /// Those of the chunks that occur again, as far as there is room for them.
    fn worth_keeping(&self, entries: &[Entry]) -> HashSet<ChunkNumber> {
        let (mut seen, mut kept) = (HashSet::new(), HashSet::new());
        let mut room = KEPT_BYTES;
        for entry in entries.iter().filter(|&entry| !seen.insert(entry)) {
            if let Some(left) = room.checked_sub(entry.size_bytes)
                && self
                    .number_of(entry)
                    .is_some_and(|number| kept.insert(number))
            {
                room = left;
            }
        }
        kept
    }
}

impl Pack {
    /// Reads its table, and refuses a pack that is not whole, or not that of this index.
    pub fn open(place: &Location, network: &Network, index: &Index) -> Result<Self, Error> {
        let name = place.to_string();
        let source = PackSource::open(place, network)?;
        let (table, body) = read_table(source, index)
            .map_err(|problem| Error::Pack(name.clone(), problem.to_string()))?;
        let own_chunks = table.chunks[..table.frames.len()].iter().copied();
        let contents = Arc::new(Contents {
            numbers: own_chunks.zip(0..).collect(),
            name,
            table,
            body,
        });
        Ok(Self {
            deltas: Arc::new(Deltas::new(contents.clone())),
            frames: Arc::new(Frames::new(contents.clone())),
            contents,
            readers: place.readers(),
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.contents.name
    }

    pub(crate) fn readers(&self) -> Readers {
        self.readers
    }

    pub(crate) fn old_chunks(&self) -> &[Entry] {
        self.contents.table.old_chunks()
    }

    pub(crate) fn read_bytes(&self) -> u64 {
        self.contents.body.source.read_bytes()
    }

    /// In the order in which they are tried, so that a frame makes up for a delta that fails.
    pub(crate) fn parts(&self) -> [Arc<dyn ReadStore>; 2] {
        [self.deltas.clone(), self.frames.clone()]
    }

    /// Begins to download these chunks, which are asked for in this order.
    pub(crate) fn expect(&self, entries: &[Entry], suppliers: Suppliers) {
        let mut wanted = self.contents.numbers_of(entries);
        wanted.retain(|&number| !self.deltas.has_staged(number));
        let plan = self.contents.plan(&wanted, &suppliers);
        let kept = self.contents.worth_keeping(entries);
        self.deltas.expect(&plan, &wanted, kept.clone(), suppliers);
        self.frames.expect(&plan, kept);
    }

    /// What a restore would read for these chunks, with the table.
    pub(crate) fn download_bytes(&self, entries: &[Entry], suppliers: &Suppliers) -> u64 {
        let Contents { table, body, .. } = &*self.contents;
        let plan = self
            .contents
            .plan(&self.contents.numbers_of(entries), suppliers);
        self.read_bytes()
            + body.cost_bytes(&plan.delta_spans(table))
            + body.cost_bytes(&plan.frame_spans(table))
    }
}

fn read_table(
    source: PackSource,
    index: &Index,
) -> Result<(Table, Body), Box<dyn std::error::Error>> {
    let mut start = Vec::new();
    let read_to = |start: &mut Vec<u8>, end: u64| {
        let mut pieces = source.read(start.len() as u64..end);
        pieces.try_for_each(|piece| piece.map(|piece| start.extend_from_slice(&piece)))
    };
    let likely_bytes = FIRST_REQUEST_BYTES + TABLE_BYTES_PER_CHUNK * index.entries.len();
    read_to(&mut start, likely_bytes as u64)?;
    let header = Header::read(&start, index)?;
    match source.size_bytes() {
        Some(size) if size < header.size_bytes => return Err(FormatError::Truncated.into()),
        Some(size) if size > header.size_bytes => {
            return Err(FormatError::Damaged("bytes follow its end").into());
        }
        _ => {}
    }
    let end = header.table_span().end;
    read_to(&mut start, end)?;
    let stored = start.get(HEADER_BYTES..end as usize);
    let table = Table::read(stored.ok_or(FormatError::Truncated)?, &header, index)?;
    let body = Body {
        source,
        start: end,
        first_bytes: Bytes::copy_from_slice(&start[end as usize..]),
        failure: Mutex::new(None),
    };
    Ok((table, body))
}
