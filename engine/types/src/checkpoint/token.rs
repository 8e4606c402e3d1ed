//! A checkpoint as bytes. docs/architecture.md has the formats.

use bytes::{Buf, BufMut, Bytes};
use hashlane_hashes::{Algorithm, Family, State};

use super::{Checkpoint, PrefixMark, checksum};
use crate::error::Error;

/// One digest of these has version 1, so that every release can continue it.
const VERSION_1_FAMILIES: [Family; 2] = [Algorithm::SHA512.family(), Algorithm::SHA256.family()];
const MAX_TOKEN_BYTES: usize = 8192;
/// Beyond any real stream, and far enough below every length field that none can overflow.
const MAX_SIZE_BYTES: u64 = 1 << 60;

impl Checkpoint {
    /// The token. Every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut token = Vec::new();
        match &self.states[..] {
            [(algorithm, state)]
                if VERSION_1_FAMILIES.contains(&algorithm.family()) && self.prefix.is_none() =>
            {
                token.put_u8(1);
                put_name(&mut token, *algorithm);
                token.put_u64(self.size_bytes);
                state.iter().for_each(|&word| token.put_u64(word));
            }
            states => {
                token.put_u8(if self.prefix.is_some() { 3 } else { 2 });
                if let Some(mark) = self.prefix {
                    token.put_u16(mark.size_bytes);
                    token.extend(mark.checksum);
                }
                token.put_u64(self.size_bytes);
                token.put_u8(states.len() as u8);
                for (algorithm, state) in states {
                    let mut bytes = algorithm.family().encode(state);
                    // A tree hash's state is mostly empty.
                    while bytes.pop_if(|byte| *byte == 0).is_some() {}
                    put_name(&mut token, *algorithm);
                    token.put_u16(bytes.len() as u16);
                    token.extend(bytes);
                }
            }
        }
        token.extend(&self.tail);
        token.extend(checksum(&token));
        token
    }

    /// Reads a token, and refuses a damaged one.
    pub fn from_bytes(token: &[u8]) -> Result<Self, Error> {
        let damaged = || Error::Invalid("the checkpoint is damaged, or is not a checkpoint".into());
        let (content, _) = token
            .split_last_chunk()
            .filter(|(content, sum)| token.len() <= MAX_TOKEN_BYTES && checksum(content) == **sum)
            .ok_or_else(damaged)?;
        let parsed = match content {
            [1, fields @ ..] => parse_version_1(fields),
            [2, fields @ ..] => parse_version_2(fields),
            [3, fields @ ..] => parse_version_3(fields),
            [version, ..] => {
                return Err(Error::Invalid(format!(
                    "the checkpoint has version {version}, and this release reads only 1 to 3"
                )));
            }
            [] => None,
        };
        parsed.ok_or_else(|| {
            Error::Invalid(
                "the checkpoint is damaged, or is for an algorithm that this build lacks".into(),
            )
        })
    }
}

fn parse_version_1(mut rest: &[u8]) -> Option<Checkpoint> {
    let algorithm =
        take_name(&mut rest).filter(|named| VERSION_1_FAMILIES.contains(&named.family()))?;
    let size_bytes = rest.try_get_u64().ok()?;
    let mut state = algorithm.first_state();
    for word in state.iter_mut() {
        *word = rest.try_get_u64().ok()?;
    }
    let family = algorithm.family();
    let state = family
        .decode(&family.encode(&state))
        .filter(|fitted| *fitted == state)?;
    with_tail(vec![(algorithm, state)], size_bytes, rest)
}

fn parse_version_2(mut rest: &[u8]) -> Option<Checkpoint> {
    let size_bytes = rest.try_get_u64().ok()?;
    let count = usize::from(rest.try_get_u8().ok()?);
    let mut take_state = |_| {
        let algorithm = take_name(&mut rest)?;
        let len = rest.try_get_u16().ok()?;
        let mut bytes = rest.split_off(..usize::from(len))?.to_vec();
        bytes.resize(bytes.len().max(algorithm.family().state_bytes()), 0);
        Some((algorithm, algorithm.family().decode(&bytes)?))
    };
    let states = (0..count).map(&mut take_state).collect::<Option<_>>()?;
    with_tail(states, size_bytes, rest).filter(|_| count <= Checkpoint::MAX_ALGORITHMS)
}

fn parse_version_3(mut rest: &[u8]) -> Option<Checkpoint> {
    let size_bytes = rest.try_get_u16().ok()?;
    let (&checksum, rest) = rest.split_first_chunk()?;
    let prefix = Some(PrefixMark {
        size_bytes,
        checksum,
    });
    let whole = parse_version_2(rest)
        .filter(|parsed| (1..=parsed.size_bytes).contains(&size_bytes.into()))?;
    Some(Checkpoint { prefix, ..whole })
}

fn with_tail(states: Vec<(Algorithm, State)>, size_bytes: u64, tail: &[u8]) -> Option<Checkpoint> {
    let held = states
        .iter()
        .map(|(algorithm, _)| algorithm.family().held_bytes(size_bytes));
    (held.max()? == tail.len() && size_bytes <= MAX_SIZE_BYTES)
        .then(|| Checkpoint::from_parts(states, size_bytes, Bytes::copy_from_slice(tail)))
}

fn put_name(token: &mut Vec<u8>, algorithm: Algorithm) {
    let name = algorithm.to_string();
    token.put_u8(name.len() as u8);
    token.extend(name.bytes());
}

fn take_name(rest: &mut &[u8]) -> Option<Algorithm> {
    let len = usize::from(rest.try_get_u8().ok()?);
    str::from_utf8(rest.split_off(..len)?).ok()?.parse().ok()
}
