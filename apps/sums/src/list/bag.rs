//! How the names in a BagIt manifest are encoded, which depends on the bag's version.

use std::{
    io::{self, ErrorKind, Read},
    path::Path,
};

use hashlane_storage::{cause, open_text};

use super::list_name::lower_case_name;

/// A declaration has two short lines.
const MAX_DECLARATION_BYTES: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bag {
    /// RFC 8493, version 1.0, encodes LF, CR and the percent sign.
    Standard,
    /// Its drafts leave the percent sign as it is.
    Draft,
    /// The list has a manifest's name, and no `bagit.txt` beside it.
    Undeclared,
}

impl Bag {
    /// `None` if the list is no manifest.
    pub fn of(list: &Path) -> io::Result<Option<Self>> {
        let name = lower_case_name(list);
        if !(name.trim_start_matches("tag").starts_with("manifest-") && name.ends_with(".txt")) {
            return Ok(None);
        }
        let mut declaration = Vec::new();
        let read = open_text(&list.with_file_name("bagit.txt")).and_then(|text| {
            text.take(MAX_DECLARATION_BYTES)
                .read_to_end(&mut declaration)
        });
        match read {
            Ok(_) => Self::declared(&String::from_utf8_lossy(&declaration)).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Some(Self::Undeclared)),
            Err(error) => Err(io::Error::other(format!(
                "its bagit.txt: {}",
                cause(&error)
            ))),
        }
    }

    fn declared(declaration: &str) -> io::Result<Self> {
        let major = declaration.split(['\r', '\n']).find_map(|line| {
            let (label, version) = line.split_once(':')?;
            let major = version.trim().split('.').next()?.parse::<u32>().ok();
            major.filter(|_| label.trim().eq_ignore_ascii_case("BagIt-Version"))
        });
        match major {
            Some(0) => Ok(Self::Draft),
            Some(_) => Ok(Self::Standard),
            None => Err(io::Error::other(
                "its bagit.txt has no BagIt-Version, which says how names are encoded",
            )),
        }
    }

    pub fn decode(self, mut rest: &[u8]) -> Vec<u8> {
        let mut name = Vec::new();
        loop {
            let (byte, tail) = match rest {
                [] => return name,
                [b'%', b'0', b'A' | b'a', tail @ ..] => (b'\n', tail),
                [b'%', b'0', b'D' | b'd', tail @ ..] => (b'\r', tail),
                [b'%', b'2', b'5', tail @ ..] if self != Self::Draft => (b'%', tail),
                [byte, tail @ ..] => (*byte, tail),
            };
            name.push(byte);
            rest = tail;
        }
    }
}
