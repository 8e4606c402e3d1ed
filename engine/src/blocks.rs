//! Cuts data that arrives in arbitrary segments into runs of whole blocks.

use std::mem;

use bytes::{Buf, Bytes};
use hashlane_hashes::Family;

use crate::piece::Piece;

/// Smaller segments are copied together: a job for each would cost more than the copy, and each
/// would keep a whole network buffer alive. Larger ones are hashed where they lie.
pub(crate) const GATHER_BYTES: usize = 4096;

pub(crate) struct BlockCutter {
    family: Family,
    gathered: Vec<u8>,
    may_keep: bool,
    /// A segment of whole blocks, whose last the family holds back. Without that block, the rest of
    /// a BLAKE3 segment would fall into many small subtrees. `gathered` is empty meanwhile.
    kept: Option<Bytes>,
}

impl BlockCutter {
    /// `held` is what the family holds back of the message so far.
    pub fn new(family: Family, held: &[u8]) -> Self {
        Self {
            family,
            gathered: held.to_vec(),
            may_keep: false,
            kept: None,
        }
    }

    /// Lets it keep a whole segment instead of copying its last block.
    pub fn keeping(self, may_keep: bool) -> Self {
        Self { may_keep, ..self }
    }

    /// Whatever the segments make ready.
    pub fn cut(&mut self, segments: impl Iterator<Item = Bytes>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        segments.for_each(|segment| self.push(segment, &mut pieces));
        pieces
    }

    fn push(&mut self, mut segment: Bytes, pieces: &mut Vec<Piece>) {
        let mut emit = |data| pieces.push(Piece { data, last: false });
        if segment.is_empty() {
            return;
        }
        if let Some(kept) = self.kept.take() {
            emit(kept);
        }
        if segment.len() < GATHER_BYTES {
            self.gathered.extend_from_slice(&segment);
            if self.gathered.len() < GATHER_BYTES {
                return;
            }
            segment = mem::take(&mut self.gathered).into();
        } else if !self.gathered.is_empty() {
            let len = self.gathered.len();
            let missing = len.next_multiple_of(self.family.block_bytes()) - len;
            self.gathered.extend_from_slice(&segment[..missing]);
            segment.advance(missing);
            emit(mem::take(&mut self.gathered).into());
        }
        let ready = self.ready_bytes(&segment);
        if self.may_keep && segment.len() - ready == self.family.block_bytes() {
            self.kept = Some(segment);
            return;
        }
        self.gathered.extend_from_slice(&segment[ready..]);
        segment.truncate(ready);
        emit(segment);
    }

    /// The whole blocks that are left, if any, and what the family holds back after them.
    pub fn suspend(&mut self) -> (Option<Piece>, Bytes) {
        let mut rest = self.take_rest();
        let data = rest.split_to(self.ready_bytes(&rest));
        (
            (!data.is_empty()).then_some(Piece { data, last: false }),
            rest,
        )
    }

    /// The piece that ends the message.
    pub fn finish(&mut self) -> Piece {
        Piece {
            data: self.take_rest(),
            last: true,
        }
    }

    fn take_rest(&mut self) -> Bytes {
        let gathered = mem::take(&mut self.gathered);
        self.kept.take().unwrap_or_else(|| gathered.into())
    }

    /// How much of data that starts a block can be hashed before more comes.
    fn ready_bytes(&self, data: &[u8]) -> usize {
        data.len() - self.family.held_bytes(data.len() as u64)
    }
}
