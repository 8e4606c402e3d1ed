//! From a variant's name, or a folder of RTL, to a plugin that is built and checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hashlane_hashes::Quoted;
use hashlane_models::{Circuit, DESCRIPTION_FILE, Models};

use crate::{
    backend_names::check_not_reserved,
    output::{Usage, remark},
    progress, small_file,
};

const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
const STEPS: u64 = 3;

#[derive(clap::Args)]
pub struct CacheArgs {
    /// Where built models are kept [default: hashlane/models in the user's cache folder]
    #[arg(long, env = "HASHLANE_MODEL_CACHE", value_name = "FOLDER")]
    pub model_cache: Option<PathBuf>,
}

impl CacheArgs {
    pub fn open(&self) -> Result<Models> {
        let default = || Some(dirs::cache_dir()?.join("hashlane/models"));
        let cache = self.model_cache.clone().or_else(default);
        Models::open(&cache.context("there is no cache folder; name one with --model-cache")?)
    }
}

/// A circuit, and what to call it in messages.
pub struct Model {
    label: String,
    circuit: Circuit,
}

impl Model {
    /// `name` is that of a backend, such as `fpga/basic`.
    pub fn variant(models: &Models, name: &str) -> Result<Self> {
        let variants = models.variants()?;
        let choices: Vec<_> = variants.iter().map(|(name, _)| name.clone()).collect();
        let (label, circuit) = variants
            .into_iter()
            .find(|(known, _)| known == name)
            .ok_or_else(|| {
                Usage(format!(
                    "unknown circuit {}; choose {}",
                    Quoted(name),
                    choices.join(", ")
                ))
            })?;
        Ok(Self { label, circuit })
    }

    pub fn in_folder(models: &Models, folder: &Path) -> Result<Self> {
        let path = folder.join(DESCRIPTION_FILE);
        let description = small_file::read_text(&path, MAX_DESCRIPTION_BYTES)?;
        let circuit = models
            .user_circuit(folder, &description)
            .with_context(|| path.display().to_string())?;
        check_not_reserved(&circuit.name)?;
        let label = circuit.name.clone();
        Ok(Self { label, circuit })
    }

    /// The plugin's path. It is built only if the cache lacks it.
    pub fn plugin(&self, models: &Models) -> Result<PathBuf> {
        match models.path_of(&self.circuit)? {
            cached if cached.is_file() => Ok(cached),
            _ => self.build(models),
        }
    }

    pub fn build(&self, models: &Models) -> Result<PathBuf> {
        let label = &self.label;
        // A server's standard error is its log, in a format that its operator chose.
        match tracing::dispatcher::has_been_set() {
            true => tracing::info!(model = %label, "building"),
            false => remark(format_args!("building {label}")),
        }
        let bar = progress::steps();
        bar.set_length(STEPS);
        let step = |activity: &str| {
            if !bar.message().is_empty() {
                bar.inc(1);
            }
            bar.set_message(activity.to_string());
        };
        progress::keep_ticking(&bar);
        models
            .build(&self.circuit, &step)
            .with_context(|| format!("cannot build {label}"))
    }
}
