//! Prints the bytes to sign.

use std::{
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_client::{Affixes, Prehasher};
use hashlane_storage::is_standard_stream;
use hashlane_sums::Dialect;
use serde_json::json;

use super::args::Format;
use crate::{output, small_file, visible};

/// One message's digest, and what else is known of it.
#[derive(Default)]
pub struct KnownDigest<'a> {
    pub digest: &'a [u8],
    pub affixes: Affixes,
    pub file: Option<&'a Path>,
    pub size_bytes: Option<u64>,
    pub backend: Option<&'a str>,
}

pub struct Printer {
    pub prehasher: Prehasher,
    pub signing_algorithm: Option<String>,
    pub format: Format,
    pub save_input: Option<PathBuf>,
    pub has_several: bool,
}

impl Printer {
    pub fn print(&self, message: &KnownDigest<'_>) -> Result<()> {
        let prehash = self
            .prehasher
            .encode_digest(message.digest, &message.affixes)
            .map_err(hashlane_client::Error::from)?;
        let bytes = prehash.signer_input;
        if let Some(path) = &self.save_input {
            small_file::write(path, &bytes)?;
        }
        let output = match self.format {
            Format::Hex => self.line(hex::encode(bytes), message),
            Format::Base64 => self.line(BASE64_STANDARD.encode(bytes), message),
            Format::Raw => bytes,
            Format::Json => {
                let file = message
                    .file
                    .filter(|path| self.has_several || !is_standard_stream(path));
                let mut object = json!({
                    // It keeps the first place for the name.
                    "file": null,
                    "scheme": self.prehasher.scheme(),
                    "algorithm": self.prehasher.algorithm().to_string(),
                    "signing_algorithm": self.signing_algorithm,
                    "hex": hex::encode(message.digest),
                    "size_bytes": message.size_bytes,
                    "backend": message.backend,
                    "signer_input": BASE64_STANDARD.encode(&bytes),
                    "signer_input_hex": hex::encode(&bytes),
                    "signer_parameters": prehash.signer_parameters,
                });
                if let Some(file) = file {
                    output::set_path(&mut object, "file", file);
                }
                object
                    .as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                match self.has_several {
                    true => format!("{object}\n").into(),
                    false => format!("{object:#}\n").into(),
                }
            }
        };
        let mut stdout = io::stdout();
        Ok(stdout.write_all(&output).and_then(|()| stdout.flush())?)
    }

    /// With several files, it is laid out and escaped as in a checksum list.
    fn line(&self, text: String, message: &KnownDigest<'_>) -> Vec<u8> {
        let Some(file) = message.file.filter(|_| self.has_several) else {
            return format!("{text}\n").into();
        };
        let name = file.as_os_str().as_bytes();
        let escaped = Dialect::Any.escape(name);
        let mark = if escaped.is_some() { "\\" } else { "" };
        let mut line = [
            format!("{mark}{text}  ").as_bytes(),
            escaped.as_deref().unwrap_or(name),
            b"\n",
        ]
        .concat();
        visible::for_output(&mut line, 0);
        line
    }
}
