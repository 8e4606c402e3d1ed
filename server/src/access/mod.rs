//! Who may call: bearer tokens, client certificates and tenants, from files that may change.

pub(crate) mod browser;
pub(crate) mod caller;
mod local_user;
pub(crate) mod sources;
pub(crate) mod tenants;
mod tls;
pub(crate) mod token;
mod watched;

use std::{path::PathBuf, sync::Arc, time::Duration};

use http::HeaderMap;
use tokio::{sync::Notify, time::timeout};
use tokio_rustls::{TlsAcceptor, rustls::ServerConfig};
use tonic::Status;

pub(crate) use self::{
    local_user::LocalUser,
    tls::{crypto_provider, names_in},
};
use self::{
    tenants::{Directory, DirectoryLoader, Tenant},
    token::{TokenDigest, Tokens},
    watched::Watched,
};
use crate::StartError;

const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

/// The files that say who may call. With both tokens and a client CA, a client needs both.
#[derive(Clone, Debug, Default)]
pub struct AccessFiles {
    /// One token a line.
    pub tokens: Option<PathBuf>,
    /// A TOML table for each tenant.
    pub tenants: Option<PathBuf>,
    /// With these, the server speaks only TLS.
    pub tls: Option<TlsFiles>,
    /// Whether a token will do without a certificate, although there is a client CA.
    pub certificate_is_optional: bool,
}

/// PEM files.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The server's certificate, and then its chain.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// The authorities whose certificates clients must show.
    pub client_ca: Option<PathBuf>,
}

pub(crate) struct Access {
    tokens: Option<Arc<Watched<Tokens>>>,
    tenants: Option<Watched<Directory>>,
    tls: Option<Watched<ServerConfig>>,
    needs_certificate: bool,
    reload_wanted: Notify,
}

impl AccessFiles {
    pub(crate) fn has_client_ca(&self) -> bool {
        self.tls.as_ref().is_some_and(|tls| tls.client_ca.is_some())
    }
}

impl Access {
    pub fn load(files: AccessFiles, loader: DirectoryLoader) -> Result<Self, StartError> {
        let needs_certificate = files.has_client_ca() && !files.certificate_is_optional;
        // Later an empty file revokes everything, but at the start it is a mistake.
        let tokens = files.tokens.map(|path| {
            let tokens = Watched::load(vec![path.clone()], |files| Tokens::parse(&files[0]))?;
            let is_empty = tokens.get().is_empty();
            (!is_empty)
                .then(|| Arc::new(tokens))
                .ok_or(format!("{}: it has no token", path.display()))
        });
        let tokens = tokens.transpose().map_err(StartError::Access)?;
        let tenants = files.tenants.map(|path| {
            let tokens = tokens.clone();
            let directory = Watched::load(vec![path.clone()], move |files| {
                let tokens = tokens.as_ref().map(|tokens| tokens.get());
                let directory = loader.read(&files[0], tokens.as_deref())?;
                if directory.is_empty() {
                    tracing::warn!("the tenant file has no credential, so it lets nobody in");
                }
                Ok(directory)
            })?;
            let is_empty = directory.get().is_empty();
            (!is_empty).then_some(directory).ok_or(format!(
                "{}: it has no tenant with a credential",
                path.display()
            ))
        });
        let tls = files.tls.map(|tls| {
            let paths = [tls.certificate, tls.key].into_iter().chain(tls.client_ca);
            Watched::load(paths.collect(), |files| {
                tls::config(&files[0], &files[1], files.get(2))
            })
        });
        Ok(Self {
            tokens,
            tenants: tenants.transpose().map_err(StartError::Access)?,
            tls: tls.transpose().map_err(StartError::Access)?,
            needs_certificate,
            reload_wanted: Notify::new(),
        })
    }

    pub fn authenticates(&self) -> bool {
        self.tokens.is_some() || self.tenants.is_some() || self.needs_certificate
    }

