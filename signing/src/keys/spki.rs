//! Keys in DER: X.509's SubjectPublicKeyInfo, and PKCS #1's RSAPublicKey.

use spki::{
    SubjectPublicKeyInfoRef,
    der::{Decode, asn1::UintRef},
};

use super::public_key::{Curve, PublicKey};

const CURVES: [(&str, Curve); 4] = [
    ("1.2.840.10045.3.1.7", Curve::P256),
    ("1.3.132.0.34", Curve::P384),
    ("1.3.132.0.35", Curve::P521),
    ("1.3.132.0.10", Curve::Secp256k1),
];

/// `None` if the bytes are neither structure.
pub(super) fn read(der: &[u8]) -> Option<Result<PublicKey, String>> {
    let Ok(info) = SubjectPublicKeyInfoRef::from_der(der) else {
        return pkcs1(der).map(Ok);
    };
    let bits = info.subject_public_key.raw_bytes();
    let oid = info.algorithm.oid;
    let key = match &*oid.to_string() {
        // The second identifier is that of an RSA key which is only for PSS.
        "1.2.840.113549.1.1.1" | "1.2.840.113549.1.1.10" => pkcs1(bits),
        "1.2.840.10045.2.1" => {
            let named = info.algorithm.parameters_oid().map(|oid| oid.to_string());
            let curve = CURVES.iter().find(|(oid, _)| named.as_deref() == Ok(oid));
            let Some(&(_, curve)) = curve else {
                return Some(Err(
                    "its curve is not P-256, P-384, P-521 or secp256k1".into()
                ));
            };
            PublicKey::ecdsa(curve, bits)
        }
        "1.3.101.112" => PublicKey::ed25519(bits),
        "2.16.840.1.101.3.4.3.17" | "2.16.840.1.101.3.4.3.18" | "2.16.840.1.101.3.4.3.19" => {
            PublicKey::ml_dsa(bits)
        }
        _ => {
            return Some(Err(format!(
                "its type, {oid}, is not RSA, ECDSA, Ed25519 or ML-DSA"
            )));
        }
    };
    Some(key.ok_or_else(|| "it is damaged".into()))
}

fn pkcs1(der: &[u8]) -> Option<PublicKey> {
    let [modulus, exponent] = two_integers(der)?;
    PublicKey::rsa(modulus, exponent)
}

/// An RSA key and an ECDSA signature are both such a sequence.
pub(crate) fn two_integers(der: &[u8]) -> Option<[&[u8]; 2]> {
    let pair: [UintRef<'_>; 2] = Vec::from_der(der).ok()?.try_into().ok()?;
    Some(pair.map(|integer| integer.as_bytes()))
}
