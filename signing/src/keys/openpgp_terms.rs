//! What the self-signatures of an OpenPGP certificate say of its keys.
//!
//! Only a signature that verifies counts. Its place in the file proves nothing: the `pgp` crate
//! skips a key that it cannot read, and leaves that key's signatures with the key before it.

use std::borrow::Cow;

use pgp::{
    composed::{SignedPublicKey, SignedPublicSubKey},
    packet::{PublicKey, Signature, SignatureType, Subpacket, SubpacketData},
    types::{
        EcdsaPublicParams, EddsaLegacyPublicParams, KeyDetails, Mpi, PublicParams, SignatureBytes,
        SignedUser, Tag, Timestamp,
    },
};

pub(super) const UNSUPPORTED: &str = "is not RSA, Ed25519, or ECDSA on a NIST curve or secp256k1";

/// What a key's owner allows.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub may_sign: bool,
    /// From the key's creation to its expiry.
    pub lifetime_seconds: Option<u32>,
    pub is_revoked: bool,
}

/// The key has signatures of its own and one for each user id, and any of them may be silent on
/// the flags or the expiry. So the newest one that states each decides, as in GnuPG.
pub(super) fn of_primary(certificate: &SignedPublicKey, time: u32) -> Result<Terms, &'static str> {
    let primary = &certificate.primary_key;
    let details = &certificate.details;
    let direct: Vec<_> = newest_first(primary, &details.direct_signatures)
        .filter(|signature| signature.typ() == Some(SignatureType::Key))
        .filter(|signature| with_low_s(signature, primary).verify_key(primary).is_ok())
        .collect();
    // One that only names a revoker replaces nothing.
    let of_key = direct
        .iter()
        .copied()
        .find(|signature| may_sign(signature).is_some() || lifetime_seconds(signature).is_some())
        .filter(|signature| !has_lapsed(signature, time));
    let mut of_users: Vec<_> = details
        .users
        .iter()
        .filter_map(|user| certification(primary, user, time))
        .collect();
    if of_key.is_none() && of_users.is_empty() {
        return Err(why_unsigned(primary));
    }
    of_users.sort_by_key(|signature| created(signature));
    of_users.reverse();
    // Verifiers differ on which of these two comes first, so the key must satisfy both.
    let lifetimes = [
        of_key.and_then(lifetime_seconds),
        of_users.iter().copied().find_map(lifetime_seconds),
    ];
    let is_revoked = details.revocation_signatures.iter().any(|revocation| {
        // A designated revoker's key is not at hand, so its word is taken.
        is_by_revoker(revocation, &direct)
            || with_low_s(revocation, primary).verify_key(primary).is_ok()
    });
    let stated = of_key.into_iter().chain(of_users).find_map(may_sign);
    Ok(Terms {
        may_sign: stated.unwrap_or(true),
        lifetime_seconds: lifetimes.into_iter().flatten().min(),
        is_revoked,
    })
}

/// The newest binding decides. A subkey that signs must also have signed its primary key.
pub(super) fn of_subkey(
    primary: &PublicKey,
    subkey: &SignedPublicSubKey,
    time: u32,
) -> Result<Terms, &'static str> {
    let key = &subkey.key;
    let newest = |wanted| {
        newest_first(primary, &subkey.signatures)
            .filter(|signature| signature.typ() == Some(wanted))
            .find(|signature| {
                with_low_s(signature, primary)
                    .verify_subkey_binding(primary, key)
                    .is_ok()
            })
    };
    let binding = newest(SignatureType::SubkeyBinding)
        .filter(|binding| !has_lapsed(binding, time))
        .ok_or("has no valid binding to its primary key")?;
    let has_signed_back = binding.embedded_signature().is_some_and(|back| {
        with_low_s(back, key)
            .verify_primary_key_binding(key, primary)
            .is_ok()
    });
    if may_sign(binding) == Some(true) && !has_signed_back {
        return Err(match can_be_verified(key) {
            true => "has no valid signature of its primary key, which verifiers need of a subkey",
            false => UNSUPPORTED,
        });
    }
    Ok(Terms {
        may_sign: may_sign(binding).unwrap_or(has_signed_back),
        lifetime_seconds: lifetime_seconds(binding),
        is_revoked: newest(SignatureType::SubkeyRevocation).is_some(),
    })
}

/// How many of the certificate's signatures may have to be verified.
pub(super) fn count(certificate: &SignedPublicKey) -> usize {
    let details = &certificate.details;
    let of_users = details.users.iter().flat_map(|user| &user.signatures);
    let subkeys = certificate.public_subkeys.iter();
    let own = of_users
        .chain(subkeys.flat_map(|subkey| &subkey.signatures))
        .chain(&details.direct_signatures)
        .filter(|signature| names_issuer(signature, &certificate.primary_key));
    own.count() + details.revocation_signatures.len()
}

