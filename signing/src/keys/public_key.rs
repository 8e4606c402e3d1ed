use std::fmt;

use hashlane_hashes::Algorithm;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use rsa::{BigUint, RsaPublicKey, traits::PublicKeyParts};

use crate::scheme::KeyKind;

const MAX_RSA_BITS: usize = 16_384;

/// A key, whichever format it came in.
#[derive(Clone)]
pub(crate) enum PublicKey {
    Rsa(RsaPublicKey),
    /// The point is in SEC 1's uncompressed form.
    Ecdsa(Curve, Vec<u8>),
    Ed25519(ed25519_dalek::VerifyingKey),
    MlDsa(Vec<u8>),
}

#[derive(Clone, Copy)]
pub(crate) enum Curve {
    P256,
    P384,
    P521,
    Secp256k1,
}

/// Evaluates the body with the name bound to the curve's crate. They have no trait in common.
#[rustfmt::skip]
macro_rules! on_curve {
    ($curve:expr, $name:ident => $body:expr) => {
        match $curve {
            $crate::keys::Curve::P256 => { use p256 as $name; $body }
            $crate::keys::Curve::P384 => { use p384 as $name; $body }
            $crate::keys::Curve::P521 => { use p521 as $name; $body }
            $crate::keys::Curve::Secp256k1 => { use k256 as $name; $body }
        }
    };
}
pub(crate) use on_curve;

impl Curve {
    pub fn order_bytes(self) -> usize {
        match self {
            Self::P256 | Self::Secp256k1 => 32,
            Self::P384 => 48,
            Self::P521 => 66,
        }
    }

    pub fn usual_hash(self) -> Algorithm {
        match self {
            Self::P256 | Self::Secp256k1 => Algorithm::SHA256,
            Self::P384 => Algorithm::SHA384,
            Self::P521 => Algorithm::SHA512,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::P256 => "P-256",
            Self::P384 => "P-384",
            Self::P521 => "P-521",
            Self::Secp256k1 => "secp256k1",
        }
    }
}

impl PublicKey {
    pub(super) fn rsa(modulus: &[u8], exponent: &[u8]) -> Option<Self> {
        let [n, e] = [modulus, exponent].map(BigUint::from_bytes_be);
        RsaPublicKey::new_with_max_size(n, e, MAX_RSA_BITS)
            .ok()
            .map(Self::Rsa)
    }

    pub(super) fn ecdsa(curve: Curve, point: &[u8]) -> Option<Self> {
        let point = on_curve!(curve, it => {
            let key = it::PublicKey::from_sec1_bytes(point).ok()?;
            key.to_encoded_point(false).as_bytes().to_vec()
        });
        Some(Self::Ecdsa(curve, point))
    }

    pub(super) fn ed25519(raw: &[u8]) -> Option<Self> {
        raw.try_into().ok().map(Self::Ed25519)
    }

    /// FIPS 204's three sizes.
    pub(super) fn ml_dsa(raw: &[u8]) -> Option<Self> {
        matches!(raw.len(), 1312 | 1952 | 2592).then(|| Self::MlDsa(raw.into()))
    }

    pub fn kind(&self) -> Option<KeyKind> {
        match self {
            Self::Rsa(_) => Some(KeyKind::Rsa),
            Self::Ecdsa(curve, _) => Some(KeyKind::Ecdsa {
                order_bytes: curve.order_bytes(),
            }),
            Self::Ed25519(_) => Some(KeyKind::Ed25519),
            Self::MlDsa(_) => None,
        }
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rsa(key) => write!(f, "RSA-{}", key.n().bits()),
            Self::Ecdsa(curve, _) => write!(f, "ECDSA {}", curve.name()),
            Self::Ed25519(_) => f.write_str("Ed25519"),
            Self::MlDsa(_) => f.write_str("ML-DSA"),
        }
    }
}
