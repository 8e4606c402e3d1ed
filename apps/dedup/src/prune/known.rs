//! What a prune knows of indexes when it begins.

use std::collections::{HashMap, HashSet};

use crate::{
    ChunkId, Error, IndexId, Location, Network, Store,
    record::{Label, ListedRecord, Records},
    store::{ListedChunk, Pruning},
};

pub struct Known<'a> {
    pub named: NamedIndexes<'a>,
    pub records: Records<'a>,
    /// The oldest first.
    pub recorded: Vec<ListedRecord>,
    /// Those that an earlier prune gave up.
    pub forgotten: Vec<Label>,
}

impl<'a> Known<'a> {
    pub fn read(
        store: &'a dyn Store,
        indexes: &'a [Location],
        network: &Network,
    ) -> Result<Self, Error> {
        let named = NamedIndexes::read(indexes, network)?;
        let records = Records(store);
        let mut recorded = records.all()?;
        recorded.sort_by_key(|listed| listed.modified);
        Ok(Self {
            named,
            records,
            recorded,
            forgotten: records.forgotten()?,
        })
    }
}

/// The indexes that a prune was told to keep.
pub struct NamedIndexes<'a> {
    pub places: &'a [Location],
    pub ids: HashSet<IndexId>,
    /// Each needed chunk has a number, so that an index takes a few bytes for it.
    numbers: HashMap<ChunkId, usize>,
    numbers_by_index: Vec<Vec<usize>>,
}

/// A store's chunks, by whether a named index needs them.
#[derive(Default)]
pub struct Stock {
    pub needed_chunks: u64,
    pub needed_bytes: u64,
    pub missing_chunks: u64,
    pub unneeded: Vec<ListedChunk>,
}

impl<'a> NamedIndexes<'a> {
    pub fn read(places: &'a [Location], network: &Network) -> Result<Self, Error> {
        let mut ids = HashSet::new();
        let mut numbers = HashMap::new();
        let mut numbers_by_index = Vec::new();
        for place in places {
            let index = place.read_index(network)?;
            ids.insert(IndexId::of(&index));
            let own = index.distinct().into_iter().map(|entry| {
                let next = numbers.len();
                *numbers.entry(entry.id).or_insert(next)
            });
            numbers_by_index.push(own.collect());
        }
        if numbers.is_empty() {
            return Err(Error::Unsafe("the indexes need no chunk, so nothing shows that this is their store; nothing was deleted".into()));
        }
        Ok(Self {
            places,
            ids,
            numbers,
            numbers_by_index,
        })
    }

    /// Fails if the store lacks most of the chunks of an index.
    pub fn take_stock(&self, pruning: &mut dyn Pruning) -> Result<Stock, Error> {
        let mut stock = Stock::default();
        let mut is_present = vec![false; self.numbers.len()];
        pruning.list(&mut |chunk| match self.numbers.get(&chunk.id) {
            Some(&number) => {
                is_present[number] = true;
                stock.needed_chunks += 1;
                stock.needed_bytes += chunk.stored_bytes;
            }
            None => stock.unneeded.push(chunk),
        })?;
        for (place, needed) in self.places.iter().zip(&self.numbers_by_index) {
            let absent = needed.iter().filter(|&&number| !is_present[number]).count();
            if 2 * absent > needed.len() {
                return Err(Error::Unsafe(format!(
                    "the store lacks {absent} of the {} chunks of {place}, so it may be the wrong store; nothing was deleted",
                    needed.len()
                )));
            }
        }
        stock.missing_chunks = is_present.iter().filter(|&&is_there| !is_there).count() as u64;
        Ok(stock)
    }
}
