//! What a service has stored about an object's contents. Nothing here downloads the object.
//!
//! Services differ in what they answer, so a refusal only means that nothing is known.

use std::{cmp::Reverse, sync::atomic::Ordering::Relaxed};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_hashes::Algorithm;
use hashlane_types::Objects;
use http::{HeaderMap, HeaderName, HeaderValue, Method, header::ETAG};
use http_body_util::{BodyExt, Limited};
use object_store::client::HttpResponse;
use serde::Deserialize;

use super::{
    bucket::{Bucket, escape, has_dot_segment},
    object::given_up,
};
use crate::{Error, http::transport::content_length};

const MD5: Algorithm = Algorithm::named("md5");
/// S3's additional checksums. Each has a header that ends in its name.
const ADDITIONAL: [Algorithm; 5] = [
    Algorithm::SHA256,
    Algorithm::named("sha1"),
    Algorithm::named("crc64nvme"),
    Algorithm::named("crc32c"),
    Algorithm::named("crc32"),
];
/// Far more than a page of 1,000 parts takes.
const MAX_ATTRIBUTES_BYTES: usize = 1 << 20;
const PARTS_ASKED_AT_ONCE: usize = 8;

/// A digest that a service has computed of an upload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checksum {
    /// MD5 for an ETag.
    pub algorithm: Algorithm,
    /// In lower case.
    pub hex: String,
    /// How many parts' digests it is of, or 0 if it is of the whole object.
    pub part_count: u32,
}

/// What a service says of an object.
pub struct Attested {
    /// The object's size.
    pub size_bytes: u64,
    /// The longest first.
    pub checksums: Vec<Checksum>,
}

impl Checksum {
    /// `None` unless the ETag has the form of an MD5. Even then it may be none.
    pub fn of_e_tag(e_tag: &str) -> Option<Self> {
        let (digits, part_count) = without_count(e_tag.trim_matches('"'))?;
        let digest = hex::decode(digits).ok()?;
        // Some gateways give every object this one.
        let is_placeholder = digest.iter().all(|&byte| byte == 0);
        Self::new(MD5, &digest, part_count).filter(|_| !is_placeholder)
    }

    fn new(algorithm: Algorithm, digest: &[u8], part_count: u32) -> Option<Self> {
        (digest.len() == algorithm.digest_bytes()).then(|| Self {
            algorithm,
            hex: hex::encode(digest),
            part_count,
        })
    }
}

/// Splits `DIGEST-N`. Without `-N` the count is 0.
fn without_count(text: &str) -> Option<(&str, u32)> {
    let Some((digest, count)) = text.split_once('-') else {
        return Some((text, 0));
    };
    let count = count.parse().ok()?;
    (1..=Objects::MAX_PARTS)
        .contains(&count)
        .then_some((digest, count))
}

