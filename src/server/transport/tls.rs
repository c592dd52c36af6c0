//! The server's side of TLS.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::CertifiedKey;
use rustls::{RootCertStore, ServerConfig};
use tokio::task::spawn_blocking;
use tokio_rustls::TlsAcceptor;

use crate::formats::file;
use crate::server::lock;

/// How often the files are looked at for a renewal.
const RENEWAL_CHECK: Duration = Duration::from_secs(2);

/// A certificate and its key, and perhaps the authorities whose clients are let in.
///
/// A running server picks up renewed files within a few seconds, and keeps the old ones while the
/// new ones are bad. Open connections are not affected.
#[derive(Clone, Debug)]
pub struct Tls {
    files: Arc<Files>,
    current: Arc<Mutex<ServerConfig>>,
    /// The files' fingerprint when they were first read.
    first_seen: u64,
}

#[derive(Debug)]
struct Files {
    cert: PathBuf,
    key: PathBuf,
    client_ca: Option<PathBuf>,
}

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
        let files =
            Files { cert: cert.into(), key: key.into(), client_ca: client_ca.map(Into::into) };
        let first_seen = files.fingerprint();
        Ok(Self { current: Arc::new(Mutex::new(files.load()?)), files: files.into(), first_seen })
    }

    /// Reads the files again, and logs what came of it.
    pub(crate) async fn reload(&self) {
        let tls = self.clone();
        match spawn_blocking(move || tls.try_reload()).await {
            Ok(Ok(())) => tracing::info!("reloaded the TLS files"),
            Ok(Err(error)) => tracing::warn!(%error, "keeping the old TLS files"),
            Err(_stopping) => {}
        }
    }

    fn try_reload(&self) -> Result<(), TlsError> {
        if let Some(path) = self.files.paths().find(|path| path.exists() && !path.is_file()) {
            return Err(fault("file", path, "it is not a plain file, so it can be read only once"));
        }
        let config = self.files.load()?;
        *lock(&self.current) = config;
        Ok(())
    }

    /// Reloads the files whenever their content changes, for ever.
    pub(crate) async fn follow_renewals(self) {
        let mut seen = Some(self.first_seen);
        loop {
            let files = Arc::clone(&self.files);
            let now = spawn_blocking(move || files.fingerprint()).await.ok();
            if now != seen {
                self.reload().await;
            }
            seen = now;
            tokio::time::sleep(RENEWAL_CHECK).await;
        }
    }

    pub(crate) fn acceptor(&self, http1: bool) -> TlsAcceptor {
        let mut config = lock(&self.current).clone();
        config.alpn_protocols = vec![b"h2".to_vec()];
        config.alpn_protocols.extend(http1.then(|| b"http/1.1".to_vec()));
        Arc::new(config).into()
    }
}

impl Files {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.cert, &self.key].into_iter().chain(&self.client_ca)
    }

    /// A hash of the content. Times would miss a swapped link, which is how Kubernetes renews.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for path in self.paths().filter(|path| path.is_file()) {
            file::read(path, file::PEM_MIB).ok().hash(&mut hasher);
        }
        hasher.finish()
    }

    fn load(&self) -> Result<ServerConfig, TlsError> {
        let Self { cert, key, client_ca } = self;
        let provider = || Arc::new(crypto_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for authority in certificates("client CA", path)? {
                    roots.add(authority).map_err(|error| fault("client CA", path, error))?;
                }
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider());
                verifier.build().map_err(|error| fault("client CA", path, error))?
            }
        };
        let (chain, secret) = identity("", cert, key)?;
        ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder.with_client_cert_verifier(verifier).with_single_cert(chain, secret)
            })
            .map_err(|error| fault("certificate", cert, error))
    }
}

/// ring has no post-quantum key exchange, but builds in a fraction of the time of AWS-LC.
#[allow(deprecated)]
pub(crate) fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn read(role: &str, path: &Path) -> Result<Vec<u8>, TlsError> {
    file::read(path, file::PEM_MIB).map_err(|error| fault(role, path, error))
}

/// The certificates in a PEM file, of which there must be some. `role` is for errors.
pub(crate) fn certificates(
    role: &str,
    path: &Path,
) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    CertificateDer::pem_slice_iter(&read(role, path)?)
        .collect::<Result<Vec<_>, _>>()
        .and_then(|found| if found.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(found) })
        .map_err(|error| unreadable(role, path, "certificate", &error))
}

/// A certificate chain, and its key. `whose` starts their names in errors, as in "OTLP client ".
pub(crate) fn identity(
    whose: &str,
    cert: &Path,
    key: &Path,
) -> Result<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>), TlsError> {
    let chain = certificates(&format!("{whose}certificate"), cert)?;
    let role = format!("{whose}key");
    let secret = PrivateKeyDer::from_pem_slice(&read(&role, key)?)
        .map_err(|error| unreadable(&role, key, "unencrypted private key", &error))?;
    if let Err(error) =
        CertifiedKey::from_der(chain.clone(), secret.clone_key(), &crypto_provider())
    {
        let cause = format_args!("it does not fit the certificate {}: {error}", cert.display());
        return Err(fault(&role, key, cause));
    }
    Ok((chain, secret))
}

fn unreadable(role: &str, path: &Path, wanted: &str, error: &pem::Error) -> TlsError {
    match error {
        pem::Error::NoItemsFound => {
            fault(role, path, format_args!("it holds no {wanted} in PEM form"))
        }
        // Other errors quote the file, which may be a secret.
        _ => fault(role, path, "it is not valid PEM"),
    }
}

fn fault(role: &str, path: &Path, cause: impl Display) -> TlsError {
    TlsError(format!("cannot use the TLS {role} {}: {cause}", path.display()))
}
