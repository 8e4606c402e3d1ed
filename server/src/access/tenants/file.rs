//! Reads the tenant file. An error names its line, and never quotes a credential.

use std::ops::Range;

use hashlane_hashes::Quoted;
use toml::{
    Spanned,
    de::{DeString, DeTable, DeValue},
};

use crate::access::token::{self, TokenDigest};

/// The tenant of the callers whose token is in `--token-file`.
pub(super) const TOKEN_FILE_TENANT: &str = "token-file";
const KEYS: &str =
    "tokens, token_sha256, certificate_names, max_streams, max_bytes_per_second, sources";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Credential {
    Token(TokenDigest),
    CertificateName(String),
}

impl Credential {
    /// Host names have no case, but a URI does.
    pub fn certificate_name(name: &str) -> Self {
        Self::CertificateName(match name.contains(':') {
            true => name.into(),
            false => name.to_ascii_lowercase(),
        })
    }
}

/// One table of the file.
#[derive(Default)]
pub(super) struct TenantEntry {
    pub name: String,
    pub credentials: Vec<Spanned<Credential>>,
    pub max_streams: Option<u64>,
    pub max_bytes_per_second: Option<u64>,
    pub sources: Vec<Spanned<String>>,
}

/// What is wrong, and where in the text.
pub(super) struct Mistake(pub Range<usize>, pub String);

impl Mistake {
    pub fn explain(self, text: &str) -> String {
        format!("line {}: {}", line_of(&self.0, text), self.1)
    }
}

pub(super) fn line_of(span: &Range<usize>, text: &str) -> usize {
    let before = text.bytes().take(span.start);
    before.filter(|&byte| byte == b'\n').count() + 1
}

type Key<'a> = Spanned<DeString<'a>>;
type TomlValue<'a> = Spanned<DeValue<'a>>;

/// It walks the document itself, because serde's errors quote the values that they reject.
pub(super) fn parse(text: &str) -> Result<Vec<TenantEntry>, Mistake> {
    let document = DeTable::parse(text).map_err(|error| {
        let cause = format!("this is not valid TOML: {}", error.message());
        Mistake(error.span().unwrap_or_default(), cause)
    })?;
    let mut entries = Vec::new();
    for (key, value) in document.get_ref() {
        if key.get_ref() != "tenants" {
            return Err(unknown(key, "each tenant is a table [tenants.NAME]"));
        }
        for (name, value) in table(value)? {
            entries.push(entry(name, value)?);
        }
    }
    Ok(entries)
}

fn entry(name: &Key<'_>, value: &TomlValue<'_>) -> Result<TenantEntry, Mistake> {
    let mut entry = TenantEntry {
        name: tenant_name(name.get_ref()).map_err(|cause| Mistake(name.span(), cause.into()))?,
        ..TenantEntry::default()
    };
    for (key, value) in table(value)? {
        let key_name: &str = key.get_ref();
        let credentials = |convert| list(key_name, value, convert);
        match key_name {
            "tokens" => entry
                .credentials
                .extend(credentials(plain_token as fn(&str) -> _)?),
            "token_sha256" => entry.credentials.extend(credentials(hashed_token)?),
            "certificate_names" => entry.credentials.extend(credentials(certificate_name)?),
            "max_streams" => entry.max_streams = Some(count(key_name, value)?),
            "max_bytes_per_second" => entry.max_bytes_per_second = Some(count(key_name, value)?),
            "sources" => entry.sources = list(key_name, value, |name| Ok(name.into()))?,
            _ => return Err(unknown(key, &format!("choose {KEYS}"))),
        }
    }
    Ok(entry)
}

/// It goes into labels and the log as it is.
fn tenant_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    match name {
        TOKEN_FILE_TENANT => Err("this name is kept for the callers of --token-file"),
        _ if (1..=64).contains(&name.len()) && name.bytes().all(is_plain) => Ok(name.into()),
        _ => Err("a tenant's name has 1 to 64 ASCII letters, digits, '.', '_' and '-'"),
    }
}

fn plain_token(text: &str) -> Result<Credential, &'static str> {
    token::checked_digest(text.as_bytes())
        .map(Credential::Token)
        .ok_or("a token is empty, or has a space or a character beyond ASCII")
}

fn hashed_token(text: &str) -> Result<Credential, &'static str> {
    let mut digest = TokenDigest::default();
    hex::decode_to_slice(text, &mut digest)
        .or(Err("a token's SHA-256 is 64 hexadecimal digits"))?;
    // A script whose variable was not set gives one of these.
    match [&b""[..], b"\n"].map(token::digest).contains(&digest) {
        true => Err("this is the SHA-256 of an empty token"),
        false => Ok(Credential::Token(digest)),
    }
}

fn certificate_name(text: &str) -> Result<Credential, &'static str> {
    (!text.is_empty())
        .then(|| Credential::certificate_name(text))
        .ok_or("a certificate's name is empty")
}

fn table<'a, 'i>(value: &'a TomlValue<'i>) -> Result<&'a DeTable<'i>, Mistake> {
    let mistake = || Mistake(value.span(), "each tenant is a table [tenants.NAME]".into());
    value.get_ref().as_table().ok_or_else(mistake)
}

fn list<T>(
    key: &str,
    value: &TomlValue<'_>,
    convert: fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<Spanned<T>>, Mistake> {
    let mistake = |span| {
        Mistake(
            span,
            format!("{key} is a list of strings, as in [\"a\", \"b\"]"),
        )
    };
    let items = value
        .get_ref()
        .as_array()
        .ok_or_else(|| mistake(value.span()))?;
    let converted = items.iter().map(|item| {
        let text = item
            .get_ref()
            .as_str()
            .ok_or_else(|| mistake(item.span()))?;
        let converted = convert(text).map_err(|cause| Mistake(item.span(), cause.into()))?;
        Ok(Spanned::new(item.span(), converted))
    });
    converted.collect()
}

fn count(key: &str, value: &TomlValue<'_>) -> Result<u64, Mistake> {
    let digits = value.get_ref().as_integer();
    let number =
        digits.and_then(|digits| u64::from_str_radix(digits.as_str(), digits.radix()).ok());
    number.filter(|&number| number > 0).ok_or_else(|| {
        let cause = format!("{key} is a whole number above 0, with no quotes or unit");
        Mistake(value.span(), cause)
    })
}

fn unknown(key: &Key<'_>, advice: &str) -> Mistake {
    let cause = format!("unknown key {}; {advice}", Quoted(key.get_ref()));
    Mistake(key.span(), cause)
}
