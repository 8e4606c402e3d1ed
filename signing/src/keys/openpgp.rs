//! An OpenPGP signing key, and the fields of a signature by it.

use hashlane_hashes::Algorithm;
use pgp::{
    crypto::{hash::HashAlgorithm, public_key::PublicKeyAlgorithm},
    packet::{SignatureConfig, SignatureType, Subpacket, SubpacketData},
    ser::Serialize,
    types::{Fingerprint, KeyId, Timestamp},
};

use super::public_key::PublicKey;

pub(crate) struct OpenPgpKey {
    pub key: PublicKey,
    pub algorithm: PublicKeyAlgorithm,
    pub(super) fingerprint: Fingerprint,
    pub(super) id: KeyId,
}

impl OpenPgpKey {
    pub fn fingerprint(&self) -> String {
        hex::encode_upper(self.fingerprint.as_bytes())
    }

    /// All of the signature's packet but the signature.
    pub fn config(&self, hash: Algorithm, time: u32) -> pgp::errors::Result<SignatureConfig> {
        let hash = match hash {
            Algorithm::SHA256 => HashAlgorithm::Sha256,
            Algorithm::SHA384 => HashAlgorithm::Sha384,
            _ => HashAlgorithm::Sha512,
        };
        let mut config = SignatureConfig::v4(SignatureType::Binary, self.algorithm, hash);
        config.hashed_subpackets = vec![
            Subpacket::regular(SubpacketData::IssuerFingerprint(self.fingerprint.clone()))?,
            Subpacket::regular(SubpacketData::SignatureCreationTime(Timestamp::from_secs(
                time,
            )))?,
        ];
        config.unhashed_subpackets = vec![Subpacket::regular(SubpacketData::IssuerKeyId(self.id))?];
        Ok(config)
    }

    /// What is hashed after the file, by RFC 9580 section 5.2.4. The crate gives the first part
    /// only to a hasher of its own.
    pub fn trailer(&self, hash: Algorithm, time: u32) -> Result<Vec<u8>, String> {
        let trailer = self.config(hash, time).and_then(|config| {
            let subpackets = config.hashed_subpackets.to_bytes()?;
            let mut fields = vec![
                4,
                config.typ.into(),
                config.pub_alg.into(),
                config.hash_alg.into(),
            ];
            fields.extend((subpackets.len() as u16).to_be_bytes());
            fields.extend(subpackets);
            fields.extend(config.trailer(fields.len())?);
            Ok(fields)
        });
        trailer.map_err(|error| format!("cannot describe the signature: {error}"))
    }
}
