//! Names a build after its sources, so that an edit to them causes a new one.

use std::{env, fs};

use anyhow::{Context, Result};
use hashlane_verilate::Circuit;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::sources;

pub(crate) const RTL_EXTENSIONS: [&str; 6] = ["v", "sv", "vh", "svh", "inc", "h"];

/// The tools are no part of it, so a machine that has the cache needs neither.
pub(crate) fn of(circuit: &Circuit) -> Result<String> {
    let mut key = Sha256::new();
    let mut add = |bytes: &[u8]| key.update(Sha256::digest(bytes));
    add(format!(
        "{} {} {circuit:?}",
        env!("CARGO_PKG_VERSION"),
        env::consts::ARCH
    )
    .as_bytes());
    sources::compiled().for_each(&mut add);
    for path in circuit.user_paths() {
        for entry in WalkDir::new(path).sort_by_file_name() {
            let entry = entry?;
            let extension = entry.path().extension().unwrap_or_default();
            let is_rtl =
                entry.depth() == 0 || RTL_EXTENSIONS.iter().any(|known| extension == *known);
            if is_rtl && entry.path().is_file() {
                add(entry
                    .path()
                    .strip_prefix(path)?
                    .as_os_str()
                    .as_encoded_bytes());
                add(&fs::read(entry.path()).with_context(|| entry.path().display().to_string())?);
            }
        }
    }
    Ok(hex::encode(&key.finalize()[..12]))
}
