//! Verilates the cores.

use std::env;

/// The name in `variants.json` of the SHA-512 core to serve.
const CHOICE: &str = "HASHLANE_FPGA_VARIANT";

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-env-changed={CHOICE}");
    let chosen = env::var(CHOICE).unwrap_or_default().trim().to_lowercase();
    let sha512 = if chosen.is_empty() {
        "interleaved"
    } else {
        &chosen
    };
    let variants = [
        ("sha512", sha512),
        ("sha256", "sha256-folded"),
        ("keccak", "keccak"),
    ];
    hashlane_verilate::build("fpga", &variants)
}
