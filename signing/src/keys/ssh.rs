//! OpenSSH's keys.

use hashlane_hashes::Algorithm;
use rsa::traits::PublicKeyParts;
use ssh_key::{
    EcdsaCurve, HashAlg, Mpint,
    public::{EcdsaPublicKey, Ed25519PublicKey, KeyData, RsaPublicKey},
};

use super::public_key::{Curve, PublicKey};

/// From one line of a `.pub` file.
pub(super) fn read(line: &str) -> Result<PublicKey, String> {
    let parsed = ssh_key::PublicKey::from_openssh(line);
    let parsed = parsed.map_err(|error| format!("it is a damaged SSH key: {error}"))?;
    let key = match parsed.key_data() {
        KeyData::Rsa(key) => PublicKey::rsa(key.n().as_bytes(), key.e().as_bytes()),
        KeyData::Ed25519(key) => PublicKey::ed25519(&key.0),
        KeyData::Ecdsa(key) => {
            let curve = match key.curve() {
                EcdsaCurve::NistP256 => Curve::P256,
                EcdsaCurve::NistP384 => Curve::P384,
                EcdsaCurve::NistP521 => Curve::P521,
            };
            PublicKey::ecdsa(curve, key.as_sec1_bytes())
        }
        _ => return Err("it is not a plain RSA, ECDSA or Ed25519 key of SSH's".into()),
    };
    key.ok_or_else(|| "it is a damaged SSH key".into())
}

/// A key that SSH has a type for.
pub(crate) struct SshKey {
    pub key: PublicKey,
    pub data: KeyData,
}

impl SshKey {
    pub fn of(key: PublicKey) -> Result<Self, String> {
        let data = match &key {
            PublicKey::Rsa(rsa) => {
                let [e, n] =
                    [rsa.e(), rsa.n()].map(|number| Mpint::from_bytes(&number.to_bytes_be()).ok());
                e.zip(n)
                    .and_then(|(e, n)| RsaPublicKey::new(e, n).ok())
                    .map(KeyData::Rsa)
            }
            PublicKey::Ecdsa(Curve::Secp256k1, _) | PublicKey::MlDsa(_) => None,
            PublicKey::Ecdsa(_, point) => EcdsaPublicKey::from_sec1_bytes(point)
                .ok()
                .map(KeyData::Ecdsa),
            PublicKey::Ed25519(key) => Some(KeyData::Ed25519(Ed25519PublicKey(key.to_bytes()))),
        };
        let data = data.ok_or_else(|| format!("cannot use this key: SSH has no {key} keys"))?;
        Ok(Self { key, data })
    }

    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.data.fingerprint(HashAlg::Sha256).to_string()
    }

    /// What the signer may hash the blob with, the usual one first. Ed25519 takes it as it is.
    pub fn hashes(&self) -> &'static [Algorithm] {
        match self.key {
            PublicKey::Rsa(_) => &[Algorithm::SHA512, Algorithm::SHA256],
            PublicKey::Ecdsa(Curve::P256, _) => &[Algorithm::SHA256],
            PublicKey::Ecdsa(Curve::P384, _) => &[Algorithm::SHA384],
            PublicKey::Ecdsa(..) => &[Algorithm::SHA512],
            _ => &[],
        }
    }
}
