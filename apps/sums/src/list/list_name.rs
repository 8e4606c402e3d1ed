//! What a list's own name tells.

use std::path::{Path, PathBuf};

use hashlane_hashes::Algorithm;

/// Beside the names of algorithms, what is added to a file's name to name its digest.
const DIGEST_EXTENSIONS: [&str; 7] = [
    "sha",
    "sum",
    "checksum",
    "hash",
    "digest",
    "sri",
    "integrity",
];

pub(super) fn lower_case_name(list: &Path) -> String {
    list.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// The algorithms in a name such as `SHA256SUMS`, `x.tar.sha3-256` or `manifest-md5.txt`.
pub(super) fn hints(list: &Path) -> Vec<Algorithm> {
    let name = lower_case_name(list);
    let words = name.rsplit('.').flat_map(|part| {
        let later = part
            .match_indices(['-', '_'])
            .map(|(at, _)| &part[at + 1..]);
        [part].into_iter().chain(later)
    });
    words
        .map(algorithms_in)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn algorithms_in(word: &str) -> Vec<Algorithm> {
    let word = word
        .strip_suffix("sums")
        .or(word.strip_suffix("sum"))
        .unwrap_or(word);
    let names: &[&str] = match word.trim_end_matches(['-', '_']) {
        "b2" => &["blake2b"],
        "b3" => &["blake3"],
        "sfv" => &["crc32"],
        "sha3" => &["sha3-224", "sha3-256", "sha3-384", "sha3-512"],
        // A number is a version more often than one of shasum's algorithms.
        word if word.starts_with(char::is_alphabetic) => &[word],
        _ => &[],
    };
    names.iter().filter_map(|name| name.parse().ok()).collect()
}

/// `FILE`, for a list that is called `FILE.sha256`, `FILE.sha256.txt` or the like.
pub(super) fn subject(list: &Path) -> Option<PathBuf> {
    let extension = list.extension()?.to_str()?.to_ascii_lowercase();
    let stem = list.with_extension("");
    if DIGEST_EXTENSIONS.contains(&&*extension) || !algorithms_in(&extension).is_empty() {
        return Some(stem);
    }
    ["txt", "asc"]
        .contains(&&*extension)
        .then(|| subject(&stem))?
}
