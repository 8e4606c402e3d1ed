//! The message M' of FIPS 204 section 5.4.1 and FIPS 205 section 10.2.2, which the signer's
//! internal function takes. The parameter is OpenSSL's way to reach that function.

use crate::{
    der,
    options::at_most,
    scheme::{Prehash, Scheme, SchemeInput, WITH_SHAKE},
};

pub(super) const ML_DSA: Scheme = Scheme {
    name: "hash-ml-dsa",
    algorithms: WITH_SHAKE,
    options: &["context"],
    encode,
    ..Scheme::BASE
};

pub(super) const SLH_DSA: Scheme = Scheme {
    name: "hash-slh-dsa",
    ..ML_DSA
};

const PREHASHED: u8 = 1;

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let context = at_most(255, "context", &input.options.context)?;
    let identifier = der::identifier(input.algorithm);
    let parts = [
        &[PREHASHED, context.len() as u8],
        context,
        &identifier,
        input.digest,
    ];
    Ok(Prehash::of(parts.concat()).with("message-encoding", 0))
}
