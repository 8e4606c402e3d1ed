//! Which tool to imitate where GNU's and Perl's differ, and how each spells a name.

use std::slice;

use hashlane_hashes::Algorithm;

const BLAKE2B: Algorithm = Algorithm::named("blake2b");
/// A line that was cut short must not pass for one of a short digest.
pub const LEAST_INFERRED_BITS: u16 = 128;

/// The algorithm at the length of this many hex digits, if its name leaves the length open.
pub fn resized(algorithm: Algorithm, digits: usize) -> Option<Algorithm> {
    let bits = u16::try_from(4 * digits)
        .ok()
        .filter(|&bits| bits >= LEAST_INFERRED_BITS)?;
    algorithm.with_digest_bits(bits)
}

/// What an untagged digest is, to one who named this algorithm. b2sum takes any length.
pub fn untagged_as(named: Algorithm, digits: usize) -> Option<Algorithm> {
    match named {
        BLAKE2B => resized(named, digits),
        _ => (2 * named.digest_bytes() == digits).then_some(named),
    }
}

/// The rules by which lists are written and read.
#[derive(Clone, Copy)]
pub enum Dialect {
    /// GNU `sha512sum` and its siblings. A list holds this one algorithm.
    Gnu(Algorithm),
    /// Perl `shasum`, for the two algorithms that GNU lacks. A list may hold others too.
    Shasum(Algorithm),
    /// A list is checked without `-a` or with several algorithms, so it may come from any tool.
    Any,
}

impl Dialect {
    /// That of the tool which people use for these algorithms, of which there may be none.
    pub fn of(algorithms: &[Algorithm]) -> Self {
        match *algorithms {
            [own @ (Algorithm::SHA512_256 | Algorithm::SHA512_224)] => Self::Shasum(own),
            [own] => Self::Gnu(own),
            _ => Self::Any,
        }
    }

    /// What an untagged digest of this many hex digits could be.
    pub fn candidates(self, digits: usize) -> Vec<Algorithm> {
        let fits = |algorithm: &Algorithm| 2 * algorithm.digest_bytes() == digits;
        match self {
            Self::Gnu(own) | Self::Shasum(own) if fits(&own) => vec![own],
            Self::Gnu(own) => Vec::from_iter(untagged_as(own, digits)),
            _ => Algorithm::FIPS
                .into_iter()
                .filter(fits)
                .filter(|&other| {
                    matches!(self, Self::Any) || matches!(Self::of(&[other]), Self::Gnu(_))
                })
                .collect(),
        }
    }

    /// The name with escapes, if it needs any. Its line then starts with a backslash.
    pub fn escape(self, name: &[u8]) -> Option<Vec<u8>> {
        let escapes_return = !matches!(self, Self::Shasum(_));
        let is_special =
            |&byte: &u8| matches!((byte, escapes_return), (b'\\' | b'\n', _) | (b'\r', true));
        let escaped = name.iter().flat_map(|byte| match byte {
            b'\\' => br"\\",
            b'\n' => br"\n",
            b'\r' if escapes_return => br"\r",
            _ => slice::from_ref(byte),
        });
        name.iter()
            .any(is_special)
            .then(|| escaped.copied().collect())
    }

    /// As `escape`, for the name before OK or FAILED.
    pub fn escape_in_verdict(self, name: &[u8]) -> Option<Vec<u8>> {
        let escapes = !matches!(self, Self::Shasum(_)) && name.contains(&b'\n');
        escapes.then(|| self.escape(name))?
    }

    /// `None` for an unknown escape, which only `shasum` lets stand.
    pub fn unescape(self, escaped: &[u8]) -> Option<Vec<u8>> {
        let is_shasum = matches!(self, Self::Shasum(_));
        let mut name = Vec::with_capacity(escaped.len());
        let mut rest = escaped;
        loop {
            let (byte, tail) = match rest {
                [] => return Some(name),
                [b'\\', b'\\', tail @ ..] => (b'\\', tail),
                [b'\\', b'n', tail @ ..] => (b'\n', tail),
                [b'\\', b'r', tail @ ..] if !is_shasum => (b'\r', tail),
                [b'\\', ..] if !is_shasum => return None,
                [byte, tail @ ..] => (*byte, tail),
            };
            name.push(byte);
            rest = tail;
        }
    }
}
