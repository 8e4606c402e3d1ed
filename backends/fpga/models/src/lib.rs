//! Builds one of our variants, or a folder of a user's RTL, into a plugin, and keeps it in a cache.

mod compile;
mod key;
mod sources;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use hashlane_hashes::{Algorithm, conformance};
use hashlane_plugin::PluginBackend;
use hashlane_verilate::Catalog;
pub use hashlane_verilate::{Circuit, DESCRIPTION_FILE};
use tempfile::TempDir;

use crate::compile::Tools;

/// Each job of the conformance suite takes a model milliseconds, even on a busy machine.
const WATCHDOG: Duration = Duration::from_secs(10);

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

    /// Where the cache has a circuit's plugin, or will have it.
    pub fn path_of(&self, circuit: &Circuit) -> Result<PathBuf> {
        Ok(self.cache.join(key::of(circuit)?).with_extension("so"))
    }

    /// Builds the plugin, and caches it if it passes the conformance suite. `step` hears what starts.
    pub fn build(&self, circuit: &Circuit, step: &dyn Fn(&str)) -> Result<PathBuf> {
        let path = self.path_of(circuit)?;
        let tools = Tools::find()?;
        let work = fs::create_dir_all(&self.cache)
            .and_then(|()| TempDir::with_prefix_in("building-", &self.cache))
            .with_context(|| format!("cannot write to the cache {}", self.cache.display()))?;
        let library = tools.compile(&self.catalog, circuit, work.path(), step)?;

        step("running the conformance suite");
        let backend = PluginBackend::load(&library, WATCHDOG).context("the model is refused")?;
        for (title, check) in conformance::checks_for(&backend) {
            check(&backend).map_err(|why| anyhow!("the model is refused: {title}: {why}"))?;
        }
        // Whoever finds the name finds a whole file, even after a crash.
        File::open(&library)?.sync_all()?;
        fs::rename(library, &path)?;
        Ok(path)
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
