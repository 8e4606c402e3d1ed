//! Public keys, as signers' tools save them.

mod file;
pub(crate) mod minisign;
pub(crate) mod openpgp;
mod openpgp_certificate;
mod openpgp_terms;
mod public_key;
pub(crate) mod spelling;
mod spki;
pub(crate) mod ssh;

pub(crate) use self::{
    file::{KeyFile, read},
    public_key::{Curve, PublicKey, on_curve},
    spki::two_integers,
};
