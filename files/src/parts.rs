//! How a file is cut for S3's multipart ETags and composite checksums.

use std::sync::Arc;

use crc_fast::{CrcAlgorithm, checksum_combine};
use hashlane_hashes::{Algorithm, Digest};
use hashlane_types::Objects;

/// S3 keeps this one for the whole object, however that was uploaded.
pub const NEVER_COMPOSITE: Algorithm = Algorithm::named("crc64nvme");

const MIB: u64 = 1 << 20;

/// The defaults of the common uploaders, and the sizes that people choose. The AWS CLI has 8 MiB,
/// rclone 5, s3cmd 15, MinIO's client 16 and s5cmd 50.
const USUAL_MIB: [u64; 16] = [
    8, 5, 16, 15, 10, 25, 32, 50, 64, 96, 100, 128, 256, 512, 1024, 5120,
];
/// Those of the S3 console and of Backblaze's tools.
const USUAL_BYTES: [u64; 2] = [17_179_870, 100_000_000];

/// What a file's digests are of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Parts {
    /// The whole file.
    Whole,
    /// At most so many bytes at its start.
    Head(u64),
    /// The joined digests of its parts of this size.
    Of(u64),
    /// The same, but a file that is smaller than one part stays whole, as uploaders leave it, and so
    /// does the digest of [`NEVER_COMPOSITE`].
    AsUploaded(u64),
    /// The joined digests of parts of these sizes. A file of another size is one part. No server's
    /// source can be asked for it.
    Uneven(Arc<[u64]>),
    /// As `Of`, for each usual size that gives this many parts, one size after the other. There
    /// may be none.
    Counting(u32),
}

impl Parts {
    /// What a call asks for.
    pub(crate) fn in_call(objects: &Objects) -> Self {
        match objects.part_bytes {
            0 => objects.head_bytes.map_or(Self::Whole, Self::Head),
            part_bytes if objects.as_uploaded => Self::AsUploaded(part_bytes),
            part_bytes => Self::Of(part_bytes),
        }
    }

    /// Parts of these sizes, as `Of` if they are even.
    pub fn sized(sizes: Vec<u64>) -> Self {
        let total = sizes.iter().sum();
        match sizes.first() {
            Some(&first @ Objects::MIN_PART_BYTES..)
                if even_sizes(total, first).is_ok_and(|even| even == sizes) =>
            {
                Self::Of(first)
            }
            _ => Self::Uneven(sizes.into()),
        }
    }

    /// The sizes of a file's parts, of which a whole file has none. `Counting` gives one part.
    pub(crate) fn sizes_in(&self, size_bytes: u64) -> Result<Vec<u64>, String> {
        match *self {
            Self::Whole | Self::Head(_) => Ok(Vec::new()),
            Self::AsUploaded(part_bytes) if size_bytes < part_bytes => Ok(Vec::new()),
            Self::Of(part_bytes) | Self::AsUploaded(part_bytes) => {
                even_sizes(size_bytes, part_bytes)
            }
            Self::Uneven(ref sizes) if sizes.iter().sum::<u64>() == size_bytes => {
                Ok(sizes.to_vec())
            }
            Self::Uneven(_) | Self::Counting(_) => Ok(vec![size_bytes]),
        }
    }
}

fn even_sizes(size_bytes: u64, part_bytes: u64) -> Result<Vec<u64>, String> {
    let count = size_bytes.div_ceil(part_bytes).max(1);
    if count > Objects::MAX_PARTS.into() {
        let least = size_bytes.div_ceil(Objects::MAX_PARTS.into());
        return Err(format!(
            "it has {count} parts, and the most is {}; part_bytes must be at least {least}",
            Objects::MAX_PARTS
        ));
    }
    Ok((0..count)
        .map(|index| part_bytes.min(size_bytes - index * part_bytes))
        .collect())
}

/// The whole file's digest by [`NEVER_COMPOSITE`], from the digest and the size of each part.
pub(crate) fn combined_crc(parts: impl Iterator<Item = (Digest, u64)>) -> Digest {
    let whole = parts.fold(0, |before, (digest, size_bytes)| {
        let part = u64::from_be_bytes(digest[..].try_into().expect("it has 64 bits"));
        checksum_combine(CrcAlgorithm::Crc64Nvme, before, part, size_bytes)
    });
    Digest::from_bytes(&whole.to_be_bytes()).expect("it is short")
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
    fn even_sizes_are_told_from_uneven_ones() {
        assert_eq!(Parts::sized(vec![5 * MIB, 5 * MIB, 1]), Parts::Of(5 * MIB));
        for sizes in [[5 * MIB, 6 * MIB, 1], [5 * MIB, 5 * MIB, 0], [9, 9, 1]] {
            assert_eq!(Parts::sized(sizes.into()), Parts::Uneven(sizes.into()));
        }
    }

    #[test]
    fn only_the_sizes_that_give_the_count_are_tried() {
        assert_eq!(usual_sizes(11 * MIB, 2), [8 * MIB, 10 * MIB, 6 * MIB]);
        assert_eq!(usual_sizes(80 * MIB, 10), [8 * MIB]);
        assert_eq!(usual_sizes(0, 1), [8 * MIB]);
        assert!(usual_sizes(100, 2).is_empty());
    }
}
