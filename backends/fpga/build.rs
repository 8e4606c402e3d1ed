//! Verilates the core.

fn main() -> anyhow::Result<()> {
    hashlane_verilate::build("fpga", "interleaved")
}
