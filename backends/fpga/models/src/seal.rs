//! Shows whether a cached plugin is as it was built. A damaged one would crash its host, or worse.
//!
//! The file ends in the SHA-256 of all that comes before, which the loader never looks at.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

/// It has reached the disk when this returns.
pub(crate) fn seal(library: &Path) -> io::Result<()> {
    let digest = Sha256::digest(fs::read(library)?);
    let mut file = File::options().append(true).open(library)?;
    file.write_all(&digest)?;
    file.sync_all()
}

pub(crate) fn is_intact(library: &Path) -> bool {
    let bytes = fs::read(library).unwrap_or_default();
    bytes
        .split_last_chunk::<32>()
        .is_some_and(|(rest, digest)| Sha256::digest(rest)[..] == *digest)
}
