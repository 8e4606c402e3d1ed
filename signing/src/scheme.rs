//! What every scheme takes and gives.

use std::collections::BTreeMap;

use hashlane_hashes::Algorithm;
use hashlane_types::Affixes;

use crate::options::SignerOptions;

/// What to give a signer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prehash {
    /// The bytes to sign, as they are.
    pub signer_input: Vec<u8>,
    /// The settings that go with them, under the signer's own names.
    pub signer_parameters: BTreeMap<String, String>,
}

/// One way of signing.
#[derive(Debug)]
pub struct Scheme {
    /// What requests call it.
    pub name: &'static str,
    /// The algorithms whose signatures can be verified.
    pub algorithms: &'static [Algorithm],
    /// The fields of [`SignerOptions`] that it uses.
    pub options: &'static [&'static str],
    /// The algorithm that a `curve` or a `signing_algorithm` stands for.
    pub(crate) implied: fn(&SignerOptions) -> Option<Algorithm>,
    /// Why the default algorithm may not be the key's.
    pub(crate) advice: fn(&SignerOptions) -> Option<String>,
    /// It runs once, before the message.
    pub(crate) prepare: fn(Algorithm, &SignerOptions) -> Result<Prepared, String>,
    /// It may refuse an option's value, but never a digest.
    pub(crate) encode: fn(&SchemeInput<'_>) -> Result<Prehash, String>,
}

impl Scheme {
    /// For the fields that a scheme leaves out.
    pub(crate) const BASE: Self = Self {
        name: "",
        algorithms: &[],
        options: &[],
        implied: |_| None,
        advice: |_| None,
        prepare: |_, _| Ok(Prepared::default()),
        encode: |input| Ok(Prehash::of(input.digest)),
    };
}

/// What follows from the key and the time, whatever the message is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prepared {
    pub affixes: Affixes,
    pub key: Option<KeyKind>,
    /// The signer's parameters, beside those that `encode` gives.
    pub parameters: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "keys"), expect(dead_code))]
pub(crate) enum KeyKind {
    Rsa,
    Ecdsa { order_bytes: usize },
    Ed25519,
}

pub(crate) struct SchemeInput<'a> {
    pub algorithm: Algorithm,
    pub digest: &'a [u8],
    pub options: &'a SignerOptions,
    #[cfg_attr(not(feature = "keys"), expect(dead_code))]
    pub key: Option<KeyKind>,
}

impl Prehash {
    pub(crate) fn of(signer_input: impl Into<Vec<u8>>) -> Self {
        Self {
            signer_input: signer_input.into(),
            signer_parameters: BTreeMap::new(),
        }
    }

    pub(crate) fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.signer_parameters
            .insert(name.into(), value.to_string());
        self
    }
}

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// NIST's hashes of fixed length: SHA-2 and SHA-3.
pub(crate) const FIXED_LENGTH: &[Algorithm] = WITH_SHAKE.split_at(10).0;

/// Those, and SHAKE at the two lengths that its object identifiers stand for.
pub(crate) const WITH_SHAKE: &[Algorithm] = &[
    Algorithm::SHA512_256,
    Algorithm::SHA512_224,
    Algorithm::SHA512,
    Algorithm::SHA384,
    Algorithm::SHA256,
    Algorithm::SHA224,
    Algorithm::named("sha3-224"),
    Algorithm::named("sha3-256"),
    Algorithm::named("sha3-384"),
    Algorithm::named("sha3-512"),
    Algorithm::named("shake128"),
    Algorithm::named("shake256"),
];
