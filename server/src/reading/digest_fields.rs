//! The HTTP fields in which a sender states its body's digest, as headers or as trailers.
//!
//! Each is checked or refused, because its sender takes a success for a match. No route takes a
//! content coding or a range, so they all speak of the same bytes.

use std::time::Duration;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use bytes::Bytes;
use hashlane_engine::{AUTO, Engine, ExpectedDigest};
use hashlane_hashes::Algorithm;
use hashlane_types::Request;
use http::{HeaderMap, HeaderValue, header::TRAILER};
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use sfv::{Dictionary, ListEntry, Parser};
use tokio::time::timeout;
use tonic::Status;

use crate::replying::status::{client_left, from_engine};

const MD5: Algorithm = Algorithm::named("md5");
/// The keys of RFC 9530's registry that name one of our algorithms.
const ALGORITHMS: [(&str, Algorithm); 5] = [
    ("sha-512", Algorithm::SHA512),
    ("sha-256", Algorithm::SHA256),
    ("sha", Algorithm::named("sha1")),
    ("md5", MD5),
    ("crc32c", Algorithm::named("crc32c")),
];

#[rustfmt::skip]
static FIELDS: [Field; 4] = [
    Field { name: "Content-Digest", syntax: Syntax::Dictionary },
    Field { name: "Repr-Digest", syntax: Syntax::Dictionary },
    Field { name: "Content-MD5", syntax: Syntax::BareMd5 },
    Field { name: "Digest", syntax: Syntax::Obsolete },
];

#[derive(PartialEq)]
struct Field {
    name: &'static str,
    syntax: Syntax,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// RFC 9530's `sha-256=:BASE64:, md5=:BASE64:`.
    Dictionary,
    /// RFC 1864's base64 alone.
    BareMd5,
    /// RFC 3230's, in which each algorithm has an encoding of its own.
    Obsolete,
}

/// What a request's fields have stated of its body so far. The default is for a body whose digest
/// nobody computes, and so refuses every trailer that states one.
#[derive(Default)]
pub(crate) struct StatedDigests {
    expected: Vec<ExpectedDigest>,
    /// Whether the body is kept until its end, so that a trailer can still choose an algorithm.
    is_body_kept: bool,
    /// A field that only a trailer was announced for, until that arrives.
    awaited: Vec<&'static Field>,
}

impl StatedDigests {
    /// For a body that is hashed as it arrives. The caller must see to [`Self::expected`].
    pub fn of_stream(headers: &HeaderMap) -> Result<Self, Status> {
        if let Some(field) = awaited_after(headers).first() {
            return Err(field.only_a_trailer());
        }
        Ok(Self {
            expected: digests_in(headers)?,
            ..Self::default()
        })
    }

    /// For a body that goes to [`Self::verify`] whole.
    pub fn of_kept_body(headers: &HeaderMap) -> Result<Self, Status> {
        Ok(Self {
            expected: digests_in(headers)?,
            is_body_kept: true,
            awaited: awaited_after(headers),
        })
    }

    pub fn expected(&self) -> &[ExpectedDigest] {
        &self.expected
    }

    pub fn take_trailers(&mut self, trailers: &HeaderMap) -> Result<(), Status> {
        for field in present_in(trailers) {
            self.awaited.retain(|awaited| *awaited != field);
            for digest in field.digests(trailers)? {
                if self.expected.contains(&digest) {
                    continue;
                }
                if !self.is_body_kept {
                    return Err(field.only_a_trailer());
                }
                self.expected.push(digest);
            }
        }
        Ok(())
    }

    /// Compares a body that has ended with all that was stated.
    pub async fn verify(self, body: Bytes, engine: &Engine) -> Result<(), Status> {
        if let Some(field) = self.awaited.first() {
            return Err(field.refusal("was announced as a trailer, but did not arrive"));
        }
        let Some(algorithm) = self.expected.first().map(ExpectedDigest::algorithm) else {
            return Ok(());
        };
        let mut request = Request::new([algorithm], AUTO);
        request.expected_digests = self.expected;
        request
            .hash(engine, [body])
            .await
            .map(drop)
            .map_err(from_engine)
    }
}

/// Refuses the fields, and the announcement of one, for a request that cannot check them.
pub(crate) fn refuse_any(fields: &HeaderMap, advice: &str) -> Result<(), Status> {
    match present_in(fields).chain(announced_in(fields)).next() {
        Some(field) => Err(Status::invalid_argument(format!(
            "this request cannot check a {}; {advice}",
            field.name
        ))),
        None => Ok(()),
    }
}

