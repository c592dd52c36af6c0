//! JSON logs, and spans that arrive at a real OTLP receiver.

use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use prost::Message;
use rustix::process::Signal;
use rustls::pki_types::pem::PemObject;
use rustls::server::WebPkiClientVerifier;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};
use tonic::{Request, Response, Status};

use super::{Run, Served, eggladder, eggladder_in, read};
use crate::support::raw::{RawClient, finish, frame};

const TRACE_ID: &str = "0123456789abcdef0123456789abcdef";

/// Makes one refused call within a caller's trace, stops the server, and gives its log.
async fn traced_call(server: Served) -> String {
    let parent = format!("00-{TRACE_ID}-1111111111111111-01");
    let client = RawClient::connect(server.address).await;
    let headers =
        [("traceparent", parent.as_str()), ("tracestate", "a=1"), ("tracestate", "b=2, c=3")];
    finish(client.send("EggDrop/MinDrops", &headers, frame(0, &[])).await).await;
    server.stop(Signal::TERM).await.err
}

#[tokio::test]
async fn json_logs_carry_the_callers_trace() {
    let log = traced_call(Served::start(&mut eggladder(
        "serve --log-format json --log-level info,eggladder=debug",
    )))
    .await;
    let lines: Vec<serde_json::Value> =
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let call = lines.iter().find(|line| line["message"] == "finished").unwrap();
    assert_eq!(
        (call["code"].as_str(), call["span"]["trace_id"].as_str()),
        (Some("INVALID_ARGUMENT"), Some(TRACE_ID))
    );
    assert_eq!(call["span"]["otel.name"], "eggladder.v1.EggDrop/MinDrops");
}

struct Receiver(UnboundedSender<ExportTraceServiceRequest>);

#[tonic::async_trait]
impl TraceService for Receiver {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.0.send(request.into_inner()).unwrap();
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

async fn receive_http(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    exports: UnboundedSender<ExportTraceServiceRequest>,
) {
    let service = hyper::service::service_fn(async |request: http::Request<Incoming>| {
        assert_eq!(request.uri().path(), "/v1/traces");
        exports
            .send(Message::decode(request.collect().await.unwrap().to_bytes()).unwrap())
            .unwrap();
        Ok::<_, Infallible>(http::Response::new(String::new()))
    });
    let socket = TokioIo::new(socket);
    hyper::server::conn::http1::Builder::new().serve_connection(socket, service).await.ok();
}

#[tokio::test]
async fn a_span_arrives_by_either_otlp_protocol() {
    for protocol in ["grpc", "http/protobuf"] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut serve = eggladder("serve");
        serve.env(
            "OTEL_EXPORTER_OTLP_ENDPOINT",
            format!("http://{}", listener.local_addr().unwrap()),
        );
        serve.env("SSL_CERT_FILE", "/absent").env("SSL_CERT_DIR", "/absent");
        let attribute =
            if protocol == "grpc" { "service.name=loser" } else { "k8s.service.name=other" };
        serve.env("OTEL_RESOURCE_ATTRIBUTES", attribute);
        let (sender, mut exports) = unbounded_channel();
        if protocol == "grpc" {
            serve.env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol).env("OTEL_SERVICE_NAME", "renamed");
            let receiver = TraceServiceServer::new(Receiver(sender));
            tokio::spawn(
                tonic::transport::Server::builder()
                    .serve_with_incoming(receiver, TcpIncoming::from(listener)),
            );
        } else {
            tokio::spawn(
                async move { receive_http(listener.accept().await.unwrap().0, sender).await },
            );
        }
        let log = traced_call(Served::start(&mut serve)).await;

        let export = &exports
            .try_recv()
            .unwrap_or_else(|_| panic!("nothing came by {protocol}: {log}"))
            .resource_spans[0];
        let name = export
            .resource
            .as_ref()
            .unwrap()
            .attributes
            .iter()
            .find(|pair| pair.key == "service.name");
        assert!(format!("{name:?}").contains(if protocol == "grpc" {
            "renamed"
        } else {
            "\"eggladder\""
        }));
        let span = &export.scope_spans[0].spans[0];
        assert_eq!(span.trace_id, u128::from_str_radix(TRACE_ID, 16).unwrap().to_be_bytes());
        assert_eq!(
            (span.name.as_str(), &span.parent_span_id[..], span.kind),
            ("eggladder.v1.EggDrop/MinDrops", &[0x11; 8][..], 2)
        );
        assert_eq!(span.trace_state, "a=1,b=2,c=3");
        for (key, value) in [
            ("rpc.system.name", "grpc"),
            ("rpc.method", &span.name),
            ("rpc.response.status_code", "INVALID_ARGUMENT"),
        ] {
            let pair = span.attributes.iter().find(|pair| pair.key == key);
            assert!(format!("{pair:?}").contains(&format!("StringValue({value:?})")), "{key}");
        }
    }
}

