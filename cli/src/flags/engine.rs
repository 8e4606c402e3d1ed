//! From flags to backends and an engine.

use std::{ffi::OsString, num::NonZeroUsize, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, Args, Command, parser::ValueSource};
use hashlane_cpu::{CpuBackend, KERNEL_NAMES, KernelError, OnDemandCpu};
use hashlane_engine::{AUTO, Absence, Config, MissingBackend, OnCallers};
use hashlane_hashes::Backend;
use hashlane_plugin::PluginBackend;

use super::values;
use crate::{
    backend_names::{check_not_reserved, is_reserved, is_variant, kernel_of},
    models::{CacheArgs, Library, Model},
    output::{Usage, warn},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The threads that hash on the CPU [default: one for each core]
    #[arg(long, env = "HASHLANE_WORKERS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,

    #[arg(long, help = format!("The CPU kernel: auto, {}", KERNEL_NAMES.join(", ")), env = "HASHLANE_KERNEL", value_name = "NAME", default_value = "auto", value_parser = values::name)]
    kernel: String,

    /// Also run these variants, such as cpu/avx2 or fpga/basic; a circuit is built on first use
    #[arg(long, env = "HASHLANE_VARIANT", value_name = "NAMES", value_delimiter = ',', value_parser = values::name)]
    variant: Vec<String>,

    #[command(flatten)]
    cache: CacheArgs,

    /// Load a backend from this shared library, or build it from this folder of RTL; repeat it, or separate several with colons
    #[arg(
        long,
        env = "HASHLANE_PLUGIN",
        value_name = "LIBRARY|FOLDER",
        value_delimiter = ':'
    )]
    plugin: Vec<OsString>,

    /// How long a device may go without finishing a job, before it counts as hung
    #[arg(long, env = "HASHLANE_WATCHDOG", value_name = "TIME", default_value = "5s", value_parser = values::duration)]
    watchdog: Duration,

    /// The backends that auto tries, in order [default: those that are not simulated, cpu first]
    #[arg(
        long,
        env = "HASHLANE_ROUTE",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    route: Vec<String>,

    /// Recompute each job of the other backends on the CPU, before it counts
    #[arg(long, env = "HASHLANE_CROSS_CHECK", value_parser = values::switch)]
    cross_check: bool,

    /// The pause before a quarantined backend is retested; it doubles while the retests fail
    #[arg(long, env = "HASHLANE_RETEST_INTERVAL", value_name = "TIME", default_value = "1s", value_parser = values::duration)]
    retest_interval: Duration,
}

impl EngineArgs {
    /// Starts the backends. Each has passed its known-answer test.
    pub fn config(&self) -> Result<Config> {
        self.config_with(None)
    }

    /// As `config`, and also starts `backend` if that is a variant.
    pub fn config_with(&self, backend: Option<&str>) -> Result<Config> {
        self.complete(
            Config::new(vec![Arc::new(start_cpu(&self.kernel)?)]),
            backend,
            true,
        )
    }

    /// For a command whose requests all name `backend`. The simulators start only if those could
    /// reach them, and each of the CPU's kernels only when it is needed.
    pub(super) fn config_for(
        &self,
        backend: Option<&str>,
        workers: NonZeroUsize,
        on_callers: OnCallers,
    ) -> Result<Config> {
        let is_own = |name: &str| [AUTO, CpuBackend::NAME].contains(&name) || is_variant(name);
        if backend.is_none() {
            return self.config();
        }
        let cpu = OnDemandCpu::new(&self.kernel).map_err(refusal)?;
        let needs_models = !backend.is_some_and(is_own) || !self.route.is_empty();
        let config = Config::with_workers(vec![Arc::new(cpu)], workers);
        let mut config = self.complete(config, backend, needs_models)?;
        config.serves_one_command = true;
        // Otherwise more threads would hash than the user has allowed.
        if self.workers.is_none() {
            config.on_callers = on_callers;
        }
        Ok(config)
    }

