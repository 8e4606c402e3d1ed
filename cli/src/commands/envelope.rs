//! `hashlane envelope`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_signing::{
    SignerOptions,
    envelope::{Envelope, Minisign, Prehashed},
};

use crate::{
    output::{self, Usage},
    same_file, small_file,
};

/// Enough for the prehashes of about 100,000 files.
const MAX_JSON_BYTES: usize = 64 << 20;
const MAX_SIGNATURE_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// What `hashlane prehash --format json` printed; - is standard input
    #[arg(value_name = "PREHASH")]
    prehash: PathBuf,

    /// The signer's output: raw, hexadecimal, base64 or Vault's, and for ECDSA in DER or as r and s
    #[arg(long, value_name = "FILE")]
    signature: PathBuf,

    /// The signer's public key, in PEM, DER, raw, SSH, minisign or OpenPGP form
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,

    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// How to write the output [default: armor where the scheme has it, but raw for OpenPGP in a .sig or .gpg file, and for
    /// the other schemes; hex for minisign's second input]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<EnvelopeFormat>,

    /// If PREHASH has several files: the one that was signed
    #[arg(long, value_name = "NAME")]
    file: Option<PathBuf>,

    /// For a bare ECDSA signature: its form in the output [default: der]
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    ecdsa: Option<EcdsaForm>,

    /// For minisign: the signature of the second input, which is printed if this is left out
    #[arg(long, value_name = "FILE")]
    second_signature: Option<PathBuf>,

    /// For minisign [default: the time and the file's name]
    #[arg(long, value_name = "TEXT")]
    trusted_comment: Option<String>,

    /// For sshsig and minisign: also write the public key, as the verifier reads it
    #[arg(long, value_name = "FILE")]
    export_key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EnvelopeFormat {
    Armor,
    Raw,
    Base64,
    Hex,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EcdsaForm {
    /// As OpenSSL and cosign read it
    Der,
    /// r and then s, as in PKCS #11 and JOSE
    Rs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    small_file::check_one_stdin(args.inputs())?;
    let prehashed = args.prehashed()?;
    if let Some(output) = &args.output {
        let signed = prehashed.file.as_deref();
        same_file::refuse_to_overwrite(output, args.inputs().chain(signed))?;
    }
    let key = small_file::read(&args.public_key, SignerOptions::MAX_PUBLIC_KEY_BYTES)?;
    let signature = small_file::read(&args.signature, MAX_SIGNATURE_BYTES)?;
    let envelope = Envelope::new(&prehashed, &key, &signature)?;
    args.refuse_unused_flags(&envelope)?;
    let (contents, public_key) = match envelope {
        Envelope::Bare(bare) => {
            let r_and_s = bare.r_and_s.filter(|_| args.ecdsa == Some(EcdsaForm::Rs));
            let is_cosigns_form = args.format == Some(EnvelopeFormat::Base64) && r_and_s.is_none();
            let advice = match is_cosigns_form {
                true => bare.cosign_advice,
                false => bare.curve_advice,
            };
            if let Some(advice) = advice {
                output::warn(&advice);
            }
            (
                args.encoded(r_and_s.unwrap_or(bare.bytes), EnvelopeFormat::Raw)?,
                None,
            )
        }
        Envelope::OpenPgp(packet) => {
            let extension = args.output.as_deref().and_then(Path::extension);
            let is_binary =
                extension.is_some_and(|extension| extension == "sig" || extension == "gpg");
            match (args.format, is_binary) {
                (Some(EnvelopeFormat::Armor), _) | (None, false) => (packet.armored.into(), None),
                _ => (args.encoded(packet.binary, EnvelopeFormat::Raw)?, None),
            }
        }
        Envelope::Ssh(ssh) => (args.armored(ssh.armored)?, Some(ssh.public_key)),
        Envelope::Minisign(mut minisign) => {
            (args.minisign(&mut minisign)?, Some(minisign.public_key()))
        }
    };
    if let Some((path, key)) = args.export_key.as_ref().zip(public_key) {
        // It may be the published key, with another id or a comment.
        ensure!(
            !path.is_file() || fs::read(path).is_ok_and(|old| old == key.as_bytes()),
            usage(format!(
                "{}: it exists, with other contents",
                path.display()
            ))
        );
        small_file::write(path, key.as_bytes())?;
    }
    small_file::write(args.output.as_deref().unwrap_or(Path::new("-")), &contents)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn inputs(&self) -> impl Iterator<Item = &Path> {
        let required = [&self.prehash, &self.signature, &self.public_key].into_iter();
        required.chain(&self.second_signature).map(PathBuf::as_path)
    }

    fn prehashed(&self) -> Result<Prehashed> {
        let json = small_file::read(&self.prehash, MAX_JSON_BYTES)?;
        let mut all =
            Prehashed::read_all(&json).with_context(|| self.prehash.display().to_string())?;
        let plain = |name: &Option<PathBuf>| {
            name.as_ref()
                .map(|name| name.strip_prefix(".").unwrap_or(name).to_owned())
        };
        all.retain(|prehashed| self.file.is_none() || plain(&prehashed.file) == plain(&self.file));
        match (all.len(), &self.file) {
            (1, _) => Ok(all.swap_remove(0)),
            (count @ 2.., Some(name)) => bail!(usage(format!(
                "the prehash has {name:?} {count} times; keep only the one that was signed"
            ))),
            (0, None) => bail!("{}: it is empty", self.prehash.display()),
            (0, Some(name)) => bail!(usage(format!("the prehash has no file {name:?}"))),
            (count, None) => bail!(usage(format!(
                "the prehash has {count} files; choose one with --file"
            ))),
        }
    }

    fn refuse_unused_flags(&self, envelope: &Envelope) -> Result<()> {
        let is_minisign = matches!(envelope, Envelope::Minisign(_));
        let has_key_file = is_minisign || matches!(envelope, Envelope::Ssh(_));
        let is_ecdsa = matches!(envelope, Envelope::Bare(bare) if bare.r_and_s.is_some());
        for (is_unused, message) in [
            (
                self.ecdsa.is_some() && !is_ecdsa,
                "--ecdsa is for a bare ECDSA signature",
            ),
            (
                self.second_signature.is_some() && !is_minisign,
                "--second-signature is for minisign",
            ),
            (
                self.trusted_comment.is_some() && !is_minisign,
                "--trusted-comment is for minisign",
            ),
            (
                self.export_key.is_some() && !has_key_file,
                "--export-key is for sshsig and minisign",
            ),
        ] {
            ensure!(!is_unused, usage(message));
        }
        Ok(())
    }

    /// The signature file. Without `--second-signature`, the bytes to sign for that instead.
    fn minisign(&self, minisign: &mut Minisign) -> Result<Vec<u8>> {
        if let Some(comment) = &self.trusted_comment {
            minisign
                .set_trusted_comment(comment.clone())
                .map_err(usage)?;
        }
        let Some(path) = &self.second_signature else {
            // A script must not take the second input for the finished file.
            ensure!(
                self.output.is_none(),
                usage(
                    "minisign needs --second-signature; without it and --output, this prints the bytes to sign for it"
                )
            );
            output::remark(
                "sign these bytes with the same key, and run this again with --second-signature",
            );
            return self.encoded(minisign.second_input(), EnvelopeFormat::Hex);
        };
        let second = small_file::read(path, MAX_SIGNATURE_BYTES)?;
        self.armored(minisign.finish(&second).context("--second-signature")?)
    }

    fn encoded(&self, bytes: Vec<u8>, default: EnvelopeFormat) -> Result<Vec<u8>> {
        Ok(match self.format.unwrap_or(default) {
            EnvelopeFormat::Armor => bail!(usage(
                "these bytes have no armor; choose raw, base64 or hex"
            )),
            EnvelopeFormat::Raw => bytes,
            EnvelopeFormat::Base64 => format!("{}\n", BASE64_STANDARD.encode(bytes)).into(),
            EnvelopeFormat::Hex => format!("{}\n", hex::encode(bytes)).into(),
        })
    }

    fn armored(&self, text: String) -> Result<Vec<u8>> {
        let is_fitting = self
            .format
            .is_none_or(|format| format == EnvelopeFormat::Armor);
        ensure!(
            is_fitting,
            usage("this scheme's file has only the format armor")
        );
        Ok(text.into())
    }
}

fn usage(message: impl ToString) -> Usage {
    Usage(message.to_string())
}
