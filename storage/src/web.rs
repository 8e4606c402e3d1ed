//! Files under an address on a web server, to read.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderMap, HeaderValue, Method, Request, StatusCode,
    header::{AUTHORIZATION, CONTENT_TYPE, LOCATION},
};
use http_body_util::BodyExt;
use object_store::{
    ClientOptions,
    client::{HttpClient, HttpConnector, HttpRequestBody, HttpResponse},
};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use crate::{
    http::{
        Download, Presence,
        fault::{Fault, of_request},
        retry::Retrier,
        transport::{Connector, content_length, error_page},
    },
    s3::BucketSettings,
};

const MAX_REDIRECTS: usize = 10;

/// An `http://` or `https://` address. Connections are reused, and redirects are followed.
pub struct Web {
    client: HttpClient,
    pub(crate) retrier: Retrier,
    /// Its query goes with every request.
    url: Url,
    authorization: Option<HeaderValue>,
}

impl Web {
    /// Whether a location is meant as such an address.
    pub fn is_address(location: &str) -> bool {
        location.split_once("://").is_some_and(|(scheme, _)| {
            ["http", "https"]
                .iter()
                .any(|web| scheme.eq_ignore_ascii_case(web))
        })
    }

    /// For messages: without the password and the query, which may be secrets.
    pub fn shown(address: &str) -> String {
        let Some(mut url) = Url::parse(address).ok().filter(Url::has_host) else {
            return format!("{}://...", address.split("://").next().unwrap_or_default());
        };
        let _ = (url.set_username(""), url.set_password(None));
        url.set_query(None);
        url.set_fragment(None);
        url.into()
    }

    /// Takes the time limits of the settings. Sends nothing yet.
    pub fn open(address: &str, settings: &BucketSettings) -> Result<Self, String> {
        let mut url = Url::parse(address).map_err(|error| error.to_string())?;
        let authorization = (!url.username().is_empty()).then(|| {
            let both = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let encoded = BASE64_STANDARD.encode(percent_decode_str(&both).collect::<Vec<_>>());
            let mut value: HeaderValue = format!("Basic {encoded}").parse().expect("it is ASCII");
            value.set_sensitive(true);
            value
        });
        let _ = (url.set_username(""), url.set_password(None));
        let options = ClientOptions::new().with_allow_http(url.scheme() == "http");
        let timeout = settings.timeout;
        Ok(Self {
            client: Connector {
                timeout,
                authorities: None,
            }
            .connect(&options)
            .map_err(|error| error.to_string())?,
            retrier: Retrier::new(Self::shown(address), settings.retry_time, settings.warn),
            url,
            authorization,
        })
    }

    /// An empty name is the address itself. A body that breaks off is fetched again.
    pub async fn download(&self, name: &str, max_bytes: u64) -> Result<Download, String> {
        let found = self
            .retrier
            .run(async || self.try_download(name, max_bytes).await)
            .await;
        match found.map_err(|error| self.failure(&error))? {
            // Wrong credentials concern every file alike.
            (StatusCode::UNAUTHORIZED, Download::Refused(words)) => Err(self.about(&words)),
            (_, download) => Ok(download),
        }
    }

    /// A file that the server will not give counts as missing.
    pub async fn look(&self, name: &str) -> Result<Presence, String> {
        let reply = self.head(name).await?;
        match reply.status() {
            StatusCode::OK => {
                Ok(content_length(reply.headers()).map_or(Presence::Unsized, Presence::Sized))
            }
            StatusCode::NOT_FOUND | StatusCode::GONE | StatusCode::FORBIDDEN => {
                Ok(Presence::Missing)
            }
            status => Err(self.about(&format!("the server answered {status}"))),
        }
    }

    /// Whether the server says that it has the file, without sending it. Not every server tells.
    pub async fn shows(&self, name: &str) -> Result<bool, String> {
        let reply = self.head(name).await?;
        Ok(reply.status() == StatusCode::OK && !is_page(&reply))
    }

    async fn head(&self, name: &str) -> Result<HttpResponse, String> {
        let reply = self
            .retrier
            .run(async || self.ask(Method::HEAD, name, &HeaderMap::new()).await);
        reply.await.map_err(|error| self.failure(&error))
    }

    async fn try_download(
        &self,
        name: &str,
        max_bytes: u64,
    ) -> object_store::Result<(StatusCode, Download)> {
        let reply = self.ask(Method::GET, name, &HeaderMap::new()).await?;
        let status = reply.status();
        if status == StatusCode::OK {
            return Ok((status, read_within(reply, max_bytes).await?));
        }
        // Reading it frees the connection for the next request.
        error_page(reply.into_body()).await;
        let download = match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => Download::Missing,
            status => Download::Refused(format!("the server answered {status}")),
        };
        Ok((status, download))
    }

    /// Follows redirects itself. The HTTP client would tell another origin the query, as the
    /// referrer, and would send it the password from its second redirect on.
    pub(crate) async fn ask(
        &self,
        method: Method,
        name: &str,
        headers: &HeaderMap,
    ) -> object_store::Result<HttpResponse> {
        let mut url = self.url.clone();
        if !name.is_empty() {
            url.set_path(&format!("{}/{name}", self.url.path().trim_end_matches('/')));
        }
        let mut reply = self.send(&method, &url, headers).await?;
        for _ in 0..MAX_REDIRECTS {
            let Some(next) = redirect_of(&reply, &url) else {
                break;
            };
            // Reading it frees the connection for the next request.
            error_page(reply.into_body()).await;
            url = next;
            reply = self.send(&method, &url, headers).await?;
        }
        Ok(reply)
    }

    async fn send(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
    ) -> object_store::Result<HttpResponse> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        for (name, value) in headers {
            request = request.header(name, value);
        }
        if let Some(authorization) = &self.authorization
            && url.origin() == self.url.origin()
        {
            request = request.header(AUTHORIZATION, authorization);
        }
        let request = request.body(HttpRequestBody::empty()).map_err(of_request)?;
        self.client.execute(request).await.map_err(of_request)
    }

    fn failure(&self, error: &object_store::Error) -> String {
        self.about(&Fault::words_for(error))
    }

    fn about(&self, problem: &str) -> String {
        format!("{}: {problem}", Self::shown(self.url.as_str()))
    }
}

async fn read_within(reply: HttpResponse, max_bytes: u64) -> object_store::Result<Download> {
    let most_bytes = content_length(reply.headers()).unwrap_or(max_bytes);
    if most_bytes > max_bytes {
        return Ok(Download::TooLong);
    }
    // Growing would hold the data twice, and the part that is never written takes no memory.
    let mut data = Vec::with_capacity(most_bytes as usize);
    let mut body = reply.into_body();
    while let Some(frame) = body.frame().await {
        let piece = frame.map_err(of_request)?.into_data().unwrap_or_default();
        if (data.len() + piece.len()) as u64 > max_bytes {
            return Ok(Download::TooLong);
        }
        data.extend_from_slice(&piece);
    }
    Ok(Download::Whole(data.into()))
}

/// `None` also for one that would leave TLS, or the web.
fn redirect_of(reply: &HttpResponse, asked: &Url) -> Option<Url> {
    let location = reply.headers().get(LOCATION)?;
    let next = asked.join(str::from_utf8(location.as_bytes()).ok()?).ok()?;
    let is_safe = next.scheme() == "https" || next.scheme() == asked.scheme();
    (reply.status().is_redirection() && is_safe).then_some(next)
}

/// Some servers answer every name with their front page, or with one for signing in.
fn is_page(reply: &HttpResponse) -> bool {
    let kind = reply.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
}
