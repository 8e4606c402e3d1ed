//! Checks the chunks of several indexes, each chunk once.

use std::collections::HashMap;

use crate::{
    BlockingClient, ChunkFlaw, ChunkId, Entry, Error, Index, Naming, Origins, fetch::fetch,
};

/// The chunks to check, and the indexes that need them.
#[derive(Default)]
pub struct Verification {
    /// In order of first use, which is also the order in which the store was written.
    chunks: Vec<(Naming, Entry)>,
    users: HashMap<(Naming, Entry), Vec<usize>>,
}

/// A chunk that is missing or damaged.
#[derive(Debug)]
pub struct BadChunk<'a> {
    /// Its name.
    pub id: ChunkId,
    /// What is wrong with it.
    pub flaw: ChunkFlaw,
    /// The numbers of the indexes that cannot be restored without it.
    pub indexes: &'a [usize],
}

impl Verification {
    /// Adds an index's chunks. Findings refer to the index by `number`.
    pub fn include(&mut self, number: usize, index: &Index) {
        for entry in &index.entries {
            let chunk = (index.naming, *entry);
            let users = self.users.entry(chunk).or_default();
            if users.is_empty() {
                self.chunks.push(chunk);
            }
            if users.last() != Some(&number) {
                users.push(number);
            }
        }
    }

    /// The number of different chunks.
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// Their uncompressed size.
    pub fn size_bytes(&self) -> u64 {
        self.chunks
            .iter()
            .map(|(_, entry)| entry.size_bytes as u64)
            .sum()
    }

    /// Reads, decompresses and hashes each chunk. `progress` gets its size.
    pub fn run(
        &self,
        hasher: &BlockingClient,
        origins: &Origins,
        progress: impl Fn(u64),
    ) -> Result<Vec<BadChunk<'_>>, Error> {
        let mut findings = Vec::new();
        for naming in Naming::ALL {
            let named = self.chunks.iter().filter(|chunk| chunk.0 == naming);
            let entries: Vec<_> = named.map(|chunk| chunk.1).collect();
            fetch(hasher, origins, naming, &entries, |entry, chunk| {
                progress(entry.size_bytes as u64);
                if let Err(flaw) = chunk {
                    let id = entry.id;
                    let indexes = &self.users[&(naming, *entry)];
                    findings.push(BadChunk { id, flaw, indexes });
                }
                Ok(())
            })?;
        }
        Ok(findings)
    }
}
