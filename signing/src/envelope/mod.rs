//! From a signer's raw signature to the file that verifiers read. Each signature is verified
//! against the public key first.

mod bare;
mod check;
mod claim;
mod minisign;
mod openpgp;
mod prehashed;
mod refusal;
mod ssh;

pub use self::{
    bare::Bare, minisign::Minisign, openpgp::OpenPgp, prehashed::Prehashed, refusal::Refusal,
    ssh::Ssh,
};
use crate::keys;

/// A signature that has been verified, in the format of its scheme.
pub enum Envelope {
    /// RSA or ECDSA, with nothing around it.
    Bare(Bare),
    /// For `ssh-keygen -Y verify`.
    Ssh(Ssh),
    /// For `gpg --verify`.
    OpenPgp(OpenPgp),
    /// For `minisign -V`. It still needs its second signature.
    Minisign(Box<Minisign>),
}

impl Envelope {
    /// The key and the signature are files, as the signer's tools save them.
    pub fn new(
        prehashed: &Prehashed,
        public_key: &[u8],
        signature: &[u8],
    ) -> Result<Self, Refusal> {
        let key = || keys::read(public_key).map_err(|cause| prehashed.wrong_key(cause));
        match prehashed.scheme {
            "sshsig" => Ssh::new(prehashed, key()?, signature).map(Self::Ssh),
            "openpgp" => OpenPgp::new(prehashed, key()?, signature).map(Self::OpenPgp),
            "minisign" => Ok(Self::Minisign(
                Minisign::new(prehashed, key()?, signature)?.into(),
            )),
            _ => {
                let accepted = bare::accepted_by(prehashed)?;
                Bare::new(prehashed, accepted, key()?, signature).map(Self::Bare)
            }
        }
    }
}
