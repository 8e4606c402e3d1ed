//! The files that the commands' arguments name.

use std::path::Path;

use anyhow::Result;
use hashlane_dedup::{Index, Location, Network};
use hashlane_storage::Source;

use super::wording::explain;

/// A local index may have any name.
pub fn index_place(path: &Path) -> Result<Location> {
    match Source::is_address(path) {
        true => Location::parse(path).map_err(explain),
        false => Ok(Location::Local(path.into())),
    }
}

pub fn read_index(path: &Path, network: &Network) -> Result<Index> {
    index_place(path)?.read_index(network).map_err(explain)
}
