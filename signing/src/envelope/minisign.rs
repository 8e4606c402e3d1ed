//! minisign's file, which has a second signature over the first one and the trusted comment.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::Algorithm;

use super::{
    check,
    claim::SignatureClaim,
    prehashed::{Prehashed, invalid_prehash},
    refusal::Refusal,
};
use crate::{
    keys::{
        KeyFile, PublicKey,
        minisign::{MinisignKey, UNTRUSTED},
    },
    options::SignerOptions,
};

const PREHASHED: &[u8] = b"ED";
/// minisign reads the comment's line into 8 KiB.
const MAX_COMMENT_BYTES: usize = 8000;

/// A minisign signature, up to its second signature.
pub struct Minisign {
    key: MinisignKey,
    signature: Vec<u8>,
    trusted_comment: String,
}

impl Minisign {
    pub(super) fn new(
        prehashed: &Prehashed,
        key: KeyFile,
        signature: &[u8],
    ) -> Result<Self, Refusal> {
        prehashed.check_input(SignerOptions::default())?;
        let has_own_id = matches!(key, KeyFile::Minisign(_));
        let mut key = key.minisign().map_err(|cause| prehashed.wrong_key(cause))?;
        prehashed.check_fingerprint(&key.fingerprint())?;
        // The published key's id counts, even if the signer gives the same key in another format.
        if let Some(id) = prehashed.parameter("key_id") {
            if has_own_id && id != key.id_text() {
                let cause = format!(
                    "has the id {} here, and another in the prehash",
                    key.id_text()
                );
                return Err(prehashed.wrong_key(cause));
            }
            key.id = u64::from_str_radix(id, 16)
                .map_err(invalid_prehash)?
                .to_le_bytes();
        }
        let name = prehashed
            .file
            .as_ref()
            .and_then(|path| Some(path.file_name()?.to_string_lossy()));
        let file = name.map(|name| format!("\tfile:{}", name.replace(char::is_control, "?")));
        let time = prehashed.creation_time()?;
        let file = file.unwrap_or_default();
        let mut minisign = Self {
            signature: verified(&key, signature, &prehashed.digest)?,
            trusted_comment: String::new(),
            key,
        };
        minisign.set_trusted_comment(format!("timestamp:{time}{file}\thashed"))?;
        Ok(minisign)
    }

    /// By default it is minisign's own, with the prehash's time and file.
    pub fn set_trusted_comment(&mut self, comment: String) -> Result<(), Refusal> {
        if comment.len() > MAX_COMMENT_BYTES
            || comment.contains(|character: char| character.is_control() && character != '\t')
        {
            return Err(Refusal::Invalid(format!(
                "a trusted comment is one line of at most {MAX_COMMENT_BYTES} bytes, with no control character but tabs"
            )));
        }
        self.trusted_comment = comment;
        Ok(())
    }

    /// What the same key must sign next.
    pub fn second_input(&self) -> Vec<u8> {
        [&self.signature, self.trusted_comment.as_bytes()].concat()
    }

    /// Gives the `.minisig` file.
    pub fn finish(&self, second_signature: &[u8]) -> Result<String, Refusal> {
        let second = match verified(&self.key, second_signature, &self.second_input()) {
            // The first signature has shown that the key is right.
            Err(Refusal::Unverified(_)) => Err(Refusal::WrongSignature(
                "it is not of the second input by this key; both runs need the same trusted comment".into(),
            )),
            outcome => outcome,
        };
        let second = BASE64_STANDARD.encode(second?);
        let first = BASE64_STANDARD.encode([PREHASHED, &self.key.id, &self.signature].concat());
        let comment = &self.trusted_comment;
        Ok(format!(
            "{UNTRUSTED} signature from hashlane\n{first}\ntrusted comment: {comment}\n{second}\n"
        ))
    }

    /// The key, as `minisign.pub` has it.
    pub fn public_key(&self) -> String {
        self.key.to_file()
    }
}

fn verified(key: &MinisignKey, signature: &[u8], message: &[u8]) -> Result<Vec<u8>, Refusal> {
    let claims = [SignatureClaim::of(message, Algorithm::SHA512)];
    Ok(check::verify(&PublicKey::Ed25519(key.key), signature, &claims, message)?.0)
}
