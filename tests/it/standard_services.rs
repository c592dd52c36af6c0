//! Health and reflection, against their specifications.

use std::collections::BTreeMap;

use futures_util::stream;
use prost::Message;
use prost_reflect::DescriptorPool;
use prost_reflect::prost_types::FileDescriptorProto;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::support::raw::{RawClient, finish, frame};
use crate::support::server::TestServer;
use crate::support::{read_all, reason};

#[tokio::test]
async fn a_watch_of_an_unknown_service_stays_open() {
    let server = TestServer::start().await;
    let mut health = HealthClient::new(server.channel.clone());
    let request = HealthCheckRequest { service: "invented".into() };
    assert_eq!(health.check(request.clone()).await.unwrap_err().code(), Code::NotFound);
    let mut watch = health.watch(request).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    server.shutdown.cancel();
    assert_eq!(reason(&watch.message().await.unwrap_err()), "SHUTTING_DOWN");
}

#[tokio::test]
async fn health_lists_its_services() {
    #[derive(Message)]
    struct List {
        #[prost(btree_map = "string, message", tag = "1")]
        statuses: BTreeMap<String, HealthCheckResponse>,
    }
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let (body, _) =
        finish(client.send("grpc.health.v1.Health/List", &[], frame(0, &[])).await).await;
    let statuses = List::decode(&body[5..]).unwrap().statuses;
    assert!(statuses.keys().eq(["", "eggladder.v1.EggDrop", "eggladder.v1.SnakesLadders"]));
    assert!(statuses.values().all(|service| service.status() == ServingStatus::Serving));
}

#[tokio::test]
async fn reflection_goes_on_after_an_unknown_name_and_sends_imports() {
    let server = TestServer::start().await;
    let unknown = ["invented", "eggladder.v1.EggDrop.Invented", "eggladder.v1.Row.invented"];
    let known = [
        "EggDrop",
        "EggDrop.MinDrops",
        "Row",
        "Row.last",
        "State",
        "STATE_FOUND",
        "State.STATE_FOUND",
    ];
    let symbols = unknown
        .map(String::from)
        .into_iter()
        .chain(known.map(|name| format!("eggladder.v1.{name}")));
    let requests = symbols.map(|symbol| ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::FileContainingSymbol(symbol)),
    });
    let mut client = ServerReflectionClient::new(server.channel.clone());
    let responses =
        client.server_reflection_info(stream::iter(requests.collect::<Vec<_>>())).await.unwrap();
    let responses = read_all(responses.into_inner()).await.unwrap();
    assert_eq!(responses.len(), unknown.len() + known.len());
    for (index, response) in responses.into_iter().enumerate() {
        match response.message_response.unwrap() {
            MessageResponse::ErrorResponse(error) if index < unknown.len() => {
                assert_eq!(error.error_code, Code::NotFound as i32)
            }
            MessageResponse::FileDescriptorResponse(found) if index >= unknown.len() => {
                let files: Vec<_> = found
                    .file_descriptor_proto
                    .iter()
                    .map(|file| FileDescriptorProto::decode(&file[..]).unwrap())
                    .collect();
                assert_eq!(files[0].name(), "eggladder/v1/egg_drop.proto");
                DescriptorPool::new()
                    .add_file_descriptor_protos(files)
                    .expect("no import is missing");
            }
            other => panic!("{index}: {other:?}"),
        }
    }
}

#[tokio::test]
async fn a_malformed_reflection_request_does_not_end_ok() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for version in ["v1", "v1alpha"] {
        let method = format!("grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        for (request, code) in [(&[0xff][..], Code::Internal), (&[], Code::InvalidArgument)] {
            assert_eq!(
                finish(client.send(&method, &[], frame(0, request)).await).await.1.code(),
                code
            );
        }
    }
}
