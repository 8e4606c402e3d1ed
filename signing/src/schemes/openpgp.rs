//! A detached version 4 signature of a binary document, as in RFC 9580.

use hashlane_hashes::Algorithm;
use hashlane_types::Affixes;

use crate::{
    der, keys,
    options::SignerOptions,
    scheme::{KeyKind, Prehash, Prepared, Scheme, SchemeInput},
};

pub(super) const SCHEME: Scheme = Scheme {
    name: "openpgp",
    algorithms: &[Algorithm::SHA512, Algorithm::SHA384, Algorithm::SHA256],
    options: &["public_key", "key_id", "creation_time"],
    prepare,
    encode,
    ..Scheme::BASE
};

fn prepare(algorithm: Algorithm, options: &SignerOptions) -> Result<Prepared, String> {
    let time = options.creation_time_or_now();
    let signer = keys::read(&options.public_key)?.openpgp(&options.key_id, time)?;
    let trailer = signer.trailer(algorithm, time)?;
    Ok(Prepared {
        affixes: Affixes::new(&[], &trailer).map_err(|error| error.to_string())?,
        key: signer.key.kind(),
        parameters: vec![
            ("fingerprint", signer.fingerprint()),
            ("creation_time", time.to_string()),
            ("trailer_hex", hex::encode(trailer)),
        ],
    })
}

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let algorithm = input.algorithm;
    let digest = input.digest;
    Ok(match input.key.expect("only such keys are prepared") {
        KeyKind::Rsa => Prehash::of(der::digest_info(algorithm, digest))
            .with("mechanism", "CKM_RSA_PKCS")
            .with("rsa_padding_mode", "pkcs1"),
        // Verifiers refuse a hash that is shorter than the curve, unless it is the longest.
        KeyKind::Ecdsa { order_bytes } => match digest.get(..order_bytes.min(64)) {
            Some(cut) => Prehash::of(cut).with("mechanism", "CKM_ECDSA"),
            None => {
                return Err(format!(
                    "cannot use {algorithm} with this curve; choose a hash that is as long, such as sha512"
                ));
            }
        },
        KeyKind::Ed25519 => Prehash::of(digest).with("mechanism", "CKM_EDDSA"),
    })
}
