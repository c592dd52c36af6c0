//! gRPC itself: sizes, compression, reflection, gRPC-Web, and what the metrics say of calls.

use eggladder::v1::*;
use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

use crate::support::raw::{GZIP, RawClient, finish, frame, framed, gzipped};
use crate::support::server::{TestServer, exchange, http_get};
use crate::support::{msg, read_all, reason};

const LIMIT: usize = 4 << 20;

/// A valid `MinDropsRequest` of exactly `length` bytes, padded by an unknown field.
fn padded(length: usize) -> Vec<u8> {
    let mut bytes = vec![0x08, 2, 0x10, 10, 0x7a];
    prost::encode_length_delimiter(length - 9, &mut bytes).unwrap();
    bytes.resize(length, 0);
    bytes
}

#[tokio::test]
async fn a_request_over_the_size_limit_is_resource_exhausted() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for (length, code) in [(LIMIT, Code::Ok), (LIMIT + 1, Code::ResourceExhausted)] {
        for (headers, body) in
            [(&[][..], frame(0, &padded(length))), (GZIP, gzipped(&padded(length)))]
        {
            let (_, status) = finish(client.send("EggDrop/MinDrops", headers, body).await).await;
            assert_eq!(status.code(), code, "{status:?}");
        }
    }
    server.until_idle().await;
}

#[tokio::test]
async fn a_batch_is_counted_before_it_is_decoded() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    // The last item is a field of the wrong type, which only a decoder would notice.
    let items = [[0x0a, 0].repeat(LIMIT / 2 - 2), vec![0x0a, 2, 0x0a, 0]].concat();
    let (_, status) =
        finish(client.send("EggDrop/BatchMinDrops", GZIP, gzipped(&items)).await).await;
    assert_eq!(reason(&status), "LIMIT_EXCEEDED");
}

