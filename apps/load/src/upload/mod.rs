//! Calls to the HTTP upload route, over HTTP/1.1 as curl and most libraries make them.

mod link;

use anyhow::{Result, anyhow, bail};
use http::{
    HeaderMap, Method, Request, Uri,
    header::{AUTHORIZATION, CONTENT_LENGTH, HOST},
};
use parking_lot::Mutex;
use serde::Deserialize;

use self::link::{Link, Origin};
use crate::{CallAlgorithms, TargetServer, message::Payload};

const ROUTE: &str = "/v1/hash?";
/// Of a refusal that is not hashlane's, the start says enough.
const SHOWN_BYTES: usize = 200;

/// It has a connection for each call that is open.
pub(crate) struct Uploader {
    origin: Origin,
    path: Uri,
    headers: HeaderMap,
    idle: Mutex<Vec<Link>>,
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
        let origin = Origin::of(target)?;
        let (algorithm, extra_algorithms) = algorithms.names();
        let path = form_urlencoded::Serializer::for_suffix(ROUTE.to_string(), ROUTE.len())
            .append_pair("algorithm", &algorithm)
            .append_pair("backend", backend)
            .extend_pairs(
                extra_algorithms
                    .iter()
                    .map(|name| ("extra_algorithms", name)),
            )
            .finish();
        let mut headers = HeaderMap::from_iter([(HOST, origin.authority().parse()?)]);
        if let Some(token) = &target.connection.token {
            headers.insert(AUTHORIZATION, format!("Bearer {}", token.trim()).parse()?);
        }
        Ok(Self {
            origin,
            path: path.parse()?,
            headers,
            idle: Mutex::default(),
        })
    }

    async fn link(&self) -> Result<Link> {
        loop {
            let Some(mut link) = self.idle.lock().pop() else {
                break;
            };
            if link.is_open().await {
                return Ok(link);
            }
        }
        // Boxed, since each of hundreds of callers would hold room for a handshake.
        Box::pin(self.origin.connect()).await
    }

    /// Returns the digests, joined.
    pub async fn hash(&self, message: Payload) -> Result<Vec<u8>> {
        let mut request = Request::new(message);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.path.clone();
        *request.headers_mut() = self.headers.clone();
        request
            .headers_mut()
            .insert(CONTENT_LENGTH, message.len.into());
        let (status, text, link) = self.link().await?.exchange(request).await?;
        self.idle.lock().extend(link);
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
