//! RFC 8017. The parameters are those of PKCS#11 and of `openssl pkeyutl -pkeyopt`.

use crate::{
    der,
    scheme::{FIXED_LENGTH, Prehash, Scheme, SchemeInput},
};

/// A signer pads a bare digest without complaint, and the signature then never verifies.
pub(super) const PKCS1: Scheme = Scheme {
    name: "rsa-pkcs1",
    algorithms: FIXED_LENGTH,
    options: &[],
    encode: |input| {
        Ok(Prehash::of(der::digest_info(input.algorithm, input.digest))
            .with("mechanism", "CKM_RSA_PKCS")
            .with("rsa_padding_mode", "pkcs1"))
    },
    ..Scheme::BASE
};

pub(super) const PSS: Scheme = Scheme {
    name: "rsa-pss",
    algorithms: FIXED_LENGTH,
    options: &[],
    encode: pss,
    ..Scheme::BASE
};

fn pss(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let name = input.algorithm.to_string();
    let salt_bytes = input.digest.len();
    let prehash = Prehash::of(input.digest)
        .with("rsa_padding_mode", "pss")
        .with("digest", name.replace('/', "-"))
        .with("rsa_mgf1_md", name.replace('/', "-"))
        .with("rsa_pss_saltlen", salt_bytes);
    // PKCS#11 has no MGF1 over SHA-512/t.
    if name.contains('/') {
        return Ok(prehash);
    }
    let name = name.replace('-', "_");
    Ok(prehash
        .with("mechanism", "CKM_RSA_PKCS_PSS")
        .with("hashAlg", format!("CKM_{}", name.to_uppercase()))
        .with("mgf", format!("CKG_MGF1_{}", name.to_uppercase()))
        .with("sLen", salt_bytes))
}
