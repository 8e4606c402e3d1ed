//! Checks all of a pack.

use sha2::{Digest, Sha256};

use super::{Pack, deltas::inflate, feed::Feed, format::Delta};
use crate::{
    BlockingClient, ChunkFlaw, ChunkId, Error, Naming, OriginKind, Origins, Share,
    compression::Codec, fetch::fetch,
};

/// What is wrong with a pack, and what could not be tried.
#[derive(Default)]
#[non_exhaustive]
pub struct PackFindings {
    /// The chunks whose frames are of no use.
    pub bad_frames: Vec<(ChunkId, ChunkFlaw)>,
    /// The earlier versions, from 1 on, whose deltas are damaged or give wrong chunks.
    pub bad_versions: Vec<usize>,
    /// The deltas that only their checksum vouches for, since no store had all their bases.
    pub untried_deltas: usize,
}

impl Pack {
    /// Only the pack counts. The `stores` just give the bases of its deltas. `progress` gets the size
    /// of each chunk.
    pub fn verify(
        &self,
        hasher: &BlockingClient,
        naming: Naming,
        stores: &Origins,
        progress: impl Fn(u64),
    ) -> Result<PackFindings, Error> {
        let table = &self.contents.table;
        let own_chunks = &table.chunks[..table.frames.len()];
        let mut findings = PackFindings::default();
        let mut of_frames = Origins::new(stores.warn);
        let share = Share::new(OriginKind::Store, self.name().into());
        of_frames.add(share, self.frames.clone());
        self.expect(own_chunks, of_frames.suppliers());
        fetch(hasher, &of_frames, naming, own_chunks, |entry, chunk| {
            progress(entry.size_bytes as u64);
            findings
                .bad_frames
                .extend(chunk.err().map(|flaw| (entry.id, flaw)));
            Ok(())
        })?;

        let mut codec = Codec::default();
        for (number, version) in (1..).zip(&table.versions) {
            let spans: Vec<_> = version
                .deltas
                .iter()
                .map(|delta| delta.span.clone())
                .collect();
            let mut feed = Feed::new(&self.contents.body, &spans);
            let mut checksum = Sha256::new();
            let mut is_right = true;
            for delta in &version.deltas {
                let frame = self
                    .contents
                    .take(&mut feed, &delta.span)?
                    .unwrap_or_default();
                checksum.update(&frame);
                match self.try_delta(hasher, naming, stores, delta, &frame, &mut codec)? {
                    Some(gives_its_chunks) => is_right &= gives_its_chunks,
                    None => findings.untried_deltas += 1,
                }
            }
            if !is_right || checksum.finalize()[..] != version.checksum {
                findings.bad_versions.push(number);
            }
        }
        Ok(findings)
    }

    /// Whether it gives its chunks, or `None` without its bases.
    fn try_delta(
        &self,
        hasher: &BlockingClient,
        naming: Naming,
        stores: &Origins,
        delta: &Delta,
        frame: &[u8],
        codec: &mut Codec,
    ) -> Result<Option<bool>, Error> {
        let table = &self.contents.table;
        let bases = table.entries(&delta.bases);
        let found = stores.fetch(hasher, naming, &bases, codec)?;
        let in_order = bases.iter().map(|base| found[base].as_deref().ok());
        let Some(bases) = in_order.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let Some(chunks) = inflate(table, delta, frame, &bases.concat()) else {
            return Ok(Some(false));
        };
        let members = table.entries(&delta.members).into_iter();
        let ids = hasher.ids(naming, chunks)?;
        Ok(Some(members.map(|entry| entry.id).eq(ids)))
    }
}
