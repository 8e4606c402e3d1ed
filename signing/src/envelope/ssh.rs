//! The file of OpenSSH's PROTOCOL.sshsig.

use hashlane_hashes::{Algorithm, reference};
use ssh_key::{HashAlg, LineEnding, Mpint, Signature, SshSig, encoding::Encode};

use super::{
    check,
    claim::SignatureClaim,
    prehashed::{Prehashed, invalid_prehash},
    refusal::Refusal,
};
use crate::{
    keys::{KeyFile, PublicKey, ssh::SshKey},
    options::SignerOptions,
};

/// An SSH signature.
pub struct Ssh {
    /// The signature file.
    pub armored: String,
    /// The key, as a `.pub` file has it.
    pub public_key: String,
}

impl Ssh {
    pub(super) fn new(
        prehashed: &Prehashed,
        key: KeyFile,
        signature: &[u8],
    ) -> Result<Self, Refusal> {
        let namespace = prehashed.required("namespace")?;
        prehashed.check_input(SignerOptions {
            namespace: namespace.into(),
            ..SignerOptions::default()
        })?;
        let key = key.ssh().map_err(|cause| prehashed.wrong_key(cause))?;
        prehashed.check_fingerprint(&key.fingerprint())?;
        let blob = &prehashed.signer_input;
        let hashed_by = |&hash: &Algorithm| SignatureClaim::of(&reference::hash(hash, blob), hash);
        let claims = match key.hashes() {
            [] => vec![SignatureClaim::of(blob, prehashed.algorithm)],
            hashes => hashes.iter().map(hashed_by).collect(),
        };
        let (signature, claim) = check::verify(&key.key, signature, &claims, blob)?;
        let files = || {
            let signature = on_wire(&key, signature, claim.algorithm)?;
            let file = SshSig::new(
                key.data.clone(),
                namespace,
                hash(prehashed.algorithm),
                signature,
            )?;
            Ok::<_, ssh_key::Error>(Self {
                armored: file.to_pem(LineEnding::LF)?,
                public_key: ssh_key::PublicKey::from(key.data.clone()).to_openssh()? + "\n",
            })
        };
        files().map_err(invalid_prehash)
    }
}

fn on_wire(key: &SshKey, signature: Vec<u8>, blob_hash: Algorithm) -> ssh_key::Result<Signature> {
    match key.key {
        PublicKey::Rsa(_) => {
            let hash = Some(hash(blob_hash));
            Signature::new(ssh_key::Algorithm::Rsa { hash }, signature)
        }
        PublicKey::Ecdsa(..) => {
            let mut integers = Vec::new();
            for half in signature.chunks(signature.len() / 2) {
                Mpint::from_bytes(half)?.encode(&mut integers)?;
            }
            Signature::new(key.data.algorithm(), integers)
        }
        _ => Signature::new(key.data.algorithm(), signature),
    }
}

fn hash(algorithm: Algorithm) -> HashAlg {
    match algorithm {
        Algorithm::SHA256 => HashAlg::Sha256,
        _ => HashAlg::Sha512,
    }
}