    pub fn acceptor(&self) -> Option<TlsAcceptor> {
        self.tls.as_ref().map(|tls| tls.get().into())
    }

    /// The tenants that the file has now.
    pub fn tenants(&self) -> Vec<Arc<Tenant>> {
        self.tenants
            .as_ref()
            .map_or_else(Vec::new, |directory| directory.get().tenants.clone())
    }

    /// Takes the names in the client's certificate, if it showed one. Gives the caller's tenant, if
    /// the server has tenants.
    pub fn check(
        &self,
        headers: &HeaderMap,
        certificate_names: Option<&[String]>,
    ) -> Result<Option<Arc<Tenant>>, Status> {
        if self.needs_certificate && certificate_names.is_none() {
            return Err(Status::unauthenticated(
                "this server needs a client certificate",
            ));
        }
        let tokens = self.tokens.as_ref().map(|tokens| tokens.get());
        match (&self.tenants, tokens.as_deref()) {
            (None, None) => Ok(None),
            (None, Some(tokens)) => check_token(tokens, token::presented(headers)).map(|()| None),
            (Some(directory), tokens) => {
                let token = token::presented(headers);
                identify_tenant(&directory.get(), tokens, token, certificate_names).map(Some)
            }
        }
    }

    /// Has `follow` read the files without waiting for its next turn.
    pub fn reload_now(&self) {
        self.reload_wanted.notify_one();
    }

    /// Takes up changes to the files, for ever.
    pub async fn follow(self: Arc<Self>) {
        loop {
            let _ = timeout(RELOAD_INTERVAL, self.reload_wanted.notified()).await;
            let access = self.clone();
            let _ = tokio::task::spawn_blocking(move || access.reload()).await;
        }
    }

    fn reload(&self) {
        let has_new_tokens = self.tokens.as_ref().is_some_and(|tokens| tokens.reload());
        // A tenant file that was refused for a token in both files may be good now.
        if let Some(tenants) = &self.tenants
            && !tenants.reload()
            && has_new_tokens
        {
            tenants.parse_again();
        }
        if let Some(tls) = &self.tls {
            tls.reload();
        }
    }
}

/// Checks the token, on a server that has no tenants.
fn check_token(tokens: &Tokens, token: Option<TokenDigest>) -> Result<(), Status> {
    let is_known = tokens.contains(&token.ok_or_else(no_token)?);
    is_known.then_some(()).ok_or_else(unknown_token)
}

/// A token that is shown must be valid, so that revoking it counts beside a certificate too.
fn identify_tenant(
    directory: &Directory,
    token_file: Option<&Tokens>,
    token: Option<TokenDigest>,
    certificate_names: Option<&[String]>,
) -> Result<Arc<Tenant>, Status> {
    let by_token = token.and_then(|token| directory.by_token(token));
    if let (Some(token), None) = (token, by_token)
        && !token_file.is_some_and(|tokens| tokens.contains(&token))
    {
        return Err(unknown_token());
    }
    let names = certificate_names.unwrap_or_default().iter();
    let by_name = names.filter_map(|name| directory.by_certificate_name(name));
    let mut named = by_token.into_iter().chain(by_name);
    match (named.next(), token.and(directory.of_token_file.as_ref())) {
        (Some(first), _) if named.any(|other| !Arc::ptr_eq(first, other)) => Err(
            Status::unauthenticated("the credentials name more than one tenant"),
        ),
        (Some(tenant), _) | (None, Some(tenant)) => Ok(tenant.clone()),
        (None, None) if certificate_names.is_some() => Err(Status::unauthenticated(
            "no tenant has any of the certificate's names, and the call has no token",
        )),
        (None, None) => Err(no_token()),
    }
}

fn unknown_token() -> Status {
    Status::unauthenticated("the token is not one of this server's")
}

fn no_token() -> Status {
    Status::unauthenticated(
        "this server needs a token; set HASHLANE_TOKEN, or send \"authorization: Bearer TOKEN\"",
    )
}
