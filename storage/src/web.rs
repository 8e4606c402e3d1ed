//! Files under an address on a web server, to read.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderValue, Method, Request, StatusCode, header::AUTHORIZATION};
use http_body_util::BodyExt;
use object_store::{
    ClientOptions,
    client::{HttpClient, HttpConnector, HttpRequestBody},
};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use crate::{
    http::{
        Download,
        fault::{Fault, of_request},
        retry::Retrier,
        transport::{Connector, MAX_ERROR_PAGE_BYTES, choose_tls, content_length},
    },
    s3::BucketSettings,
};

/// An `http://` or `https://` address. Connections are reused, and redirects are followed.
pub struct Web {
    client: HttpClient,
    retrier: Retrier,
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
        choose_tls();
        let options =
            (ClientOptions::new().with_timeout_disabled()).with_allow_http(url.scheme() == "http");
        let timeout = settings.timeout;
        Ok(Self {
            client: Connector { timeout }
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

    /// `None` if the server will not give it.
    pub async fn size_of(&self, name: &str) -> Result<Option<u64>, String> {
        let ask = async || {
            self.client
                .execute(self.request(Method::HEAD, name)?)
                .await
                .map_err(of_request)
        };
        let reply = self
            .retrier
            .run(ask)
            .await
            .map_err(|error| self.failure(&error))?;
        match reply.status() {
            StatusCode::OK => content_length(reply.headers())
                .map(Some)
                .ok_or_else(|| self.about("the server gives no sizes")),
            StatusCode::NOT_FOUND | StatusCode::GONE | StatusCode::FORBIDDEN => Ok(None),
            status => Err(self.about(&format!("the server answered {status}"))),
        }
    }

    async fn try_download(
        &self,
        name: &str,
        max_bytes: u64,
    ) -> object_store::Result<(StatusCode, Download)> {
        let request = self.request(Method::GET, name)?;
        let (head, mut body) = self
            .client
            .execute(request)
            .await
            .map_err(of_request)?
            .into_parts();
        let is_found = head.status == StatusCode::OK;
        // An error page is read too, so that its connection can be used again.
        let max_bytes = if is_found {
            max_bytes
        } else {
            MAX_ERROR_PAGE_BYTES as u64
        };
        let mut data = Vec::new();
        while data.len() as u64 <= max_bytes
            && let Some(frame) = body.frame().await
        {
            data.extend_from_slice(&frame.map_err(of_request)?.into_data().unwrap_or_default());
        }
        let download = match head.status {
            StatusCode::OK if data.len() as u64 > max_bytes => Download::TooLong,
            StatusCode::OK => Download::Whole(data.into()),
            StatusCode::NOT_FOUND | StatusCode::GONE => Download::Missing,
            status => Download::Refused(format!("the server answered {status}")),
        };
        Ok((head.status, download))
    }

    fn request(
        &self,
        method: Method,
        name: &str,
    ) -> object_store::Result<Request<HttpRequestBody>> {
        let mut url = self.url.clone();
        if !name.is_empty() {
            url.set_path(&format!("{}/{name}", self.url.path().trim_end_matches('/')));
        }
        let mut request = Request::builder()
            .method(method)
            .uri(url.as_str())
            .body(HttpRequestBody::empty())
            .map_err(of_request)?;
        request.headers_mut().extend(
            self.authorization
                .clone()
                .map(|value| (AUTHORIZATION, value)),
        );
        Ok(request)
    }

    fn failure(&self, error: &object_store::Error) -> String {
        self.about(&Fault::words_for(error))
    }

    fn about(&self, problem: &str) -> String {
        format!("{}: {problem}", Self::shown(self.url.as_str()))
    }
}
