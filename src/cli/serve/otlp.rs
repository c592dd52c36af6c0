//! The export of spans, set up from OpenTelemetry's standard variables.
//!
//! The SDK reads most of them. Those here it ignores, or takes only in lower case.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use opentelemetry::Key;
use opentelemetry_otlp::{
    Protocol, SpanExporter, WithExportConfig, WithHttpConfig, WithTonicConfig,
};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, ResourceDetector};
use opentelemetry_sdk::trace::{Sampler, SdkTracerProvider};
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::transport::{ClientTlsConfig, Identity};

use crate::cli::failure::BadInput;
use crate::formats::file;
use crate::server::{certificates, crypto_provider, identity};

/// The exporter's provider, if the environment asks for one.
pub(super) fn provider() -> Result<Option<SdkTracerProvider>> {
    if !wants_export() {
        return Ok(None);
    }
    let mut provider = SdkTracerProvider::builder()
        .with_resource(Resource::builder().with_service_name(service_name()).build())
        .with_batch_exporter(exporter().context("cannot set up OTLP export")?);
    if let Some(sampler) = sampler() {
        provider = provider.with_sampler(sampler);
    }
    Ok(Some(provider.build()))
}

/// An environment variable, which counts as unset when empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// A variable that names one of a few choices, in any case.
fn choice(name: &str) -> Option<String> {
    variable(name).map(|value| value.trim().to_lowercase())
}

/// A setting of the exporter. The one for traces wins over the one for all signals.
fn exporter_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn wants_export() -> bool {
    let names_otlp = |names: String| names.split(',').any(|name| name.trim() == "otlp");
    choice("OTEL_SDK_DISABLED").is_none_or(|disabled| disabled != "true")
        && choice("OTEL_TRACES_EXPORTER").map_or(exporter_setting("ENDPOINT").is_some(), names_otlp)
}

fn service_name() -> String {
    let attribute = || EnvResourceDetector::new().detect().get(&Key::new("service.name"));
    variable("OTEL_SERVICE_NAME")
        .or_else(|| Some(attribute()?.to_string()))
        .unwrap_or_else(|| "eggladder".into())
}

/// `None` leaves the choice, and any warning, to the SDK.
fn sampler() -> Option<Sampler> {
    let name = choice("OTEL_TRACES_SAMPLER")?;
    let ratio = variable("OTEL_TRACES_SAMPLER_ARG").and_then(|ratio| ratio.parse().ok());
    let root = name.strip_prefix("parentbased_");
    let sampler = match root.unwrap_or(&name) {
        "always_on" => Sampler::AlwaysOn,
        "always_off" => Sampler::AlwaysOff,
        "traceidratio" => Sampler::TraceIdRatioBased(ratio.unwrap_or(1.0)),
        _ => return None,
    };
    Some(if root.is_some() { Sampler::ParentBased(Box::new(sampler)) } else { sampler })
}

/// The authorities that may sign the collector's certificate. A system with none can still export
/// in plain text.
fn trust_roots() -> Result<RootCertStore> {
    let authorities = match exporter_setting("CERTIFICATE") {
        Some(path) => certificates("OTLP certificate", Path::new(&path))
            .map_err(|error| BadInput(error.to_string()))?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities);
    Ok(roots)
}

/// The certificate that is shown to a collector who asks for one.
struct ClientCertificate {
    cert_file: PathBuf,
    key_file: PathBuf,
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
}

fn client_certificate() -> Result<Option<ClientCertificate>, BadInput> {
    let path = |name| exporter_setting(name).map(PathBuf::from);
    match (path("CLIENT_CERTIFICATE"), path("CLIENT_KEY")) {
        (None, None) => Ok(None),
        (Some(cert_file), Some(key_file)) => {
            let (chain, key) = identity("OTLP client ", &cert_file, &key_file)
                .map_err(|error| BadInput(error.to_string()))?;
            Ok(Some(ClientCertificate { cert_file, key_file, chain, key }))
        }
        _ => Err(BadInput(
            "set both OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY, or neither"
                .into(),
        )),
    }
}

fn exporter() -> Result<SpanExporter> {
    let roots = trust_roots()?;
    let client = client_certificate()?;
    if exporter_setting("PROTOCOL").is_some_and(|name| name.trim().eq_ignore_ascii_case("grpc")) {
        grpc_exporter(roots, client)
    } else {
        http_exporter(roots, client)
    }
}

fn grpc_exporter(roots: RootCertStore, client: Option<ClientCertificate>) -> Result<SpanExporter> {
    // tonic uses this only for an https endpoint.
    let mut tls = ClientTlsConfig::new().trust_anchors(roots.roots);
    if let Some(client) = client {
        let pem = |path| file::read(path, file::PEM_MIB);
        tls = tls.identity(Identity::from_pem(pem(&client.cert_file)?, pem(&client.key_file)?));
    }
    Ok(SpanExporter::builder().with_tonic().with_tls_config(tls).build()?)
}

fn http_exporter(roots: RootCertStore, client: Option<ClientCertificate>) -> Result<SpanExporter> {
    let tls = rustls::ClientConfig::builder_with_provider(crypto_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots);
    let tls = match client {
        Some(client) => tls.with_client_auth_cert(client.chain, client.key)?,
        None => tls.with_no_client_auth(),
    };
    let millis = exporter_setting("TIMEOUT").and_then(|millis| millis.parse().ok());
    let timeout = millis
        .map_or(opentelemetry_otlp::OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Duration::from_millis);
    let client =
        reqwest::blocking::Client::builder().tls_backend_preconfigured(tls).timeout(timeout);
    // The blocking client may not be built on an async thread.
    let client = tokio::task::block_in_place(|| client.build())?;
    let http = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
    Ok(http.with_http_client(client).build()?)
}
