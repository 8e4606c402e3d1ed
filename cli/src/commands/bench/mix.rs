//! From `--mix` to sizes.

use std::path::Path;

use anyhow::{Result, ensure};
use hashlane_load::Sizes;
use walkdir::WalkDir;

use crate::{flags::values, output::Usage};

const MAX_SIZE: usize = 4 << 30;
const MAX_WEIGHTED_SIZES: usize = 128;
/// In a larger folder, the first so many files stand for all.
const MAX_FILES: usize = 1_000_000;

pub fn size(text: &str) -> Result<usize, String> {
    values::size_within(text, ..=MAX_SIZE, "of at most 4GiB")
}

/// A folder, or a list such as `1KiB:9,1MiB:1`.
pub fn sizes(mix: &Path) -> Result<Sizes> {
    let name = mix.to_string_lossy().replace(char::is_control, " ");
    if mix.is_dir() {
        return Ok(Sizes::of_files(name, file_sizes(mix)?));
    }
    let weights = name.split(',').map(weighted).collect::<Result<Vec<_>, _>>();
    let weights = weights.map_err(|why| {
        Usage(format!(
            "--mix {name} is neither a folder nor a list such as 1KiB:9,1MiB:1: {why}"
        ))
    })?;
    ensure!(
        weights.len() <= MAX_WEIGHTED_SIZES,
        Usage(format!("a mix has at most {MAX_WEIGHTED_SIZES} sizes"))
    );
    Ok(Sizes::weighted(name, weights))
}

fn weighted(text: &str) -> Result<(usize, f64), String> {
    let (bytes, weight) = text.split_once(':').unwrap_or((text, "1"));
    let weight = weight.trim().trim_end_matches('%').parse().ok();
    let weight = weight.filter(|weight| (1e-9..=1e9).contains(weight));
    Ok((size(bytes)?, weight.ok_or("expected a weight above 0")?))
}

fn file_sizes(folder: &Path) -> Result<Vec<usize>> {
    let mut sizes = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            sizes.push((entry.metadata()?.len() as usize).min(MAX_SIZE));
        }
        if sizes.len() == MAX_FILES {
            break;
        }
    }
    ensure!(!sizes.is_empty(), "{} has no files", folder.display());
    Ok(sizes)
}
