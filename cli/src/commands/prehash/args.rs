//! The flags of `hashlane prehash`.

use std::{ffi::OsString, os::unix::ffi::OsStringExt, path::PathBuf};

use anyhow::{Result, ensure};
use hashlane_client::{Algorithm, Prehasher, SignerOptions};

use crate::{
    flags::{BucketArgs, HashingArgs},
    output::{self, Usage},
    small_file,
};

#[derive(clap::Args)]
pub struct Args {
    /// The files; - is standard input. With several, each line has a name, or is one object of JSON
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,

    /// The message's digest, if it is already known
    #[arg(long, value_name = "HEX", value_parser = from_hex, conflicts_with_all = ["files", "source"])]
    pub digest: Option<Binary>,

    #[arg(long, value_name = "NAME", help = scheme_help())]
    scheme: String,

    /// The algorithm [default: the one that goes with the scheme, --curve or --signing-algorithm, or sha512]
    #[arg(short, long, value_name = "NAME")]
    algorithm: Option<Algorithm>,

    /// How to print the bytes to sign; json adds the signer's parameters, and is what envelope takes
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        default_value = "hex",
        default_value_if("json", "true", "json")
    )]
    pub format: Format,

    /// Print JSON, as --format json does
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Also write the raw bytes to sign to this file
    #[arg(long, value_name = "FILE")]
    pub save_input: Option<PathBuf>,

    /// For ml-dsa and openpgp, and if you like for sshsig and minisign: the signer's public key
    #[arg(long, value_name = "FILE")]
    pub public_key: Option<PathBuf>,

    /// For openpgp: the fingerprint or long id of the key or subkey that signs
    #[arg(long, value_name = "HEX")]
    key_id: Option<String>,

    /// For openpgp and minisign: the signature's time, in seconds since 1970 [default: now]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    creation_time: Option<u32>,

    /// For ed25519ph, ml-dsa, hash-ml-dsa and hash-slh-dsa: the context, as text
    #[arg(long, value_name = "TEXT")]
    context: Option<OsString>,

    /// The context, in hexadecimal
    #[arg(long, value_name = "HEX", conflicts_with = "context", value_parser = from_hex)]
    context_hex: Option<Binary>,

    /// For sshsig [default: file]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,

    /// For ecdsa: the key's curve, such as P-256. It chooses the algorithm, and cuts a longer digest
    #[arg(long, value_name = "NAME")]
    curve: Option<String>,

    /// For aws-kms, gcp-kms and vault: the service's name for the kind of signature
    #[arg(long, value_name = "NAME")]
    pub signing_algorithm: Option<String>,

    /// For rfc3161: a nonce, in hexadecimal
    #[arg(long, value_name = "HEX", value_parser = from_hex)]
    nonce: Option<Binary>,

    /// For rfc3161: ask the authority to include its certificate
    #[arg(long)]
    request_certificate: bool,

    #[command(flatten)]
    pub hashing: HashingArgs,

    /// The files are in this source of the server's, and are not uploaded; without a server, in
    /// this FOLDER or s3://BUCKET/PREFIX
    #[arg(long, value_name = "NAME", help_heading = "Sources")]
    pub source: Option<String>,

    #[command(flatten, next_help_heading = "Sources")]
    pub buckets: BucketArgs,
}

/// An alias, so that clap does not take it for a list of numbers.
type Binary = Vec<u8>;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Hex,
    Base64,
    Raw,
    Json,
}

impl Args {
    /// Warns if the default algorithm may not be the key's.
    pub fn prehasher(&self) -> Result<Prehasher> {
        let text = |flag: &Option<String>| flag.clone().unwrap_or_default();
        let mut signer = SignerOptions::default();
        let context = self.context.clone().map(OsString::into_vec);
        signer.context = context.or(self.context_hex.clone()).unwrap_or_default();
        signer.namespace = text(&self.namespace);
        signer.curve = text(&self.curve);
        signer.signing_algorithm = text(&self.signing_algorithm);
        signer.nonce = self.nonce.clone().unwrap_or_default();
        signer.request_certificate = self.request_certificate;
        signer.key_id = text(&self.key_id);
        signer.creation_time = self.creation_time.unwrap_or(0);
        if let Some(path) = &self.public_key {
            signer.public_key = small_file::read(path, SignerOptions::MAX_PUBLIC_KEY_BYTES)?;
            ensure!(
                !signer.public_key.is_empty(),
                Usage(format!(
                    "{}: it is empty, and not a public key",
                    path.display()
                ))
            );
        }
        let default = Prehasher::algorithm_for(&self.scheme, &signer);
        let prehasher = Prehasher::new(&self.scheme, self.algorithm.unwrap_or(default), signer)
            .map_err(hashlane_client::Error::from)?;
        if let (None, Some(advice)) = (self.algorithm, prehasher.advice()) {
            output::warn(&format!("{advice}, or choose with -a"));
        }
        Ok(prehasher)
    }
}

fn scheme_help() -> String {
    let names: Vec<_> = Prehasher::schemes()
        .iter()
        .map(|scheme| scheme.name)
        .collect();
    format!("The way of signing: {}", names.join(", "))
}

fn from_hex(text: &str) -> Result<Binary, &'static str> {
    hex::decode(text.trim()).map_err(|_| "expected pairs of hexadecimal digits")
}
