//! The `sign` route of Vault's transit engine. The parameters are the request's fields.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::{Algorithm, Quoted};

use crate::scheme::{Prehash, Scheme, SchemeInput};

pub(super) const SCHEME: Scheme = Scheme {
    name: "vault",
    algorithms: &[
        Algorithm::SHA512,
        Algorithm::SHA384,
        Algorithm::SHA256,
        Algorithm::SHA224,
    ],
    options: &["signing_algorithm"],
    encode,
    ..Scheme::BASE
};

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let prehash = Prehash::of(input.digest)
        .with("input", BASE64_STANDARD.encode(input.digest))
        .with("prehashed", true)
        .with(
            "hash_algorithm",
            format!("sha2-{}", input.algorithm.digest_bits()),
        );
    match input
        .options
        .signing_algorithm
        .to_ascii_lowercase()
        .as_str()
    {
        // PSS is the default for RSA keys, and its own salt is the longest. Other keys ignore this.
        "" => Ok(prehash.with("salt_length", "hash")),
        "pss" => Ok(prehash
            .with("signature_algorithm", "pss")
            .with("salt_length", "hash")),
        "pkcs1v15" => Ok(prehash.with("signature_algorithm", "pkcs1v15")),
        other => Err(format!(
            "has no signing_algorithm {}; choose pss, pkcs1v15",
            Quoted(other)
        )),
    }
}
