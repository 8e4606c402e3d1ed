//! The RTL and the driver, which an installed hashlane carries within itself.

use std::{fs, io, path::Path};

use include_dir::{Dir, include_dir};

pub(crate) static EXAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../example");

static FOLDERS: &[(&str, Dir<'_>)] = &[
    #[cfg(feature = "candidates")]
    (
        "candidates/rtl",
        include_dir!("$CARGO_MANIFEST_DIR/../../candidates/rtl"),
    ),
    ("fpga/rtl", include_dir!("$CARGO_MANIFEST_DIR/../rtl")),
    (
        "fpga/verilate/cpp",
        include_dir!("$CARGO_MANIFEST_DIR/../verilate/cpp"),
    ),
    ("hls/rtl", include_dir!("$CARGO_MANIFEST_DIR/../../hls/rtl")),
    (
        "plugin/include",
        include_dir!("$CARGO_MANIFEST_DIR/../../plugin/include"),
    ),
];
const FILES: &[(&str, &[u8])] = &[
    #[cfg(feature = "candidates")]
    (
        "candidates/formats.json",
        include_bytes!("../../../candidates/formats.json"),
    ),
    #[cfg(feature = "candidates")]
    (
        "candidates/synthesis.json",
        include_bytes!("../../../candidates/synthesis.json"),
    ),
    #[cfg(feature = "candidates")]
    (
        "candidates/variants.json",
        include_bytes!("../../../candidates/variants.json"),
    ),
    ("fpga/formats.json", include_bytes!("../../formats.json")),
    (
        "fpga/synthesis.json",
        include_bytes!("../../synthesis.json"),
    ),
    ("fpga/variants.json", include_bytes!("../../variants.json")),
];

/// The folders that list circuits.
pub(crate) const LISTS: &[&str] = &[
    "fpga",
    #[cfg(feature = "candidates")]
    "candidates",
];

/// Lays them out as they are in `backends`.
pub(crate) fn write(root: &Path) -> io::Result<()> {
    for (path, folder) in FOLDERS {
        fs::create_dir_all(root.join(path))?;
        folder.extract(root.join(path))?;
    }
    FILES
        .iter()
        .try_for_each(|(path, bytes)| fs::write(root.join(path), bytes))
}

/// The contents of those that go into a build. What it takes from the others is in its circuit.
pub(crate) fn compiled() -> impl Iterator<Item = &'static [u8]> {
    FOLDERS
        .iter()
        .flat_map(|(_, folder)| folder.files().map(|file| file.contents()))
}
