//! What a layout's reader makes of a line, before the rest of the list is known.

use super::{item::Cause, line::Expectation};

pub(super) enum Reading {
    Claim(Claim),
    /// It was meant as a checksum of this file, and cannot be checked.
    Unchecked(Option<Vec<u8>>, Cause),
    /// In SFV it is a damaged line, and elsewhere prose.
    DamagedSfv,
    /// A comment, but not to GNU's tools or shasum.
    Semicolon,
    /// A comment, but where names come first perhaps a name that starts like one.
    Commented(Claim),
    /// The line may be a field of a Debian control file. Its other readings follow.
    Field,
    /// Of no layout.
    Unknown,
}

pub(super) struct Claim {
    /// `None` for the file after which the list is named.
    pub name: Option<Vec<u8>>,
    pub expectations: Vec<Expectation>,
    pub size_bytes: Option<u64>,
    pub certainty: Certainty,
    /// How many digests follow the name. More than one make a row, as in a `Line`.
    pub trailing_digests: usize,
    /// Whether the name runs from the digest to the end of the line.
    pub name_is_last: bool,
    /// Whether a CR came right after such a name, and so may belong to it.
    pub may_end_in_return: bool,
}

/// How unlikely it is that prose has a layout. `commit 5e8f...` reads as a name and its SHA-1, and
/// `Release 20260101` as a line of SFV.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Sfv,
    Likely,
    Certain,
}

impl Claim {
    pub fn new(name: Option<&[u8]>, expectations: Vec<Expectation>, certainty: Certainty) -> Self {
        Self {
            name: name.map(Vec::from),
            expectations,
            size_bytes: None,
            certainty,
            trailing_digests: 0,
            name_is_last: false,
            may_end_in_return: false,
        }
    }
}

impl Reading {
    /// For a digest on a line of its own, whose algorithm does not count.
    pub fn lacking_line(name: &[u8], algorithm: impl Into<String>) -> Self {
        Self::lacking(name, algorithm.into(), true)
    }

    /// The same for one that the layout has beside others: a column, or a line of a stanza.
    pub fn lacking_column(name: &[u8], algorithm: impl Into<String>) -> Self {
        Self::lacking(name, algorithm.into(), false)
    }

    fn lacking(file: &[u8], name: String, is_improper: bool) -> Self {
        let file = Some(file.to_vec()).filter(|file| !file.is_empty());
        Self::Unchecked(file, Cause::Algorithm { name, is_improper })
    }

    pub fn damaged(name: Option<&[u8]>) -> Self {
        Self::Unchecked(name.map(Vec::from), Cause::Damaged)
    }
}
