//! Finds a name in another Unicode form. A Mac spells an accent as two code points, and others as one.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// Where folders cannot be listed, each accented folder of a path doubles its spellings.
const MAX_SPELLINGS: usize = 64;

/// The same for all forms of a name. Bytes that are not UTF-8 stay as they are.
pub(crate) fn composed(name: &[u8]) -> Vec<u8> {
    let normalizer = ComposingNormalizerBorrowed::new_nfc();
    map_text(name, |text| normalizer.normalize(text).into())
}

fn decomposed(name: &[u8]) -> Vec<u8> {
    let normalizer = DecomposingNormalizerBorrowed::new_nfd();
    map_text(name, |text| normalizer.normalize(text).into())
}

fn map_text(name: &[u8], change: impl Fn(&str) -> String) -> Vec<u8> {
    let mut changed = Vec::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        changed.extend(change(chunk.valid()).as_bytes());
        changed.extend(chunk.invalid());
    }
    changed
}

/// A folder's names that are not ASCII, by their composed form.
type Listing = HashMap<Vec<u8>, Vec<Vec<u8>>>;

/// Lists each folder once, however many of its names are missing.
#[derive(Default)]
pub(crate) struct Forms(HashMap<PathBuf, Option<Listing>>);

impl Forms {
    /// The other spellings of a path that may have a file. `base` is the folder of this machine
    /// that the path starts from, if there is one.
    pub fn others(&mut self, path: &Path, base: Option<&Path>) -> Vec<PathBuf> {
        let written = path.as_os_str().as_bytes();
        let mut spellings = vec![Vec::new()];
        for (index, word) in written.split(|&byte| byte == b'/').enumerate() {
            let mut longer = Vec::new();
            for mut folder in spellings {
                folder.extend((index > 0).then_some(b'/'));
                let local = base.map(|base| base.join(OsStr::from_bytes(&folder)));
                let words = self.spellings_in(local, word);
                longer.extend(words.iter().map(|word| [&folder[..], word].concat()));
            }
            longer.truncate(MAX_SPELLINGS);
            spellings = longer;
        }
        if base.is_none() {
            spellings.extend([composed(written), decomposed(written)]);
        }
        spellings.sort();
        spellings.dedup();
        spellings.retain(|spelling| spelling != written);
        let paths = spellings.into_iter().map(OsString::from_vec);
        paths.map(PathBuf::from).collect()
    }

    fn spellings_in(&mut self, folder: Option<PathBuf>, word: &[u8]) -> Vec<Vec<u8>> {
        if word.is_ascii() {
            return vec![word.into()];
        }
        let listing = folder.and_then(|folder| {
            self.0
                .entry(folder)
                .or_insert_with_key(|folder| list(folder))
                .as_ref()
        });
        if let Some(listing) = listing {
            return listing.get(&composed(word)).cloned().unwrap_or_default();
        }
        let mut spellings = vec![word.into(), composed(word), decomposed(word)];
        spellings.sort();
        spellings.dedup();
        spellings
    }
}

fn list(folder: &Path) -> Option<Listing> {
    let mut listing = Listing::new();
    for entry in folder.read_dir().ok()? {
        let name = entry.ok()?.file_name().into_vec();
        if !name.is_ascii() {
            listing.entry(composed(&name)).or_default().push(name);
        }
    }
    Some(listing)
}
