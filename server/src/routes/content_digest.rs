//! RFC 9530's `Content-Digest`, as expectations.

use http::{HeaderMap, header::TRAILER};
use sfv::{Dictionary, ListEntry, Parser};
use tonic::Status;

const FIELD: &str = "content-digest";
/// The keys of the RFC's registry that name one of our algorithms, and our names for them.
const ALGORITHMS: [(&str, &str); 5] = [
    ("sha-512", "sha512"),
    ("sha-256", "sha256"),
    ("sha", "sha1"),
    ("md5", "md5"),
    ("crc32c", "crc32c"),
];

/// The header's digests, as `expected_digests` has them. A field that could check nothing is
/// refused, since its sender would take a success for a match.
pub(super) fn expectations(headers: &HeaderMap) -> Result<Vec<String>, Status> {
    let lines: Vec<_> = headers
        .get_all(FIELD)
        .iter()
        .map(|it| it.as_bytes())
        .collect();
    if lines.is_empty() {
        return match is_announced_as_trailer(headers) {
            true => Err(refusal("must be a header, and not only a trailer")),
            false => Ok(Vec::new()),
        };
    }
    let malformed = || refusal("is malformed; write it as sha-256=:BASE64:");
    let mut expected = Vec::new();
    for line in lines {
        let members: Dictionary = Parser::new(line).parse().map_err(|_| malformed())?;
        for (key, member) in &members {
            let Some((_, name)) = ALGORITHMS.iter().find(|(known, _)| *known == key.as_str())
            else {
                continue;
            };
            let ListEntry::Item(item) = member else {
                return Err(malformed());
            };
            let digest = item.bare_item.as_byte_sequence().ok_or_else(malformed)?;
            expected.push(format!("{name}:{}", hex::encode(digest)));
        }
    }
    if expected.is_empty() {
        let keys = ALGORITHMS.map(|(key, _)| key).join(", ");
        return Err(refusal(&format!("has no known algorithm; choose {keys}")));
    }
    Ok(expected)
}

fn is_announced_as_trailer(headers: &HeaderMap) -> bool {
    let lists = headers
        .get_all(TRAILER)
        .iter()
        .filter_map(|it| it.to_str().ok());
    (lists.flat_map(|list| list.split(','))).any(|name| name.trim().eq_ignore_ascii_case(FIELD))
}

fn refusal(cause: &str) -> Status {
    Status::invalid_argument(format!("Content-Digest {cause}"))
}
