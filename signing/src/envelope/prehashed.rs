//! The JSON that `prehash` prints.

use std::{collections::BTreeMap, ffi::OsString, os::unix::ffi::OsStringExt, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::Algorithm;
use serde::Deserialize;

use super::refusal::Refusal;
use crate::{
    keys::spelling,
    options::SignerOptions,
    prehasher::{self, Prehasher},
    schemes::key_service,
};

/// The command's JSON, or that of the route `/v1/prehash`.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Json {
    file: Option<PathBuf>,
    /// The exact bytes of a name that is not UTF-8.
    file_base64: Option<String>,
    scheme: String,
    algorithm: String,
    signing_algorithm: Option<String>,
    hex: String,
    #[serde(alias = "signerInput")]
    signer_input: String,
    #[serde(alias = "signerParameters", default)]
    signer_parameters: BTreeMap<String, String>,
}

/// What `prehash` gave for one file.
pub struct Prehashed {
    /// Its name, if it had one.
    pub file: Option<PathBuf>,
    /// The canonical name.
    pub(super) scheme: &'static str,
    pub(super) algorithm: Algorithm,
    /// Google's parameters lack it, so the command prints it beside them.
    signing_algorithm: Option<String>,
    pub(super) digest: Vec<u8>,
    pub(super) signer_input: Vec<u8>,
    parameters: BTreeMap<String, String>,
}

impl Prehashed {
    /// One for each object in the text.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, Refusal> {
        let text = spelling::text(file);
        let objects = serde_json::Deserializer::from_str(&text).into_iter();
        objects
            .map(|json| Self::of(json.map_err(invalid_prehash)?))
            .collect()
    }

    fn of(json: Json) -> Result<Self, Refusal> {
        let exact_name = json.file_base64.map(|name| BASE64_STANDARD.decode(name));
        let exact_name = exact_name.transpose().map_err(invalid_prehash)?;
        Ok(Self {
            file: exact_name
                .map(|name| OsString::from_vec(name).into())
                .or(json.file),
            scheme: prehasher::find(&json.scheme)
                .map_err(Refusal::Invalid)?
                .name,
            algorithm: json.algorithm.parse().map_err(invalid_prehash)?,
            signing_algorithm: json.signing_algorithm,
            digest: hex::decode(json.hex).map_err(invalid_prehash)?,
            signer_input: BASE64_STANDARD
                .decode(json.signer_input)
                .map_err(invalid_prehash)?,
            parameters: json.signer_parameters,
        })
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }

    /// A key service's name for the kind of signature, in capitals and with underscores.
    pub(super) fn signing_algorithm(&self) -> String {
        let named = self
            .signing_algorithm
            .as_deref()
            .or(self.parameter("SigningAlgorithm"))
            .or(self.parameter("signature_algorithm"));
        key_service::canonical(named.unwrap_or_default())
    }

    pub(super) fn required(&self, name: &str) -> Result<&str, Refusal> {
        self.parameter(name)
            .ok_or_else(|| invalid_prehash(format!("it lacks the parameter {name}")))
    }

    pub(super) fn creation_time(&self) -> Result<u32, Refusal> {
        self.required("creation_time")?
            .parse()
            .map_err(invalid_prehash)
    }

    /// A verifier starts from the file's digest, so the signer's input must follow from that.
    /// ECDSA's may be cut short.
    pub(super) fn check_input(&self, options: SignerOptions) -> Result<(), Refusal> {
        let prehasher =
            Prehasher::new(self.scheme, self.algorithm, options).map_err(invalid_prehash)?;
        let own = prehasher.encode_digest(&self.digest, prehasher.affixes());
        let own = own.map_err(invalid_prehash)?.signer_input;
        (own == self.signer_input || self.scheme == "ecdsa" && own.starts_with(&self.signer_input))
            .then_some(())
            .ok_or_else(|| {
                invalid_prehash("its signer_input does not follow from its other fields")
            })
    }

    /// If `prehash` was given a key, it must be this one.
    pub(super) fn check_fingerprint(&self, own: &str) -> Result<(), Refusal> {
        match self.parameter("fingerprint") {
            Some(recorded) if recorded != own => Err(Refusal::WrongKey(format!(
                "the prehash is for {}, and this one is {own}",
                recorded.escape_debug()
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn wrong_key(&self, cause: String) -> Refusal {
        Refusal::WrongKey(format!("{} {cause}", self.scheme))
    }
}

pub(super) fn invalid_prehash(cause: impl ToString) -> Refusal {
    Refusal::Invalid(format!(
        "this is not what `hashlane prehash --format json` prints: {}",
        cause.to_string()
    ))
}
