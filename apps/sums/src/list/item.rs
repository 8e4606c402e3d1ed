//! What a list says, whatever its layout.

use std::{fmt, io, path::PathBuf};

use super::{line::Line, signed::Flaw};

/// One thing in a list.
pub enum Item {
    /// A file to check.
    Line(Line),
    /// Anything else.
    Note(Note),
}

/// What a list holds besides files. Each list starts with `Begin`, and stops with `End`.
#[derive(Debug)]
pub enum Note {
    /// The list's path.
    Begin(PathBuf),
    /// The line of this number, from 1, claims nothing.
    Prose(u64),
    /// The line of this number claims nothing, and is outside the signed part of a signed list.
    Unsigned(u64),
    /// A line that was meant as a checksum, and cannot be checked.
    Unchecked(Unchecked),
    /// A PGP wrapper starts. Its signature is not checked.
    Signed,
    /// The wrapper is not as gpg writes it.
    Flawed(Flaw),
    /// How many [`Line`]s the list has given, or why it could not be read to its end.
    End(io::Result<u64>),
}

/// A checksum that cannot be checked.
#[derive(Debug)]
pub struct Unchecked {
    /// Its line's, from 1.
    pub number: u64,
    /// The file, if the line tells.
    pub path: Option<PathBuf>,
    /// Why not.
    pub cause: Cause,
    /// Whether another line of the list checks the file.
    pub is_covered: bool,
}

/// Why a checksum cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its algorithm is lacking, or the user has not named it.
    Algorithm {
        /// As the list spells it.
        name: String,
        /// Whether the digest has a line to itself, which GNU's tools would call improper. A column
        /// or a line of a stanza has not.
        is_improper: bool,
    },
    /// The line is of no layout, as after the loss of a digit.
    Damaged,
    /// Its writer did not know the digest.
    Blank,
    /// Neither the line nor the list's name tells the file.
    Nameless,
    /// It is outside the signed part of a signed list.
    Unsigned,
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            // A damaged line can have anything for an algorithm's name.
            Self::Algorithm { name, .. } => {
                return write!(out, "{name:.24} is lacking or not named by -a");
            }
            Self::Damaged => "the line is improperly formatted",
            Self::Blank => "the digest is blank",
            Self::Nameless => "the line names no file",
            Self::Unsigned => "the line is outside the signed part",
        })
    }
}
