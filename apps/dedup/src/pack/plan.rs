//! Chooses which deltas and frames give some chunks for the fewest bytes.

use std::ops::Range;

use super::format::{ChunkNumber, Delta, Table, length};

/// A delta may be larger than its frames by what the headers of a request for those would take.
const REQUEST_BYTES: u64 = 512;

/// A delta's version, and its place in that.
pub type DeltaNumber = (usize, usize);

/// Both lists are in the order of their use.
pub struct Plan {
    pub deltas: Vec<DeltaNumber>,
    pub frames: Vec<ChunkNumber>,
}

impl Plan {
    /// `wanted` are all different, and `has` says which of the table's chunks are at hand. It takes
    /// the deltas of one version at most, since those lie side by side and do not overlap.
    pub fn cheapest(table: &Table, wanted: &[ChunkNumber], has: &[bool]) -> Self {
        let of_frames = Self {
            deltas: Vec::new(),
            frames: wanted.into(),
        };
        let mut turns = vec![None; table.frames.len()];
        for (turn, &number) in wanted.iter().enumerate() {
            turns[number as usize] = Some(turn);
        }
        let versions = 0..table.versions.len();
        let plans = versions.filter_map(|version| Self::with(table, version, wanted, &turns, has));
        let cheapest = plans.min_by_key(|plan| {
            let spans = [plan.delta_spans(table), plan.frame_spans(table)];
            spans.iter().flatten().map(length).sum::<u64>()
        });
        cheapest.unwrap_or(of_frames)
    }

    /// `None` if no base of that version is at hand. Its few deltas that need none would only break
    /// the run of frames.
    fn with(
        table: &Table,
        version: usize,
        wanted: &[ChunkNumber],
        turns: &[Option<usize>],
        has: &[bool],
    ) -> Option<Self> {
        let is_at_hand = |&number: &ChunkNumber| has[number as usize];
        let deltas = &table.versions[version].deltas;
        if !deltas.iter().flat_map(|delta| &delta.bases).any(is_at_hand) {
            return None;
        }
        let mut chosen = Vec::new();
        let mut is_covered = vec![false; table.frames.len()];
        for (place, delta) in deltas.iter().enumerate() {
            let members = delta.members.iter().map(|&number| number as usize);
            let useful = members.filter(|&number| turns[number].is_some());
            let frame_bytes: u64 = useful
                .clone()
                .map(|number| length(&table.frames[number]))
                .sum();
            if let Some(first_turn) = useful.clone().filter_map(|number| turns[number]).min()
                && length(&delta.span) <= frame_bytes + REQUEST_BYTES
                && delta.bases.iter().all(is_at_hand)
            {
                chosen.push((first_turn, place));
                useful.for_each(|number| is_covered[number] = true);
            }
        }
        chosen.sort_unstable();
        let frames = wanted
            .iter()
            .filter(|&&number| !is_covered[number as usize]);
        Some(Self {
            deltas: chosen
                .into_iter()
                .map(|(_, place)| (version, place))
                .collect(),
            frames: frames.copied().collect(),
        })
    }

    pub fn delta_spans(&self, table: &Table) -> Vec<Range<u64>> {
        let span = |&number| table.delta(number).span.clone();
        self.deltas.iter().map(span).collect()
    }

    pub fn frame_spans(&self, table: &Table) -> Vec<Range<u64>> {
        let span = |&number: &ChunkNumber| table.frames[number as usize].clone();
        self.frames.iter().map(span).collect()
    }
}

impl Table {
    pub fn delta(&self, (version, place): DeltaNumber) -> &Delta {
        &self.versions[version].deltas[place]
    }
}
