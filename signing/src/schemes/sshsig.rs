//! The blob that OpenSSH's PROTOCOL.sshsig has a key sign. The parameters go in the signature file.

use hashlane_hashes::Algorithm;

#[cfg(feature = "keys")]
use crate::{keys, options::SignerOptions, scheme::Prepared};
use crate::{
    options::at_most,
    scheme::{Prehash, Scheme, SchemeInput},
};

pub(super) const SCHEME: Scheme = Scheme {
    name: "sshsig",
    algorithms: &[Algorithm::SHA512, Algorithm::SHA256],
    options: &[
        "namespace",
        #[cfg(feature = "keys")]
        "public_key",
    ],
    #[cfg(feature = "keys")]
    prepare,
    encode,
    ..Scheme::BASE
};

/// The key dictates what the signer hashes the blob with.
#[cfg(feature = "keys")]
fn prepare(_: Algorithm, options: &SignerOptions) -> Result<Prepared, String> {
    let mut prepared = Prepared::default();
    if !options.public_key.is_empty() {
        let key = keys::read(&options.public_key)?.ssh()?;
        prepared.parameters.push(("fingerprint", key.fingerprint()));
        prepared.parameters.extend(
            key.hashes()
                .first()
                .map(|hash| ("digest", hash.to_string())),
        );
    }
    Ok(prepared)
}

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let namespace = match input.options.namespace.as_str() {
        "" => "file",
        given if given.contains('\0') => return Err("takes no NUL in its namespace".into()),
        given => given,
    };
    let reserved = b"";
    let hash = input.algorithm.to_string();
    let mut blob = b"SSHSIG".to_vec();
    let checked = at_most(1024, "namespace", namespace.as_bytes())?;
    for string in [checked, reserved, hash.as_bytes(), input.digest] {
        blob.extend((string.len() as u32).to_be_bytes());
        blob.extend(string);
    }
    Ok(Prehash::of(blob)
        .with("namespace", namespace)
        .with("hash_algorithm", hash))
}
