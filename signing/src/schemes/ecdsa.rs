//! FIPS 186-5 signs the digest's leftmost bits. Some signers cut it themselves; others refuse it.

use hashlane_hashes::{Algorithm, Quoted};

use crate::scheme::{FIXED_LENGTH, Prehash, Scheme, SchemeInput, list};

pub(super) const SCHEME: Scheme = Scheme {
    name: "ecdsa",
    algorithms: FIXED_LENGTH,
    options: &["curve"],
    implied: |options| usual_hash(&options.curve),
    encode,
    ..Scheme::BASE
};

/// Each curve's names, and the hash that verifiers pair it with. That hash is as long as the
/// curve's order, or for P-521 is the longest there is, so it also says where a digest is cut.
const CURVES: [(&[&str], Algorithm); 8] = [
    (&["P-224", "p224", "secp224r1"], Algorithm::SHA224),
    (
        &["P-256", "p256", "secp256r1", "prime256v1", "nistp256"],
        Algorithm::SHA256,
    ),
    (
        &["P-384", "p384", "secp384r1", "nistp384"],
        Algorithm::SHA384,
    ),
    (
        &["P-521", "p521", "secp521r1", "nistp521"],
        Algorithm::SHA512,
    ),
    (&["secp256k1"], Algorithm::SHA256),
    (&["brainpoolP256r1"], Algorithm::SHA256),
    (&["brainpoolP384r1"], Algorithm::SHA384),
    (&["brainpoolP512r1"], Algorithm::SHA512),
];

fn usual_hash(curve: &str) -> Option<Algorithm> {
    let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(curve));
    CURVES
        .iter()
        .find_map(|&(names, hash)| is_named(names).then_some(hash))
}

fn encode(input: &SchemeInput<'_>) -> Result<Prehash, String> {
    let curve = &input.options.curve;
    let len = match usual_hash(curve) {
        Some(hash) => input.digest.len().min(hash.digest_bytes()),
        None if curve.is_empty() => input.digest.len(),
        None => {
            let choices = list(CURVES.map(|(names, _)| names[0]));
            return Err(format!("has no curve {}; choose {choices}", Quoted(curve)));
        }
    };
    Ok(Prehash::of(&input.digest[..len]).with("mechanism", "CKM_ECDSA"))
}
