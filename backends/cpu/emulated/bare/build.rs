//! Links for a machine with no loader and no C library.

fn main() {
    let script = concat!("-T", env!("CARGO_MANIFEST_DIR"), "/link.ld");
    for argument in ["-nostdlib", "-static", "-no-pie", "-Wl,-z,norelro", script] {
        println!("cargo::rustc-link-arg={argument}");
    }
    println!("cargo::rerun-if-changed=link.ld");
}
