//! From a digest to exactly the bytes that a signer wants, and from its signature to the file that
//! verifiers read. No private key is ever involved.
//!
//! What reads a public key needs the feature `keys`.

mod der;
#[cfg(feature = "keys")]
pub mod envelope;
#[cfg(feature = "keys")]
mod keys;
mod options;
mod prehasher;
mod scheme;
mod schemes;

pub use options::SignerOptions;
pub use prehasher::Prehasher;
pub use scheme::{Prehash, Scheme};
