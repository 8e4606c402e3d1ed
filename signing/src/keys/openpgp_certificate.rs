//! Chooses the key of an OpenPGP certificate that signs.

use hashlane_hashes::Quoted;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use pgp::{
    composed::SignedPublicKey,
    types::{EcdsaPublicParams, EddsaLegacyPublicParams, KeyDetails, KeyVersion, PublicParams},
};

use super::{
    openpgp::OpenPgpKey,
    openpgp_terms::{self, Terms, UNSUPPORTED},
    public_key::{Curve, PublicKey},
};
use crate::scheme::list;

/// A key id, which is the end of a fingerprint. Shorter ones are easily forged.
const LEAST_ID_DIGITS: usize = 16;
/// It bounds the arithmetic that one request can ask of a server.
const MAX_SELF_SIGNATURES: usize = 200;

/// A key by its fingerprint, or why it cannot sign.
struct Candidate {
    fingerprint: String,
    key: Result<OpenPgpKey, &'static str>,
}

/// As in GnuPG, a subkey comes before its primary key. Unlike it, this never picks among several.
pub(super) fn choose(
    certificates: Vec<SignedPublicKey>,
    key_id: &str,
    time: u32,
) -> Result<OpenPgpKey, String> {
    let wanted = key_id.trim().trim_start_matches("0x").trim_end_matches('!');
    let wanted = wanted.replace(' ', "").to_ascii_uppercase();
    let mut certificates = merged(certificates);
    if !wanted.is_empty() {
        let known = list(certificates.iter().flat_map(fingerprints));
        if wanted.len() < LEAST_ID_DIGITS {
            return Err(format!(
                "needs at least {LEAST_ID_DIGITS} digits of a key id; the file has {known}"
            ));
        }
        certificates
            .retain(|certificate| fingerprints(certificate).any(|own| own.ends_with(&wanted)));
        if certificates.is_empty() {
            return Err(format!(
                "finds no key {} in the file, which has {known}",
                Quoted(key_id)
            ));
        }
    }
    let signature_count: usize = certificates.iter().map(openpgp_terms::count).sum();
    if signature_count > MAX_SELF_SIGNATURES {
        return Err(format!(
            "verifies at most {MAX_SELF_SIGNATURES} self-signatures, and finds {signature_count}; \
             export only the signer's key, with gpg's `--export-options export-minimal`"
        ));
    }
    let mut all = Vec::new();
    for certificate in &certificates {
        let (primary, subkeys) = candidates(certificate, time);
        let is_outranked = wanted.is_empty() && subkeys.iter().any(|subkey| subkey.key.is_ok());
        if !is_outranked {
            all.push(primary);
        }
        all.extend(subkeys);
    }
    all.retain(|candidate| candidate.fingerprint.ends_with(&wanted));
    only_usable(all)
}

fn only_usable(candidates: Vec<Candidate>) -> Result<OpenPgpKey, String> {
    let mut usable = Vec::new();
    let mut problems = Vec::new();
    for Candidate { fingerprint, key } in candidates {
        match key {
            Ok(key) => usable.push(key),
            Err(problem) => problems.push(format!("{fingerprint} {problem}")),
        }
    }
    match usable.len() {
        0 => Err(format!("finds no key that can sign: {}", list(problems))),
        1 => Ok(usable.remove(0)),
        _ => {
            let named = usable
                .iter()
                .map(|signer| format!("{} ({})", signer.fingerprint(), signer.key));
            Err(format!(
                "finds several signing keys; choose one as the key id: {}",
                list(named)
            ))
        }
    }
}

/// A file may have several exports of one certificate. As in GnuPG, all their signatures count.
fn merged(copies: Vec<SignedPublicKey>) -> Vec<SignedPublicKey> {
    let mut all: Vec<SignedPublicKey> = Vec::new();
    for copy in copies {
        let Some(first) = all
            .iter_mut()
            .find(|known| is_same(&known.primary_key, &copy.primary_key))
        else {
            all.push(copy);
            continue;
        };
        let details = &mut first.details;
        let more = copy.details;
        details
            .revocation_signatures
            .extend(more.revocation_signatures);
        details.direct_signatures.extend(more.direct_signatures);
        for user in more.users {
            match details
                .users
                .iter_mut()
                .find(|known| known.id.id() == user.id.id())
            {
                Some(known) => known.signatures.extend(user.signatures),
                None => details.users.push(user),
            }
        }
        for subkey in copy.public_subkeys {
            match first
                .public_subkeys
                .iter_mut()
                .find(|known| is_same(&known.key, &subkey.key))
            {
                Some(known) => known.signatures.extend(subkey.signatures),
                None => first.public_subkeys.push(subkey),
            }
        }
    }
    all
}

