//! Links a backend into a crate, from its build script.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::{
    catalog::Catalog,
    circuit::{CHIP, Circuit, Projection},
    generate::{CXX_FLAGS, CircuitSet, MODEL_FLAGS, Verilator},
};

/// Set by `make` and in images, where a missing backend is an error.
const REQUIRED: &str = "HASHLANE_REQUIRE_SIMULATORS";
const WATCHED: [&str; 7] = [
    "fpga/formats.json",
    "fpga/rtl",
    "fpga/synthesis.json",
    "fpga/variants.json",
    "fpga/verilate/cpp",
    "hls/rtl",
    "plugin/include",
];
/// The backends link one copy of Verilator's runtime, so neither may be rebuilt alone.
const WATCHED_VARIABLES: [&str; 3] = ["HASHLANE_FPGA_VARIANT", "PATH", "VERILATOR_ROOT"];

/// Builds the backend `name` from pairs of an algorithm and its variant, with SHA-512's first. It
/// leaves `entry.rs` in `OUT_DIR`, whose `ENTRY` is the plugin's entry point or why there is none.
pub fn build(name: &str, variants: &[(&str, &str)]) -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Found when the script runs, since cargo may reuse this crate's build in another checkout.
    let backends = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    WATCHED.iter().for_each(|path| watch(&backends.join(path)));
    for variable in WATCHED_VARIABLES {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let catalog = Catalog::open(&backends, &["fpga"])?;
    let circuits = variants
        .iter()
        .map(|(algorithm, variant)| choose(&catalog, algorithm, variant))
        .collect::<Result<Vec<_>>>()?;
    let symbol = format!("hashlane_{name}_entry");
    let backend = CircuitSet {
        name,
        symbol: &symbol,
        circuits: &circuits,
    };
    let entry = match Verilator::find() {
        Ok(verilator) => {
            watch_installation(&verilator);
            link(&backend, &catalog, &verilator, &out)?;
            format!(
                "unsafe extern \"C\" {{ fn {symbol}() -> *const hashlane_plugin::PluginTable; }}
                 const ENTRY: Result<hashlane_plugin::EntryFunction, &str> = Ok({symbol});"
            )
        }
        Err(reason) if env::var_os(REQUIRED).is_some() => bail!("no {name} backend: {reason}"),
        Err(reason) => {
            println!("cargo::warning=building without the {name} backend: {reason}");
            // A path that never exists, so that every build looks for Verilator again.
            watch(&out.join("verilator-is-missing"));
            let reason = format!("when hashlane was built, {reason}");
            format!("const ENTRY: Result<hashlane_plugin::EntryFunction, &str> = Err({reason:?});")
        }
    };
    Ok(fs::write(
        out.join("entry.rs"),
        entry + &with_figures(&circuits),
    )?)
}

/// The code of a function that adds the figures which the plugin header has no place for.
fn with_figures(circuits: &[Circuit]) -> String {
    let mut calls = String::new();
    for circuit in circuits {
        let Projection {
            clock_hz,
            area_luts,
            flip_flops,
            ..
        } = circuit.projected;
        let chip = (area_luts > 0).then_some(CHIP);
        for family in circuit.family_names() {
            calls += &format!(
                "backend.set_figures({family:?}, &hashlane_plugin::CircuitFigures {{
                     clock_hz: {clock_hz:?}, area_luts: {area_luts}, flip_flops: {flip_flops}, chip: {chip:?}
                 }});"
            );
        }
    }
    format!("fn with_figures(mut backend: PluginBackend) -> PluginBackend {{ {calls} backend }}")
}

fn choose(catalog: &Catalog, algorithm: &str, name: &str) -> Result<Circuit> {
    let mut circuits = catalog.variants()?;
    circuits.retain(|circuit| circuit.algorithm == algorithm);
    let choices: Vec<_> = circuits
        .iter()
        .map(|circuit| circuit.name.clone())
        .collect();
    circuits
        .into_iter()
        .find(|circuit| circuit.name == name)
        .with_context(|| {
            let choices = choices.join(", ");
            format!("there is no {algorithm} variant {name:?}; choose from {choices}")
        })
}

fn link(
    backend: &CircuitSet<'_>,
    catalog: &Catalog,
    verilator: &Verilator,
    out: &Path,
) -> Result<()> {
    let generated = backend.generate(catalog, verilator, out)?;
    let mut compiler = cc::Build::new();
    compiler
        .cpp(true)
        .cpp_link_stdlib(None)
        .flags(CXX_FLAGS)
        .warnings(false)
        .debug(false)
        .includes(&generated.includes);
    compiler
        .clone()
        .flags(MODEL_FLAGS)
        .file(&generated.model)
        .try_compile(&format!("V{}", backend.name))?;
    compiler
        .opt_level(0)
        .files(&generated.runtime)
        .try_compile("verilated")?;
    link_standard_library(&compiler)
}

/// Loading the shared one takes a fifth of a small command's time. Some systems have no other.
fn link_standard_library(compiler: &cc::Build) -> Result<()> {
    let mut ask = compiler.try_get_compiler()?.to_command();
    let archive = ask.arg("-print-file-name=libstdc++.a").output()?.stdout;
    match archive.starts_with(b"/") {
        true => println!("cargo::rustc-link-lib=static:-bundle=stdc++"),
        false => println!("cargo::rustc-link-lib=stdc++"),
    }
    Ok(())
}

fn watch_installation(verilator: &Verilator) {
    // An upgrade may bring files with old dates, but it always gives their folder a new one.
    watch(&verilator.include);
    // If the program is removed, the same `PATH` may lead to another.
    let path = env::var_os("PATH").unwrap_or_default();
    let mut programs = env::split_paths(&path).map(|folder| folder.join("verilator"));
    if let Some(program) = programs.find(|program| program.is_file()) {
        watch(&program);
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