impl Attested {
    fn of(headers: &HeaderMap) -> Option<Self> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let e_tag = header(ETAG.as_str()).and_then(Checksum::of_e_tag);
        let is_composite = header("x-amz-checksum-type") == Some("COMPOSITE");
        let additional = |algorithm: Algorithm| {
            let (text, part_count) =
                without_count(header(&format!("x-amz-checksum-{algorithm}"))?)?;
            let part_count = match part_count {
                0 if is_composite => e_tag.as_ref()?.part_count,
                stated => stated,
            };
            Checksum::new(algorithm, &BASE64_STANDARD.decode(text).ok()?, part_count)
        };
        let mut checksums: Vec<_> = ADDITIONAL.into_iter().filter_map(additional).collect();
        let is_under_kms =
            header("x-amz-server-side-encryption").is_some_and(|kind| kind.starts_with("aws:kms"));
        checksums.extend(e_tag.filter(|_| !is_under_kms));
        checksums.sort_by_key(|checksum| Reverse(checksum.hex.len()));
        Some(Self {
            size_bytes: content_length(headers)?,
            checksums,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Attributes {
    #[serde(default)]
    object_parts: PartsPage,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct PartsPage {
    is_truncated: bool,
    next_part_number_marker: u32,
    part: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Part {
    size: u64,
}

impl Bucket {
    /// The object's size and checksums.
    pub async fn attested(&self, name: &[u8]) -> Result<Option<Attested>, Error> {
        let mode = HeaderName::from_static("x-amz-checksum-mode");
        let headers = HeaderMap::from_iter([(mode, HeaderValue::from_static("ENABLED"))]);
        let reply = self.inquire(Method::HEAD, name, "", headers).await?;
        Ok(reply.and_then(|reply| Attested::of(reply.headers())))
    }

    /// The size of the part of this number, from 1. Some services give that of the whole object.
    pub async fn part_bytes(&self, name: &[u8], number: u32) -> Result<Option<u64>, Error> {
        let query = format!("?partNumber={number}");
        let reply = self
            .inquire(Method::HEAD, name, &query, HeaderMap::new())
            .await?;
        Ok(reply.and_then(|reply| content_length(reply.headers())))
    }

    /// The sizes of all the parts of an object that has this size and so many.
    pub async fn part_sizes(
        &self,
        name: &[u8],
        size_bytes: u64,
        count: u32,
    ) -> Result<Option<Vec<u64>>, Error> {
        let fit = |sizes: &Vec<u64>| {
            let total = sizes
                .iter()
                .try_fold(0_u64, |total, &size| total.checked_add(size));
            sizes.len() == count as usize && total == Some(size_bytes)
        };
        let listed = self.parts_in_attributes(name, count).await?;
        if fit(&listed) {
            return Ok(Some(listed));
        }
        // S3 lists the parts only of an object that has a composite checksum.
        if self
            .part_bytes(name, 1)
            .await?
            .is_none_or(|first| first >= size_bytes)
        {
            return Ok(None);
        }
        let asked = stream::iter(1..=count).map(|number| self.part_bytes(name, number));
        let sizes: Vec<_> = asked.buffered(PARTS_ASKED_AT_ONCE).try_collect().await?;
        Ok(sizes.into_iter().collect::<Option<_>>().filter(fit))
    }

    /// As many sizes as `GetObjectAttributes` gives.
    async fn parts_in_attributes(&self, name: &[u8], count: u32) -> Result<Vec<u64>, Error> {
        let mut sizes = Vec::new();
        let mut marker = 0;
        while !self.lacks_attributes.load(Relaxed) && sizes.len() < count as usize {
            let mut headers = HeaderMap::new();
            headers.insert(
                "x-amz-object-attributes",
                HeaderValue::from_static("ObjectParts"),
            );
            headers.insert("x-amz-part-number-marker", HeaderValue::from(marker));
            let Some(reply) = self
                .inquire(Method::GET, name, "?attributes", headers)
                .await?
            else {
                break;
            };
            // A service that does not know the call sends the object, and so is asked no more.
            let Some(page) = parts_page(reply).await else {
                self.lacks_attributes.store(true, Relaxed);
                break;
            };
            sizes.extend(page.part.iter().map(|part| part.size));
            if !page.is_truncated || page.part.is_empty() {
                break;
            }
            marker = page.next_part_number_marker;
        }
        Ok(sizes)
    }

    /// `None` unless the service answers with success. Only a failure of the whole bucket is an error.
    async fn inquire(
        &self,
        method: Method,
        name: &[u8],
        query: &str,
        headers: HeaderMap,
    ) -> Result<Option<HttpResponse>, Error> {
        if has_dot_segment(name) {
            return Ok(None);
        }
        let target = escape(&self.key(name)) + query;
        let ask = async || self.ask(method.clone(), &target, headers.clone()).await;
        match self
            .retrier
            .run(ask)
            .await
            .map_err(|error| given_up(self, &error))
        {
            Ok(reply) => Ok(Some(reply).filter(|reply| reply.status().is_success())),
            Err(Error::File(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

async fn parts_page(reply: HttpResponse) -> Option<PartsPage> {
    if content_length(reply.headers()).is_some_and(|length| length > MAX_ATTRIBUTES_BYTES as u64) {
        return None;
    }
    let body = Limited::new(reply.into_body(), MAX_ATTRIBUTES_BYTES);
    let text = body.collect().await.ok()?.to_bytes();
    let attributes: Attributes = quick_xml::de::from_reader(&text[..]).ok()?;
    Some(attributes.object_parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_e_tag_in_the_form_of_an_md5_is_a_checksum() {
        let md5 = "900150983cd24fb0d6963f7d28e17f72";
        for (e_tag, part_count) in [
            (format!("\"{md5}\""), Some(0)),
            (format!("{}-12", md5.to_uppercase()), Some(12)),
            (format!("W/\"{md5}\""), None),
            (format!("{md5}-0"), None),
            (format!("{:032}-1", 0), None),
            ("\"5f3a-1b2c\"".into(), None),
        ] {
            let found = Checksum::of_e_tag(&e_tag);
            let expected = part_count.map(|count| (md5.to_string(), count));
            assert_eq!(
                found.map(|found| (found.hex, found.part_count)),
                expected,
                "{e_tag}"
            );
        }
    }
}