/// The packets themselves may differ, since a packet's header has two forms.
fn is_same(first: &dyn KeyDetails, second: &dyn KeyDetails) -> bool {
    first.public_params() == second.public_params() && first.fingerprint() == second.fingerprint()
}

fn fingerprint(key: &dyn KeyDetails) -> String {
    hex::encode_upper(key.fingerprint().as_bytes())
}

fn fingerprints(certificate: &SignedPublicKey) -> impl Iterator<Item = String> {
    let subkeys = certificate.public_subkeys.iter();
    [fingerprint(&certificate.primary_key)]
        .into_iter()
        .chain(subkeys.map(|subkey| fingerprint(&subkey.key)))
}

/// The primary key, and the subkeys. A subkey is valid only while its primary key is.
fn candidates(certificate: &SignedPublicKey, time: u32) -> (Candidate, Vec<Candidate>) {
    let primary = &certificate.primary_key;
    let primary_terms = openpgp_terms::of_primary(certificate, time);
    let subkeys = certificate.public_subkeys.iter().map(|subkey| Candidate {
        fingerprint: fingerprint(&subkey.key),
        key: primary_terms.and_then(|primary_terms| {
            let terms = openpgp_terms::of_subkey(primary, subkey, time)?;
            let signer = signer(&subkey.key, terms, time)?;
            check_validity(primary, primary_terms, time)?;
            Ok(signer)
        }),
    });
    let own = Candidate {
        fingerprint: fingerprint(primary),
        key: primary_terms.and_then(|terms| signer(primary, terms, time)),
    };
    (own, subkeys.collect())
}

fn check_validity(key: &dyn KeyDetails, terms: Terms, time: u32) -> Result<(), &'static str> {
    match time.checked_sub(key.created_at().as_secs()) {
        _ if terms.is_revoked => Err("is revoked"),
        None => Err("is newer than the signature's creation time"),
        Some(age) if terms.lifetime_seconds.is_some_and(|seconds| age >= seconds) => {
            Err("has expired")
        }
        Some(_) => Ok(()),
    }
}

fn signer(key: &dyn KeyDetails, terms: Terms, time: u32) -> Result<OpenPgpKey, &'static str> {
    if !terms.may_sign {
        return Err("is not for signing");
    }
    if key.version() != KeyVersion::V4 {
        return Err("is not of version 4");
    }
    check_validity(key, terms, time)?;
    Ok(OpenPgpKey {
        key: public_key(key.public_params()).ok_or(UNSUPPORTED)?,
        algorithm: key.algorithm(),
        fingerprint: key.fingerprint(),
        id: key.legacy_key_id(),
    })
}

fn public_key(parameters: &PublicParams) -> Option<PublicKey> {
    macro_rules! ecdsa {
        ($curve:ident, $key:ident) => {
            PublicKey::Ecdsa(
                Curve::$curve,
                $key.to_encoded_point(false).as_bytes().into(),
            )
        };
    }
    Some(match parameters {
        PublicParams::RSA(rsa) => PublicKey::Rsa(rsa.key.clone()),
        PublicParams::ECDSA(EcdsaPublicParams::P256 { key }) => ecdsa!(P256, key),
        PublicParams::ECDSA(EcdsaPublicParams::P384 { key }) => ecdsa!(P384, key),
        PublicParams::ECDSA(EcdsaPublicParams::P521 { key }) => ecdsa!(P521, key),
        PublicParams::ECDSA(EcdsaPublicParams::Secp256k1 { key }) => ecdsa!(Secp256k1, key),
        PublicParams::EdDSALegacy(EddsaLegacyPublicParams::Ed25519 { key }) => {
            PublicKey::Ed25519(*key)
        }
        PublicParams::Ed25519(native) => PublicKey::Ed25519(native.key),
        _ => return None,
    })
}
