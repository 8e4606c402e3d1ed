//! FastCDC's rolling hash, and the search for the byte at which it calls for a cut.
//!
//! The hash is `2 * hash + GEAR[byte]`, and a cut is where its masked bits are all zero. Taken a byte
//! at a time, each step waits for the one before. Two things shorten that wait here. The shifts of
//! four bytes are done as one, with tables and masks that are shifted to match. And the halves of a
//! window are searched side by side, since no mask sees a byte from before the last 48.

use std::{array, sync::LazyLock};

use fastcdc::v2020::get_gear_with_seed;

/// How many bytes a mask can see.
const MEMORY_BYTES: usize = 48;
/// A longer window wastes more where it has a cut, and a shorter one starts its second half more often.
const WINDOW_BYTES: usize = 1024;
const GROUP_BYTES: usize = 4;

/// For each byte of a group, the table shifted by the number of bytes after it.
type Tables = [[u64; 256]; GROUP_BYTES];

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let (gear, _) = get_gear_with_seed(0);
    array::from_fn(|place| array::from_fn(|byte| gear[byte] << (GROUP_BYTES - 1 - place)))
});

/// The index of the first byte that calls for a cut. Without one, `hash` has taken in all the data.
pub(crate) fn find(hash: &mut u64, data: &[u8], mask: u64) -> Option<usize> {
    let tables = &*TABLES;
    let mut start = 0;
    for window in data.as_chunks().0 {
        let Some(after) = pass_over(tables, *hash, window, mask) else {
            break;
        };
        *hash = after;
        start += WINDOW_BYTES;
    }
    let found = data[start..].iter().position(|&byte| {
        *hash = (*hash << 1).wrapping_add(tables[GROUP_BYTES - 1][usize::from(byte)]);
        *hash & mask == 0
    });
    found.map(|index| start + index)
}

/// The hash after a window, unless the window has a cut.
fn pass_over(tables: &Tables, hash: u64, window: &[u8; WINDOW_BYTES], mask: u64) -> Option<u64> {
    let masks: [u64; GROUP_BYTES] = array::from_fn(|place| mask << (GROUP_BYTES - 1 - place));
    let add = |hash: u64, group: &[u8; GROUP_BYTES], place: usize| {
        hash.wrapping_add(tables[place][usize::from(group[place])])
    };
    let groups = window.as_chunks::<GROUP_BYTES>().0;
    let (front, back) = groups.split_at(groups.len() / 2);
    let before_back = front[front.len() - MEMORY_BYTES / GROUP_BYTES..]
        .iter()
        .fold(0, |hash, group| {
            (0..GROUP_BYTES).fold(hash << GROUP_BYTES, |hash, place| add(hash, group, place))
        });
    let mut hashes = [hash, before_back];
    for pair in front.iter().zip(back) {
        hashes = hashes.map(|hash| hash << GROUP_BYTES);
        for (place, mask) in masks.into_iter().enumerate() {
            for (hash, group) in hashes.iter_mut().zip([pair.0, pair.1]) {
                *hash = add(*hash, group, place);
                if *hash & mask == 0 {
                    return None;
                }
            }
        }
    }
    Some(hashes[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_mask_sees_further_back_than_the_search_does() {
        assert!(
            fastcdc::v2020::MASKS
                .iter()
                .all(|mask| mask >> MEMORY_BYTES == 0)
        );
    }
}
