use std::{error::Error, sync::Arc};

use tokio_rustls::rustls::{
    RootCertStore, ServerConfig, crypto,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{NoServerSessionStorage, WebPkiClientVerifier},
};
use x509_cert::{
    Certificate,
    der::Decode,
    ext::pkix::{SubjectAltName, name::GeneralName},
};

pub(crate) fn crypto_provider() -> crypto::CryptoProvider {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but builds far faster"
    )]
    crypto::ring::default_provider()
}

/// A certificate's common name, and its DNS, URI and email alternative names.
pub(crate) fn names_in(der: &[u8]) -> Vec<String> {
    let Ok(certificate) = Certificate::from_der(der) else {
        return Vec::new();
    };
    let fields = certificate.tbs_certificate();
    let common = fields.subject().common_name().ok().flatten();
    let alternative = fields.get_extension::<SubjectAltName>().ok().flatten();
    let as_text = |name| match name {
        GeneralName::DnsName(text)
        | GeneralName::UniformResourceIdentifier(text)
        | GeneralName::Rfc822Name(text) => Some(text.to_string()),
        _ => None,
    };
    let alternative = alternative.into_iter().flat_map(|(_, names)| names.0);
    common
        .map(String::from)
        .into_iter()
        .chain(alternative.filter_map(as_text))
        .collect()
}

pub(super) fn config(
    chain: &[u8],
    key: &[u8],
    client_ca: Option<&Vec<u8>>,
) -> Result<ServerConfig, String> {
    let build = || -> Result<_, Box<dyn Error>> {
        let provider = Arc::new(crypto_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                for certificate in certificates(pem, "client CA")? {
                    roots.add(certificate)?;
                }
                // A client without a certificate still connects, for health checks and a clear refusal.
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .allow_unauthenticated()
                    .build()?
            }
        };
        // The parser's own error could quote the key.
        let key = PrivateKeyDer::from_pem_slice(key)
            .or(Err("the key file has no unencrypted PEM key"))?;
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(certificates(chain, "certificate")?, key)?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        config.session_storage = Arc::new(NoServerSessionStorage {});
        Ok(config)
    };
    build().map_err(|error| error.to_string())
}

fn certificates(pem: &[u8], file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let parsed: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem)
        .map(Result::ok)
        .collect();
    parsed
        .filter(|found| !found.is_empty())
        .ok_or_else(|| format!("the {file} file has no valid PEM certificate"))
}
