//! A connection's last bytes reach its client, however slow the link.

use std::net::SocketAddr;
use std::time::Duration;

use eggladder::v1::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use crate::support::raw::{RawClient, finish, frame, framed};
use crate::support::server::{TestServer, exchange};
use crate::support::{FOREVER, msg};

/// A client that receives nothing until `start`, and then at most 100 KB a second. What the server
/// has sent waits in the server's kernel, where a reset would destroy it.
async fn slow_client(address: SocketAddr, start: CancellationToken) -> RawClient {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(4_096).unwrap();
    let (mut from_server, to_server) = socket.connect(address).await.unwrap().into_split();
    let (received, mut link) = tokio::io::duplex(1_000);
    tokio::spawn(async move {
        start.cancelled().await;
        let mut buffer = [0; 1_000];
        while let Ok(length @ 1..) = from_server.read(&mut buffer).await {
            link.write_all(&buffer[..length]).await?;
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        std::io::Result::Ok(())
    });
    RawClient::over(tokio::io::join(received, to_server)).await
}

/// Reads a stream and a unary answer of a few flow-control windows each, on connections that
/// `close` ends while they are open.
async fn assert_answers_survive(server: &TestServer, close: impl FnOnce()) {
    let table: StreamTableRequest = msg!("eggs": 1, "floors": 60_000);
    let game: MinThrowsRequest = msg!("board": {"squares": 60_000});
    let start = CancellationToken::new();
    let mut calls = Vec::new();
    for (method, request) in
        [("EggDrop/StreamTable", framed(&table)), ("SnakesLadders/MinThrows", framed(&game))]
    {
        let client = slow_client(server.address, start.clone()).await;
        let (response, sender) = client.open(method, &[]).await;
        calls.push((response, sender, request));
    }
    server.until_metric("calls_in_flight", 2.0).await;
    close();
    start.cancel();
    let answers = calls.into_iter().map(|(response, mut sender, request)| {
        sender.send_data(request.into(), true).unwrap();
        finish(response)
    });
    for (body, status) in futures_util::future::join_all(answers).await {
        assert_eq!(status.code(), Code::Ok, "after {} bytes: {status:?}", body.len());
        assert!(body.len() > 100_000, "{} bytes", body.len());
    }
}

#[tokio::test]
async fn a_drain_waits_for_answers_to_arrive() {
    let server = TestServer::with(|config| config.shutdown_grace = FOREVER).await;
    assert_answers_survive(&server, || server.shutdown.cancel()).await;
    server.until_stopped().await;
}

#[tokio::test]
async fn a_rotated_connection_waits_for_answers_to_arrive() {
    let server = TestServer::with(|config| config.max_connection_age = Some(Duration::ZERO)).await;
    assert_answers_survive(&server, || {}).await;
    server.until_metric("connections", 0.0).await;
}

#[tokio::test]
async fn an_upload_that_is_refused_early_gets_its_status() {
    let server = TestServer::with(|config| {
        config.grpc_web_origins = vec!["https://good.example".parse().unwrap()]
    })
    .await;
    let body = frame(0, &vec![0; 8 << 20]);
    let head = format!(
        "POST /eggladder.v1.EggDrop/MinDrops HTTP/1.1\r\nhost: test\r\n\
         content-type: application/grpc-web+proto\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let answer = exchange(server.address, &[head.as_bytes(), &body].concat()).await;
    assert!(answer.contains("grpc-status: 8"), "{answer}");
}

#[tokio::test]
async fn a_client_that_never_closes_is_dropped() {
    let server = TestServer::with(|config| {
        config.grpc_web_origins = vec!["https://good.example".parse().unwrap()];
        config.stall_timeout = Duration::from_millis(100);
    })
    .await;
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(b"GET / HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\r\n").await.unwrap();
    assert!(socket.read_to_end(&mut Vec::new()).await.unwrap() > 0);
    server.until_metric("connections", 0.0).await;
}
