use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

/// The digests of the tokens, so that a comparison's time says nothing even of their lengths.
pub(super) struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    /// An error never quotes the file.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let lines = (file.split(|&byte| byte == b'\n').zip(1..)).flat_map(|(line, number)| {
            (line.split(|&byte| byte == b'\r')).map(move |line| (line.trim_ascii(), number))
        });
        let tokens = lines.filter(|(line, _)| !matches!(line, [] | [b'#', ..]));
        let digests = tokens.map(|(token, number): (_, usize)| {
            (token.iter().all(u8::is_ascii_graphic))
                .then(|| Sha256::digest(token).into())
                .ok_or_else(|| format!("line {number} has a space or a character beyond ASCII"))
        });
        digests.collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, token: &[u8]) -> bool {
        let digest = Sha256::digest(token);
        let matches = self.0.iter().map(|known| known.ct_eq(&digest[..]));
        matches.fold(Choice::from(0), |any, this| any | this).into()
    }
}
