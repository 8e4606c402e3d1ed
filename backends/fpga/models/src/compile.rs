//! From a circuit to a shared library, with the machine's Verilator and C++ compiler.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    slice, thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use hashlane_verilate::{CXX_FLAGS, Catalog, Circuit, CircuitSet, MODEL_FLAGS, Verilator};

/// Of a compiler's complaints, the first say what is wrong.
const SHOWN_LINES: usize = 20;
/// A user's RTL must neither end the process nor write to its standard output.
const DEFINES: [&str; 4] = [
    "-DVL_USER_FATAL",
    "-DVL_USER_FINISH",
    "-DVL_USER_STOP",
    "-DVL_PRINTF(...)=fprintf(stderr, __VA_ARGS__)",
];

pub(crate) struct Tools {
    verilator: Verilator,
    compiler: OsString,
}

impl Tools {
    pub fn find() -> Result<Self> {
        let verilator = Verilator::find().map_err(|_| {
            anyhow!("it needs Verilator 5 on PATH; install it, as with `apt install verilator`")
        })?;
        let compiler = env::var_os("CXX").filter(|name| !name.is_empty());
        let compiler = compiler.unwrap_or_else(|| "c++".into());
        run(Command::new(&compiler).arg("--version")).map_err(|_| {
            anyhow!(
                "it needs a C++ compiler, and {} does not run; install one, as with \
                 `apt install g++`, or name it in CXX",
                compiler.display()
            )
        })?;
        Ok(Self {
            verilator,
            compiler,
        })
    }

    /// Works in `folder`, and gives the library's path there.
    pub fn compile(
        &self,
        catalog: &Catalog,
        circuit: &Circuit,
        folder: &Path,
        step: &dyn Fn(&str),
    ) -> Result<PathBuf> {
        step("running Verilator");
        let backend = CircuitSet {
            name: &circuit.name,
            symbol: "hashlane_plugin_entry",
            circuits: slice::from_ref(circuit),
        };
        let generated = backend.generate(catalog, &self.verilator, folder)?;
        let compiler = || {
            let mut command = Command::new(&self.compiler);
            command.current_dir(folder).args(CXX_FLAGS).args(DEFINES);
            command.args(["-w", "-fPIC", "-pthread", "-fvisibility=hidden"]);
            for include in &generated.includes {
                command.arg("-I").arg(include);
            }
            command
        };
        step("compiling");
        thread::scope(|scope| {
            let runtime = scope.spawn(|| run(compiler().arg("-c").args(&generated.runtime)));
            run(compiler().args(MODEL_FLAGS).arg("-c").arg(&generated.model))?;
            runtime.join().expect("it does not panic")
        })?;
        let sources = generated.runtime.iter().chain([&generated.model]);
        let objects =
            sources.filter_map(|source| Some(source.with_extension("o").file_name()?.to_owned()));
        let library = folder.join("model.so");
        run(compiler()
            .args(["-shared", "-o"])
            .arg(&library)
            .args(objects))?;
        Ok(library)
    }
}

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {name}"))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    let complaints: Vec<_> = complaints.lines().take(SHOWN_LINES).collect();
    ensure!(
        output.status.success(),
        "{name} failed:\n{}",
        complaints.join("\n")
    );
    Ok(())
}
