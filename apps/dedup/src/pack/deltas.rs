//! A pack's deltas, as a store of the chunks that a plan takes from them.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use hashlane_storage::Presence;
use parking_lot::Mutex;

use super::{
    Suppliers,
    feed::Feed,
    format::{ChunkNumber, Delta, Table},
    open::Contents,
    plan::{DeltaNumber, Plan},
    prefixed,
    stage::Stage,
};
use crate::{ChunkFlaw, Entry, Error, ReadStore, compression::Codec, id::ChunkForm, store::Held};

pub struct Deltas {
    contents: Arc<Contents>,
    expected: Mutex<Arc<Expected>>,
    pub stage: OnceLock<Stage>,
}

#[derive(Default)]
struct Expected {
    download: DeltaDownload,
    /// For each wanted chunk, what is left of its delta.
    slots: HashMap<ChunkNumber, Arc<Mutex<Slot>>>,
    to_keep: HashSet<ChunkNumber>,
}

enum Slot {
    Due(DeltaNumber),
    /// The wanted chunks that have not been taken.
    Inflated(HashMap<ChunkNumber, Bytes>),
    Failed,
}

/// The deltas of a plan, on their way.
#[derive(Default)]
pub struct DeltaDownload {
    feed: Mutex<Feed>,
    suppliers: Suppliers,
}

impl DeltaDownload {
    pub fn begin(contents: &Contents, plan: &Plan, suppliers: Suppliers) -> Self {
        let spans = plan.delta_spans(&contents.table);
        Self {
            feed: Mutex::new(Feed::new(&contents.body, &spans)),
            suppliers,
        }
    }

    /// The delta's chunks, unchecked, or none if it or a base is of no use.
    pub fn inflate(
        &self,
        contents: &Contents,
        number: DeltaNumber,
        codec: &mut Codec,
    ) -> Result<Vec<(ChunkNumber, Bytes)>, Error> {
        let table = &contents.table;
        let delta = table.delta(number);
        let prefix = self.suppliers.joined(&table.entries(&delta.bases), codec);
        let frame = contents.take(&mut self.feed.lock(), &delta.span)?;
        let parts = frame.zip(prefix);
        let chunks = parts.and_then(|(frame, prefix)| inflate(table, delta, &frame, &prefix));
        let members = delta.members.iter().copied();
        Ok(members.zip(chunks.unwrap_or_default()).collect())
    }
}

/// Each of the delta's members, unchecked.
pub fn inflate(table: &Table, delta: &Delta, frame: &[u8], prefix: &[u8]) -> Option<Vec<Bytes>> {
    let data = prefixed::decompress(frame, prefix, table.size_of(&delta.members))?;
    let mut data = Bytes::from(data);
    let members = table.entries(&delta.members).into_iter();
    Some(
        members
            .map(|entry| data.split_to(entry.size_bytes))
            .collect(),
    )
}

impl Deltas {
    pub fn new(contents: Arc<Contents>) -> Self {
        Self {
            contents,
            expected: Mutex::default(),
            stage: OnceLock::new(),
        }
    }

    pub fn has_staged(&self, number: ChunkNumber) -> bool {
        self.stage.get().is_some_and(|stage| stage.has(number))
    }

    pub fn expect(
        &self,
        plan: &Plan,
        wanted: &[ChunkNumber],
        to_keep: HashSet<ChunkNumber>,
        suppliers: Suppliers,
    ) {
        let wanted: HashSet<_> = wanted.iter().collect();
        let mut slots = HashMap::new();
        for &number in &plan.deltas {
            let slot = Arc::new(Mutex::new(Slot::Due(number)));
            let members = self.contents.table.delta(number).members.iter();
            let members = members.filter(|member| wanted.contains(member));
            slots.extend(members.map(|&member| (member, slot.clone())));
        }
        *self.expected.lock() = Arc::new(Expected {
            download: DeltaDownload::begin(&self.contents, plan, suppliers),
            slots,
            to_keep,
        });
    }

    fn take(
        &self,
        expected: &Expected,
        number: ChunkNumber,
        codec: &mut Codec,
    ) -> Result<Bytes, ChunkFlaw> {
        let mut slot = expected
            .slots
            .get(&number)
            .ok_or(ChunkFlaw::Missing)?
            .lock();
        if let Slot::Due(delta) = *slot {
            // Its failure is that of the whole pack, which the frames will report.
            let chunks = expected.download.inflate(&self.contents, delta, codec);
            let mut chunks = chunks.unwrap_or_default();
            chunks.retain(|(member, _)| expected.slots.contains_key(member));
            for (member, chunk) in &mut chunks {
                if expected.to_keep.contains(member) {
                    // Or else it would keep its whole delta in memory.
                    *chunk = Bytes::copy_from_slice(chunk);
                }
            }
            *slot = match chunks.is_empty() {
                true => Slot::Failed,
                false => Slot::Inflated(chunks.into_iter().collect()),
            };
        }
        let Slot::Inflated(chunks) = &mut *slot else {
            return Err(ChunkFlaw::Unreadable("its delta does not apply".into()));
        };
        let chunk = match expected.to_keep.contains(&number) {
            true => chunks.get(&number).cloned(),
            false => chunks.remove(&number),
        };
        chunk.ok_or(ChunkFlaw::Missing)
    }
}

impl ReadStore for Deltas {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        let expected = self.expected.lock().clone();
        let mut codec = Codec::default();
        let held = |entry| {
            let number = self.contents.number_of(entry).ok_or(ChunkFlaw::Missing)?;
            match self.stage.get().and_then(|stage| stage.read(number)) {
                Some(staged) => Ok(staged),
                None => Ok(Held {
                    form: ChunkForm::Plain,
                    data: self.take(&expected, number, &mut codec)?,
                }),
            }
        };
        Ok(entries.iter().map(held).collect())
    }

    /// Only its frames are sure to give a chunk.
    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        Ok(vec![Presence::Missing; entries.len()])
    }

    fn concurrency(&self) -> usize {
        1
    }

    fn is_local(&self) -> bool {
        self.contents.body.source.is_local()
    }
}
