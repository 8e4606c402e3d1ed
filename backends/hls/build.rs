//! Verilates the generated core.

fn main() -> anyhow::Result<()> {
    hashlane_verilate::build("hls", "hls-1", None)
}
