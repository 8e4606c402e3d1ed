//! From an address and its settings to a connection.

use std::{net::IpAddr, time::Duration};

use hashlane_hashes::Quoted;
use hashlane_proto::v1::hash_service_client::HashServiceClient;
use http::HeaderValue;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use super::transport::Transport;
use crate::{Connection, Error, ErrorKind, error::root_cause};

/// How long a server may take to accept a connection or to answer a ping, before it counts as lost.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// The generated client.
pub type Stub = HashServiceClient<Transport>;

/// It needs a Tokio runtime, which then drives the connection.
pub async fn connect(address: &str, connection: &Connection) -> Result<Transport, Error> {
    let authorization = connection.token.as_deref().map(bearer).transpose()?;
    let endpoint = endpoint(address, connection)?
        .connect_timeout(ANSWER_TIMEOUT)
        .http2_keep_alive_interval(ANSWER_TIMEOUT)
        .keep_alive_timeout(ANSWER_TIMEOUT);
    let unreachable = |cause: &dyn std::fmt::Display| {
        Error::new(
            ErrorKind::Unavailable,
            format!("cannot reach a server at {address}: {cause}"),
        )
    };
    let connected = tokio::time::timeout(2 * ANSWER_TIMEOUT, endpoint.connect()).await;
    let channel = connected
        .map_err(|late| unreachable(&late))?
        .map_err(|error| unreachable(&root_cause(&error)))?;
    Ok(Transport {
        channel,
        authorization,
        runtime: tokio::runtime::Handle::current(),
    })
}

/// Takes replies of any size.
pub fn stub(transport: Transport) -> Stub {
    HashServiceClient::new(transport).max_decoding_message_size(usize::MAX)
}

fn bearer(token: &str) -> Result<HeaderValue, Error> {
    let mut value: HeaderValue = format!("Bearer {}", token.trim())
        .parse()
        .map_err(|_| invalid("the token has a character that a header cannot hold".into()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn endpoint(address: &str, connection: &Connection) -> Result<Endpoint, Error> {
    let malformed = || {
        let address = Quoted(address);
        invalid(format!(
            "the server address {address} is not HOST:PORT, https://HOST:PORT or unix:PATH"
        ))
    };
    if address.starts_with("unix:") {
        return Endpoint::from_shared(address.to_string()).map_err(|_| malformed());
    }
    let (scheme, authority) = match address.split_once("://") {
        Some(parts) => parts,
        None if connection.uses_tls(address) => ("https", address),
        None => ("http", address),
    };
    let endpoint =
        Endpoint::from_shared(format!("{scheme}://{authority}")).map_err(|_| malformed())?;
    match scheme {
        "http" if endpoint.uri().port().is_none() => Err(malformed()),
        "http" => {
            let may_carry_token =
                address.starts_with("http://") || endpoint.uri().host().is_some_and(is_loopback);
            if connection.token.is_some() && !may_carry_token {
                return Err(invalid(format!(
                    "the token would travel to {address} without TLS; use https://{address}, \
                     or http://{address} to send it in the clear, or else set no token"
                )));
            }
            Ok(endpoint)
        }
        "https" => endpoint
            .tls_config(tls(connection))
            .map_err(|error| invalid(format!("cannot set up TLS: {}", root_cause(&error)))),
        _ => Err(malformed()),
    }
}

/// No name is looked up, since it could lead elsewhere by the next connection.
fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

fn tls(connection: &Connection) -> ClientTlsConfig {
    let tls = match &connection.tls_ca {
        Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    match &connection.tls_client_cert_and_key {
        Some((certificate, key)) => tls.identity(Identity::from_pem(certificate, key)),
        None => tls,
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Making an endpoint sends nothing, and looks no name up.
    #[test]
    fn a_token_goes_without_tls_only_where_the_shared_cases_allow() {
        let cases = include_str!("../../../../tests/fixtures/token-addresses.json");
        let cases: serde_json::Value = serde_json::from_str(cases).unwrap();
        let addresses = |kind: &str| {
            let listed = cases[kind].as_array().unwrap();
            listed.iter().map(|address| address.as_str().unwrap())
        };
        let with_token = Connection {
            token: Some("secret".into()),
            ..Connection::default()
        };
        for address in addresses("allowed") {
            assert!(endpoint(address, &with_token).is_ok(), "{address}");
        }
        for address in addresses("refused") {
            let refusal = endpoint(address, &with_token).unwrap_err().to_string();
            assert!(refusal.contains(&format!("https://{address}")), "{refusal}");
            assert!(endpoint(address, &Connection::default()).is_ok());
        }
        assert!(endpoint("127.0.0.1:1@hashlane.invalid:1", &with_token).is_err());
    }
}
