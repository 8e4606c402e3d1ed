//! A TimeStampReq, to post to a time-stamping authority.

use crate::{
    der,
    options::at_most,
    scheme::{FIXED_LENGTH, Prehash, Scheme, SchemeInput},
};

pub(super) const SCHEME: Scheme = Scheme {
    name: "rfc3161",
    algorithms: FIXED_LENGTH,
    options: &["nonce", "request_certificate"],
    encode,
    ..Scheme::BASE
};

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let version = der::integer(&[1]);
    let imprint = der::digest_info(input.algorithm, input.digest);
    let nonce = match at_most(32, "nonce", &input.options.nonce)? {
        [] => Vec::new(),
        nonce => der::integer(nonce),
    };
    // DER leaves a default value out.
    let certificate: &[u8] = if input.options.request_certificate {
        &der::TRUE
    } else {
        &[]
    };
    Ok(
        Prehash::of(der::sequence(&[&version, &imprint, &nonce, certificate]))
            .with("Content-Type", "application/timestamp-query"),
    )
}
