//! One HTTP/1.1 connection. A general client would cost as much again as the call itself.

use std::{convert::Infallible, iter::Map, pin::pin, sync::Arc};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use futures_util::{
    future::{Either, poll_immediate, select},
    stream::{self, Iter},
};
use hashlane_client::Connection;
use http::{Request, StatusCode, Uri};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, UnixStream},
};
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, RootCertStore,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    },
};

use crate::{TargetServer, message::Payload};

type Framing = fn(Bytes) -> Result<Frame<Bytes>, Infallible>;
type Body = StreamBody<Iter<Map<Payload, Framing>>>;

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Socket for S {}

/// Where connections go.
pub(super) enum Origin {
    Unix(String),
    Tcp(Uri, Option<TlsConnector>),
}

impl Origin {
    pub fn of(target: &TargetServer) -> Result<Self> {
        let address = &target.address;
        let connection = &target.connection;
        if let Some(path) = address.strip_prefix("unix:") {
            return Ok(Self::Unix(path.strip_prefix("//").unwrap_or(path).into()));
        }
        let connector = connection.uses_tls(address).then(|| tls(connection));
        Ok(Self::Tcp(address.parse()?, connector.transpose()?))
    }

    pub fn authority(&self) -> &str {
        match self {
            Self::Unix(_) => None,
            Self::Tcp(uri, _) => uri.authority(),
        }
        .map_or("localhost", |authority| authority.as_str())
    }

    pub async fn connect(&self) -> Result<Link> {
        let (sender, driver) = http1::handshake(TokioIo::new(self.socket().await?)).await?;
        let driver = Box::new(driver);
        Ok(Link { sender, driver })
    }

    async fn socket(&self) -> Result<Box<dyn Socket>> {
        let (uri, tls) = match self {
            Self::Unix(path) => return Ok(Box::new(UnixStream::connect(path).await?)),
            Self::Tcp(uri, tls) => (uri, tls),
        };
        let host = uri
            .host()
            .context("the address has no host")?
            .trim_matches(['[', ']']);
        let socket = TcpStream::connect((host, uri.port_u16().unwrap_or(443))).await?;
        socket.set_nodelay(true)?;
        Ok(match tls {
            Some(tls) => Box::new(
                tls.connect(ServerName::try_from(host)?.to_owned(), socket)
                    .await?,
            ),
            None => Box::new(socket),
        })
    }
}

fn tls(connection: &Connection) -> Result<TlsConnector> {
    let certificates = |pem| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match &connection.tls_ca {
        Some(pem) => certificates(pem)?,
        None => rustls_native_certs::load_native_certs().certs,
    });
    #[allow(deprecated, reason = "only for its lack of post-quantum key exchange")]
    let builder = ClientConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots);
    let config = match &connection.tls_client_cert_and_key {
        Some((chain, key)) => builder
            .with_client_auth_cert(certificates(chain)?, PrivateKeyDer::from_pem_slice(key)?)?,
        None => builder.with_no_client_auth(),
    };
    Ok(Arc::new(config).into())
}

/// Its caller drives it, so that a call wakes no other task.
pub(super) struct Link {
    sender: http1::SendRequest<Body>,
    driver: Box<http1::Connection<TokioIo<Box<dyn Socket>>, Body>>,
}

impl Link {
    /// A server may have closed it while it was idle.
    pub async fn is_open(&mut self) -> bool {
        let has_ended = poll_immediate(&mut self.driver).await.is_some();
        !has_ended && self.sender.is_ready()
    }

    /// Gives the link back too, unless it has ended.
    pub async fn exchange(
        mut self,
        request: Request<Payload>,
    ) -> Result<(StatusCode, Bytes, Option<Self>)> {
        let framing: Framing = |piece| Ok(Frame::data(piece));
        let request = request.map(|message| StreamBody::new(stream::iter(message.map(framing))));
        let reply = self.sender.send_request(request);
        let reply = pin!(async {
            let (head, body) = reply.await?.into_parts();
            Ok::<_, hyper::Error>((head.status, body.collect().await?.to_bytes()))
        });
        let (reply, link) = match select(self.driver, reply).await {
            Either::Left((_, reply)) => (reply.await, None),
            Either::Right((reply, driver)) => (reply, Some(Self { driver, ..self })),
        };
        let (status, text) =
            reply.map_err(|error| anyhow!("{}", anyhow::Error::from(error).root_cause()))?;
        Ok((status, text, link))
    }
}
