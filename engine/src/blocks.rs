//! Cuts data that arrives in arbitrary segments into runs of whole blocks.

use std::mem;

use bytes::{Buf, Bytes};

use crate::task::Piece;

/// Smaller segments are copied together: a job for each would cost more than the copy, and each
/// would keep a whole network buffer alive. Larger ones are hashed where they lie.
const GATHER_BYTES: usize = 4096;

pub(crate) struct BlockCutter {
    block_bytes: usize,
    gathered: Vec<u8>,
}

impl BlockCutter {
    pub fn new(block_bytes: usize, partial_block: &[u8]) -> Self {
        Self {
            block_bytes,
            gathered: partial_block.to_vec(),
        }
    }

    /// Adds to `pieces` whatever `segment` makes ready.
    pub fn push(&mut self, mut segment: Bytes, pieces: &mut Vec<Piece>) {
        let mut emit = |data| pieces.push(Piece { data, last: false });
        if segment.len() < GATHER_BYTES {
            self.gathered.extend_from_slice(&segment);
            if self.gathered.len() < GATHER_BYTES {
                return;
            }
            segment = mem::take(&mut self.gathered).into();
        } else if !self.gathered.is_empty() {
            let missing =
                self.gathered.len().next_multiple_of(self.block_bytes) - self.gathered.len();
            self.gathered.extend_from_slice(&segment[..missing]);
            segment.advance(missing);
            emit(mem::take(&mut self.gathered).into());
        }
        let whole = segment.len() - segment.len() % self.block_bytes;
        self.gathered.extend_from_slice(&segment[whole..]);
        segment.truncate(whole);
        emit(segment);
    }

    /// The whole blocks that are left, if any, and the partial one after them.
    pub fn suspend(&mut self) -> (Option<Piece>, Bytes) {
        let mut rest = Bytes::from(mem::take(&mut self.gathered));
        let data = rest.split_to(rest.len() - rest.len() % self.block_bytes);
        (
            (!data.is_empty()).then_some(Piece { data, last: false }),
            rest,
        )
    }

    /// The piece that ends the message.
    pub fn finish(&mut self) -> Piece {
        Piece {
            data: mem::take(&mut self.gathered).into(),
            last: true,
        }
    }
}
