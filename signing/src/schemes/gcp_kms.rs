//! Google Cloud KMS `AsymmetricSign`. The parameters are the request's fields, as its JSON has them.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::Algorithm;

use super::key_service::{self, NamedAlgorithm};
use crate::scheme::{Prehash, Scheme};

pub(super) const SCHEME: Scheme = Scheme {
    name: "gcp-kms",
    algorithms: &[Algorithm::SHA512, Algorithm::SHA384, Algorithm::SHA256],
    options: &["signing_algorithm"],
    implied: |options| key_service::hash_of(NAMES, &options.signing_algorithm),
    advice: key_service::advice,
    encode: |input| {
        // The key version has its algorithm, so the request does not.
        key_service::chosen(NAMES, input)?;
        let field = format!("digest.{}", input.algorithm);
        Ok(Prehash::of(input.digest)
            .with(&field, BASE64_STANDARD.encode(input.digest))
            .with("digest_crc32c", crc32c::crc32c(input.digest)))
    },
    ..Scheme::BASE
};

const NAMES: &[NamedAlgorithm] = &[
    ("RSA_SIGN_PSS_2048_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PSS_3072_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PSS_4096_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PSS_4096_SHA512", Algorithm::SHA512),
    ("RSA_SIGN_PKCS1_2048_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PKCS1_3072_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PKCS1_4096_SHA256", Algorithm::SHA256),
    ("RSA_SIGN_PKCS1_4096_SHA512", Algorithm::SHA512),
    ("EC_SIGN_P256_SHA256", Algorithm::SHA256),
    ("EC_SIGN_P384_SHA384", Algorithm::SHA384),
    ("EC_SIGN_SECP256K1_SHA256", Algorithm::SHA256),
];
