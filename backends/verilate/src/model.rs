//! Runs Verilator and the C++ compiler.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{backends, circuit::Circuit, watch};

const RTL_FOLDERS: [&str; 2] = ["fpga/rtl", "hls/rtl"];

pub(crate) struct Verilator {
    include: PathBuf,
}

impl Verilator {
    pub fn find() -> Result<Self, String> {
        let ask = |arguments: &[&str]| {
            let output = Command::new("verilator").args(arguments).output().ok();
            let output = output.filter(|output| output.status.success());
            let output = output.ok_or("Verilator was not installed")?;
            Ok::<_, String>(String::from_utf8_lossy(&output.stdout).trim().to_string())
        };
        let version = ask(&["--version"])?;
        if version.starts_with("Verilator 4") {
            return Err(format!("only {version} was installed, and 5 is needed"));
        }
        let include = Path::new(&ask(&["--getenv", "VERILATOR_ROOT"])?).join("include");
        Ok(Self { include })
    }

    /// Links the model into the crate, and returns the name of its entry point.
    pub fn compile(&self, name: &str, circuit: &Circuit, out: &Path) -> Result<String> {
        let (class, symbol) = (format!("V{name}"), format!("hashlane_{name}_entry"));
        let folder = out.join("model");
        // Files of an earlier variant would be compiled too.
        let _ = fs::remove_dir_all(&folder);
        verilate(circuit, &class, &folder)?;
        let shortcut = shortcut(&class, &folder).unwrap_or_default();
        let facts = format!(
            "#include \"{class}.h\"
             #define ENTRY {symbol}
             {shortcut}
             using Model = {class};
             constexpr const char *Name = {name:?}, *Kernel = {:?};
             constexpr unsigned Slots = {};
             constexpr double ProjectedBytesPerSecond = {}, ProjectedClockHz = {};",
            circuit.title,
            circuit.slots,
            circuit.projected.bytes_per_second,
            circuit.projected.clock_hz,
        );
        fs::write(folder.join("circuit.h"), facts)?;

        // One translation unit, so that the model's clock cycle is inlined into the driver's loop.
        let mut files: Vec<_> = (fs::read_dir(&folder)?.flatten().map(|entry| entry.path()))
            .filter(|path| path.extension().is_some_and(|extension| extension == "cpp"))
            .collect();
        files.sort();
        files.push(backends().join("verilate/cpp/plugin.cpp"));
        let unit: Vec<_> = (files.iter().map(|file| format!("#include {file:?}\n"))).collect();
        fs::write(out.join("model.cpp"), unit.concat())?;

        let mut compiler = cc::Build::new();
        (compiler.cpp(true).std("c++17").warnings(false).debug(false))
            .includes([&self.include, &self.include.join("vltstd"), &folder])
            .include(backends().join("plugin/include"));
        // Gathering registers into vectors costs the model more than it saves.
        let mut model = compiler.clone();
        model
            .opt_level(2)
            .flags(["-fno-tree-vectorize", "-fvisibility=hidden"]);
        model.file(out.join("model.cpp")).try_compile(&class)?;
        let runtime = ["verilated.cpp", "verilated_threads.cpp"];
        (compiler
            .opt_level(0)
            .files(runtime.map(|file| self.include.join(file))))
        .try_compile("verilated")?;
        Ok(symbol)
    }
}

/// The two internal names that let the driver run a cycle in one evaluation, if this version of
/// Verilator has them.
fn shortcut(class: &str, folder: &Path) -> Option<String> {
    let read = |name: String| fs::read_to_string(folder.join(name)).ok();
    let eval = format!("{class}___024root___eval");
    let members = read(format!("{class}___024root.h"))?;
    let clock =
        (members.split([' ', ';'])).find(|name| name.contains("prev") && name.contains("clk_i"))?;
    (read(format!("{class}.cpp"))?.contains(&format!(" {eval}(")))
        .then(|| format!("#define EVAL {eval}\n#define PREVIOUS_CLOCK {clock}"))
}

fn verilate(circuit: &Circuit, class: &str, folder: &Path) -> Result<()> {
    let mut command = Command::new("verilator");
    command.args(["--cc", "-O3", "--x-assign", "fast", "--x-initial", "fast"]);
    // Lint is the tests' business: a newer Verilator's new warning must not break an install.
    command.args(["-Wno-fatal", "-DSYNTHESIS", "--prefix", class, "--Mdir"]);
    command.arg(folder);
    for rtl in RTL_FOLDERS.map(|rtl| backends().join(rtl)) {
        watch(&rtl);
        command.arg("-y").arg(rtl);
    }
    command.args((circuit.parameters.iter()).map(|(name, value)| format!("-G{name}={value}")));
    let output = command.arg(format!("{}.sv", circuit.top)).output()?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "Verilator failed:\n{complaints}");
    Ok(())
}
