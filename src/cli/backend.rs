//! Who answers: the handlers in this process, or a server.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tonic::body::Body;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use super::failure::{BadInput, refuse};
use crate::formats::file;
use crate::server;

/// How long a server may take to accept a connection, and later to answer a ping.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Either way the same generated client makes the calls, so the results are the same.
pub(super) type Backend = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, BoxError>;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct ServerArgs {
    /// Call this server: http://HOST:PORT, or https://HOST:PORT for TLS
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Trust this PEM certificate authority, in place of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,
    /// Show this PEM certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Expect this name in the server's certificate, in place of the URL's host
    #[arg(long, value_name = "NAME", requires = "server")]
    tls_server_name: Option<String>,
}

impl ServerArgs {
    pub(super) fn url(&self) -> Option<&str> {
        self.server.as_deref()
    }

    /// The files that these flags name, each with its flag.
    pub(super) fn inputs(&self) -> Vec<(&'static str, PathBuf)> {
        let flags = [
            ("--tls-ca", &self.tls_ca),
            ("--tls-cert", &self.tls_cert),
            ("--tls-key", &self.tls_key),
        ];
        flags.into_iter().filter_map(|(flag, path)| Some((flag, path.clone()?))).collect()
    }

    pub(super) async fn backend(&self) -> Result<Backend> {
        Ok(match self.url() {
            Some(url) => Backend::new(self.connect(url).await?.map_err(BoxError::from)),
            None => Backend::new(server::in_process()?.map_err(|never| match never {})),
        })
    }

    pub(super) async fn connect(&self, url: &str) -> Result<Channel> {
        let wants_tls =
            self.tls_ca.is_some() || self.tls_cert.is_some() || self.tls_server_name.is_some();
        let url = match url.split_once("://") {
            None => format!("{}://{url}", if wants_tls { "https" } else { "http" }),
            Some(("http", _)) if wants_tls => {
                refuse!("the --tls flags need an https:// URL, but --server is {url}")
            }
            Some(("http" | "https", _)) => url.into(),
            Some(_) => refuse!("--server is {url}, but must start with http:// or https://"),
        };
        let Ok(mut endpoint) = Endpoint::from_shared(url.clone()) else {
            refuse!("--server is {url}, which is not a URL")
        };
        if url.starts_with("https") {
            endpoint =
                endpoint.tls_config(self.tls()?).context(BadInput("cannot set up TLS".into()))?;
        }
        let endpoint =
            endpoint.http2_keep_alive_interval(ANSWER_TIMEOUT).keep_alive_timeout(ANSWER_TIMEOUT);
        let connected = async {
            anyhow::Ok(
                tokio::time::timeout(ANSWER_TIMEOUT, endpoint.connect())
                    .await
                    .context("no answer")??,
            )
        };
        connected.await.with_context(|| format!("cannot reach {url}"))
    }

    fn tls(&self) -> Result<ClientTlsConfig> {
        let read = |path: &Path| {
            file::read(path, file::PEM_MIB)
                .with_context(|| BadInput(format!("cannot read {}", path.display())))
        };
        let mut tls = match &self.tls_ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let (Some(cert), Some(key)) = (&self.tls_cert, &self.tls_key) {
            tls = tls.identity(Identity::from_pem(read(cert)?, read(key)?));
        }
        if let Some(name) = &self.tls_server_name {
            tls = tls.domain_name(name);
        }
        Ok(tls)
    }
}
