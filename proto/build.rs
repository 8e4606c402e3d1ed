//! Generates the messages and the client. protox parses the schema, so no protoc is needed.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=hashlane");
    let descriptors = protox::compile(["hashlane/v1/hash_service.proto"], ["."])?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .bytes(".")
        .btree_map(".")
        // The schema's comments are laid out as plain text, which rustdoc would run as code.
        .disable_comments(["hashlane.v1.HashService"])
        .build_server(false)
        .compile_fds(descriptors)?;
    Ok(())
}
