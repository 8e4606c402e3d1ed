//! OpenPGP's detached signature packet.

use pgp::{
    composed::{ArmorOptions, DetachedSignature},
    crypto::public_key::PublicKeyAlgorithm,
    packet::Signature,
    ser::Serialize,
    types::{Mpi, SignatureBytes},
};

use super::{
    check,
    claim::SignatureClaim,
    prehashed::{Prehashed, invalid_prehash},
    refusal::Refusal,
};
use crate::keys::{KeyFile, PublicKey};

/// A detached OpenPGP signature.
pub struct OpenPgp {
    /// A `.sig` file.
    pub binary: Vec<u8>,
    /// An `.asc` file.
    pub armored: String,
}

impl OpenPgp {
    pub(super) fn new(
        prehashed: &Prehashed,
        key: KeyFile,
        signature: &[u8],
    ) -> Result<Self, Refusal> {
        let algorithm = prehashed.algorithm;
        let time = prehashed.creation_time()?;
        let signer = key.openpgp(prehashed.required("fingerprint")?, time);
        let signer = signer.map_err(|cause| prehashed.wrong_key(cause))?;
        // The digest has the trailer in it, so the packet must repeat exactly that.
        let trailer = signer.trailer(algorithm, time).map_err(invalid_prehash)?;
        if hex::encode(trailer) != prehashed.required("trailer_hex")?
            || prehashed.digest.len() != algorithm.digest_bytes()
        {
            return Err(invalid_prehash(
                "its trailer does not follow from its other fields",
            ));
        }
        let claims = [SignatureClaim::of(&prehashed.digest, algorithm)];
        let (signature, _) =
            check::verify(&signer.key, signature, &claims, &prehashed.signer_input)?;
        let signature = match (&signer.key, signer.algorithm) {
            (_, PublicKeyAlgorithm::Ed25519) => SignatureBytes::Native(signature.into()),
            (PublicKey::Rsa(_), _) => SignatureBytes::Mpis(vec![Mpi::from_slice(&signature)]),
            _ => SignatureBytes::Mpis(
                signature
                    .chunks(signature.len() / 2)
                    .map(Mpi::from_slice)
                    .collect(),
            ),
        };
        let digest_start = [prehashed.digest[0], prehashed.digest[1]];
        let files = signer.config(algorithm, time).and_then(|config| {
            let packet =
                DetachedSignature::new(Signature::from_config(config, digest_start, signature)?);
            Ok(Self {
                binary: packet.to_bytes()?,
                armored: packet.to_armored_string(ArmorOptions::default())?,
            })
        });
        files.map_err(invalid_prehash)
    }
}
