//! Draining, and the rotation of connections.

use std::collections::HashSet;
use std::error::Error;
use std::time::Duration;

use eggladder::v1::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus::{NotServing, Serving};
use tonic_health::pb::health_client::HealthClient;

use crate::support::raw::{RawClient, finish, framed};
use crate::support::server::{
    TestServer, cheap_call, endpoint, http_get, long_table, slow_analysis,
};
use crate::support::{FOREVER, eventually, msg, read_all, reason};

#[tokio::test]
async fn health_turns_first_and_calls_go_on_during_the_delay() {
    let server = TestServer::with(|config| config.drain_delay = FOREVER).await;
    let mut health = HealthClient::new(server.channel.clone());
    let mut watch = health
        .watch(HealthCheckRequest { service: "eggladder.v1.EggDrop".into() })
        .await
        .unwrap()
        .into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), Serving);
    assert!(http_get(server.admin, "/readyz").await.contains(" 200 "));

    server.shutdown.cancel();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), NotServing);
    assert_eq!(
        health.check(HealthCheckRequest::default()).await.unwrap().get_ref().status(),
        NotServing
    );
    assert!(http_get(server.admin, "/readyz").await.contains(" 503 "));
    assert!(http_get(server.admin, "/livez").await.contains(" 200 "));
    assert_eq!(cheap_call(endpoint(server.address).connect_lazy()).await.unwrap(), 4);
}

#[tokio::test]
async fn open_calls_finish_and_idle_clients_do_not_use_up_the_grace() {
    let server = TestServer::with(|config| config.shutdown_grace = FOREVER).await;
    let table: StreamTableRequest = msg!("eggs": 2, "floors": 3_000_000);
    let stream = server.eggs().stream_table(table).await.unwrap().into_inner();
    let mut health = HealthClient::new(endpoint(server.address).connect_lazy());
    let watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    let _mute = TcpStream::connect(server.address).await.unwrap();
    server.until_metric("connections", 3.0).await;

    server.shutdown.cancel();
    assert_eq!(read_all(watch).await.unwrap_err().code(), Code::Unavailable);
    // Not always at once: a child that another test has just forked holds a copy of the listener.
    eventually("the port closes", async || TcpStream::connect(server.address).await.is_err()).await;
    let last = read_all(stream).await.unwrap().pop().unwrap();
    assert!(matches!(last.event, Some(stream_table_response::Event::Summary(_))));
    server.until_stopped().await;
}

#[tokio::test]
async fn an_idle_http1_connection_does_not_hold_up_a_drain() {
    let server = TestServer::with(|config| {
        config.shutdown_grace = FOREVER;
        config.stall_timeout = FOREVER;
        config.handshake_timeout = FOREVER;
    })
    .await;
    let mut kept_alive = TcpStream::connect(server.address).await.unwrap();
    kept_alive.write_all(b"HEAD / HTTP/1.1\r\nhost: test\r\n\r\n").await.unwrap();
    kept_alive.read_u8().await.unwrap();
    server.shutdown.cancel();
    server.until_stopped().await;
}

#[tokio::test]
async fn after_the_grace_calls_end_unavailable_and_no_client_holds_the_server() {
    let server = TestServer::with(|config| {
        config.shutdown_grace = Duration::from_secs(1);
        config.stall_timeout = FOREVER;
    })
    .await;
    let client = RawClient::connect(server.address).await;
    let unary = client.send("SnakesLadders/Analyze", &[], framed(&slow_analysis())).await;
    let read = client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    let (unsent, _sender) = client.open("EggDrop/MinDrops", &[]).await;
    let stalled = client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    server.until_metric("calls_in_flight", 4.0).await;

    server.shutdown.cancel();
    for (_, status) in futures_util::future::join_all([unary, read, unsent].map(finish)).await {
        assert_eq!((status.code(), reason(&status).as_str()), (Code::Unavailable, "SHUTTING_DOWN"));
    }
    server.until_stopped().await;
    assert_ne!(finish(stalled).await.1.code(), Code::Ok);
}

/// Whether GOAWAY overtook a call inside tonic's client, which does not send it again as others do.
fn never_began(status: &tonic::Status) -> bool {
    let turned_away =
        |error: &h2::Error| error.is_go_away() && error.reason() == Some(h2::Reason::NO_ERROR);
    std::iter::successors(status.source(), |&cause| cause.source()).any(|cause| {
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(turned_away)
    })
}

#[tokio::test]
async fn connections_rotate_under_load_and_answer_every_call_that_began() {
    let server =
        TestServer::with(|config| config.max_connection_age = Some(Duration::from_millis(50)))
            .await;
    let ports = std::sync::Arc::new(std::sync::Mutex::new(HashSet::new()));
    let address = server.address;
    let seen = ports.clone();
    let connector = tower::service_fn(move |_| {
        let seen = seen.clone();
        async move {
            let socket = TcpStream::connect(address).await?;
            socket.set_nodelay(true)?;
            seen.lock().unwrap().insert(socket.local_addr()?);
            std::io::Result::Ok(hyper_util::rt::TokioIo::new(socket))
        }
    });
    let channel = endpoint(address).connect_with_connector_lazy(connector);
    let mut old_stream = server.long_stream().await.unwrap();
    let mut answered = 0.0;
    eventually("ten rotations", async || {
        for answer in
            futures_util::future::join_all((0..200).map(|_| cheap_call(channel.clone()))).await
        {
            assert!(answer.as_ref().map_or_else(never_began, |&drops| drops == 4), "{answer:?}");
            answered += f64::from(answer.is_ok());
        }
        ports.lock().unwrap().len() > 10
    })
    .await;
    let begun = r#"call_duration_seconds_count{method="eggladder.v1.EggDrop/MinDrops"}"#;
    server.until_metric(begun, answered).await;
    for _ in 0..500 {
        assert!(old_stream.message().await.unwrap().is_some());
    }
}
