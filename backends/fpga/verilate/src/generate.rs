//! Finds and runs Verilator, and gathers what a C++ compiler must then compile.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{catalog::Catalog, circuit::Circuit, description};

/// For every file.
pub const CXX_FLAGS: [&str; 1] = ["-std=c++17"];
/// For [`Generated::model`]. Gathering registers into vectors costs it more than it saves.
pub const MODEL_FLAGS: [&str; 3] = ["-O2", "-fno-tree-vectorize", "-fvisibility=hidden"];
/// Where a catalog has its modules.
pub const RTL_FOLDERS: [&str; 3] = ["fpga/rtl", "hls/rtl", "candidates/rtl"];

/// Circuits that make one device.
pub struct CircuitSet<'a> {
    /// What requests call it.
    pub name: &'a str,
    /// The name of its entry function.
    pub symbol: &'a str,
    /// Each has another format.
    pub circuits: &'a [Circuit],
}

/// The C++ of a backend.
pub struct Generated {
    /// The models and their driver.
    pub model: PathBuf,
    /// Verilator's own files, whose speed does not matter.
    pub runtime: [PathBuf; 2],
    /// The folders with their headers.
    pub includes: [PathBuf; 5],
}

impl CircuitSet<'_> {
    /// Writes it into the folder `out`.
    pub fn generate(
        &self,
        catalog: &Catalog,
        verilator: &Verilator,
        out: &Path,
    ) -> Result<Generated> {
        let folder = out.join("model");
        // Files of an earlier variant would be compiled too.
        let _ = fs::remove_dir_all(&folder);
        let mut header = description::of_backend(self.name, self.symbol, self.circuits);
        for circuit in self.circuits {
            let class = format!("V{}_{}", self.symbol, circuit.algorithm);
            verilate(catalog, circuit, &class, &folder)?;
            header += &description::of_model(circuit, &class, &folder)?;
        }
        fs::write(folder.join("circuit.h"), header)?;

        // One translation unit, so that a model's clock cycle is inlined into the driver's loop.
        let mut files: Vec<_> = fs::read_dir(&folder)?
            .flatten()
            .map(|entry| entry.file_name())
            .filter(|name| {
                Path::new(name)
                    .extension()
                    .is_some_and(|extension| extension == "cpp")
            })
            .collect();
        files.sort();
        files.push("plugin.cpp".into());
        // A model's precompiled header refuses to follow another's. We precompile neither.
        let unit: Vec<_> = files
            .iter()
            .map(|file| format!("#undef VL_PCH_INCLUDED\n#include {file:?}\n"))
            .collect();
        let model = folder.join("all.cc");
        fs::write(&model, unit.concat())?;
        let include = &verilator.include;
        Ok(Generated {
            model,
            runtime: ["verilated.cpp", "verilated_threads.cpp"].map(|file| include.join(file)),
            includes: [
                folder,
                include.clone(),
                include.join("vltstd"),
                catalog.root.join("fpga/verilate/cpp"),
                catalog.root.join("plugin/include"),
            ],
        })
    }
}

fn verilate(catalog: &Catalog, circuit: &Circuit, class: &str, folder: &Path) -> Result<()> {
    let mut command = Command::new("verilator");
    command.args(["--cc", "-O3", "--x-assign", "fast", "--x-initial", "fast"]);
    // Lint is the tests' business: a newer Verilator's new warning must not break an install.
    command.args([
        "-Wno-fatal",
        "-Wno-lint",
        "-Wno-style",
        "-DSYNTHESIS",
        "--no-timing",
    ]);
    command.args(["--top-module", &circuit.top, "--prefix", class, "--Mdir"]);
    command.arg(folder);
    // The user's modules come first, in case one has the name of one of ours.
    let user_folder = circuit.user_files.iter().map(|files| files.folder.clone());
    for rtl in user_folder.chain(RTL_FOLDERS.map(|rtl| catalog.root.join(rtl))) {
        command.arg("-y").arg(rtl);
    }
    command.args(
        circuit
            .parameters
            .iter()
            .map(|(name, value)| format!("-G{name}={value}")),
    );
    match &circuit.user_files {
        Some(files) if !files.listed.is_empty() => command.args(&files.listed),
        // It tries each extension, in each of the folders.
        _ => command.arg(&circuit.top),
    };
    let output = command.output()?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "Verilator failed:\n{}",
        complaints.trim_end()
    );
    Ok(())
}

/// An installation of version 5 or later.
pub struct Verilator {
    /// The folder with its headers and runtime.
    pub(crate) include: PathBuf,
}

impl Verilator {
    /// Looks on `PATH`. The error says why there is none.
    pub fn find() -> Result<Self, String> {
        let version = ask(&["--version"])?;
        if version.starts_with("Verilator 4") {
            return Err(format!("only {version} was installed, and 5 is needed"));
        }
        let include = Path::new(&ask(&["--getenv", "VERILATOR_ROOT"])?).join("include");
        Ok(Self { include })
    }
}

fn ask(arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("verilator").args(arguments).output().ok();
    let output = output.filter(|output| output.status.success());
    let output = output.ok_or("Verilator was not installed")?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_string())
}
