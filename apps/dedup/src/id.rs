//! A chunk's name is its digest.

use std::fmt;

use hashlane_client::Algorithm;

/// The digest of a chunk's uncompressed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkId(pub [u8; 32]);

impl ChunkId {
    /// Where the chunk lies, below the root of a store.
    pub fn relative_path(&self) -> String {
        self.path_in(ChunkForm::Compressed)
    }

    pub(crate) fn path_in(&self, form: ChunkForm) -> String {
        let hex = self.to_string();
        let extension = if form == ChunkForm::Compressed {
            ".cacnk"
        } else {
            ""
        };
        format!("{}/{hex}{extension}", &hex[..4])
    }

    /// `None` unless the path is exactly that of a chunk.
    pub(crate) fn at_path(path: &str) -> Option<(Self, ChunkForm)> {
        let id = Self(hex::decode(path.get(5..69)?).ok()?.try_into().ok()?);
        ChunkForm::ALL
            .into_iter()
            .find(|&form| id.path_in(form) == path)
            .map(|form| (id, form))
    }
}

/// How a store keeps a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkForm {
    Compressed,
    /// As desync does on request.
    Plain,
}

impl ChunkForm {
    pub const ALL: [Self; 2] = [Self::Compressed, Self::Plain];
}

impl fmt::Display for ChunkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// The two digests that an index can name its chunks by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Naming {
    /// SHA-512/256.
    #[default]
    Sha512_256,
    /// SHA-256.
    Sha256,
}

impl Naming {
    pub(crate) const ALL: [Self; 2] = [Self::Sha512_256, Self::Sha256];

    /// `None` if the format has no flag for this algorithm.
    pub fn by(algorithm: Algorithm) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|naming| naming.algorithm() == algorithm)
    }

    /// The digest.
    pub fn algorithm(self) -> Algorithm {
        match self {
            Self::Sha512_256 => Algorithm::SHA512_256,
            Self::Sha256 => Algorithm::SHA256,
        }
    }
}
