//! JSON logs, and spans that arrive at a real OTLP receiver.

use std::convert::Infallible;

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
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use super::{Served, eggladder};
use crate::support::raw::{RawClient, finish, frame};

const TRACE_ID: &str = "0123456789abcdef0123456789abcdef";

/// Makes one refused call within a caller's trace, stops the server, and gives its log.
async fn traced_call(server: Served) -> String {
    let parent = format!("00-{TRACE_ID}-1111111111111111-01");
    let client = RawClient::connect(server.address).await;
    finish(client.send("EggDrop/MinDrops", &[("traceparent", &parent)], frame(0, &[])).await).await;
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

async fn receive_http(listener: TcpListener, exports: UnboundedSender<ExportTraceServiceRequest>) {
    let service = hyper::service::service_fn(async |request: http::Request<Incoming>| {
        assert_eq!(request.uri().path(), "/v1/traces");
        exports
            .send(Message::decode(request.collect().await.unwrap().to_bytes()).unwrap())
            .unwrap();
        Ok::<_, Infallible>(http::Response::new(String::new()))
    });
    let socket = TokioIo::new(listener.accept().await.unwrap().0);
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
        let (sender, mut exports) = unbounded_channel();
        if protocol == "grpc" {
            serve.env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol).env("OTEL_SERVICE_NAME", "renamed");
            let receiver = TraceServiceServer::new(Receiver(sender));
            tokio::spawn(
                tonic::transport::Server::builder()
                    .serve_with_incoming(receiver, TcpIncoming::from(listener)),
            );
        } else {
            tokio::spawn(receive_http(listener, sender));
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
        let code = span.attributes.iter().find(|pair| pair.key == "rpc.grpc.status_code");
        assert!(format!("{code:?}").contains("IntValue(3)"));
    }
}
