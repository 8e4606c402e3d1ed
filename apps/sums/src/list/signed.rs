//! The wrapper of a clear-signed list (RFC 4880, section 7). Only what it signs may count.

use std::fmt;

use super::value::split_while;

/// What is wrong with a wrapper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// A second signed message follows, and nothing tells which of the two gpg would check.
    Repeated,
    /// The signed text ends without a signature.
    Unfinished,
    /// It starts after lines that have had their verdicts.
    Late,
}

impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Repeated => "it holds more than one signed message; check each on its own",
            Self::Unfinished => {
                "it breaks off before the end of its signature, so lines may be lost"
            }
            Self::Late => "the lines above its signed part were checked, but are not signed",
        })
    }
}

/// Where a reader is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Wrapper {
    /// No wrapper has been seen.
    #[default]
    Absent,
    Headers,
    Signed,
    Signature,
    Over,
}

/// What a line is to the wrapper.
pub(super) enum Role<'a> {
    /// It belongs to the list.
    Text(&'a [u8]),
    Start,
    Armor,
    Unsigned,
    Flaw(Flaw),
}

impl Wrapper {
    pub fn read<'a>(&mut self, line: &'a [u8]) -> Role<'a> {
        // A signature does not cover the white space at the end of a line.
        let trimmed = line.trim_ascii_end();
        let (next, role) = match (*self, trimmed) {
            (Self::Absent, b"-----BEGIN PGP SIGNED MESSAGE-----") => (Self::Headers, Role::Start),
            (_, b"-----BEGIN PGP SIGNED MESSAGE-----") => (Self::Over, Role::Flaw(Flaw::Repeated)),
            (Self::Absent, _) => return Role::Text(line),
            (Self::Headers, b"") => (Self::Signed, Role::Armor),
            (Self::Signed, b"-----BEGIN PGP SIGNATURE-----") => (Self::Signature, Role::Armor),
            // A signer escapes every line that starts with a dash.
            (Self::Signed, [b'-', b'-', ..]) => (Self::Over, Role::Flaw(Flaw::Unfinished)),
            (Self::Signed, b"-") => return Role::Text(b""),
            (Self::Signed, [b'-', b' ', text @ ..] | text) => return Role::Text(text),
            (Self::Signature, b"-----END PGP SIGNATURE-----") => (Self::Over, Role::Armor),
            (Self::Headers | Self::Signature, _) if is_armor(trimmed) => return Role::Armor,
            (_, [] | [b'#', ..]) => return Role::Armor,
            _ => return Role::Unsigned,
        };
        *self = next;
        role
    }

    /// What is wrong if the list ends here.
    pub fn at_end(self) -> Option<Flaw> {
        (!matches!(self, Self::Absent | Self::Over)).then_some(Flaw::Unfinished)
    }
}

/// A header such as `Hash: SHA512`, or a line of base64.
fn is_armor(line: &[u8]) -> bool {
    let (_, rest) = split_while(line, |byte| {
        byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
    });
    matches!(rest, [] | [b':'] | [b':', b' ', ..])
}
