/// How to reach a server, beyond its address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Connection {
    /// How often a call is tried again without making progress. The pauses start at about 0.1 s
    /// and double up to about 4 s, so the default of 8 rides out about 14 s.
    pub retries: u32,
    /// The bearer token for each call. Without TLS it goes only to loopback, to a Unix socket, or
    /// to an address that starts with `http://`. Connecting to any other fails.
    pub token: Option<String>,
    /// The PEM authorities to trust instead of the system's. It implies TLS, unless the address
    /// starts with `http://`.
    pub tls_ca: Option<Vec<u8>>,
    /// The PEM certificate to show, and its key. It implies TLS, unless the address
    /// starts with `http://`.
    pub tls_client_cert_and_key: Option<(Vec<u8>, Vec<u8>)>,
}

impl Connection {
    /// Whether calls to a TCP address go over TLS. Its scheme decides, or else these settings.
    pub fn uses_tls(&self, address: &str) -> bool {
        match address.split_once("://") {
            Some((scheme, _)) => scheme == "https",
            None => self.tls_ca.is_some() || self.tls_client_cert_and_key.is_some(),
        }
    }
}

impl Default for Connection {
    fn default() -> Self {
        Self {
            retries: 8,
            token: None,
            tls_ca: None,
            tls_client_cert_and_key: None,
        }
    }
}
