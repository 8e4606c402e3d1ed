//! Whether two names lead to one file. Nothing is opened, since opening a pipe would wait.

use std::{
    fs::Metadata,
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{self, Path, PathBuf},
};

use crate::output::Usage;

pub fn id(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// False if the path leads to nothing.
pub fn leads_to(path: &Path, file: &Metadata) -> bool {
    path.metadata().is_ok_and(|found| id(&found) == id(file))
}

pub fn are_one(first: &Path, second: &Path) -> bool {
    first.metadata().is_ok_and(|file| leads_to(second, &file))
}

/// Where a name is, whether or not it exists, and without following it if it is a link.
pub fn place_of(path: &Path) -> Option<PathBuf> {
    let whole = path::absolute(path).ok()?;
    Some(
        whole
            .parent()?
            .canonicalize()
            .ok()?
            .join(whole.file_name()?),
    )
}

/// Refuses an output that would destroy one of the inputs. A terminal or a pipe may be both.
pub fn refuse_to_overwrite<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Usage> {
    let holds_data = |file: &Metadata| file.is_file() || file.file_type().is_block_device();
    match output.metadata().ok().filter(holds_data) {
        Some(file) if inputs.into_iter().any(|input| leads_to(input, &file)) => {
            Err(Usage(format!(
                "{}: it is an input, and would be overwritten",
                output.display()
            )))
        }
        _ => Ok(()),
    }
}
