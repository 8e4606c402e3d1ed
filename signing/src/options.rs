#[cfg(feature = "keys")]
use std::time::UNIX_EPOCH;

/// The options of all schemes. Each is empty by default, and refused by a scheme that has no use
/// for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SignerOptions {
    /// For `ed25519ph`, `ml-dsa`, `hash-ml-dsa` and `hash-slh-dsa`: at most 255 bytes.
    pub context: Vec<u8>,
    /// For `sshsig`. Empty means `file`.
    pub namespace: String,
    /// For `ecdsa`: it chooses the default algorithm, and a longer digest is cut to the size of
    /// its order.
    pub curve: String,
    /// For `aws-kms`, `gcp-kms` and `vault`: the service's name for the kind of signature.
    pub signing_algorithm: String,
    /// For `rfc3161`: a big-endian number of at most 32 bytes.
    pub nonce: Vec<u8>,
    /// For `rfc3161`: asks the authority to include its certificate.
    pub request_certificate: bool,
    /// For `ml-dsa` and `openpgp`, which need it, and `sshsig` and `minisign`: the signer's key,
    /// as its tool saves it.
    pub public_key: Vec<u8>,
    /// For `openpgp`: the fingerprint or long id of the key or subkey that signs.
    pub key_id: String,
    /// For `openpgp` and `minisign`: seconds since 1970. 0 means now.
    pub creation_time: u32,
}

impl SignerOptions {
    /// The most that a key's file may have.
    pub const MAX_PUBLIC_KEY_BYTES: usize = 128 * 1024;

    #[cfg(feature = "keys")]
    pub(super) fn creation_time_or_now(&self) -> u32 {
        match self.creation_time {
            0 => UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as u32),
            given => given,
        }
    }

    pub(super) fn given(&self) -> impl Iterator<Item = &'static str> {
        [
            ("context", !self.context.is_empty()),
            ("namespace", !self.namespace.is_empty()),
            ("curve", !self.curve.is_empty()),
            ("signing_algorithm", !self.signing_algorithm.is_empty()),
            ("nonce", !self.nonce.is_empty()),
            ("request_certificate", self.request_certificate),
            ("public_key", !self.public_key.is_empty()),
            ("key_id", !self.key_id.is_empty()),
            ("creation_time", self.creation_time != 0),
        ]
        .into_iter()
        .filter_map(|(name, is_given)| is_given.then_some(name))
    }
}

pub(super) fn at_most<'a>(limit: usize, name: &str, value: &'a [u8]) -> Result<&'a [u8], String> {
    (value.len() <= limit).then_some(value).ok_or_else(|| {
        format!(
            "takes a {name} of at most {limit} bytes, not {}",
            value.len()
        )
    })
}
