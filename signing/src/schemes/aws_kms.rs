//! AWS KMS `Sign`. The signer's input is its `Message`.

use hashlane_hashes::Algorithm;

use super::key_service::{self, NamedAlgorithm};
use crate::scheme::{Prehash, Scheme, SchemeInput};

pub(super) const SCHEME: Scheme = Scheme {
    name: "aws-kms",
    algorithms: &[Algorithm::SHA512, Algorithm::SHA384, Algorithm::SHA256],
    options: &["signing_algorithm"],
    implied: |options| key_service::hash_of(NAMES, &options.signing_algorithm),
    advice: key_service::advice,
    encode,
    ..Scheme::BASE
};

const NAMES: &[NamedAlgorithm] = &[
    ("RSASSA_PSS_SHA_256", Algorithm::SHA256),
    ("RSASSA_PSS_SHA_384", Algorithm::SHA384),
    ("RSASSA_PSS_SHA_512", Algorithm::SHA512),
    ("RSASSA_PKCS1_V1_5_SHA_256", Algorithm::SHA256),
    ("RSASSA_PKCS1_V1_5_SHA_384", Algorithm::SHA384),
    ("RSASSA_PKCS1_V1_5_SHA_512", Algorithm::SHA512),
    ("ECDSA_SHA_256", Algorithm::SHA256),
    ("ECDSA_SHA_384", Algorithm::SHA384),
    ("ECDSA_SHA_512", Algorithm::SHA512),
    ("ED25519_PH_SHA_512", Algorithm::SHA512),
];

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let prehash = Prehash::of(input.digest).with("MessageType", "DIGEST");
    Ok(match key_service::chosen(NAMES, input)? {
        Some(name) if name.starts_with("ED25519") => prehash
            .with("MessageType", "PRE_HASH")
            .with("SigningAlgorithm", name),
        Some(name) => prehash.with("SigningAlgorithm", name),
        None => prehash,
    })
}
