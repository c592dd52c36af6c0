//! JSON and the page, by the Connect protocol.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use eggladder::v1::AnalyzeRequest;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::raw::{RawClient, descriptor, finish, frame, framed, gzipped};
use crate::support::server::{TestServer, exchange, http_get, post, slow_analysis, slow_batch};
use crate::support::{FOREVER, POOL, msg};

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
    let client = RawClient::connect(server.address).await;
    let board = json!({"preset": "PRESET_CHUTES_AND_LADDERS", "start": null});
    for (method, request) in [
        ("EggDrop/MinDrops", json!({"eggs": "2", "floors": "9223372036854775807", "algorithm": 0})),
        (
            "EggDrop/BatchMinDrops",
            json!({"requests": [{"eggs": 2, "floors": 1e2}, {"eggs": 1, "floors": 0}]}),
        ),
        ("EggDrop/Strategy", json!({"eggs": 3, "floors": 50_000})),
        ("EggDrop/StreamTable", json!({"eggs": 2, "floors": 40_000, "include_first_drops": true})),
        (
            "EggDrop/Search",
            json!({"range": {"from": "1", "to": "90"}, "includeBelief": true, "noise": {"kind": "NOISE_KIND_FLAKY", "confidence": "0.9", "falseBreakRate": 0}}),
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
        let types = descriptor(method);
        let path = format!("eggladder.v1.{method}");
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
        ("content-encoding: GZIP", &gzipped(request)[5..]),
        ("content-encoding: Identity", request),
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

/// The whole answer to a GET over HTTP/1.
async fn get(server: &TestServer, path: &str, headers: &[&str]) -> String {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let request = format!("GET {path} HTTP/1.0\r\nhost: test\r\n{headers}\r\n");
    exchange(server.address, request.as_bytes()).await
}

const MIN_DROPS: &str = "/eggladder.v1.EggDrop/MinDrops";
/// A query for 2 eggs and 100 floors.
const QUERY: &str = "encoding=json&message=%7B%22eggs%22:2,+%22floors%22:100%7D";

#[tokio::test]
async fn a_unary_call_may_be_a_get() {
    let server = TestServer::start().await;
    let packed = URL_SAFE.encode(&gzipped(br#"{"eggs":2,"floors":100}"#)[5..]);
    let packed = format!("base64=1&compression=gzip&encoding=json&message={packed}");
    for (query, status, words) in [
        (QUERY, 200, r#""minDrops":"14""#),
        (&packed, 200, r#""minDrops":"14""#),
        ("connect=v1&encoding=proto&base64=1&message=CAIQZA", 200, "\x08\x0e"),
        ("encoding=proto&message=%08%02%10d", 200, "\x08\x0e"),
        ("encoding=proto&message=", 400, "eggs is 0"),
        ("encoding=json", 400, "no message"),
        ("encoding=proto&base64=1&message=!", 400, "base64"),
        ("encoding=xml&message=", 415, "encoding=json"),
        ("encoding=json&compression=br&message=", 501, "gzip"),
    ] {
        let answer = get(&server, &format!("{MIN_DROPS}?{query}"), &[]).await;
        assert!(answer.starts_with(&format!("HTTP/1.0 {status}")), "{query}: {answer}");
        assert!(answer.contains(words), "{query}: {answer}");
    }
    let stream = get(&server, &format!("/eggladder.v1.EggDrop/StreamTable?{QUERY}"), &[]).await;
    assert!(stream.starts_with("HTTP/1.0 405") && stream.contains("allow: POST"), "{stream}");
}

#[tokio::test]
async fn the_page_works_behind_a_proxy_that_changes_the_host() {
    let server = TestServer::start().await;
    let origin = "origin: https://public.example";
    assert!(get(&server, "/main.js", &[origin]).await.starts_with("HTTP/1.0 200"));
    for (site, status) in [("same-origin", 200), ("same-site", 403), ("cross-site", 403)] {
        let site = format!("sec-fetch-site: {site}");
        let request = r#"{"eggs":2,"floors":100}"#;
        let posted = call(&server, "EggDrop/MinDrops", &[JSON, origin, &site], request).await;
        assert_eq!(posted.0, status, "{site}");
        // A browser names no origin in the GET for an image.
        let got = get(&server, &format!("{MIN_DROPS}?{QUERY}"), &[&site]).await;
        assert!(got.starts_with(&format!("HTTP/1.0 {status}")), "{site}: {got}");
    }
}

#[tokio::test]
async fn every_error_of_a_stream_is_in_its_last_message() {
    let server = TestServer::start().await;
    for (method, header, code) in [
        ("StreamTable", "connect-timeout-ms: soon", "invalid_argument"),
        ("StreamTable", "connect-content-encoding: br", "unimplemented"),
        ("Invented", "connect-protocol-version: 1", "unimplemented"),
    ] {
        let path = format!("eggladder.v1.EggDrop/{method}");
        let (status, body) = post(server.address, &path, &[STREAM, header], &frame(0, b"{}")).await;
        let [(2, end)] = envelopes(&body)[..] else { panic!("{header}: {body:?}") };
        let end: Value = serde_json::from_slice(end).unwrap();
        assert_eq!((status, &end["error"]["code"]), (200, &json!(code)), "{header}");
    }
}

#[tokio::test]
async fn an_empty_body_is_not_inflated() {
    let server = TestServer::start().await;
    let headers = ["content-type: application/proto", "content-encoding: gzip"];
    let (status, body) = post(server.address, "grpc.health.v1.Health/Check", &headers, b"").await;
    assert_eq!((status, &body[..]), (200, &[0x08, 1][..]));
    let headers = [JSON, "content-encoding: gzip"];
    assert_eq!(call(&server, "EggDrop/MinDrops", &headers, "").await.0, 400);
}

#[tokio::test]
async fn maps_and_error_details_have_their_own_forms() {
    let server = TestServer::start().await;
    let list = post(server.address, "grpc.health.v1.Health/List", &[JSON], b"{}").await.1;
    let list: Value = serde_json::from_slice(&list).unwrap();
    assert_eq!(list["statuses"][""], json!({"status": "SERVING"}));
    let batch =
        call(&server, "EggDrop/BatchMinDrops", &[JSON], r#"{"requests":[{"eggs":1}]}"#).await;
    let info = json!({
        "@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "MISSING_FIELD", "domain": "eggladder",
    });
    assert_eq!(batch.1["results"][0]["error"]["details"][0], info);
}

#[tokio::test]
async fn a_json_answer_larger_than_the_work_memory_is_still_sent() {
    let server = TestServer::with(|config| config.work_memory_mib = 1.try_into().unwrap()).await;
    let request = json!({"requests": vec![json!({}); 10_000]}).to_string();
    let (status, batch) = call(&server, "EggDrop/BatchMinDrops", &[JSON], request).await;
    assert_eq!((status, batch["results"].as_array().map(Vec::len)), (200, Some(10_000)));
    server.until_idle().await;
}

#[tokio::test]
async fn head_over_http2_gets_the_length_and_no_body() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for path in ["/", "/absent", &format!("{MIN_DROPS}?{QUERY}")] {
        let url = format!("http://test{path}");
        let whole = client.fetch(http::Request::get(&url)).await;
        let head = client.fetch(http::Request::head(&url)).await;
        assert_eq!(head.status(), whole.status());
        assert_eq!(head.headers()["content-length"], whole.headers()["content-length"]);
        assert!(head.body().is_end_stream(), "{path}");
    }
}

/// The bytes of a POST over HTTP/1.1.
fn posting(method: &str, headers: &[&str], request: &impl Message) -> Vec<u8> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!(
        "POST /eggladder.v1.{method} HTTP/1.1\r\nhost: test\r\n{headers}\
         content-type: application/proto\r\ncontent-length: {}\r\n\r\n",
        request.encoded_len()
    );
    [head.into_bytes(), request.encode_to_vec()].concat()
}

#[tokio::test]
async fn a_client_that_closes_its_sending_side_gets_its_answer() {
    let server = TestServer::start().await;
    let heavy: AnalyzeRequest = msg!("board": {"squares": 1_000});
    for (address, request) in [
        (server.address, posting("SnakesLadders/Analyze", &[], &heavy)),
        (server.admin, b"GET /livez HTTP/1.1\r\nhost: test\r\n\r\n".into()),
    ] {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(&request).await.unwrap();
        socket.shutdown().await.unwrap();
        let mut answer = Vec::new();
        socket.read_to_end(&mut answer).await.unwrap();
        assert!(answer.starts_with(b"HTTP/1.1 200"), "{answer:?}");
    }
}

#[tokio::test]
async fn a_client_that_leaves_while_it_waits_stops_its_call() {
    let cancelled =
        r#"calls_total{method="eggladder.v1.SnakesLadders/BatchAnalyzeMatch",code="CANCELLED"}"#;
    // The pause is the input: only a browser's close means that it has left however soon it comes.
    for (header, pause) in [("origin: http://test", 0), ("user-agent: script", 1)] {
        let server = TestServer::with(|config| config.max_call_time = FOREVER).await;
        let mut socket = TcpStream::connect(server.address).await.unwrap();
        let request = posting("SnakesLadders/BatchAnalyzeMatch", &[header], &slow_batch());
        socket.write_all(&request).await.unwrap();
        server.until_metric("calls_in_flight", 1.0).await;
        tokio::time::sleep(Duration::from_secs(pause)).await;
        drop(socket);
        server.until_metric(cancelled, 1.0).await;
        server.until_idle().await;
    }
}

/// The server takes a GET for any unary method, and Connect's clients send one only if told so.
#[test]
fn every_method_is_declared_free_of_side_effects() {
    for service in POOL.services() {
        for method in service.methods() {
            let options = method.method_descriptor_proto().options.clone().unwrap_or_default();
            let level = options.idempotency_level().as_str_name();
            assert_eq!(level, "NO_SIDE_EFFECTS", "{}", method.name());
        }
    }
}
