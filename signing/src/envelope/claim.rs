//! Whether a signature is one of given bytes.

use hashlane_hashes::Algorithm;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::{BigUint, Pkcs1v15Sign, Pss, RsaPublicKey, sha2, traits::PublicKeyParts};

use crate::{
    der,
    keys::{PublicKey, on_curve},
};

/// The padding of an RSA signature. Other keys ignore it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RsaPadding {
    Pkcs1,
    /// PKCS #1 without the DigestInfo.
    Bare,
    /// With a salt as long as the digest.
    Pss,
    PssLongestSalt,
}

/// What a signature may be of.
#[derive(Clone)]
pub(super) struct SignatureClaim {
    /// A digest for RSA and ECDSA, and the message for Ed25519.
    pub bytes: Vec<u8>,
    pub algorithm: Algorithm,
    pub padding: RsaPadding,
}

impl SignatureClaim {
    pub fn of(bytes: &[u8], algorithm: Algorithm) -> Self {
        Self {
            bytes: bytes.into(),
            algorithm,
            padding: RsaPadding::Pkcs1,
        }
    }

    pub fn padded(self, padding: RsaPadding) -> Self {
        Self { padding, ..self }
    }

    /// The signature has its full length, and ECDSA's is r and then s.
    pub fn holds(&self, key: &PublicKey, signature: &[u8]) -> bool {
        match key {
            PublicKey::Rsa(key) => self.holds_for_rsa(key, signature),
            PublicKey::Ecdsa(curve, point) => {
                // The crates refuse a digest of under half the curve's size.
                let zeros = vec![0; curve.order_bytes().saturating_sub(self.bytes.len())];
                let digest = [&zeros[..], &self.bytes].concat();
                on_curve!(curve, it => {
                    let key = it::ecdsa::VerifyingKey::from_sec1_bytes(point);
                    let verified = it::ecdsa::Signature::from_slice(signature).and_then(|given| {
                        // k256 takes only the lower of the two valid values of s.
                        key?.verify_prehash(&digest, &given.normalize_s().unwrap_or(given))
                    });
                    verified.is_ok()
                })
            }
            PublicKey::Ed25519(key) => ed25519_dalek::Signature::from_slice(signature)
                .and_then(|signature| key.verify_strict(&self.bytes, &signature))
                .is_ok(),
            PublicKey::MlDsa(_) => false,
        }
    }

    fn holds_for_rsa(&self, key: &RsaPublicKey, signature: &[u8]) -> bool {
        let unprefixed = Pkcs1v15Sign::new_unprefixed();
        let digest = &self.bytes;
        let with_salt = |salt_bytes| {
            pss(self.algorithm, salt_bytes)
                .is_some_and(|padding| key.verify(padding, digest, signature).is_ok())
        };
        match self.padding {
            RsaPadding::Bare => key.verify(unprefixed, digest, signature).is_ok(),
            _ if self.algorithm.oid().is_none()
                || digest.len() != self.algorithm.digest_bytes() =>
            {
                false
            }
            RsaPadding::Pkcs1 => {
                let info = der::digest_info(self.algorithm, digest);
                key.verify(unprefixed, &info, signature).is_ok()
            }
            RsaPadding::Pss => with_salt(digest.len()),
            RsaPadding::PssLongestSalt => with_salt(
                (key.n().bits() - 1)
                    .div_ceil(8)
                    .saturating_sub(digest.len() + 2),
            ),
        }
    }
}

/// PKCS #1's padding shows through, so such a signature tells its key whatever it is of.
pub(super) fn is_by(key: &PublicKey, signature: &[u8]) -> bool {
    let PublicKey::Rsa(key) = key else {
        return false;
    };
    let opened = BigUint::from_bytes_be(signature).modpow(key.e(), key.n());
    opened
        .to_bytes_be()
        .starts_with(b"\x01\xff\xff\xff\xff\xff\xff\xff\xff")
}

fn pss(algorithm: Algorithm, salt_bytes: usize) -> Option<Pss> {
    let new = match &*algorithm.to_string() {
        "sha224" => Pss::new_with_salt::<sha2::Sha224>,
        "sha256" => Pss::new_with_salt::<sha2::Sha256>,
        "sha384" => Pss::new_with_salt::<sha2::Sha384>,
        "sha512" => Pss::new_with_salt::<sha2::Sha512>,
        "sha512/224" => Pss::new_with_salt::<sha2::Sha512_224>,
        "sha512/256" => Pss::new_with_salt::<sha2::Sha512_256>,
        "sha3-224" => Pss::new_with_salt::<sha3::Sha3_224>,
        "sha3-256" => Pss::new_with_salt::<sha3::Sha3_256>,
        "sha3-384" => Pss::new_with_salt::<sha3::Sha3_384>,
        "sha3-512" => Pss::new_with_salt::<sha3::Sha3_512>,
        _ => return None,
    };
    Some(new(salt_bytes))
}
