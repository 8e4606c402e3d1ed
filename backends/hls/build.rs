//! Verilates the generated cores.

fn main() -> anyhow::Result<()> {
    hashlane_verilate::build("hls", &[("sha512", "hls-1"), ("sha256", "sha256-hls")])
}
