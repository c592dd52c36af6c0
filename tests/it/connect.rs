//! JSON and the page, by the Connect protocol.

use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

use crate::support::raw::{RawClient, descriptor, finish, frame, framed, gzipped};
use crate::support::server::{TestServer, http_get, post, slow_analysis};

const JSON: &str = "content-type: application/json";
const STREAM: &str = "content-type: application/connect+json";

async fn call(
    server: &TestServer,
    method: &str,
    headers: &[&str],
    body: impl AsRef<[u8]>,
) -> (u16, Value) {
    let (status, body) =
        post(server.address, &format!("eggladder.v1.{method}"), headers, body.as_ref()).await;
    (status, serde_json::from_slice(&body).expect("every answer has a body in JSON"))
}

/// The flag and the content of each envelope.
fn envelopes(mut bytes: &[u8]) -> Vec<(u8, &[u8])> {
    std::iter::from_fn(|| {
        let &[flag, length @ ..] = bytes.first_chunk::<5>()?;
        Some((flag, &bytes.split_off(..5 + u32::from_be_bytes(length) as usize)?[5..]))
    })
    .collect()
}

#[tokio::test]
async fn json_says_what_grpc_says_as_prost_reflect_would_write_it() {
    let server = TestServer::start().await;
    let (client, board) = (
        RawClient::connect(server.address).await,
        json!({"preset": "PRESET_CHUTES_AND_LADDERS", "start": null}),
    );
    for (method, request) in [
        ("EggDrop/MinDrops", json!({"eggs": "2", "floors": "9223372036854775807", "algorithm": 0})),
        (
            "EggDrop/BatchMinDrops",
            json!({"requests": [{"eggs": 2, "floors": 1e2}, {"eggs": 1, "floors": 0}]}),
        ),
        ("EggDrop/Strategy", json!({"eggs": 3, "floors": 50_000})),
        ("EggDrop/StreamTable", json!({"eggs": 2, "floors": 40_000, "include_first_drops": true})),
        (
            "EggDrop/PlanSearch",
            json!({"floors": 90, "includeBelief": true, "noise": {"kind": "NOISE_KIND_FLAKY", "confidence": "0.9", "falseBreakRate": 0}}),
        ),
        (
            "SnakesLadders/StreamLevels",
            json!({"board": board, "rules": {"dice": {"faces": [1, 2, 5]}}}),
        ),
        (
            "SnakesLadders/AnalyzeMatch",
            json!({"match": {"board": board, "rules": {"dice": {"count": 2}}}, "includeDistribution": true}),
        ),
        ("SnakesLadders/RenderMatch", json!({"match": {"board": board}, "title": "Zoë \"<\\"})),
        ("SnakesLadders/ReadBoard", json!({"content": "MywyMgo="})),
    ] {
        let (types, path) = (descriptor(method), format!("eggladder.v1.{method}"));
        let binary = DynamicMessage::deserialize(types.input(), &request).unwrap();
        let grpc = finish(client.send(method, &[], framed(&binary)).await).await.0;
        let as_json = |(_, bytes): &(u8, &[u8])| {
            serde_json::to_value(DynamicMessage::decode(types.output(), *bytes).unwrap()).unwrap()
        };
        let mut expected: Vec<_> = envelopes(&grpc).iter().map(as_json).collect();
        // Both sides go through the same parser, which may round a double's last digit.
        expected = serde_json::from_str(&json!(expected).to_string()).unwrap();
        if types.is_server_streaming() {
            let body =
                post(server.address, &path, &[STREAM], &frame(0, request.to_string().as_bytes()))
                    .await
                    .1;
            let mut got = envelopes(&body);
            assert_eq!(got.pop(), Some((2, &b"{}"[..])));
            assert!(
                got.iter().map(|got| serde_json::from_slice::<Value>(got.1).unwrap()).eq(expected),
                "{method}"
            );
        } else {
            assert_eq!(
                call(&server, method, &[JSON], request.to_string()).await,
                (200, expected.remove(0)),
                "{method}"
            );
            assert_eq!(
                post(
                    server.address,
                    &path,
                    &["content-type: application/proto"],
                    &binary.encode_to_vec()
                )
                .await
                .1,
                grpc[5..]
            );
        }
        server
            .until_metric(
                &format!(r#"calls_total{{method="{path}",code="OK"}}"#),
                if types.is_server_streaming() { 2.0 } else { 3.0 },
            )
            .await;
    }
    server.until_idle().await;
}

#[tokio::test]
async fn refusals_have_a_status_a_code_and_their_details() {
    let server = TestServer::start().await;
    let huge = format!(r#"{{"requests":[{}{{}}]}}"#, "{},".repeat(1_398_000));
    let deep = format!(r#"{{"eggs":{}"#, "[".repeat(100_000));
    for (method, headers, body, status, code, words) in [
        (
            "EggDrop/MinDrops",
            &[JSON][..],
            r#"{"eggs":0,"floors":1}"#,
            400,
            "invalid_argument",
            r#""field":"eggs""#,
        ),
        (
            "EggDrop/MinDrops",
            &[JSON],
            r#"{"eggs":2,"flors":1}"#,
            400,
            "invalid_argument",
            "flors is unknown",
        ),
        (
            "EggDrop/MinDrops",
            &[JSON],
            r#"{"eggs":2,"eggs":3}"#,
            400,
            "invalid_argument",
            "given twice",
        ),
        ("EggDrop/MinDrops", &[JSON], r#"{"eggs":2.5}"#, 400, "invalid_argument", "a whole number"),
        ("EggDrop/MinDrops", &[JSON], r#"{"eggs":4294967298}"#, 400, "invalid_argument", "32 bits"),
        ("EggDrop/MinDrops", &[JSON], "", 400, "invalid_argument", "not valid"),
        ("EggDrop/MinDrops", &[JSON], &deep, 400, "invalid_argument", "eggs is not valid"),
        (
            "EggDrop/NextDrop",
            &[JSON],
            r#"{"history":[{},{"outcome":"up"}]}"#,
            400,
            "invalid_argument",
            "history[1].outcome",
        ),
        ("EggDrop/BatchMinDrops", &[JSON], &huge, 400, "invalid_argument", "LIMIT_EXCEEDED"),
        (
            "EggDrop/MinDrops",
            &[JSON],
            &" ".repeat(5 << 20),
            429,
            "resource_exhausted",
            "REQUEST_TOO_LARGE",
        ),
        ("EggDrop/Invented", &[JSON], "{}", 404, "unimplemented", "no such method"),
        ("EggDrop/StreamTable", &[JSON], "{}", 415, "unimplemented", "connect+json"),
        (
            "EggDrop/MinDrops",
            &["content-type: text/plain"],
            "{}",
            415,
            "unimplemented",
            "application/json",
        ),
        ("EggDrop/MinDrops", &[JSON, "content-encoding: br"], "{}", 501, "unimplemented", "gzip"),
        (
            "EggDrop/MinDrops",
            &[JSON, "origin: https://other.example"],
            "{}",
            403,
            "permission_denied",
            "origin",
        ),
    ] {
        let (got, error) = call(&server, method, headers, body).await;
        assert!(
            got == status && error["code"] == code && error.to_string().contains(words),
            "{got} {error}"
        );
    }
    let batch =
        call(&server, "EggDrop/BatchMinDrops", &[JSON], r#"{"requests":[{"eggs":-1}]}"#).await.1;
    assert_eq!(batch["results"][0]["error"]["details"][0]["reason"], "INVALID_VALUE");
    let slow = ["content-type: application/proto", "connect-timeout-ms: 50"];
    assert_eq!(
        call(&server, "SnakesLadders/Analyze", &slow, slow_analysis().encode_to_vec()).await.0,
        504
    );
    let body =
        post(server.address, "eggladder.v1.EggDrop/StreamTable", &[STREAM], &frame(0, b"{}"))
            .await
            .1;
    assert!(body[0] == 2 && body[5..].starts_with(br#"{"error":{"code":"invalid_argument""#));
    server.until_idle().await;
}

#[tokio::test]
async fn the_pages_origin_listed_ones_and_gzip_are_let_in() {
    let server = TestServer::with(|config| {
        config.grpc_web_origins = vec!["https://good.example".parse().unwrap()]
    })
    .await;
    let request = br#"{"eggs":2,"floors":100}"#;
    for (header, body) in [
        ("origin: http://test", &request[..]),
        ("origin: https://good.example", request),
        ("content-encoding: gzip", &gzipped(request)[5..]),
    ] {
        assert_eq!(
            call(&server, "EggDrop/MinDrops", &[JSON, header], body).await.1["minDrops"],
            "14"
        );
    }
}

#[tokio::test]
async fn the_page_is_served_unless_only_grpc_is() {
    let server = TestServer::start().await;
    let page = http_get(server.address, "/").await;
    assert!(
        page.contains("content-security-policy: default-src 'none'")
            && page.contains("<title>eggladder")
    );
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/web")).unwrap() {
        let path = format!("/{}", file.unwrap().file_name().display());
        assert!(http_get(server.address, &path).await.starts_with("HTTP/1.0 200"), "{path}");
    }

    let strict = TestServer::with(|config| config.grpc_only = true).await;
    assert!(!http_get(strict.address, "/").await.contains("HTTP/1"));
    assert_eq!(
        RawClient::connect(strict.address).await.http_status("POST", "application/json").await,
        415
    );
    strict.assert_serving().await;
}
