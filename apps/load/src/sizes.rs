//! How long the messages of a case are: all alike, or drawn from a mix.

/// The limits of the classes into which the files of a folder fall.
const FILE_CLASSES: [usize; 6] = [1 << 10, 16 << 10, 256 << 10, 4 << 20, 64 << 20, 4 << 30];
/// Each size of a mix is hashed here first, so a folder of large files is stood for by fewer.
const QUANTILE_BYTES: usize = 1 << 30;
const LEAST_QUANTILES: usize = 8;
const MOST_QUANTILES: usize = 128;
/// 2^64 over the golden ratio. Its multiples spread more evenly than random numbers do.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// One size, or a mix.
#[derive(Clone, Debug, PartialEq)]
pub struct Sizes {
    /// What the report calls a mix.
    pub(crate) mix: Option<String>,
    /// The sizes, smallest first, each with the share of the messages that are at most so long.
    parts: Vec<(usize, f64)>,
    /// The longest message of each class whose latency is reported. One size has none.
    pub(crate) classes: Vec<usize>,
}

impl Sizes {
    /// Every message has this size.
    pub fn one(size_bytes: usize) -> Self {
        Self {
            mix: None,
            parts: vec![(size_bytes, 1.0)],
            classes: Vec::new(),
        }
    }

    /// At least one size, each with a weight above 0. Each is a class of its own.
    pub fn weighted(name: String, mut weights: Vec<(usize, f64)>) -> Self {
        weights.sort_by_key(|&(size_bytes, _)| size_bytes);
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut so_far = 0.0;
        let alike = weights.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            so_far += alike.iter().map(|(_, weight)| weight).sum::<f64>();
            (alike[0].0, so_far / total)
        });
        let parts: Vec<_> = alike.collect();
        Self {
            mix: Some(name),
            classes: parts.iter().map(|&(size_bytes, _)| size_bytes).collect(),
            parts,
        }
    }

    /// Evenly spaced quantiles of the sizes of at least one file, of at most 4 GiB each.
    pub fn of_files(name: String, mut sizes: Vec<usize>) -> Self {
        sizes.sort_unstable();
        let mean = sizes.iter().sum::<usize>() / sizes.len();
        let count = (QUANTILE_BYTES / mean.max(1)).clamp(LEAST_QUANTILES, MOST_QUANTILES);
        let count = count.min(sizes.len());
        let quantile = |index| (sizes[(2 * index + 1) * sizes.len() / (2 * count)], 1.0);
        Self {
            classes: FILE_CLASSES.into(),
            ..Self::weighted(name, (0..count).map(quantile).collect())
        }
    }

    /// Smallest first.
    pub(crate) fn each(&self) -> impl ExactSizeIterator<Item = usize> {
        self.parts.iter().map(|&(size_bytes, _)| size_bytes)
    }

    pub(crate) fn largest(&self) -> usize {
        self.parts[self.parts.len() - 1].0
    }

    pub(crate) fn mean(&self) -> usize {
        let mut before = 0.0;
        let shares = self.parts.iter().map(|&(size_bytes, up_to)| {
            size_bytes as f64 * (up_to - std::mem::replace(&mut before, up_to))
        });
        shares.sum::<f64>().round() as usize
    }

    /// Which of [`each`](Self::each) the message of this number has. Every run draws the same.
    pub(crate) fn draw(&self, number: u64) -> usize {
        let position = number.wrapping_mul(GOLDEN_STEP) as f64 / 2f64.powi(64);
        self.parts
            .partition_point(|&(_, up_to)| up_to <= position)
            .min(self.parts.len() - 1)
    }

    pub(crate) fn draw_bytes(&self, number: usize) -> usize {
        self.parts[self.draw(number as u64)].0
    }

    /// The longest message of this size's class, if there are classes.
    pub(crate) fn class_of(&self, size_bytes: usize) -> Option<usize> {
        self.classes
            .iter()
            .copied()
            .find(|&limit| size_bytes <= limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_a_short_run_draws_the_weights() {
        let sizes = Sizes::weighted("mix".into(), vec![(1000, 1.0), (10, 8.0), (10, 1.0)]);
        let long = (0..100).filter(|&number| sizes.draw_bytes(number) == 1000);
        assert!((9..=11).contains(&long.count()));
        assert_eq!((sizes.mean(), sizes.classes), (109, vec![10, 1000]));
    }

    #[test]
    fn few_files_stand_for_themselves_and_many_by_their_quantiles() {
        let few = Sizes::of_files("few".into(), vec![5, 0, 70_000]);
        assert_eq!(few.each().collect::<Vec<_>>(), [0, 5, 70_000]);
        assert_eq!(few.class_of(70_000), Some(256 << 10));
        let many = Sizes::of_files("many".into(), (0..128_000).collect());
        assert_eq!((many.each().len(), many.mean()), (128, 64_000));
    }
}
