//! A signature with nothing around it, as OpenSSL and cosign read it.

use hashlane_hashes::Algorithm;

use super::{
    check,
    claim::{RsaPadding, SignatureClaim},
    prehashed::Prehashed,
    refusal::Refusal,
};
use crate::{
    der,
    keys::{KeyFile, PublicKey},
    options::SignerOptions,
};

/// An RSA or ECDSA signature.
pub struct Bare {
    /// As most verifiers take it: ECDSA's is in DER.
    pub bytes: Vec<u8>,
    /// ECDSA's r and then s, as PKCS #11 and JOSE have it.
    pub r_and_s: Option<Vec<u8>>,
    /// What a verifier that goes by the curve must be told, since it would assume another hash.
    pub curve_advice: Option<String>,
    /// The same for cosign, which does not go by the curve.
    pub cosign_advice: Option<String>,
}

/// The kinds of signature that a prehash leaves open.
pub(super) struct AcceptedSignatures {
    ecdsa: bool,
    rsa: &'static [RsaPadding],
}

pub(super) fn accepted_by(prehashed: &Prehashed) -> Result<AcceptedSignatures, Refusal> {
    let name = prehashed.signing_algorithm();
    if !name.is_empty() {
        // A name that the service does not have must not be sorted by the way it looks.
        prehashed.check_input(SignerOptions {
            signing_algorithm: name.clone(),
            ..SignerOptions::default()
        })?;
    }
    let (ecdsa, rsa): (_, &[_]) = match prehashed.scheme {
        "ecdsa" => (true, &[]),
        "rsa-pkcs1" => (false, &[RsaPadding::Pkcs1]),
        "rsa-pss" => (false, &[RsaPadding::Pss]),
        // Vault ignores the padding for other keys, and its default is PSS.
        "vault" if name.contains("PKCS1") => (true, &[RsaPadding::Pkcs1]),
        "vault" => (true, &[RsaPadding::Pss]),
        "aws-kms" | "gcp-kms" if name.is_empty() => (true, &[RsaPadding::Pkcs1, RsaPadding::Pss]),
        "aws-kms" | "gcp-kms" if name.starts_with("EC") => (true, &[]),
        "aws-kms" | "gcp-kms" if name.contains("PKCS1") => (false, &[RsaPadding::Pkcs1]),
        "aws-kms" | "gcp-kms" if name.contains("PSS") => (false, &[RsaPadding::Pss]),
        scheme => {
            return Err(Refusal::Invalid(format!(
                "this signature of {scheme} needs no envelope, and was not checked: \
                 what its signer gives is what verifiers read"
            )));
        }
    };
    Ok(AcceptedSignatures { ecdsa, rsa })
}

impl Bare {
    pub(super) fn new(
        prehashed: &Prehashed,
        accepted: AcceptedSignatures,
        key: KeyFile,
        signature: &[u8],
    ) -> Result<Self, Refusal> {
        prehashed.check_input(SignerOptions::default())?;
        let key = key.plain().map_err(|cause| prehashed.wrong_key(cause))?;
        let claim = SignatureClaim::of(&prehashed.digest, prehashed.algorithm);
        let claims: Vec<_> = match key {
            PublicKey::Ecdsa(curve, _) if accepted.ecdsa => {
                let len = prehashed.signer_input.len();
                if len < curve.order_bytes().min(prehashed.digest.len()) {
                    let cause =
                        format!("was cut for a curve of {len} bytes, and this key is {key}");
                    return Err(prehashed.wrong_key(cause));
                }
                vec![claim]
            }
            PublicKey::Rsa(_) => accepted
                .rsa
                .iter()
                .map(|&padding| claim.clone().padded(padding))
                .collect(),
            _ => Vec::new(),
        };
        if claims.is_empty() {
            return Err(prehashed.wrong_key(format!("cannot use this {key} key")));
        }
        let (signature, claim) = check::verify(&key, signature, &claims, &prehashed.signer_input)?;
        let algorithm = prehashed.algorithm;
        // cosign takes an RSA key for one of PKCS #1, so no hash would help with PSS.
        let misleads_cosign = algorithm != Algorithm::SHA256 && claim.padding != RsaPadding::Pss;
        let cosign_advice = misleads_cosign.then(|| {
            format!("cosign assumes sha256 whatever the key is; tell your verifier that this is {algorithm}")
        });
        let PublicKey::Ecdsa(curve, _) = key else {
            return Ok(Self {
                bytes: signature,
                r_and_s: None,
                curve_advice: None,
                cosign_advice,
            });
        };
        let curve_advice = (algorithm != curve.usual_hash()).then(|| {
            format!(
                "verifiers that go by the curve assume {} for {}; tell yours that this is {algorithm}",
                curve.usual_hash(),
                curve.name()
            )
        });
        let (r, s) = signature.split_at(signature.len() / 2);
        Ok(Self {
            bytes: der::sequence(&[&der::integer(r), &der::integer(s)]),
            r_and_s: Some(signature),
            curve_advice,
            cosign_advice,
        })
    }
}
