//! What a listed name may mean. The name as written always comes first, since nearly any is legal.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{bag::Bag, lines::Origin, value::skip_blanks};
use crate::{dialect::Dialect, stored_name};

/// A path that a line may mean.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    /// Relative to the current folder, or to the source.
    #[serde(with = "stored_name")]
    pub path: PathBuf,
    /// `None` if it is as written.
    pub respelling: Option<Respelling>,
}

/// How a name that has no file as it is written was found. The user is always told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Respelling {
    /// Without the blanks around it.
    Trimmed,
    /// Without the CR at its end, in a list whose other lines end in LF.
    WithoutReturn,
    /// With the CR at its end, in a list whose lines all end in CRLF.
    WithReturn,
    /// Percent-decoded, in a manifest that has no bag to say so.
    Decoded,
    /// With slashes for backslashes.
    Slashes,
    /// In another Unicode form.
    UnicodeForm,
    /// As the `FILE` beside a `FILE.sha256`.
    BesideList,
}

impl Name {
    /// As it is written.
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            respelling: None,
        }
    }
}

impl Respelling {
    /// Whether it is worth a look-up only once the likelier names have proved missing.
    pub(crate) fn is_last_resort(self) -> bool {
        matches!(
            self,
            Self::WithReturn | Self::UnicodeForm | Self::BesideList
        )
    }
}

/// What a list shows of how its writer spells names.
pub(super) struct Habits {
    pub dialect: Dialect,
    pub bag: Option<Bag>,
    pub origin: Origin,
    pub may_pad: bool,
    pub has_drive_letter: bool,
    pub has_slash: bool,
}

/// A name's spellings, in the order in which they are tried.
pub(super) struct Spellings {
    pub all: Vec<(Vec<u8>, Option<Respelling>)>,
    /// As in a `Line`.
    pub missing_name: usize,
}

impl Habits {
    pub fn observe(&mut self, name: &[u8]) {
        self.has_slash |= name.contains(&b'/');
        self.has_drive_letter |= matches!(name, [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\', ..]);
    }

    fn is_from_windows(&self) -> bool {
        let is_crlf = self.origin.has_crlf && !self.origin.has_bare_lf;
        is_crlf || self.origin.is_utf16 || self.has_drive_letter || !self.has_slash
    }

    /// shasum does not escape a CR, so one at the end may be the name's, as in macOS's "Icon\r".
    fn keeps_return(&self) -> bool {
        self.origin.has_bare_lf || matches!(self.dialect, Dialect::Shasum(_))
    }

    /// The name as the list's format defines it, with no guess.
    pub fn written(&self, name: &[u8], may_end_in_return: bool) -> Vec<u8> {
        let mut name = match self.bag {
            Some(Bag::Undeclared) | None => name.into(),
            // Any run of blanks ends a manifest's digest.
            Some(bag) => bag.decode(skip_blanks(name)),
        };
        if may_end_in_return && self.keeps_return() {
            name.push(b'\r');
        }
        name
    }

    pub fn spellings(&self, name: &[u8], may_end_in_return: bool) -> Spellings {
        let mut spellings = Spellings {
            all: vec![(self.written(name, may_end_in_return), None)],
            missing_name: 0,
        };
        if may_end_in_return && self.keeps_return() {
            let is_guess = self.origin.has_bare_lf;
            let respelling = is_guess.then_some(Respelling::WithoutReturn);
            spellings.all.push((self.written(name, false), respelling));
            spellings.missing_name = usize::from(!is_guess);
        }
        if self.may_pad {
            spellings.also(Respelling::Trimmed, |name| shorter(name, skip_blanks(name)));
            spellings.also(Respelling::Trimmed, |name| {
                shorter(name, name.trim_ascii_end())
            });
        }
        if self.bag == Some(Bag::Undeclared) {
            spellings.also(Respelling::Decoded, |name| {
                shorter(name, &Bag::Undeclared.decode(name))
            });
        }
        // GNU's tools report a name as it is written.
        if self.is_from_windows()
            && spellings.also(Respelling::Slashes, with_slashes)
            && matches!(self.dialect, Dialect::Any)
        {
            spellings.missing_name = spellings.all.len() - 1;
        }
        if may_end_in_return && !self.keeps_return() {
            let longer = [&spellings.all[0].0, &b"\r"[..]].concat();
            spellings.all.push((longer, Some(Respelling::WithReturn)));
        }
        spellings
    }
}

impl Spellings {
    /// Changes the last spelling into one more. Returns whether there was anything to change.
    fn also(&mut self, respelling: Respelling, change: impl Fn(&[u8]) -> Option<Vec<u8>>) -> bool {
        let changed = self.all.last().and_then(|(name, _)| change(name));
        let Some(name) = changed.filter(|name| !name.is_empty() && name != b"-") else {
            return false;
        };
        self.all.push((name, Some(respelling)));
        true
    }
}

fn shorter(name: &[u8], changed: &[u8]) -> Option<Vec<u8>> {
    (changed.len() < name.len()).then(|| changed.into())
}

fn with_slashes(name: &[u8]) -> Option<Vec<u8>> {
    let changed = name
        .iter()
        .map(|&byte| if byte == b'\\' { b'/' } else { byte });
    (name.contains(&b'\\') && !name.ends_with(b"\\")).then(|| changed.collect())
}
