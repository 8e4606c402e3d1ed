//! Short messages by the thousand. Those with equally many blocks start and end together, so they
//! need no job, and their lanes no refilling.

use alloc::vec::Vec;
use core::array;

use hashlane_hashes::{Algorithm, Family, PaddedTail, State};

use crate::{kernel::Wide, lanes::Word};

/// Beside this many whole blocks, the cost of a job no longer matters.
const LONG_BLOCKS: usize = 9;

/// The places of rows that have equally many whole blocks and padded ones.
#[derive(Clone, Copy)]
struct Alike<const LANES: usize> {
    places: [usize; LANES],
    count: usize,
}

/// Returns the places of the rows that it has left: the long ones, and those that filled no lanes.
pub(crate) fn run<W: Word, const LANES: usize, const WORDS: usize, const BLOCK: usize>(
    kernel: impl Wide<W, LANES, WORDS, BLOCK>,
    algorithm: Algorithm,
    rows: &[&[u8]],
    digests: &mut [u8],
) -> Vec<usize> {
    let family = algorithm.family();
    let first_state = algorithm.first_state();
    let size = algorithm.digest_bytes();
    let spilling_bytes = least_with_two_padded_blocks::<BLOCK>(family);
    let nobody = Alike {
        places: [0; LANES],
        count: 0,
    };
    let mut groups = [[nobody; 2]; LONG_BLOCKS];
    let mut tails = [const { PaddedTail::EMPTY }; LANES];
    let mut left = Vec::new();
    for (place, row) in rows.iter().enumerate() {
        let held_bytes = family.held_bytes(row.len() as u64);
        let Some(by_padding) = groups.get_mut((row.len() - held_bytes) / BLOCK) else {
            left.push(place);
            continue;
        };
        let group = &mut by_padding[usize::from(held_bytes >= spilling_bytes)];
        group.places[group.count] = place;
        group.count += 1;
        if group.count < LANES {
            continue;
        }
        group.count = 0;

        let full = group.places.map(|place| rows[place]);
        let mut states = start(&first_state, &full);
        let bodies: [_; LANES] = array::from_fn(|lane| {
            let body = family.split_padded(0, full[lane], &mut tails[lane]);
            body.as_chunks().0
        });
        if !bodies[0].is_empty() {
            kernel.compress(&mut states, bodies);
        }
        let padded = array::from_fn(|lane| tails[lane].as_bytes().as_chunks().0);
        kernel.compress(&mut states, padded);
        for (lane, place) in group.places.iter().enumerate() {
            let words: [u64; WORDS] = array::from_fn(|word| states[word][lane].into());
            algorithm.write_digest(&words, &mut digests[place * size..][..size]);
        }
    }
    for group in groups.as_flattened() {
        left.extend(&group.places[..group.count]);
    }
    left
}

/// See `kernel` for a state that is longer than its family's.
#[inline]
fn start<W: Word, const LANES: usize, const WORDS: usize>(
    first_state: &State,
    rows: &[&[u8]; LANES],
) -> [[W; LANES]; WORDS] {
    array::from_fn(|word| match first_state.get(word) {
        Some(&value) => [W::from_low_bits(value); LANES],
        None if word == WORDS - 1 => rows.map(|row| W::from_low_bits(row.len() as u64)),
        None => [W::default(); LANES],
    })
}

/// The fewest bytes after the whole blocks that leave the padding no room beside them.
fn least_with_two_padded_blocks<const BLOCK: usize>(family: Family) -> usize {
    let mut tail = PaddedTail::EMPTY;
    let mut fits = |&len: &usize| {
        family.split_padded(0, &[0; BLOCK][..len], &mut tail);
        tail.as_bytes().len() == BLOCK
    };
    match (0..BLOCK).rev().find(&mut fits) {
        Some(longest) if longest < BLOCK - 1 => longest + 1,
        _ => usize::MAX,
    }
}
