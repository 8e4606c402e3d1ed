//! Finds the chunks of an old version that some new chunks are like.
//!
//! A mark stands for a few dozen bytes, at a place that those bytes themselves choose. So the same
//! contents have the same marks, wherever they have moved. Where changes are too dense to leave any,
//! the offsets of the nearest shared chunks suggest the region.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet},
    sync::LazyLock,
};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::{Entry, Index};

/// About one place in 2 to this power has a mark.
const LEAST_SPACING_BITS: u32 = 9;
/// A large version has its marks further apart, so that they take no more than about 32 MiB.
const MOST_MARKS: u64 = 1 << 22;
/// A mark that more chunks have is boilerplate, and any few of them will do.
const MOST_HOLDERS: usize = 8;
/// A base costs its name in the table, and reading it.
const LEAST_GAINED_MARKS: usize = 2;

static GEAR: LazyLock<[u64; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| u64::from_le_bytes(Sha256::digest([byte as u8]).as_chunks().0[0]))
});

type Mark = u32;

/// How far apart marks are.
#[derive(Clone, Copy)]
pub struct Spacing(u32);

impl Spacing {
    pub fn for_size(size_bytes: u64) -> Self {
        let least = (size_bytes / MOST_MARKS).next_power_of_two().ilog2();
        Self(least.max(LEAST_SPACING_BITS))
    }

    pub fn likely_count(self, size_bytes: u64) -> usize {
        (size_bytes >> self.0) as usize
    }

    /// Sorted, and all different.
    pub fn marks(self, chunk: &[u8]) -> Vec<Mark> {
        let gear = &*GEAR;
        let below = u64::MAX >> self.0;
        let mut marks = Vec::new();
        let mut hash = 0u64;
        for &byte in chunk {
            hash = (hash << 2).wrapping_add(gear[usize::from(byte)]);
            if hash <= below {
                marks.push((hash >> 16) as Mark);
            }
        }
        marks.sort_unstable();
        marks.dedup();
        marks.truncate(4 * (chunk.len() >> self.0) + 8);
        marks
    }
}

/// An old version, ready to be searched.
pub struct Matcher {
    spacing: Spacing,
    /// Its different chunks, in order.
    chunks: Vec<Entry>,
    /// Each mark with the place of a chunk that has it, sorted.
    marks: Vec<(Mark, u32)>,
    /// For each new chunk, the places of the old ones that its offset suggests.
    suggested: HashMap<Entry, Vec<u32>>,
}

impl Matcher {
    pub fn new(new: &Index, old: &Index, spacing: Spacing, mut marks: Vec<(Mark, u32)>) -> Self {
        marks.sort_unstable();
        let chunks = old.distinct();
        Self {
            suggested: suggestions(new, old, &chunks),
            spacing,
            chunks,
            marks,
        }
    }

    /// The best bases for these chunks that fit in `room` bytes, in the order of the old version.
    pub fn bases_for(&self, entries: &[Entry], data: &[Bytes], mut room: usize) -> Vec<Entry> {
        let marks: Vec<_> = data.iter().map(|chunk| self.spacing.marks(chunk)).collect();
        let mut chosen = BTreeSet::new();
        let mut choose = |place: u32| {
            let size_bytes = self.chunks[place as usize].size_bytes;
            let fits = size_bytes <= room;
            if fits && chosen.insert(place) {
                room -= size_bytes;
            }
            fits
        };
        let covered = self.cover(marks.iter().flatten().copied().collect(), &mut choose);
        for (entry, marks) in entries.iter().zip(&marks) {
            let found = marks.iter().filter(|mark| covered.contains(mark)).count();
            if 2 * found <= marks.len() {
                for &place in &self.suggested[entry] {
                    choose(place);
                }
            }
        }
        let entry = |place| self.chunks[place as usize];
        chosen.into_iter().map(entry).collect()
    }

    /// Offers `choose` the chunk that has most of the marks that are left, again and again.
    /// Returns the marks of those that it took.
    fn cover(&self, marks: HashSet<Mark>, choose: &mut impl FnMut(u32) -> bool) -> HashSet<Mark> {
        let mut held = BTreeMap::<u32, Vec<Mark>>::new();
        for mark in marks {
            let from = self.marks.partition_point(|&(other, _)| other < mark);
            let holders = self.marks[from..].iter().take(MOST_HOLDERS);
            for &(_, place) in holders.take_while(|&&(other, _)| other == mark) {
                held.entry(place).or_default().push(mark);
            }
        }
        let gains = held
            .iter()
            .map(|(&place, marks)| (marks.len(), Reverse(place)));
        let mut candidates: BinaryHeap<_> = gains.collect();
        let mut covered = HashSet::new();
        while let Some((earlier_gain, Reverse(place))) = candidates.pop()
            && earlier_gain >= LEAST_GAINED_MARKS
        {
            let own = &held[&place];
            let gain = own.iter().filter(|mark| !covered.contains(*mark)).count();
            if gain < earlier_gain {
                candidates.push((gain, Reverse(place)));
            } else if choose(place) {
                covered.extend(own);
            }
        }
        covered
    }
}

/// A new chunk is likely to have moved as far as the shared one before it, or the one after it.
fn suggestions(new: &Index, old: &Index, distinct: &[Entry]) -> HashMap<Entry, Vec<u32>> {
    let places: HashMap<_, u32> = distinct.iter().copied().zip(0..).collect();
    let placed_old: Vec<_> = old.placed().collect();
    // A chunk that occurs twice says nothing of where it came from.
    let mut lone_offsets = HashMap::new();
    for &(entry, offset) in &placed_old {
        let known = lone_offsets.entry(entry);
        known
            .and_modify(|lone| *lone = None)
            .or_insert(Some(offset));
    }
    let mut suggested = HashMap::<_, Vec<_>>::new();
    let mut follow = |placed: &mut dyn Iterator<Item = &(Entry, u64)>, mut shift: i64| {
        let mut seen = HashSet::new();
        for &(entry, offset) in placed {
            match lone_offsets.get(&entry) {
                Some(Some(old_offset)) => shift = old_offset.wrapping_sub(offset).cast_signed(),
                None if seen.insert(entry) => {
                    let span = entry.span_at(offset.saturating_add_signed(shift));
                    let from = placed_old
                        .partition_point(|(old, start)| old.span_at(*start).end <= span.start);
                    let overlapping = placed_old[from..].iter();
                    let overlapping = overlapping.take_while(|(_, start)| *start < span.end);
                    let own = suggested.entry(entry).or_default();
                    own.extend(overlapping.map(|(old, _)| places[old]));
                }
                _ => {}
            }
        }
    };
    let placed_new: Vec<_> = new.placed().collect();
    let growth = old.size_bytes().wrapping_sub(new.size_bytes());
    follow(&mut placed_new.iter(), 0);
    follow(&mut placed_new.iter().rev(), growth.cast_signed());
    suggested
}
