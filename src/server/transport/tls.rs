//! The server's side of TLS.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

/// A certificate and its key, and perhaps the authorities whose clients are let in.
#[derive(Clone, Debug)]
pub struct Tls(ServerConfig);

/// A file that cannot serve for TLS. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TlsError(String);

impl Tls {
    /// Reads PEM files. With `client_ca`, a client must show a certificate that it has signed.
    pub fn from_pem_files(
        cert: &Path,
        key: &Path,
        client_ca: Option<&Path>,
    ) -> Result<Self, TlsError> {
        let provider = Arc::new(crypto_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for authority in certificates("client CA", path)? {
                    roots.add(authority).map_err(|error| fault("client CA", path, error))?;
                }
                let verifier = WebPkiClientVerifier::builder_with_provider(
                    roots.into(),
                    Arc::clone(&provider),
                );
                verifier.build().map_err(|error| fault("client CA", path, error))?
            }
        };
        let chain = certificates("certificate", cert)?;
        let secret = PrivateKeyDer::from_pem_file(key)
            .map_err(|error| unreadable("key", key, "unencrypted private key", error))?;
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder.with_client_cert_verifier(verifier).with_single_cert(chain, secret)
            })
            .map_err(|error| {
                fault(
                    "key",
                    key,
                    format_args!("it does not fit the certificate {}: {error}", cert.display()),
                )
            })?;
        Ok(Self(config))
    }

    pub(crate) fn acceptor(&self, http1: bool) -> TlsAcceptor {
        let mut config = self.0.clone();
        config.alpn_protocols = vec![b"h2".to_vec()];
        config.alpn_protocols.extend(http1.then(|| b"http/1.1".to_vec()));
        Arc::new(config).into()
    }
}

/// ring has no post-quantum key exchange, but builds in a fraction of the time of AWS-LC.
#[allow(deprecated)]
pub(crate) fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn certificates(role: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|found| if found.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(found) })
        .map_err(|error| unreadable(role, path, "certificate", error))
}

fn unreadable(role: &str, path: &Path, wanted: &str, error: pem::Error) -> TlsError {
    match error {
        pem::Error::NoItemsFound => {
            fault(role, path, format_args!("it holds no {wanted} in PEM form"))
        }
        pem::Error::Io(error) => fault(role, path, error),
        // Other errors quote the file, which may be a secret.
        _ => fault(role, path, "it is not valid PEM"),
    }
}

fn fault(role: &str, path: &Path, cause: impl Display) -> TlsError {
    TlsError(format!("cannot use the TLS {role} {}: {cause}", path.display()))
}
