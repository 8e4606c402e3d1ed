//! BLAKE3 is a tree, so the ranges of one message can be hashed side by side, and joined.

use hashlane_hashes::{Algorithm, families::blake3};

use super::Checkpoint;

#[doc(hidden)]
impl Checkpoint {
    /// The length of each range but the last.
    pub const RANGE_BYTES: u64 = 4 << 20;

    /// Whether a message with these algorithms can be hashed in ranges.
    pub fn has_ranges(algorithms: &[Algorithm]) -> bool {
        matches!(algorithms, [only] if only.family() == blake3::BLAKE3)
    }

    /// Where a range starts. What comes of it counts only once it has been [joined](Self::join).
    pub fn start_of_range(algorithm: Algorithm, index: u64) -> Self {
        let size_bytes = index * Self::RANGE_BYTES;
        let stand_in = vec![0; algorithm.family().held_bytes(size_bytes)];
        let states = vec![(algorithm, algorithm.first_state())];
        Self::from_parts(states, size_bytes, stand_in.into())
    }

    /// Adds the next range, which is not empty, to all those before it.
    #[must_use]
    pub fn join(mut self, next: Self) -> Self {
        if self.is_start() {
            return next;
        }
        let state = &mut self.states[0].1;
        let later = &next.states[0].1;
        blake3::join(state, &self.tail, self.size_bytes, later, Self::RANGE_BYTES);
        Self::from_parts(self.states, next.size_bytes, next.tail)
    }
}
