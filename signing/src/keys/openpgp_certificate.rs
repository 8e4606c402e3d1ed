//! Chooses the key of an OpenPGP certificate that signs.
//!
//! Self-signatures are read and not verified: the certificate is the caller's own, and only its
//! verifiers have to trust it.

use hashlane_hashes::Quoted;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use pgp::{
    composed::SignedPublicKey,
    packet::{Signature, SignatureType, SubpacketData},
    types::{
        EcdsaPublicParams, EddsaLegacyPublicParams, KeyDetails, KeyVersion, PublicParams, Timestamp,
    },
};

use super::{
    openpgp::OpenPgpKey,
    public_key::{Curve, PublicKey},
};
use crate::scheme::list;

/// A key id, which is the end of a fingerprint. Shorter ones are easily forged.
const LEAST_ID_DIGITS: usize = 16;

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
    let mut all = Vec::new();
    for certificate in &merged(certificates) {
        let (primary, subkeys) = candidates(certificate, time);
        let is_outranked = wanted.is_empty() && subkeys.iter().any(|it| it.key.is_ok());
        all.extend(
            (!is_outranked)
                .then_some(primary)
                .into_iter()
                .chain(subkeys),
        );
    }
    if !wanted.is_empty() {
        let known = list(all.iter().map(|it| &it.fingerprint));
        if wanted.len() < LEAST_ID_DIGITS {
            return Err(format!(
                "needs at least {LEAST_ID_DIGITS} digits of a key id; the file has {known}"
            ));
        }
        all.retain(|it| it.fingerprint.ends_with(&wanted));
        if all.is_empty() {
            return Err(format!(
                "finds no key {} in the file, which has {known}",
                Quoted(key_id)
            ));
        }
    }
    let problems = (all.iter())
        .filter_map(|it| Some(format!("{} {}", it.fingerprint, it.key.as_ref().err()?)));
    let problems = list(problems);
    let mut usable: Vec<_> = all.into_iter().filter_map(|it| it.key.ok()).collect();
    match usable.len() {
        0 => Err(format!("finds no key that can sign: {problems}")),
        1 => Ok(usable.remove(0)),
        _ => Err(format!(
            "finds several signing keys; choose one as the key id: {}",
            list(
                usable
                    .iter()
                    .map(|it| format!("{} ({})", it.fingerprint(), it.key))
            )
        )),
    }
}

/// A file may have several exports of one certificate. As in GnuPG, all their signatures count.
fn merged(copies: Vec<SignedPublicKey>) -> Vec<SignedPublicKey> {
    let mut all: Vec<SignedPublicKey> = Vec::new();
    for copy in copies {
        let Some(first) = all.iter_mut().find(|it| it.primary_key == copy.primary_key) else {
            all.push(copy);
            continue;
        };
        let (details, more) = (&mut first.details, copy.details);
        (details.revocation_signatures).extend(more.revocation_signatures);
        details.direct_signatures.extend(more.direct_signatures);
        details.users.extend(more.users);
        for subkey in copy.public_subkeys {
            match (first.public_subkeys.iter_mut()).find(|it| it.key == subkey.key) {
                Some(known) => known.signatures.extend(subkey.signatures),
                None => first.public_subkeys.push(subkey),
            }
        }
    }
    all
}

/// The primary key, and the subkeys.
fn candidates(certificate: &SignedPublicKey, time: u32) -> (Candidate, Vec<Candidate>) {
    let (primary, details) = (&certificate.primary_key, &certificate.details);
    let of_users = details.users.iter().flat_map(|user| &user.signatures);
    let own = newest_first(primary, details.direct_signatures.iter().chain(of_users));
    let validity = match details.revocation_signatures[..] {
        [] => lifetime(primary, &own, time),
        _ => Err("is revoked"),
    };
    let subkeys = certificate.public_subkeys.iter().map(|subkey| {
        let bindings = newest_first(primary, subkey.signatures.iter());
        let revokes = |it: &&Signature| it.typ() == Some(SignatureType::SubkeyRevocation);
        let validity = match bindings.iter().any(revokes) {
            true => Err("is revoked"),
            false => validity.and_then(|()| lifetime(&subkey.key, &bindings, time)),
        };
        candidate(&subkey.key, &bindings, validity)
    });
    (candidate(primary, &own, validity), subkeys.collect())
}

/// The signatures that the primary key made. A user id's revocation says nothing of the key.
fn newest_first<'a>(
    primary: &dyn KeyDetails,
    signatures: impl Iterator<Item = &'a Signature>,
) -> Vec<&'a Signature> {
    let is_own = |it: &&Signature| {
        it.typ() != Some(SignatureType::CertRevocation)
            && (it.issuer_fingerprint().contains(&&primary.fingerprint())
                || it.issuer_key_id().contains(&&primary.legacy_key_id()))
    };
    let mut own: Vec<_> = signatures.filter(is_own).collect();
    own.sort_by_key(|it| it.created().map(Timestamp::as_secs));
    own.reverse();
    own
}

fn lifetime(key: &dyn KeyDetails, own: &[&Signature], time: u32) -> Result<(), &'static str> {
    let seconds = own
        .first()
        .and_then(|newest| newest.key_expiration_time()?.as_secs());
    match time.checked_sub(key.created_at().as_secs()) {
        None => Err("is newer than the signature's creation time"),
        Some(age) if seconds.is_some_and(|seconds| age >= seconds) => Err("has expired"),
        Some(_) => Ok(()),
    }
}

fn candidate(
    key: &dyn KeyDetails,
    own: &[&Signature],
    validity: Result<(), &'static str>,
) -> Candidate {
    let mut subpackets =
        (own.iter().filter_map(|it| it.config())).flat_map(|it| it.hashed_subpackets());
    let may_sign = subpackets.find_map(|it| match &it.data {
        SubpacketData::KeyFlags(flags) => Some(flags.sign()),
        _ => None,
    });
    let usable = match (may_sign, key.version()) {
        (Some(false), _) => Err("is not for signing"),
        (_, KeyVersion::V4) => validity.and_then(|()| {
            Ok(OpenPgpKey {
                key: public_key(key.public_params())
                    .ok_or("is not RSA, Ed25519, or ECDSA on a NIST curve or secp256k1")?,
                algorithm: key.algorithm(),
                fingerprint: key.fingerprint(),
                id: key.legacy_key_id(),
            })
        }),
        _ => Err("is not of version 4"),
    };
    Candidate {
        fingerprint: hex::encode_upper(key.fingerprint().as_bytes()),
        key: usable,
    }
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
