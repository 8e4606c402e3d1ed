//! Cuts a job into blocks. Every candidate pads in the same way: a marker, zeros, and a trailer
//! that ends a block.

use alloc::vec::Vec;

use crate::family::ReferenceInput;

pub(super) struct Padding<'a> {
    pub marker: &'a [u8],
    pub trailer: &'a [u8],
    /// The fewest bytes that it adds.
    pub least_bytes: usize,
}

impl<'a> Padding<'a> {
    /// A one bit, and zeros up to the trailer.
    pub fn usual(trailer: &'a [u8]) -> Self {
        Self {
            marker: &[0x80],
            trailer,
            least_bytes: 1 + trailer.len(),
        }
    }

    /// What follows the whole blocks of a message.
    fn tail(&self, rest: &[u8], block_bytes: usize) -> Vec<u8> {
        let mut tail = [rest, self.marker].concat();
        tail.resize(
            (rest.len() + self.least_bytes).next_multiple_of(block_bytes),
            0,
        );
        // BLAKE's marker and trailer can share a byte.
        for (place, byte) in tail.iter_mut().rev().zip(self.trailer.iter().rev()) {
            *place |= byte;
        }
        tail
    }
}

pub(super) struct Block<'a> {
    pub bytes: &'a [u8],
    /// The bits of the message in this block and before it.
    pub message_bits: u64,
    /// The same, but zero if this block is all padding. That is HAIFA's counter.
    pub counter: u64,
    pub is_last: bool,
}

/// The bits of the message, up to the end of this job.
pub(super) fn message_bits(input: ReferenceInput<'_>) -> u64 {
    input
        .bytes_before
        .wrapping_add(input.data.len() as u64)
        .wrapping_mul(8)
}

#[inline(always)]
pub(super) fn for_each_block(
    input: ReferenceInput<'_>,
    block_bytes: usize,
    padding: Padding<'_>,
    mut compress: impl FnMut(Block<'_>),
) {
    let whole = input.data.chunks_exact(block_bytes);
    let tail = match input.last {
        true => padding.tail(whole.remainder(), block_bytes),
        false => Vec::new(),
    };
    let count = whole.len() + tail.len() / block_bytes;
    for (index, bytes) in whole.chain(tail.chunks_exact(block_bytes)).enumerate() {
        let start = index * block_bytes;
        let data = &input.data[..input.data.len().min(start + block_bytes)];
        let message_bits = message_bits(ReferenceInput { data, ..input });
        compress(Block {
            bytes: &bytes[..block_bytes],
            message_bits,
            counter: if start < data.len() { message_bits } else { 0 },
            is_last: input.last && index + 1 == count,
        });
    }
}
