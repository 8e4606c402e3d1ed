use hashlane_hashes::{Algorithm, Quoted};
use hashlane_types::{Affixes, Error, Hashed, Request};

use crate::{
    options::SignerOptions,
    scheme::{Prehash, Prepared, Scheme, SchemeInput, list},
    schemes::SCHEMES,
};

/// A scheme, an algorithm and options that are known to go together.
#[derive(Clone, Debug)]
pub struct Prehasher {
    scheme: &'static Scheme,
    algorithm: Algorithm,
    options: SignerOptions,
    prepared: Prepared,
}

impl Prehasher {
    /// The algorithm where neither the scheme nor its options imply one.
    pub const DEFAULT_ALGORITHM: Algorithm = Algorithm::SHA512;

    /// Every scheme.
    pub fn schemes() -> &'static [Scheme] {
        SCHEMES
    }

    /// The algorithm for a caller who names none: the scheme's only one, the `curve`'s usual one
    /// or that of the `signing_algorithm`, or else [the default](Self::DEFAULT_ALGORITHM).
    pub fn algorithm_for(scheme: &str, options: &SignerOptions) -> Algorithm {
        let implied = find(scheme)
            .ok()
            .and_then(|scheme| match scheme.algorithms {
                &[only] => Some(only),
                _ => (scheme.implied)(options),
            });
        implied.unwrap_or(Self::DEFAULT_ALGORITHM)
    }

    /// [`algorithm_for`](Self::algorithm_for), for options that have no `curve`.
    pub fn default_algorithm(scheme: &str, signing_algorithm: &str) -> Algorithm {
        let options = SignerOptions {
            signing_algorithm: signing_algorithm.into(),
            ..SignerOptions::default()
        };
        Self::algorithm_for(scheme, &options)
    }

    /// Refuses any combination whose signature could not be verified, before a byte is hashed.
    pub fn new(scheme: &str, algorithm: Algorithm, options: SignerOptions) -> Result<Self, Error> {
        let scheme = find(scheme).map_err(Error::Invalid)?;
        let refuse = |why: String| Error::Invalid(format!("{} {why}", scheme.name));
        if !scheme.algorithms.contains(&algorithm) {
            let choices = list(scheme.algorithms);
            return Err(refuse(format!("cannot use {algorithm}; choose {choices}")));
        }
        if let Some(unused) = options.given().find(|name| !scheme.options.contains(name)) {
            return Err(refuse(match scheme.options {
                [] => format!("does not use {unused}; it takes no options"),
                used => format!("does not use {unused}; it takes {}", list(used)),
            }));
        }
        let prehasher = Self {
            prepared: (scheme.prepare)(algorithm, &options).map_err(refuse)?,
            scheme,
            algorithm,
            options,
        };
        prehasher
            .try_encode(&vec![0; algorithm.digest_bytes()])
            .map_err(refuse)?;
        Ok(prehasher)
    }

    /// The scheme's canonical name.
    pub fn scheme(&self) -> &'static str {
        self.scheme.name
    }

    /// What to hash the message with.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// What to compute of the message, on this backend.
    #[doc(hidden)]
    pub fn request(&self, backend: &str) -> Request {
        Request {
            affixes: self.affixes().clone(),
            ..Request::new([self.algorithm], backend)
        }
    }

    /// What to hash before and after the message. Only `ml-dsa` and `openpgp` have any.
    pub fn affixes(&self) -> &Affixes {
        &self.prepared.affixes
    }

    /// Why the key may need another algorithm, for a caller who took the default one.
    pub fn advice(&self) -> Option<String> {
        (self.scheme.advice)(&self.options)
    }

    /// Refuses a digest of any other [algorithm](Self::algorithm) or [affixes](Self::affixes) than its own.
    pub fn encode(&self, hashed: &Hashed) -> Result<Prehash, Error> {
        let wanted = self.algorithm;
        let found = hashed.receipt.algorithm;
        if found != wanted {
            return Err(Error::Invalid(format!(
                "this prehasher takes a {wanted} digest, not {found}"
            )));
        }
        self.encode_digest(&hashed.digest, &hashed.receipt.affixes)
    }

    /// For a digest that is already known, and was made with these affixes.
    pub fn encode_digest(&self, digest: &[u8], affixes: &Affixes) -> Result<Prehash, Error> {
        let algorithm = self.algorithm;
        let len = digest.len();
        let problem = if affixes != self.affixes() {
            format!(
                "{} cannot use a digest of the message alone, since its own also covers the key; \
                 it must hash the message itself",
                self.scheme.name
            )
        } else if len != algorithm.digest_bytes() {
            let has_choice = self.scheme.algorithms.len() > 1;
            let advice = if has_choice {
                "; name its algorithm"
            } else {
                ""
            };
            format!(
                "the digest has {len} bytes, and one of {algorithm} has {}{advice}",
                algorithm.digest_bytes()
            )
        } else {
            return self.try_encode(digest).map_err(Error::Invalid);
        };
        Err(Error::Invalid(problem))
    }

    fn try_encode(&self, digest: &[u8]) -> Result<Prehash, String> {
        let mut prehash = (self.scheme.encode)(&SchemeInput {
            algorithm: self.algorithm,
            digest,
            options: &self.options,
            key: self.prepared.key,
        })?;
        let parameters = self.prepared.parameters.iter();
        prehash
            .signer_parameters
            .extend(parameters.map(|(name, value)| (name.to_string(), value.clone())));
        Ok(prehash)
    }
}

/// A scheme's name has no case.
pub(crate) fn find(name: &str) -> Result<&'static Scheme, String> {
    let found = SCHEMES
        .iter()
        .find(|known| known.name.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        let choices = list(SCHEMES.iter().map(|known| known.name));
        format!("unknown scheme {}; choose {choices}", Quoted(name))
    })
}
