//! Gentoo's comment `# SHA512 HASH`, which names the algorithm of the lines below it.

use hashlane_hashes::Algorithm;

/// Any other word makes a plain comment, such as `# FIRMWARE HASH`, which must not hide its lines.
const OTHER_HASHES: [&str; 16] = [
    "BLAKE",
    "CRC",
    "EDON",
    "GOST",
    "HAVAL",
    "KECCAK",
    "MD",
    "RIPEMD",
    "RMD",
    "SHA",
    "SKEIN",
    "SM",
    "SNEFRU",
    "STREEBOG",
    "TIGER",
    "WHIRLPOOL",
];
const MAX_NAME_BYTES: usize = 24;

pub(super) struct Stanza {
    pub name: String,
    /// `None` if we lack it.
    pub algorithm: Option<Algorithm>,
}

impl Stanza {
    /// From what follows the `#`.
    pub fn parse(comment: &[u8]) -> Option<Self> {
        let name = str::from_utf8(comment)
            .ok()?
            .trim()
            .strip_suffix(" HASH")?
            .trim();
        let algorithm = name.parse().ok();
        // A length or a version may follow, as in RMD160 and BLAKE2S.
        let family = name
            .split(|letter: char| !letter.is_ascii_alphabetic())
            .next()?;
        let is_lacking = name.len() <= MAX_NAME_BYTES && OTHER_HASHES.contains(&family);
        (is_lacking || algorithm.is_some()).then(|| Self {
            name: name.into(),
            algorithm,
        })
    }
}
