//! BLAKE3, from its own crate. Its chunks are this family's blocks.
//!
//! The state has a place for one chaining value at each level of the tree. A place is in use if that
//! bit of the count of chunks so far is set. After the last job, the state starts with the digest.

use core::array;

use blake3::{
    CHUNK_LEN, Hasher,
    hazmat::{ChainingValue, HasherExt, Mode, merge_subtrees_non_root, merge_subtrees_root},
};

use crate::family::{ByteOrder, Definition, Family, ReferenceInput, StateEncoding};

/// A message has fewer than 2^54 chunks.
const LEVELS: usize = 54;

/// The family of BLAKE3.
pub const BLAKE3: Family = Family(&DEFINITION);

static DEFINITION: Definition = Definition {
    name: "blake3",
    block_bytes: CHUNK_LEN,
    holds_last_block: true,
    state_words: 4 * LEVELS,
    encoding: StateEncoding {
        word_bytes: 8,
        order: ByteOrder::LittleEndian,
    },
    max_message_bytes: u64::MAX,
    pad: |tail, _, _| tail.clear(),
    reference: |state, input| run(state, input, 0),
};

/// Runs a job with subtrees as large as can be, so that the crate fills its own SIMD lanes.
pub fn advance(state: &mut [u64], bytes_before: u64, data: &[u8], last: bool) {
    if last && bytes_before == 0 {
        return finish(state, blake3::hash(data));
    }
    run(
        state,
        ReferenceInput {
            bytes_before,
            data,
            last,
        },
        LEVELS as u32,
    );
}

/// Continues `state` with a range of the message that was hashed apart, into `later`.
///
/// Ranges are `range_bytes` long, which is a power of two. `state` lacks only `last_chunk` of the
/// `end_bytes` before the range, and `later` lacks only the range's own last chunk. So `later` has
/// the subtrees below a range's level, and its higher places do not count.
pub fn join(state: &mut [u64], last_chunk: &[u8], end_bytes: u64, later: &[u64], range_bytes: u64) {
    advance(state, end_bytes - CHUNK_LEN as u64, last_chunk, false);
    let lower_words = 4 * (range_bytes / CHUNK_LEN as u64).ilog2() as usize;
    state[..lower_words].copy_from_slice(&later[..lower_words]);
}

/// Hashes at most `2^max_level` chunks at a time.
fn run(state: &mut [u64], input: ReferenceInput<'_>, max_level: u32) {
    let held_bytes = if input.last {
        BLAKE3.held_bytes(input.data.len() as u64)
    } else {
        0
    };
    let (mut whole, last_chunk) = input.data.split_at(input.data.len() - held_bytes);
    let mut chunks = input.bytes_before / CHUNK_LEN as u64;
    while !whole.is_empty() {
        let mut level = (whole.len() / CHUNK_LEN)
            .ilog2()
            .min(chunks.trailing_zeros())
            .min(max_level);
        let data = whole.split_off(..CHUNK_LEN << level).expect("it fits");
        let count = 1 << level;
        let mut value = subtree(chunks, data);
        // More data follows, so no parent here is the root.
        while chunks >> level & 1 == 1 {
            value = merge_subtrees_non_root(&take(state, level), &value, Mode::Hash);
            level += 1;
        }
        put(state, level, value);
        chunks += count;
    }
    if !input.last {
        return;
    }
    let Some(top) = chunks.checked_ilog2() else {
        return finish(state, blake3::hash(last_chunk));
    };
    let mut value = subtree(chunks, last_chunk);
    for level in (0..top).filter(|level| chunks >> level & 1 == 1) {
        value = merge_subtrees_non_root(&take(state, level), &value, Mode::Hash);
    }
    let digest = merge_subtrees_root(&take(state, top), &value, Mode::Hash);
    finish(state, digest);
}

fn subtree(chunks_before: u64, data: &[u8]) -> ChainingValue {
    Hasher::new()
        .set_input_offset(chunks_before * CHUNK_LEN as u64)
        .update(data)
        .finalize_non_root()
}

fn finish(state: &mut [u64], digest: blake3::Hash) {
    state.fill(0);
    put(state, 0, digest.into());
}

fn take(state: &mut [u64], level: u32) -> ChainingValue {
    let words: [u64; 4] = core::mem::take(&mut state.as_chunks_mut().0[level as usize]);
    array::from_fn(|index| words[index / 8].to_le_bytes()[index % 8])
}

fn put(state: &mut [u64], level: u32, value: ChainingValue) {
    let words: [u64; 4] = array::from_fn(|index| u64::from_le_bytes(value.as_chunks().0[index]));
    state.as_chunks_mut().0[level as usize] = words;
}