/// The user id's newest self-signature, unless that revokes the user id or has lapsed.
fn certification<'a>(
    primary: &PublicKey,
    user: &'a SignedUser,
    time: u32,
) -> Option<&'a Signature> {
    let newest = newest_first(primary, &user.signatures).find(|signature| {
        with_low_s(signature, primary)
            .verify_certification(primary, Tag::UserId, &user.id)
            .is_ok()
    })?;
    let revokes = newest.typ() == Some(SignatureType::CertRevocation);
    (!revokes && !has_lapsed(newest, time)).then_some(newest)
}

/// The signatures that claim to be by the primary key. They are not yet verified.
fn newest_first<'a>(
    primary: &PublicKey,
    signatures: &'a [Signature],
) -> std::vec::IntoIter<&'a Signature> {
    let mut own: Vec<_> = signatures
        .iter()
        .filter(|signature| names_issuer(signature, primary))
        .collect();
    own.sort_by_key(|signature| created(signature));
    own.reverse();
    own.into_iter()
}

fn names_issuer(signature: &Signature, key: &PublicKey) -> bool {
    signature.issuer_fingerprint().contains(&&key.fingerprint())
        || signature.issuer_key_id().contains(&&key.legacy_key_id())
}

fn is_by_revoker(revocation: &Signature, direct: &[&Signature]) -> bool {
    let is_issuer = |revoker: &[u8]| {
        let fingerprints = revocation.issuer_fingerprint();
        let ids = revocation.issuer_key_id();
        fingerprints.iter().any(|own| own.as_bytes() == revoker)
            || ids.iter().any(|id| revoker.ends_with(id.as_ref()))
    };
    let mut subpackets = direct.iter().copied().flat_map(hashed_subpackets);
    subpackets.any(|subpacket| match &subpacket.data {
        SubpacketData::RevocationKey(revoker) => is_issuer(&revoker.fingerprint),
        _ => false,
    })
}

fn why_unsigned(primary: &PublicKey) -> &'static str {
    match can_be_verified(primary) {
        true => "has no valid self-signature",
        false => {
            "has self-signatures that cannot be verified, since the primary key \
             is not RSA, DSA, Ed25519, or ECDSA on a NIST curve or secp256k1"
        }
    }
}

fn can_be_verified(key: &impl KeyDetails) -> bool {
    !matches!(
        key.public_params(),
        PublicParams::ECDSA(EcdsaPublicParams::Unsupported { .. })
            | PublicParams::EdDSALegacy(EddsaLegacyPublicParams::Unsupported { .. })
            | PublicParams::Unknown { .. }
    )
}

/// ECDSA has two valid values of s. GnuPG writes either, and on secp256k1 the crate takes only
/// the lower.
fn with_low_s<'a>(signature: &'a Signature, signer: &impl KeyDetails) -> Cow<'a, Signature> {
    let lowered = || {
        let PublicParams::ECDSA(EcdsaPublicParams::Secp256k1 { .. }) = signer.public_params()
        else {
            return None;
        };
        let numbers: &[Mpi] = signature.signature()?.try_into().ok()?;
        let [r, s] = numbers else { return None };
        // A value with a leading zero is shorter, does not parse, and is already the lower one.
        let s = k256::NonZeroScalar::try_from(s.as_ref()).ok()?;
        let lower = k256::FieldBytes::from(s).min(k256::FieldBytes::from(-s));
        let numbers = SignatureBytes::Mpis(vec![r.clone(), Mpi::from_slice(&lower)]);
        let config = signature.config()?.clone();
        Signature::from_config(config, signature.signed_hash_value()?, numbers).ok()
    };
    lowered().map_or(Cow::Borrowed(signature), Cow::Owned)
}

fn hashed_subpackets(signature: &Signature) -> impl Iterator<Item = &Subpacket> {
    let config = signature.config();
    config.into_iter().flat_map(|own| own.hashed_subpackets())
}

/// `None` if the signature has no flags.
fn may_sign(signature: &Signature) -> Option<bool> {
    hashed_subpackets(signature).find_map(|subpacket| match &subpacket.data {
        SubpacketData::KeyFlags(flags) => Some(flags.sign()),
        _ => None,
    })
}

fn lifetime_seconds(signature: &Signature) -> Option<u32> {
    signature.key_expiration_time()?.as_secs()
}

fn created(signature: &Signature) -> u32 {
    signature.created().map_or(0, Timestamp::as_secs)
}

/// A signature may have an expiry of its own, apart from its key's.
fn has_lapsed(signature: &Signature, time: u32) -> bool {
    let lifetime = signature.signature_expiration_time();
    lifetime
        .and_then(|lifetime| lifetime.as_secs())
        .is_some_and(|seconds| time.saturating_sub(created(signature)) >= seconds)
}
