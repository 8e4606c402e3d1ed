//! Tells a key file's format from its contents.

use pgp::{
    composed::{Deserializable, SignedPublicKey},
    packet::{Packet, PacketParser, SignatureType},
};

use super::{
    minisign::{MinisignKey, UNTRUSTED},
    openpgp::OpenPgpKey,
    openpgp_certificate,
    public_key::PublicKey,
    spelling, spki,
    ssh::{self, SshKey},
};
use crate::options::SignerOptions;

const PRIVATE: &str = "it is a private key, which hashlane never takes; export the public one";
const UNKNOWN: &str =
    "it is damaged, or is not a public key in PEM, DER, raw, SSH, minisign or OpenPGP form";
const PGP_ARMOR: &str = "-----BEGIN PGP ";

pub(crate) enum KeyFile {
    Plain(PublicKey),
    Minisign(MinisignKey),
    OpenPgp(Vec<SignedPublicKey>),
}

/// An error goes after the scheme's name, and quotes nothing of the file.
pub(crate) fn read(file: &[u8]) -> Result<KeyFile, String> {
    let limit = SignerOptions::MAX_PUBLIC_KEY_BYTES;
    match file.len() {
        0 => Err("needs the signer's public key".into()),
        len if len > limit => Err(format!("takes a public key of at most {limit} bytes")),
        _ => from_text(file).map_err(|cause| format!("cannot read the public key: {cause}")),
    }
}

fn from_text(file: &[u8]) -> Result<KeyFile, String> {
    let text = spelling::text(file);
    let lines = || text.lines().map(str::trim);
    let is_private = |line: &str| {
        line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY")
            || line.starts_with(UNTRUSTED) && line.ends_with("secret key")
    };
    let is_ssh = |line: &&str| {
        ["ssh-", "ecdsa-sha2-", "sk-"]
            .iter()
            .any(|prefix| line.starts_with(prefix))
    };
    if lines().any(is_private) {
        Err(PRIVATE.into())
    } else if text.contains(PGP_ARMOR) {
        Ok(from_armor(&lines().collect::<Vec<_>>().join("\n"))?)
    } else if text.contains("-----BEGIN CERTIFICATE") && !text.contains("PUBLIC KEY-----") {
        Err("it is a certificate; `openssl x509 -pubkey -noout` gives its key".into())
    } else if text.contains("-----BEGIN ") {
        let blocks = pem::parse_many(&*text).or(Err(UNKNOWN))?;
        let keys = blocks
            .iter()
            .filter(|block| block.tag().ends_with("PUBLIC KEY"));
        let key = spki::read(only(keys)?.contents()).ok_or(UNKNOWN)?;
        key.map(KeyFile::Plain)
    } else if lines().any(|line| is_ssh(&line)) {
        ssh::read(&only(lines().filter(is_ssh))?.replace('\t', " ")).map(KeyFile::Plain)
    } else if lines().any(|line| line.starts_with(UNTRUSTED)) {
        let keys = lines().filter(|line| !line.is_empty() && !line.starts_with(UNTRUSTED));
        from_binary(&spelling::bytes(only(keys)?.as_bytes()).ok_or(UNKNOWN)?)
    } else {
        from_binary(&spelling::bytes(file).ok_or(UNKNOWN)?)
    }
}

fn only<T>(mut keys: impl Iterator<Item = T>) -> Result<T, &'static str> {
    match (keys.next(), keys.next()) {
        (Some(key), None) => Ok(key),
        (Some(_), Some(_)) => Err("the file has several keys; give only the signer's"),
        (None, _) => Err(UNKNOWN),
    }
}

/// A project's KEYS file has several blocks, with text between them.
fn from_armor(text: &str) -> Result<KeyFile, &'static str> {
    let mut certificates = Vec::new();
    for (start, _) in text.match_indices(PGP_ARMOR) {
        let (block, _) = SignedPublicKey::from_string_many(&text[start..]).or(Err(UNKNOWN))?;
        let block: Vec<_> = block.collect::<Result<_, _>>().or(Err(UNKNOWN))?;
        if block.is_empty() {
            return Err(
                "a block has no key, and may revoke one; import the file with gpg, and export the key",
            );
        }
        certificates.extend(block);
    }
    Ok(KeyFile::OpenPgp(certificates))
}

/// Raw keys have only their length to show, so they come after the formats with a structure.
fn from_binary(bytes: &[u8]) -> Result<KeyFile, String> {
    if let Some(key) = spki::read(bytes) {
        return key.map(KeyFile::Plain);
    }
    if let Some(key) = MinisignKey::read(bytes) {
        return Ok(KeyFile::Minisign(key));
    }
    if let Some(certificates) = certificates(bytes) {
        return match has_stray_revocation(bytes, &certificates) {
            true => Err("a revocation stands apart from its key; import the file with gpg, and export the key".into()),
            false => Ok(KeyFile::OpenPgp(certificates)),
        };
    }
    let raw = PublicKey::ed25519(bytes).or_else(|| PublicKey::ml_dsa(bytes));
    raw.map(KeyFile::Plain).ok_or_else(|| match bytes {
        // OpenPGP's secret key packet, and DER that starts with a version.
        [0x94..=0x96 | 0xc5, ..]
        | [0x30, _, 2, 1, ..]
        | [0x30, 0x81, _, 2, 1, ..]
        | [0x30, 0x82, _, _, 2, 1, ..] => PRIVATE.into(),
        _ => UNKNOWN.into(),
    })
}

fn certificates(bytes: &[u8]) -> Option<Vec<SignedPublicKey>> {
    let all = SignedPublicKey::from_bytes_many(bytes).ok()?;
    let all: Vec<_> = all.collect::<Result<_, _>>().ok()?;
    (!all.is_empty()).then_some(all)
}

/// The crate drops a key's revocation that does not follow that key at once, as when it was
/// appended to an export.
fn has_stray_revocation(bytes: &[u8], certificates: &[SignedPublicKey]) -> bool {
    let in_file = PacketParser::new(bytes).flatten().filter(|packet| {
        matches!(packet, Packet::Signature(own) if own.typ() == Some(SignatureType::KeyRevocation))
    });
    let kept = certificates
        .iter()
        .flat_map(|certificate| &certificate.details.revocation_signatures);
    in_file.count() > kept.count()
}

impl KeyFile {
    pub fn plain(self) -> Result<PublicKey, String> {
        match self {
            Self::Plain(key) => Ok(key),
            Self::Minisign(key) => Ok(PublicKey::Ed25519(key.key)),
            Self::OpenPgp(_) => {
                Err("cannot use an OpenPGP key, which is for the scheme openpgp".into())
            }
        }
    }

    pub fn ssh(self) -> Result<SshKey, String> {
        SshKey::of(self.plain()?)
    }

    pub fn minisign(self) -> Result<MinisignKey, String> {
        match self {
            Self::Minisign(key) => Ok(key),
            other => match other.plain()? {
                PublicKey::Ed25519(key) => Ok(MinisignKey::of(key)),
                key => Err(format!("needs an Ed25519 key, and this one is {key}")),
            },
        }
    }

    /// The key or subkey that signs at this time. `key_id` may be empty.
    pub fn openpgp(self, key_id: &str, time: u32) -> Result<OpenPgpKey, String> {
        match self {
            Self::OpenPgp(certificates) => openpgp_certificate::choose(certificates, key_id, time),
            _ => Err("needs an OpenPGP key, as `gpg --export` writes it".into()),
        }
    }
}
