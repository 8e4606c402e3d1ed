//! Generates tonic's own server code, for the plain server.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../proto/hashlane");
    let descriptors = protox::compile(["hashlane/v1/hash_service.proto"], ["../proto"])?;
    tonic_prost_build::configure()
        .extern_path(".hashlane.v1", "::hashlane_proto::v1")
        .disable_comments(["hashlane.v1.HashService"])
        .build_client(false)
        .generate_default_stubs(true)
        .compile_fds(descriptors)?;
    Ok(())
}
