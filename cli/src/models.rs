//! From a variant's name, or a folder of RTL, to a plugin that is built and checked.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use hashlane_hashes::Quoted;
use hashlane_models::{Cached, Circuit, DESCRIPTION_FILE, Models};
use hashlane_plugin::{CircuitFigures, PluginBackend};

use crate::{
    backend_names::{check_not_reserved, is_reserved},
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
    pub label: String,
    pub circuit: Circuit,
}

/// A library to load, and what is known of its circuit if it is a model.
pub struct Library {
    pub path: PathBuf,
    figures: Option<(Vec<String>, CircuitFigures)>,
}

impl Library {
    pub fn at(path: PathBuf) -> Self {
        Self {
            path,
            figures: None,
        }
    }

    pub fn load(&self, watchdog: Duration) -> Result<PluginBackend> {
        let mut plugin = PluginBackend::load(&self.path, watchdog)?;
        if let Some((families, figures)) = &self.figures {
            families
                .iter()
                .for_each(|family| plugin.set_figures(family, figures));
        }
        Ok(plugin)
    }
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

    /// A variant's name, or a folder.
    pub fn named(models: &Models, path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().trim().to_lowercase();
        let is_ours = name
            .rsplit_once('/')
            .is_some_and(|(backend, _)| is_reserved(backend));
        match !path.is_dir() && (is_ours || !name.contains('/')) {
            true => Self::variant(models, &name),
            false => Self::in_folder(models, path),
        }
    }

    /// It is built only if the cache has no intact one.
    pub fn library(&self, models: &Models) -> Result<Library> {
        let path = match models.cached(&self.circuit)? {
            Cached::Intact(path) => path,
            Cached::Damaged(path) => {
                let built = self.build(models);
                built.with_context(|| format!("the cached model {} is damaged", path.display()))?
            }
            Cached::Absent => self.build(models)?,
        };
        let families = self.circuit.family_names().map(String::from).collect();
        Ok(Library {
            path,
            figures: Some((families, models.figures(&self.circuit)?)),
        })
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
