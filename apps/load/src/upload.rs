//! Calls to the HTTP upload route, over HTTP/1.1 as curl and most libraries make them.

use std::convert::Infallible;

use anyhow::{Result, anyhow, bail};
use futures_util::stream;
use http::header::CONTENT_LENGTH;
use http_body::Frame;
use http_body_util::StreamBody;
use reqwest::{Body, Certificate, Client, Identity, Url};
use serde::Deserialize;

use crate::{
    CallAlgorithms, TargetServer,
    message::{PIECE_BYTES, Payload},
};

/// Of a refusal that is not hashlane's, the start says enough.
const SHOWN_BYTES: usize = 200;

/// It has a connection for each call that is open.
pub(crate) struct Uploader {
    client: Client,
    url: Url,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(with = "hex")]
    hex: Vec<u8>,
    #[serde(default)]
    extra_digests: Vec<Reply>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Uploader {
    /// A gRPC connection has been made to the target, so its token may go there.
    pub fn new(target: &TargetServer, algorithms: CallAlgorithms, backend: &str) -> Result<Self> {
        let TargetServer {
            address,
            connection,
            ..
        } = target;
        let mut builder = hashlane_storage::http_client().no_proxy();
        let has_tls_files =
            connection.tls_ca.is_some() || connection.tls_client_cert_and_key.is_some();
        let origin = match address.strip_prefix("unix:") {
            Some(path) => {
                builder = builder.unix_socket(path.strip_prefix("//").unwrap_or(path));
                "http://localhost".into()
            }
            None if address.contains("://") => address.clone(),
            None => format!(
                "{}://{address}",
                if has_tls_files { "https" } else { "http" }
            ),
        };
        let mut url = Url::parse(&origin)?.join("/v1/hash")?;
        if connection.tls_ca.is_some() || url.scheme() == "http" {
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(
                connection.tls_ca.as_deref().unwrap_or_default(),
            )?);
        }
        if let Some((certificate, key)) = &connection.tls_client_cert_and_key {
            builder = builder.identity(Identity::from_pem(
                &[&certificate[..], b"\n", key].concat(),
            )?);
        }
        let (algorithm, extra_algorithms) = algorithms.names();
        url.query_pairs_mut()
            .append_pair("algorithm", &algorithm)
            .append_pair("backend", backend)
            .extend_pairs(
                extra_algorithms
                    .iter()
                    .map(|name| ("extra_algorithms", name)),
            );
        Ok(Self {
            client: builder.retry(reqwest::retry::never()).build()?,
            url,
            token: connection.token.as_deref().map(|token| token.trim().into()),
        })
    }

    /// Returns the digests, joined.
    pub async fn hash(&self, message: Payload) -> Result<Vec<u8>> {
        let body = match message.len {
            ..=PIECE_BYTES => Body::from(message.whole()),
            _ => Body::wrap(StreamBody::new(stream::iter(
                message.map(Frame::data).map(Ok::<_, Infallible>),
            ))),
        };
        let mut request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_LENGTH, message.len)
            .body(body);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let broken = |error: reqwest::Error| anyhow!("{}", anyhow::Error::from(error).root_cause());
        let reply = request.send().await.map_err(broken)?;
        let status = reply.status();
        let text = reply.bytes().await.map_err(broken)?;
        if !status.is_success() {
            let start = || {
                text[..text.len().min(SHOWN_BYTES)]
                    .escape_ascii()
                    .to_string()
            };
            let refusal = serde_json::from_slice(&text)
                .map_or_else(|_| start(), |refusal: Refusal| refusal.message);
            bail!("{status}: {refusal}");
        }
        let reply: Reply =
            serde_json::from_slice(&text).map_err(|_| anyhow!("the reply is not hashlane's"))?;
        Ok(reply
            .hex
            .into_iter()
            .chain(reply.extra_digests.into_iter().flat_map(|extra| extra.hex))
            .collect())
    }
}
