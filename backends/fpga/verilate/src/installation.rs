//! Finds the Verilator on `PATH`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

/// An installation of version 5 or later.
pub struct Verilator {
    /// The folder with its headers and runtime.
    pub(crate) include: PathBuf,
}

impl Verilator {
    /// The error says why there is none.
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
