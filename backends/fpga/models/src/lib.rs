//! Builds one of our variants, or a folder of a user's RTL, into a plugin, and keeps it in a cache.
//! [`synthesis`] finds its clock rate and its area, which are kept beside it.

mod compile;
mod key;
mod seal;
mod sources;
pub mod synthesis;

use std::{
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use hashlane_hashes::{Algorithm, conformance};
use hashlane_plugin::{CircuitFigures, PluginBackend};
use hashlane_verilate::Catalog;
pub use hashlane_verilate::{CHIP, Circuit, DESCRIPTION_FILE, Placement};
use tempfile::TempDir;

use crate::{
    compile::Tools,
    synthesis::{Design, Figures},
};

/// Each job of the conformance suite takes a model milliseconds, even on a busy machine.
const WATCHDOG: Duration = Duration::from_secs(10);

/// What the cache has of a circuit's plugin.
pub enum Cached {
    /// It is there, as it was built.
    Intact(PathBuf),
    /// It has been changed or cut short.
    Damaged(PathBuf),
    /// It has not been built.
    Absent,
}

/// The name beside a circuit's plugin.
pub struct FiguresPlace(PathBuf);

impl FiguresPlace {
    /// `work` is a [work folder](Models::work_folder), from which the file is moved whole.
    pub fn keep(self, figures: &Figures, work: &Path) -> Result<()> {
        let written = work.join("figures.json");
        fs::write(&written, serde_json::to_string(figures)?)?;
        Ok(fs::rename(written, self.0)?)
    }
}

/// The circuits that can be built, and the cache of those that have been.
pub struct Models {
    cache: PathBuf,
    catalog: Catalog,
    /// The catalog's files.
    _sources: TempDir,
}

impl Models {
    /// The cache is made when something is built.
    pub fn open(cache: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix("hashlane-").context("cannot make a temporary folder")?;
        sources::write(folder.path()).context("cannot write to the temporary folder")?;
        Ok(Self {
            cache: std::path::absolute(cache)?,
            catalog: Catalog::open(folder.path(), sources::LISTS)?,
            _sources: folder,
        })
    }

    /// Our circuits, each with its name as a backend, such as `fpga/basic`.
    pub fn variants(&self) -> Result<Vec<(String, Circuit)>> {
        let named = |circuit: Circuit| {
            let backend = if circuit.top.contains("hls") {
                "hls"
            } else {
                "fpga"
            };
            (format!("{backend}/{}", circuit.name), circuit)
        };
        Ok(self.catalog.variants()?.into_iter().map(named).collect())
    }

    /// `description` is the text of the folder's [`DESCRIPTION_FILE`].
    pub fn user_circuit(&self, folder: &Path, description: &[u8]) -> Result<Circuit> {
        let mut circuit = self
            .catalog
            .user_circuit(&folder.canonicalize()?, description)?;
        hashlane_plugin::check_name(&circuit.name).map_err(anyhow::Error::msg)?;
        let families: Vec<_> = circuit.family_names().map(String::from).collect();
        for name in circuit.whole_messages.iter_mut().flatten() {
            let algorithm: Algorithm = name.parse()?;
            ensure!(
                families
                    .iter()
                    .any(|family| family == algorithm.family().name()),
                "{algorithm} does not have the blocks and padding of the format {}",
                circuit.algorithm
            );
            *name = algorithm.to_string();
        }
        let count = circuit.whole_messages.as_ref().map_or(1, Vec::len);
        ensure!(
            (1..=256).contains(&count),
            "whole_messages must name 1 to 256 algorithms"
        );
        Ok(circuit)
    }

    /// Where the cache has one of a circuit's files, or will have it.
    fn path_of(&self, circuit: &Circuit, extension: &str) -> Result<PathBuf> {
        Ok(self.cache.join(key::of(circuit)?).with_extension(extension))
    }

    /// Looks for a circuit's plugin.
    pub fn cached(&self, circuit: &Circuit) -> Result<Cached> {
        Ok(match self.path_of(circuit, "so")? {
            path if seal::is_intact(&path) => Cached::Intact(path),
            path if path.exists() => Cached::Damaged(path),
            _ => Cached::Absent,
        })
    }

    /// The best that are known: those that were kept, or else the recorded or the typed ones.
    pub fn figures(&self, circuit: &Circuit) -> Result<CircuitFigures> {
        let kept = fs::read(self.path_of(circuit, "json")?).ok();
        if let Some(Figures {
            mhz: Some(mhz),
            lut4,
            flip_flops,
            ..
        }) = kept.and_then(|text| serde_json::from_slice(&text).ok())
        {
            return Ok(CircuitFigures {
                clock_hz: mhz * 1e6,
                area_luts: lut4,
                flip_flops,
                chip: Some(CHIP),
            });
        }
        let known = circuit
            .user_files
            .as_ref()
            .map_or(circuit.projected, |files| files.typed);
        Ok(CircuitFigures {
            clock_hz: known.clock_hz,
            area_luts: known.area_luts,
            flip_flops: known.flip_flops,
            chip: (circuit.projected.area_luts > 0).then_some(CHIP),
        })
    }

    /// What to place and route for a circuit.
    pub fn design<'a>(&'a self, circuit: &'a Circuit) -> Design<'a> {
        Design {
            root: &self.catalog.root,
            top: &circuit.top,
            parameters: &circuit.parameters,
            user_files: circuit.user_files.as_ref(),
            is_spaced: circuit.placement.is_spaced,
        }
    }

    /// A folder in the cache, which goes when it is dropped.
    pub fn work_folder(&self) -> Result<TempDir> {
        fs::create_dir_all(&self.cache)
            .and_then(|()| TempDir::with_prefix_in("building-", &self.cache))
            .with_context(|| format!("cannot write to the cache {}", self.cache.display()))
    }

    /// Where the figures of the circuit as it is now belong.
    pub fn figures_place(&self, circuit: &Circuit) -> Result<FiguresPlace> {
        self.path_of(circuit, "json").map(FiguresPlace)
    }

    /// Builds the plugin, and caches it if it passes the conformance suite. `step` hears what starts.
    pub fn build(&self, circuit: &Circuit, step: &dyn Fn(&str)) -> Result<PathBuf> {
        let path = self.path_of(circuit, "so")?;
        let tools = Tools::find()?;
        let work = self.work_folder()?;
        let library = tools.compile(&self.catalog, circuit, work.path(), step)?;

        step("running the conformance suite");
        let refused =
            |why: &dyn Display| anyhow!("the model is refused: {why}{}", likely_mistakes(circuit));
        let backend = PluginBackend::load(&library, WATCHDOG).map_err(|why| refused(&why))?;
        for (title, check) in conformance::checks_for(&backend) {
            check(&backend).map_err(|why| refused(&format_args!("{title}: {why}")))?;
        }
        // Whoever finds the name finds a whole file, even after a crash.
        seal::seal(&library)?;
        fs::rename(library, &path)?;
        Ok(path)
    }
}

/// What mostly makes a user's core fail the suite, on lines of their own.
fn likely_mistakes(circuit: &Circuit) -> &'static str {
    match (&circuit.user_files, &circuit.whole_messages) {
        (None, _) => "",
        (Some(_), Some(_)) => {
            "\nIf the core passes its own tests, look at the glue:\n\
             - Reset: rst_i is active high, and many cores have reset_n.\n\
             - Order: block_o and digest_i have their first byte on the left, in the highest bits.\n\
             - Mode: algorithm_o is the place of the algorithm in whole_messages, from 0.\n\
             - Timing: ready_i must fall in the cycle after init_o or next_o, and rise only with the digest.\n\
             - HoldsBlock: set it if the core reads its block after that cycle.\n\
             - Widths: Word is 64 for SHA-512, and StateWords is 5 for SHA-1."
        }
        (Some(_), None) => {
            "\nIf the core passes its own tests, look at the glue:\n\
             - State: each job starts with the state to load. A core that cannot needs whole_messages.\n\
             - Reset: rst_i is active high, and many cores have reset_n.\n\
             - Order: a beat's first byte is in its lowest bits, and the words of a state are big-endian.\n\
             - Handshake: a beat passes only when valid and ready are both high, and the host may stall.\n\
             - Slots: m_tid_o must be the job's s_tid_i, and `slots` at most what the core holds."
        }
    }
}

/// Writes the worked example into a folder. It overwrites nothing.
pub fn write_example(folder: &Path) -> io::Result<()> {
    let mut names = sources::EXAMPLE.files().map(|file| file.path());
    if let Some(taken) = names.find(|name| folder.join(name).symlink_metadata().is_ok()) {
        return Err(io::Error::other(format!(
            "{} exists already",
            taken.display()
        )));
    }
    fs::create_dir_all(folder)?;
    sources::EXAMPLE.extract(folder)
}
