//! Bearer tokens. They are kept and looked up by their digests, so that the time of a lookup says
//! nothing of them.

use std::collections::HashSet;

use http::{HeaderMap, header::AUTHORIZATION};
use sha2::{Digest, Sha256};

pub(crate) type TokenDigest = [u8; 32];

pub(crate) fn digest(token: &[u8]) -> TokenDigest {
    Sha256::digest(token).into()
}

/// `None` for what no client could send as a token.
pub(crate) fn checked_digest(token: &[u8]) -> Option<TokenDigest> {
    (!token.is_empty() && token.iter().all(u8::is_ascii_graphic)).then(|| digest(token))
}

/// The digest of the request's token, if it has one.
pub(crate) fn presented(headers: &HeaderMap) -> Option<TokenDigest> {
    let value = headers.get(AUTHORIZATION)?.as_bytes();
    let (scheme, token) = value.split_at_checked("bearer ".len())?;
    scheme
        .eq_ignore_ascii_case(b"bearer ")
        .then(|| digest(token.trim_ascii()))
}

/// The tokens of a token file.
pub(crate) struct Tokens(HashSet<TokenDigest>);

impl Tokens {
    /// An error never quotes the file.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let lines = file
            .split(|&byte| byte == b'\n')
            .zip(1..)
            .flat_map(|(line, number)| {
                line.split(|&byte| byte == b'\r')
                    .map(move |line| (line.trim_ascii(), number))
            });
        let tokens = lines.filter(|(line, _)| !matches!(line, [] | [b'#', ..]));
        let digests = tokens.map(|(token, number): (&[u8], usize)| {
            // It would be a token that anybody can guess.
            if token.starts_with(b"[tenants") {
                return Err(format!(
                    "line {number} is of a tenant file; give that to --tenant-file"
                ));
            }
            checked_digest(token)
                .ok_or_else(|| format!("line {number} has a space or a character beyond ASCII"))
        });
        digests.collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, digest: &TokenDigest) -> bool {
        self.0.contains(digest)
    }
}
