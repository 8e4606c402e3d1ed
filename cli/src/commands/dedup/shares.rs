//! Reports on what each seed, cache, pack and store gives.

use hashlane_dedup::{OriginKind, Share};
use serde_json::{Value, json};

use super::wording::amount;
use crate::output::count;

fn word_for(kind: OriginKind) -> &'static str {
    match kind {
        OriginKind::Output => "output",
        OriginKind::Seed => "seed",
        OriginKind::Cache => "cache",
        OriginKind::Pack => "pack",
        OriginKind::Store => "store",
    }
}

/// All that was read from a pack and stores, as it is stored there. `None` if one does not tell.
pub fn download_bytes(shares: &[Share]) -> Option<u64> {
    let stores = shares.iter().filter(|share| share.kind >= OriginKind::Pack);
    stores.map(stored_bytes).sum()
}

fn stored_bytes(share: &Share) -> Option<u64> {
    (!share.hides_sizes).then_some(share.stored_bytes)
}

pub fn as_json(shares: &[Share]) -> Value {
    let one = |share: &Share| {
        json!({
            "kind": word_for(share.kind),
            "name": share.name,
            "chunk_count": share.chunks,
            "size_bytes": share.size_bytes,
            "stored_bytes": stored_bytes(share),
            "damaged_chunks": share.damaged_chunks,
        })
    };
    shares.iter().map(one).collect()
}

pub fn as_rows(shares: &[Share]) -> impl Iterator<Item = Vec<String>> {
    shares.iter().map(|share| {
        let mut note = count(share.chunks, "chunk");
        if share.kind >= OriginKind::Cache && !share.hides_sizes {
            note += &format!(", {} as stored", amount(share.stored_bytes));
        }
        if share.damaged_chunks > 0 {
            note += &format!("; {} more of no use", share.damaged_chunks);
        }
        vec![
            format!("{} {}", word_for(share.kind), share.name),
            amount(share.size_bytes),
            note,
        ]
    })
}
