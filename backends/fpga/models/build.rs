//! The compiler notices a change to a file that the crate carries, but not a new file.

fn main() {
    for folder in [
        "../rtl",
        "../example",
        "../verilate/cpp",
        "../../hls/rtl",
        "../../candidates/rtl",
    ] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
