//! Lists a bucket, a page at a time.

use std::{sync::Arc, time::SystemTime};

use chrono::DateTime;
use http::{HeaderMap, Method, StatusCode};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::bucket::{Bucket, escape, has_dot_segment, refusal};
use crate::{Entry, Error, Listed, Names, Selection, Skipped, http::fault::of_request};

/// The objects whose names start with a prefix.
pub struct BucketListing {
    bucket: Arc<Bucket>,
    prefix: Vec<u8>,
    /// How much of the prefix the service is asked for.
    asked_len: usize,
    /// The parameter that says where the next page starts, or `None` at the end.
    place: Option<String>,
    /// Whether what lies in folders below the prefix is left out.
    is_shallow: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    #[serde(default)]
    contents: Vec<Row>,
    is_truncated: bool,
    next_continuation_token: Option<String>,
    encoding_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Row {
    key: String,
    size: u64,
    last_modified: Option<String>,
    e_tag: Option<String>,
}

/// An object, as a listing shows it.
pub struct Stored {
    /// Below the bucket's prefix.
    pub name: Vec<u8>,
    /// Its size.
    pub size_bytes: u64,
    /// As the service writes it.
    pub e_tag: Option<String>,
    /// By the service's clock, if it tells.
    pub modified: Option<SystemTime>,
    /// Whether it only marks a folder, as a console's empty objects with a final `/` do.
    pub is_folder_marker: bool,
}

impl Page {
    fn key_of(&self, row: &Row) -> Vec<u8> {
        match self.encoding_type.as_deref() {
            Some("url") => percent_decode_str(&row.key.replace('+', " ")).collect(),
            _ => row.key.clone().into(),
        }
    }

    /// The place of the next page, which must differ from its own.
    fn continuation(&self, own: &str) -> Result<String, Error> {
        let token = self
            .next_continuation_token
            .as_ref()
            .filter(|token| !token.is_empty());
        let next = token.map(|token| parameter("continuation-token", token.as_bytes()));
        next.filter(|next| next != own).ok_or_else(|| {
            Error::Unlistable("the service does not say where its next page starts".into())
        })
    }
}

impl BucketListing {
    /// Sends nothing yet.
    pub fn new(bucket: Arc<Bucket>, prefix: Vec<u8>, start_after: &[u8]) -> Self {
        let place = Some(String::new());
        let mut listing = Self {
            asked_len: prefix.len(),
            bucket,
            prefix,
            place,
            is_shallow: false,
        };
        if !start_after.is_empty() {
            listing.resume_after(&listing.bucket.key(start_after));
        }
        listing
    }

    /// Only the objects that lie directly under the bucket's prefix.
    pub fn shallow(bucket: Arc<Bucket>) -> Self {
        Self {
            is_shallow: true,
            ..Self::new(bucket, Vec::new(), b"")
        }
    }

    /// SeaweedFS loses keys when it resumes inside a prefix that is not a whole folder. So the rest
    /// is asked for by its folder, and ends at the first key past the prefix.
    fn resume_after(&mut self, key: &[u8]) {
        self.place = Some(parameter("start-after", key));
        if key.starts_with(&self.bucket.key(&self.prefix)) {
            self.asked_len = self
                .prefix
                .iter()
                .rposition(|&byte| byte == b'/')
                .map_or(0, |at| at + 1);
        }
    }

    pub(crate) async fn next_selected(
        &mut self,
        selection: &Selection,
    ) -> Result<Option<Names>, Error> {
        let folder_len = selection.folder_len();
        let select = |object: Stored| match object.is_folder_marker
            || selection.exclusions.cover(&object.name[folder_len..])
        {
            true => Listed::Skipped(object.name, Skipped::Unwanted),
            false => Listed::File(Entry {
                size_bytes: Some(object.size_bytes),
                e_tag: object.e_tag,
                ..Entry::listed(object.name)
            }),
        };
        let page = self.next_page().await?;
        Ok(page.map(|objects| Names {
            read_count: objects.len(),
            listed: objects.into_iter().map(select).collect(),
        }))
    }

    /// `None` after the last.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Stored>>, Error> {
        let Some(place) = self.place.take() else {
            return Ok(None);
        };
        // The prefix may end inside a segment, so a final `.` is no dot segment.
        if has_dot_segment(&[&self.prefix, &b"x"[..]].concat()) {
            return Err(Error::Unlistable("a prefix has no . or .. in it".into()));
        }
        let prefix = self.bucket.key(&self.prefix);
        let root_len = prefix.len() - self.prefix.len();
        let (asked, unasked) = prefix.split_at(root_len + self.asked_len);
        let delimiter = if self.is_shallow {
            "&delimiter=%2F"
        } else {
            ""
        };
        let query = format!(
            "?list-type=2&encoding-type=url{delimiter}{}{place}",
            parameter("prefix", asked)
        );
        let page = self.fetch(&query).await?;
        let keys: Vec<_> = page.contents.iter().map(|row| page.key_of(row)).collect();
        let is_past = |key: &Vec<u8>| {
            let segment = key
                .strip_prefix(asked)
                .and_then(|rest| rest.split(|&byte| byte == b'/').next());
            segment.is_some_and(|segment| segment > unasked && !segment.starts_with(unasked))
        };
        match keys.last() {
            _ if !page.is_truncated || keys.iter().any(is_past) => {}
            Some(last) if !asked.is_empty() && !asked.ends_with(b"/") => self.resume_after(last),
            _ => self.place = Some(page.continuation(&place)?),
        }
        let entry = |(key, row): (&Vec<u8>, &Row)| {
            let is_wanted = |rest: &[u8]| !(self.is_shallow && rest.contains(&b'/'));
            key.strip_prefix(&*prefix)
                .is_some_and(is_wanted)
                .then(|| Stored {
                    name: key[root_len..].to_vec(),
                    size_bytes: row.size,
                    e_tag: row.e_tag.clone(),
                    is_folder_marker: row.size == 0 && key.ends_with(b"/"),
                    modified: row
                        .last_modified
                        .as_deref()
                        .and_then(|time| DateTime::parse_from_rfc3339(time).ok())
                        .map(SystemTime::from),
                })
        };
        Ok(Some(
            keys.iter().zip(&page.contents).filter_map(entry).collect(),
        ))
    }

    async fn fetch(&self, query: &str) -> Result<Page, Error> {
        let mut tries = self.bucket.retrier.begin();
        loop {
            match self.try_fetch(query).await {
                Ok(page) => {
                    return page.map_err(|words| Error::Unlistable(self.bucket.report(&words)));
                }
                Err(error) if tries.again(&error).await => {}
                Err(error) => return Err(self.bucket.given_up(&error)),
            }
        }
    }

    /// The inner error is one that another try would not mend.
    async fn try_fetch(&self, query: &str) -> object_store::Result<Result<Page, String>> {
        let response = self
            .bucket
            .ask(Method::GET, query, HeaderMap::new())
            .await?;
        if response.status() != StatusCode::OK {
            return Ok(Err(refusal(response).await));
        }
        let text = response.into_body().bytes().await.map_err(of_request)?;
        Ok(quick_xml::de::from_reader(&text[..])
            .map_err(|error| format!("the answer is not a listing: {error}")))
    }
}

fn parameter(name: &str, value: &[u8]) -> String {
    format!("&{name}={}", escape(value).replace('/', "%2F"))
}
