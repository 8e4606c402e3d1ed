//! Reads a signer's output, verifies it, and names what went wrong.

use hashlane_hashes::{Algorithm, reference};
use rsa::traits::PublicKeyParts;

use super::{
    claim::{self, RsaPadding, SignatureClaim},
    refusal::Refusal,
};
use crate::keys::{PublicKey, spelling, two_integers};

/// The signatures of Ed25519, of the NIST curves as r and s, and of RSA from 2048 to 4096 bits.
const USUAL_SIZES: [usize; 6] = [64, 96, 132, 256, 384, 512];

/// Gives the signature at its full length, with ECDSA's as r and then s, and the first claim that holds.
pub(super) fn verify<'a>(
    key: &PublicKey,
    file: &[u8],
    claims: &'a [SignatureClaim],
    signer_input: &[u8],
) -> Result<(Vec<u8>, &'a SignatureClaim), Refusal> {
    let given = spelling::bytes(file).ok_or_else(|| unreadable(file))?;
    let size_bytes = match key {
        PublicKey::Rsa(key) => key.size(),
        PublicKey::Ecdsa(curve, _) => 2 * curve.order_bytes(),
        _ => ed25519_dalek::SIGNATURE_LENGTH,
    };
    let signature = match key {
        PublicKey::Ecdsa(..) => from_der(&given, size_bytes / 2).unwrap_or_else(|| given.clone()),
        // Some signers leave a leading zero out.
        PublicKey::Rsa(_) => widened(&given, size_bytes).unwrap_or_else(|| given.clone()),
        _ => given.clone(),
    };
    if let Some(claim) = claims.iter().find(|claim| claim.holds(key, &signature)) {
        return Ok((signature, claim));
    }
    let is_whole = match key {
        PublicKey::Ecdsa(..) => signature.len() == size_bytes && !is_cut_der(&given),
        _ => given.len() == size_bytes,
    };
    if !is_whole {
        return Err(wrong_size(key, &given, size_bytes));
    }
    let mut known = mistakes(&claims[0], signer_input).into_iter();
    Err(
        match known.find(|(claim, _)| claim.holds(key, &signature)) {
            Some((_, cause)) => Refusal::WrongSignature(cause),
            None if claim::is_by(key, &signature) => {
                Refusal::WrongSignature("it is by this key, but of other data".into())
            }
            None => Refusal::Unverified(key.to_string()),
        },
    )
}

/// For text that does not decode. If it has only digits it was cut short, and otherwise it is no
/// signature.
fn unreadable(file: &[u8]) -> Refusal {
    let is_digit =
        |character: char| character.is_ascii_alphanumeric() || "+/-_=\"\r\n".contains(character);
    let text = spelling::text(file);
    let cause = "it is text, but not whole hexadecimal, base64 or Vault's spelling".into();
    match text.starts_with("vault:v") || text.chars().all(is_digit) {
        true => Refusal::Truncated(cause),
        false => Refusal::WrongSignature(cause),
    }
}

fn from_der(der: &[u8], each_bytes: usize) -> Option<Vec<u8>> {
    let [r, s] = two_integers(der)?.map(|integer| widened(integer, each_bytes));
    Some([r?, s?].concat())
}

fn widened(number: &[u8], size_bytes: usize) -> Option<Vec<u8>> {
    Some([&vec![0; size_bytes.checked_sub(number.len())?][..], number].concat())
}

/// Whether it starts as ECDSA's DER does, and ends before the length that it gives.
fn is_cut_der(given: &[u8]) -> bool {
    match given {
        [0x30, len @ ..=0x7f, 2, rest @ ..] | [0x30, 0x81, len, 2, rest @ ..] => {
            rest.len() + 1 < usize::from(*len)
        }
        _ => false,
    }
}

fn wrong_size(key: &PublicKey, given: &[u8], size_bytes: usize) -> Refusal {
    let len = given.len();
    let or_der = if matches!(key, PublicKey::Ecdsa(..)) {
        ", or is whole DER"
    } else {
        ""
    };
    let sizes = format!("it has {len} bytes, and one by this {key} key has {size_bytes}{or_der}");
    if is_cut_der(given) {
        Refusal::Truncated(format!("its DER breaks off after {len} bytes"))
    } else if two_integers(given).is_some() {
        Refusal::WrongKey(format!("the signature is ECDSA, and not by a {key} key"))
    } else if len < size_bytes && !USUAL_SIZES.contains(&len) {
        Refusal::Truncated(sizes)
    } else if len < size_bytes {
        Refusal::WrongKey(format!(
            "the signature is by a smaller key, or is truncated: {sizes}"
        ))
    } else if len > size_bytes && USUAL_SIZES.contains(&len) {
        Refusal::WrongKey(format!("the signature is by a larger key: {sizes}"))
    } else {
        Refusal::WrongSignature(sizes)
    }
}

/// The mistakes that signers make without complaint, each with its explanation.
fn mistakes(right: &SignatureClaim, signer_input: &[u8]) -> Vec<(SignatureClaim, String)> {
    // Only SSH has the signer hash its input.
    let must_hash =
        !(signer_input.ends_with(&right.bytes) || right.bytes.starts_with(signer_input));
    let mut all = Vec::new();
    for algorithm in [Algorithm::SHA256, Algorithm::SHA384, Algorithm::SHA512] {
        let cause = match must_hash {
            true => format!(
                "the signer hashed with {algorithm}, and this key needs {}",
                right.algorithm
            ),
            false => format!(
                "the input was hashed twice: the signer applied {algorithm} to it, and must sign it as it is"
            ),
        };
        let again = SignatureClaim::of(&reference::hash(algorithm, signer_input), algorithm);
        for padding in [
            RsaPadding::Pkcs1,
            RsaPadding::Pss,
            RsaPadding::PssLongestSalt,
        ] {
            all.push((again.clone().padded(padding), cause.clone()));
        }
    }
    let as_given =
        |bytes: &[u8]| SignatureClaim::of(bytes, right.algorithm).padded(RsaPadding::Bare);
    let padded = |padding| right.clone().padded(padding);
    let others = [
        (
            padded(RsaPadding::Bare),
            "the signer padded a bare digest, with no DigestInfo",
        ),
        (
            padded(RsaPadding::Pkcs1),
            "its padding is PKCS #1 v1.5, and must be PSS",
        ),
        (
            padded(RsaPadding::Pss),
            "its padding is PSS, and must be PKCS #1 v1.5",
        ),
        (
            padded(RsaPadding::PssLongestSalt),
            "it is PSS with the longest salt; where PSS is right, the salt must be as long as the digest",
        ),
        (
            as_given(signer_input),
            "the signer took the input for a digest, and must hash it first",
        ),
        (
            as_given(format!("{}\n", hex::encode(signer_input)).as_bytes()),
            "it is of the input's hexadecimal text, and must be of its bytes",
        ),
    ];
    all.extend(others.map(|(claim, cause)| (claim, cause.into())));
    all
}