    /// Adds those of the names that are variants, and builds all that the backends will need.
    pub fn prepare(&mut self, backends: &[String]) -> Result<()> {
        for name in backends {
            self.refuse_bare_variant(name)?;
        }
        self.variant
            .extend(backends.iter().filter(|name| is_variant(name)).cloned());
        let variants = self.variants(None);
        // A misspelt name should not wait for the others' builds.
        for kernel in variants.iter().filter_map(|name| kernel_of(name)) {
            start_cpu(kernel)?;
        }
        self.libraries(&variants).map(drop)
    }

    /// Warns of each engine flag beside `--server`, since a server has an engine of its own. Variables
    /// get no warning, because they may be meant for that server.
    pub fn warn_if_unused(mut matches: &ArgMatches) {
        while let Some((_, inner)) = matches.subcommand() {
            matches = inner;
        }
        let server = matches.try_get_one::<String>("server").ok().flatten();
        let Some(server) = server.filter(|address| !address.is_empty()) else {
            return;
        };
        for flag in Self::augment_args(Command::new("")).get_arguments() {
            if matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine) {
                let name = flag.get_long().unwrap_or_default();
                warn(&format!("--{name} does not reach the server at {server}"));
            }
        }
    }

    /// The variables that give another process these settings.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let seconds = |time: Duration| time.as_secs_f64().to_string().into();
        let mut variables = vec![
            ("HASHLANE_KERNEL", self.kernel.clone().into()),
            ("HASHLANE_PLUGIN", self.plugin.join(":".as_ref())),
            ("HASHLANE_VARIANT", self.variant.join(",").into()),
            (
                "HASHLANE_MODEL_CACHE",
                self.cache.model_cache.clone().unwrap_or_default().into(),
            ),
            ("HASHLANE_WATCHDOG", seconds(self.watchdog)),
            ("HASHLANE_ROUTE", self.route.join(",").into()),
            ("HASHLANE_CROSS_CHECK", self.cross_check.to_string().into()),
            ("HASHLANE_RETEST_INTERVAL", seconds(self.retest_interval)),
        ];
        variables.extend(
            self.workers
                .map(|count| ("HASHLANE_WORKERS", count.to_string().into())),
        );
        variables
    }

    /// `config` has only the CPU so far.
    fn complete(
        &self,
        mut config: Config,
        backend: Option<&str>,
        needs_models: bool,
    ) -> Result<Config> {
        if let Some(name) = backend {
            self.refuse_bare_variant(name)?;
        }
        config.checker = self.cross_check.then(|| config.backends[0].clone());
        config.retest_interval = self.retest_interval;
        let models: [(_, _, fn(_) -> _); 2] = [
            ("fpga", hashlane_fpga::IS_BUILT, hashlane_fpga::start),
            ("hls", hashlane_hls::IS_BUILT, hashlane_hls::start),
        ];
        for (name, is_built, start) in models.into_iter().filter(|_| needs_models) {
            match start(self.watchdog) {
                Ok(model) => config.backends.push(Arc::new(model)),
                Err(reason) => config.missing.push(MissingBackend {
                    name: name.into(),
                    absence: if is_built {
                        Absence::Failed
                    } else {
                        Absence::NotBuilt
                    },
                    reason,
                    simulated: true,
                }),
            }
        }
        let variants = self.variants(backend);
        for name in &variants {
            if let Some(kernel) = kernel_of(name) {
                config
                    .backends
                    .push(Arc::new(start_cpu(kernel)?.renamed(name)));
            }
        }
        for (variant, library) in self.libraries(&variants)? {
            let plugin = match variant {
                Some(name) => library
                    .load(self.watchdog)
                    .map(|plugin| plugin.renamed(&name))
                    .with_context(|| {
                        format!("refused {name}; try `hashlane model build --rebuild {name}`")
                    }),
                None => self
                    .load_plugin(&library, &config)
                    .with_context(|| format!("refused plugin {}", library.path.display())),
            };
            config.backends.push(Arc::new(plugin?));
        }
        if let Some(workers) = self
            .workers
            .and_then(|count| NonZeroUsize::new(count.into()))
        {
            config.workers = workers;
        }
        let route = self.route.iter().map(|name| name.trim());
        config
            .set_route(route.filter(|name| !name.is_empty()))
            .map_err(hashlane_client::Error::from)
            .context("refused --route")?;
        Ok(config)
    }

    /// `basic` surely means `fpga/basic`, unless a plugin could have that name.
    fn refuse_bare_variant(&self, name: &str) -> Result<(), Usage> {
        if is_reserved(name) || is_variant(name) || !self.plugin.is_empty() {
            return Ok(());
        }
        let circuits = self.cache.open().and_then(|models| models.variants());
        let circuits = circuits.into_iter().flatten().map(|(name, _)| name);
        let kernels = KERNEL_NAMES.iter().map(|kernel| format!("cpu/{kernel}"));
        let ending = format!("/{name}");
        match kernels.chain(circuits).find(|full| full.ends_with(&ending)) {
            Some(full) => Err(Usage(format!(
                "unknown backend \"{name}\"; did you mean {full}?"
            ))),
            None => Ok(()),
        }
    }

    /// Those that any flag names, each once.
    fn variants(&self, backend: Option<&str>) -> Vec<String> {
        let routed = self.route.iter().map(|name| name.trim().to_lowercase());
        let others = routed
            .chain(backend.map(String::from))
            .filter(|name| is_variant(name));
        let mut names = Vec::new();
        for name in self.variant.iter().cloned().chain(others) {
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The plugins of the circuits among `variants`, each with its name, and then those of
    /// `--plugin`. What the cache lacks is built, once every name has been checked.
    fn libraries(&self, variants: &[String]) -> Result<Vec<(Option<String>, Library)>> {
        let circuits: Vec<_> = variants
            .iter()
            .filter(|name| kernel_of(name).is_none())
            .collect();
        // Empty parts are what `HASHLANE_PLUGIN=$HASHLANE_PLUGIN:more.so` leaves.
        let paths = self.plugin.iter().filter(|path| !path.is_empty());
        let mut plugins: Vec<_> = paths.map(|path| (None, Library::at(path.into()))).collect();
        if circuits.is_empty() && !plugins.iter().any(|(_, library)| library.path.is_dir()) {
            return Ok(plugins);
        }
        let models = self.cache.open()?;
        let found = circuits
            .into_iter()
            .map(|name| Ok((name, Model::variant(&models, name)?)));
        let found = found.collect::<Result<Vec<_>>>()?;
        for (_, library) in plugins
            .iter_mut()
            .filter(|(_, library)| library.path.is_dir())
        {
            *library = Model::in_folder(&models, &library.path)?.library(&models)?;
        }
        let built = found
            .into_iter()
            .map(|(name, model)| Ok((Some(name.clone()), model.library(&models)?)));
        built.chain(plugins.into_iter().map(Ok)).collect()
    }

    fn load_plugin(&self, library: &Library, config: &Config) -> Result<PluginBackend> {
        let plugin = library.load(self.watchdog)?;
        let name = plugin.info().name.as_str();
        check_not_reserved(name)?;
        let is_taken = config
            .backends
            .iter()
            .any(|other| other.info().name == name);
        ensure!(!is_taken, "another plugin already has the name {name}");
        Ok(plugin)
    }
}

fn start_cpu(kernel: &str) -> Result<CpuBackend> {
    CpuBackend::new(kernel).map_err(refusal)
}

fn refusal(error: KernelError) -> anyhow::Error {
    match error {
        KernelError::Unknown(_) => Usage(error.to_string()).into(),
        _ => error.into(),
    }
}
