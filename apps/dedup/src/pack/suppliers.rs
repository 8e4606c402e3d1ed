//! What this machine has already, as far as a pack's plan and its deltas need it.

use std::sync::Arc;

use hashlane_storage::Presence;

use crate::{Entry, ReadStore, check::unpack, compression::Codec};

/// Nothing that they say or give is checked. A wrong base gives a chunk that fails its own check.
#[derive(Clone, Default)]
pub struct Suppliers(pub Vec<Arc<dyn ReadStore>>);

impl Suppliers {
    /// Whether any of them claims to have each.
    pub fn have(&self, entries: &[Entry]) -> Vec<bool> {
        let mut have = vec![false; entries.len()];
        for supplier in &self.0 {
            let found = supplier.look(entries).unwrap_or_default();
            for (has, presence) in have.iter_mut().zip(found) {
                *has |= presence != Presence::Missing;
            }
        }
        have
    }

    pub fn lacking(&self, entries: &[Entry]) -> Vec<Entry> {
        let known = entries.iter().zip(self.have(entries));
        known
            .filter(|(_, has)| !has)
            .map(|(entry, _)| *entry)
            .collect()
    }

    /// The chunks, one after the other.
    pub fn joined(&self, entries: &[Entry], codec: &mut Codec) -> Option<Vec<u8>> {
        let mut joined = Vec::with_capacity(entries.iter().map(|entry| entry.size_bytes).sum());
        for entry in entries {
            let chunk = self.0.iter().find_map(|supplier| {
                let held = supplier.get(&[*entry]).ok()?.pop()?;
                unpack(entry, &held, codec).ok()
            });
            joined.extend_from_slice(&chunk?);
        }
        Some(joined)
    }
}
