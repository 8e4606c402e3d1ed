//! All that a build needs to know of a circuit.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use serde::Deserialize;

/// What every measured figure is for.
pub const CHIP: &str = "Lattice ECP5-85F";

/// A module's, by name.
pub type Parameters = BTreeMap<String, i64>;

/// One of our variants, or a user's own RTL.
#[derive(Debug)]
pub struct Circuit {
    /// The variant's name, or the backend's that the user gave.
    pub name: String,
    /// A few words on its design.
    pub title: String,
    /// The name of its format.
    pub algorithm: String,
    /// Its module.
    pub top: String,
    /// If it cannot load a state: the algorithms that it computes.
    pub whole_messages: Option<Vec<String>>,
    /// What place and route found for one of ours.
    pub projected: Projection,
    /// How that is run for it.
    pub placement: Placement,
    pub(crate) format: Format,
    /// Those of its module.
    pub parameters: Parameters,
    pub(crate) slots: u64,
    /// If it is a user's.
    pub user_files: Option<UserFiles>,
}

/// What a congested circuit needs of place and route.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Whether only every other row of the chip is used.
    pub is_spaced: bool,
    /// Another than 1 if the router never ends from that.
    pub first_seed: u32,
}

/// What a user's description says beyond the design.
pub struct UserFiles {
    /// Where it is.
    pub folder: PathBuf,
    /// Those that Verilator would not find by a module's name.
    pub listed: Vec<PathBuf>,
    /// The clock rate and the area that it states.
    pub typed: Projection,
}

/// It leaves out where the folder is and the typed figures, since neither changes a build.
impl fmt::Debug for UserFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self
            .listed
            .iter()
            .map(|file| file.strip_prefix(&self.folder).unwrap_or(file));
        f.debug_list().entries(names).finish()
    }
}

/// An entry of `formats.json`.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Format {
    pub title: String,
    pub word_bytes: i64,
    pub state_bytes: u64,
    pub length_bytes: u64,
    pub families: Vec<Family>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Family {
    pub name: String,
    pub block_bytes: u64,
    /// The end of each job's header.
    #[serde(default, with = "hex")]
    pub settings: Vec<u8>,
}

/// Each is 0 if it is unknown, or if the RTL has changed since it was measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Projection {
    /// On long messages, with every slot full.
    pub bytes_per_second: f64,
    /// The clock rate.
    pub clock_hz: f64,
    /// The area, in four-input LUTs.
    pub area_luts: u64,
    /// The flip-flops.
    pub flip_flops: u64,
}

impl Circuit {
    /// The families whose jobs it can be sent.
    pub fn family_names(&self) -> impl Iterator<Item = &str> {
        self.format.families.iter().map(|family| &*family.name)
    }

    /// For a user's RTL: its folder, and the files that its description lists.
    pub fn user_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.user_files
            .iter()
            .flat_map(|files| [&files.folder].into_iter().chain(&files.listed))
    }
}
