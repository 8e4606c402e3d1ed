//! How a file is cut for S3's multipart ETags and composite checksums.

use hashlane_types::Objects;

const MIB: u64 = 1 << 20;

/// The defaults of the common uploaders, and the sizes that people choose. The AWS CLI has 8 MiB,
/// rclone 5, s3cmd 15, MinIO's client 16 and s5cmd 50.
const USUAL_MIB: [u64; 16] = [
    8, 5, 16, 15, 10, 25, 32, 50, 64, 96, 100, 128, 256, 512, 1024, 5120,
];
/// Those of the S3 console and of Backblaze's tools.
const USUAL_BYTES: [u64; 2] = [17_179_870, 100_000_000];

/// What a file's digests are of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parts {
    /// The whole file.
    Whole,
    /// At most so many bytes at its start.
    Head(u64),
    /// The joined digests of its parts of this size.
    Of(u64),
    /// The same, for each usual size that gives this many parts, one size after the other. There
    /// may be none.
    Counting(u32),
}

impl Parts {
    /// What a call asks for.
    pub(crate) fn in_call(objects: &Objects) -> Self {
        match objects.part_bytes {
            0 => objects.head_bytes.map_or(Self::Whole, Self::Head),
            part_bytes => Self::Of(part_bytes),
        }
    }
}

/// The part sizes that an uploader is likely to have cut a file into this many parts with.
pub(crate) fn usual_sizes(size_bytes: u64, count: u32) -> Vec<u64> {
    // What an uploader takes when it must keep to a number of parts.
    let least = size_bytes.div_ceil(count.into()).next_multiple_of(MIB);
    let mut sizes: Vec<_> = USUAL_MIB.iter().map(|size| size * MIB).collect();
    sizes.extend(USUAL_BYTES);
    if least > 0 && !sizes.contains(&least) {
        sizes.push(least);
    }
    sizes.retain(|&size| size_bytes.div_ceil(size).max(1) == u64::from(count));
    if count == 1 {
        // They all give the same part.
        sizes.truncate(1);
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sizes_that_give_the_count_are_tried() {
        assert_eq!(usual_sizes(11 * MIB, 2), [8 * MIB, 10 * MIB, 6 * MIB]);
        assert_eq!(usual_sizes(80 * MIB, 10), [8 * MIB]);
        assert_eq!(usual_sizes(0, 1), [8 * MIB]);
        assert!(usual_sizes(100, 2).is_empty());
    }
}