#[tokio::test]
async fn spans_go_by_https_to_a_trusted_collector_only() {
    let folder = super::tls::certificates();
    let cert = read(&folder, "server.pem");
    let key = read(&folder, "server.key");
    for protocol in ["GRPC", "HTTP/Protobuf"] {
        for (variable, value, arrives) in [
            ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.pem", true),
            ("OTEL_EXPORTER_OTLP_CERTIFICATE", "other.pem", false),
            ("OTEL_TRACES_SAMPLER", "ALWAYS_ON", true),
            ("OTEL_TRACES_SAMPLER", "ALWAYS_OFF", false),
        ] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let mut serve = eggladder_in(&folder, "serve");
            serve.envs([
                ("SSL_CERT_FILE", "ca.pem"),
                ("OTEL_TRACES_EXPORTER", "OTLP"),
                ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
                (variable, value),
            ]);
            serve.env(
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                format!("https://{}", listener.local_addr().unwrap()),
            );
            let (sender, mut exports) = unbounded_channel();
            if protocol == "GRPC" {
                let tls = ServerTlsConfig::new().identity(Identity::from_pem(&cert, &key));
                spawn_grpc_collector(listener, tls, sender);
            } else {
                let tls = acceptor(&cert, &key, None);
                spawn_http_collector(listener, tls, sender);
            }
            let log = traced_call(Served::start(&mut serve)).await;
            assert_eq!(exports.try_recv().is_ok(), arrives, "{protocol} {value}: {log}");
        }
    }
    let collector = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut serve = eggladder("serve --listen 127.0.0.1:0");
    serve
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("https://{}", collector.local_addr().unwrap()));
    serve.env("OTEL_EXPORTER_OTLP_CERTIFICATE", "absent.pem");
    Run::of(&mut serve, "").fails(2, "absent.pem");
}

#[tokio::test]
async fn a_collector_that_asks_for_a_certificate_is_shown_the_clients() {
    let folder = super::tls::certificates();
    let [ca, cert, key] = ["ca.pem", "server.pem", "server.key"].map(|name| read(&folder, name));
    for protocol in ["grpc", "http/protobuf"] {
        for (client, arrives) in [("client", true), ("stranger", false)] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let mut serve = eggladder_in(&folder, "serve");
            serve
                .env(
                    "OTEL_EXPORTER_OTLP_ENDPOINT",
                    format!("https://{}", listener.local_addr().unwrap()),
                )
                .env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
                .env("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.pem")
                .env("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", format!("{client}.pem"))
                .env("OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY", format!("{client}.key"));
            let (sender, mut exports) = unbounded_channel();
            if protocol == "grpc" {
                let tls = ServerTlsConfig::new()
                    .identity(Identity::from_pem(&cert, &key))
                    .client_ca_root(Certificate::from_pem(&ca));
                spawn_grpc_collector(listener, tls, sender);
            } else {
                spawn_http_collector(listener, acceptor(&cert, &key, Some(&ca)), sender);
            }
            let log = traced_call(Served::start(&mut serve)).await;
            assert_eq!(exports.try_recv().is_ok(), arrives, "{protocol} {client}: {log}");
        }
    }
}

#[test]
fn a_client_certificate_for_spans_needs_its_own_key() {
    let folder = super::tls::certificates();
    let collector = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut serve = eggladder_in(&folder, "serve --listen 127.0.0.1:0");
    serve
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("https://{}", collector.local_addr().unwrap()));
    serve.env("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", "client.pem");
    Run::of(&mut serve, "").fails(2, "OTEL_EXPORTER_OTLP_CLIENT_KEY");
    serve.env("OTEL_EXPORTER_OTLP_CLIENT_KEY", "stranger.key");
    Run::of(&mut serve, "").fails(2, "OTLP client key stranger.key: it does not fit");
}

fn spawn_grpc_collector(
    listener: TcpListener,
    tls: ServerTlsConfig,
    exports: UnboundedSender<ExportTraceServiceRequest>,
) {
    let receiver = TraceServiceServer::new(Receiver(exports));
    let collector = tonic::transport::Server::builder().tls_config(tls).unwrap();
    tokio::spawn(collector.serve_with_incoming(receiver, TcpIncoming::from(listener)));
}

fn spawn_http_collector(
    listener: TcpListener,
    tls: tokio_rustls::TlsAcceptor,
    exports: UnboundedSender<ExportTraceServiceRequest>,
) {
    tokio::spawn(async move {
        if let Ok(socket) = tls.accept(listener.accept().await.unwrap().0).await {
            receive_http(socket, exports).await;
        }
    });
}

/// With `client_ca`, it asks for a certificate from that authority.
#[allow(deprecated)]
fn acceptor(cert: &str, key: &str, client_ca: Option<&str>) -> tokio_rustls::TlsAcceptor {
    let clients = match client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(ca) => {
            let mut roots = rustls::RootCertStore::empty();
            roots.add(PemObject::from_pem_slice(ca.as_bytes()).unwrap()).unwrap();
            WebPkiClientVerifier::builder(roots.into()).build().unwrap()
        }
    };
    let chain = vec![PemObject::from_pem_slice(cert.as_bytes()).unwrap()];
    let key = PemObject::from_pem_slice(key.as_bytes()).unwrap();
    let config = rustls::ServerConfig::builder().with_client_cert_verifier(clients);
    Arc::new(config.with_single_cert(chain, key).unwrap()).into()
}