#[tokio::test]
async fn responses_are_gzipped_only_for_callers_who_gzip() {
    let server = TestServer::start().await;
    let request: StreamTableRequest = msg!("eggs": 3, "floors": 50_000);
    let plain = server.eggs().accept_compressed(Gzip).stream_table(request).await.unwrap();
    let packed = server
        .eggs()
        .accept_compressed(Gzip)
        .send_compressed(Gzip)
        .stream_table(request)
        .await
        .unwrap();
    assert!(plain.metadata().get("grpc-encoding").is_none());
    assert_eq!(packed.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert_eq!(
        read_all(packed.into_inner()).await.unwrap(),
        read_all(plain.into_inner()).await.unwrap()
    );
}

#[tokio::test]
async fn both_reflection_versions_serve_comments_health_and_error_details() {
    let server = TestServer::start().await;
    macro_rules! check {
        ($version:ident) => {
            for (symbol, text) in [
                ("eggladder.v1.EggDrop", "critical floor"),
                ("grpc.health.v1.Health", "Watch"),
                ("google.rpc.BadRequest", "field_violations"),
            ] {
                use tonic_reflection::pb::$version::server_reflection_request::MessageRequest;
                use tonic_reflection::pb::$version::{
                    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                };
                let request = ServerReflectionRequest {
                    host: String::new(),
                    message_request: Some(MessageRequest::FileContainingSymbol(symbol.into())),
                };
                let responses = ServerReflectionClient::new(server.channel.clone())
                    .server_reflection_info(futures_util::stream::iter([request]))
                    .await;
                let answer =
                    read_all(responses.unwrap().into_inner()).await.unwrap()[0].encode_to_vec();
                assert!(String::from_utf8_lossy(&answer).contains(text), "{symbol}");
            }
        };
    }
    check!(v1);
    check!(v1alpha);
}

#[tokio::test]
async fn metrics_count_final_statuses_and_ignore_unknown_names() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for name in ["EggDrop/Invented", "Invented/MinDrops"] {
        assert_eq!(
            finish(client.send(name, &[], frame(0, &[])).await).await.1.code(),
            Code::Unimplemented
        );
    }
    let small: StreamTableRequest = msg!("eggs": 1, "floors": 1);
    read_all(server.eggs().stream_table(small).await.unwrap().into_inner()).await.unwrap();
    server.eggs().stream_table(StreamTableRequest::default()).await.unwrap_err();
    drop(server.long_stream().await.unwrap());
    for code in ["OK", "INVALID_ARGUMENT", "CANCELLED"] {
        server
            .until_metric(
                &format!(
                    r#"calls_total{{method="eggladder.v1.EggDrop/StreamTable",code="{code}"}}"#
                ),
                1.0,
            )
            .await;
    }
    server
        .until_metric(
            r#"call_duration_seconds_count{method="eggladder.v1.EggDrop/StreamTable"}"#,
            3.0,
        )
        .await;
    assert_eq!(server.metric(r#"calls_total{method="unknown",code="UNIMPLEMENTED"}"#).await, 2.0);
    assert!(!http_get(server.admin, "/metrics").await.contains("Invented"));
}

#[tokio::test]
async fn grpc_web_serves_listed_origins_only() {
    let call = async |server: &TestServer, verb: &str, origin: &str, method: &str| {
        let body = framed(&MinDropsRequest { eggs: 2, floors: Some(10), algorithm: 0 });
        let head = format!(
            "{verb} /eggladder.v1.EggDrop/{method} HTTP/1.1\r\nhost: test\r\nconnection: close\r\norigin: {origin}\r\n\
             access-control-request-method: POST\r\ncontent-type: application/grpc-web+proto\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        exchange(server.address, &[head.as_bytes(), &body].concat()).await
    };
    let server = TestServer::with(|config| {
        config.grpc_web_origins = vec!["https://good.example".parse().unwrap()]
    })
    .await;
    let allowed = "access-control-allow-origin: https://good.example";
    assert!(call(&server, "OPTIONS", "https://good.example", "MinDrops").await.contains(allowed));
    for method in ["MinDrops", "StreamTable"] {
        let answer = call(&server, "POST", "https://good.example", method).await;
        assert!(
            answer.contains(allowed)
                && answer.contains("\x08\x04\x10\x04")
                && answer.contains("grpc-status:0"),
            "{answer:?}"
        );
    }
    for verb in ["OPTIONS", "POST"] {
        let answer = call(&server, verb, "https://bad.example", "MinDrops").await;
        assert!(
            answer.starts_with("HTTP/1.1 403") && !answer.contains("access-control"),
            "{answer:?}"
        );
    }
    server.assert_serving().await;
    // With no origins listed, HTTP/1 is not spoken, and gRPC-Web over HTTP/2 is refused.
    let plain = TestServer::start().await;
    assert!(
        !call(&plain, "POST", "https://good.example", "MinDrops").await.contains("grpc-status")
    );
    let client = RawClient::connect(plain.address).await;
    assert_eq!(client.http_status("POST", "application/grpc-web+proto").await, 415);
    plain.assert_serving().await;
}

#[tokio::test]
async fn an_origin_matches_with_or_without_its_default_port() {
    let listed = ["https://a.example:443", "http://b.example:80", "http://c.example:443"];
    let server = TestServer::with(|config| {
        config.grpc_web_origins = listed.map(|origin| origin.parse().unwrap()).into()
    })
    .await;
    for (origin, status) in
        [("https://a.example", 200), ("http://b.example", 200), ("http://c.example", 403)]
    {
        let request = format!(
            "OPTIONS / HTTP/1.0\r\norigin: {origin}\r\naccess-control-request-method: POST\r\n\r\n"
        );
        let answer = exchange(server.address, request.as_bytes()).await;
        assert!(answer.starts_with(&format!("HTTP/1.0 {status}")), "{answer}");
    }
}

#[tokio::test]
async fn only_a_post_of_protobuf_is_a_call() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for (verb, kind, status) in [
        ("POST", "application/grpc+proto", 200),
        ("POST", "application/grpc; charset=utf-8", 200),
        ("GET", "application/grpc", 405),
        ("PUT", "application/grpc", 405),
        ("POST", "application/grpc+json", 415),
        ("POST", "application/grpc+protobad", 415),
    ] {
        assert_eq!(client.http_status(verb, kind).await, status, "{verb} {kind}");
    }
}

#[tokio::test]
async fn a_list_is_counted_even_if_the_request_does_not_decode() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for (method, key) in [
        ("SnakesLadders/BatchMinThrows", 0x0a),
        ("EggDrop/BatchMinDrops", 0x0a),
        ("EggDrop/NextDrop", 0x22),
    ] {
        let items = [[key, 0].repeat(LIMIT / 2 - 2), vec![key, 5]].concat();
        let (_, status) = finish(client.send(method, &[], frame(0, &items)).await).await;
        assert_eq!(reason(&status), "LIMIT_EXCEEDED");
    }
}

#[tokio::test]
async fn gzip_in_several_parts_is_read_whole() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let message = padded(3 << 20);
    let (most, last) = message.split_at(message.len() - 10);
    let parts = [&gzipped(most)[5..], &gzipped(last)[5..]].concat();
    let (_, status) = finish(client.send("EggDrop/MinDrops", GZIP, frame(1, &parts)).await).await;
    assert_eq!(status.code(), Code::Ok, "{status:?}");
}

#[tokio::test]
async fn an_early_refusal_waits_for_the_rest_of_its_request() {
    let server = TestServer::with(|config| config.max_calls = 1.try_into().unwrap()).await;
    let _open = server.long_stream().await.unwrap();
    let client = RawClient::connect(server.address).await;
    for (method, code) in
        [("EggDrop/MinDrops", Code::Unavailable), ("EggDrop/Invented", Code::Unimplemented)]
    {
        let (response, mut sender) = client.open(method, &[]).await;
        // This is many windows, so it can all be sent only if the server reads it.
        let mut rest = bytes::Bytes::from(frame(0, &padded(3 << 20)));
        while !rest.is_empty() {
            sender.reserve_capacity(rest.len());
            let room = std::future::poll_fn(|context| sender.poll_capacity(context)).await;
            let part = rest.split_to(room.expect("no reset").unwrap());
            sender.send_data(part, rest.is_empty()).unwrap();
        }
        assert_eq!(finish(response).await.1.code(), code);
    }
}