/// The same for a page that has no use for a body. Any body is read, to see its trailers.
pub(crate) async fn refuse_any_for_page(
    headers: &HeaderMap,
    body: &mut Incoming,
    time_limit: Duration,
) -> Result<(), Status> {
    const ADVICE: &str = "it takes no body";
    refuse_any(headers, ADVICE)?;
    if body.is_end_stream() {
        return Ok(());
    }
    let read_to_end = async {
        while let Some(frame) = body.frame().await {
            if let Some(trailers) = frame.map_err(|_| client_left())?.trailers_ref() {
                refuse_any(trailers, ADVICE)?;
            }
        }
        Ok(())
    };
    let too_late = |_| Err(Status::invalid_argument("this request takes no body"));
    timeout(time_limit, read_to_end)
        .await
        .unwrap_or_else(too_late)
}

fn digests_in(fields: &HeaderMap) -> Result<Vec<ExpectedDigest>, Status> {
    let mut digests = Vec::new();
    for field in present_in(fields) {
        digests.extend(field.digests(fields)?);
    }
    Ok(digests)
}

/// Every call passes here, and comparing its few names costs less than looking ours up.
fn present_in(fields: &HeaderMap) -> impl Iterator<Item = &'static Field> {
    fields
        .keys()
        .filter_map(|name| Field::named(name.as_str().as_bytes()))
}

fn announced_in(headers: &HeaderMap) -> impl Iterator<Item = &'static Field> {
    members(headers.get_all(TRAILER)).filter_map(Field::named)
}

/// The fields that are announced as trailers, and are not among the headers too.
fn awaited_after(headers: &HeaderMap) -> Vec<&'static Field> {
    announced_in(headers)
        .filter(|field| !headers.contains_key(field.name))
        .collect()
}

/// What lies between the commas of a field's lines.
fn members<'a>(lines: impl IntoIterator<Item = &'a HeaderValue>) -> impl Iterator<Item = &'a [u8]> {
    lines
        .into_iter()
        .flat_map(|line| line.as_bytes().split(|&byte| byte == b','))
        .map(<[u8]>::trim_ascii)
}

impl Field {
    fn named(name: &[u8]) -> Option<&'static Self> {
        FIELDS
            .iter()
            .find(|field| field.name.as_bytes().eq_ignore_ascii_case(name))
    }

    /// At least one digest. Members are parsed one by one, because a whole dictionary keeps only the
    /// last of two with the same key.
    fn digests(&self, fields: &HeaderMap) -> Result<Vec<ExpectedDigest>, Status> {
        let mut digests = Vec::new();
        for member in members(fields.get_all(self.name)) {
            digests.extend(match self.syntax {
                Syntax::Dictionary => self.dictionary_member(member)?,
                Syntax::BareMd5 => Some(self.bare_md5(member)?),
                Syntax::Obsolete => {
                    return Err(self.refusal("is obsolete; send Repr-Digest: sha-256=:BASE64:"));
                }
            });
        }
        if digests.is_empty() {
            let keys = ALGORITHMS.map(|(key, _)| key).join(", ");
            return Err(self.refusal(&format!("has no known algorithm; choose {keys}")));
        }
        Ok(digests)
    }

    /// `None` for an algorithm that we do not have.
    fn dictionary_member(&self, member: &[u8]) -> Result<Option<ExpectedDigest>, Status> {
        let malformed = || self.refusal("is malformed; write it as sha-256=:BASE64:");
        let dictionary: Dictionary = Parser::new(member).parse().map_err(|_| malformed())?;
        let Some((key, value)) = dictionary.first() else {
            return Ok(None);
        };
        let Some((_, algorithm)) = ALGORITHMS.iter().find(|(known, _)| *known == key.as_str())
        else {
            return Ok(None);
        };
        let ListEntry::Item(item) = value else {
            return Err(malformed());
        };
        let digest = item.bare_item.as_byte_sequence().ok_or_else(malformed)?;
        ExpectedDigest::new(*algorithm, digest)
            .map(Some)
            .map_err(|error| self.refusal(&format!("is malformed: {error}")))
    }

    fn bare_md5(&self, member: &[u8]) -> Result<ExpectedDigest, Status> {
        BASE64_STANDARD
            .decode(member)
            .ok()
            .and_then(|digest| ExpectedDigest::new(MD5, &digest).ok())
            .ok_or_else(|| self.refusal("is malformed; write the digest's 16 bytes in base64"))
    }

    fn only_a_trailer(&self) -> Status {
        self.refusal("as a trailer comes too late to be checked here; send it as a header")
    }

    fn refusal(&self, cause: &str) -> Status {
        Status::invalid_argument(format!("{} {cause}", self.name))
    }
}
