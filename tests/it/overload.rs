//! Deadlines, cancellation, stalls and bounds.

use std::time::Duration;

use eggladder::v1::*;
use tokio::net::TcpStream;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;

use crate::support::raw::{RawClient, finish, frame, framed};
use crate::support::server::{
    TestServer, cheap_call, endpoint, exchange, long_table, slow_analysis,
};
use crate::support::{FOREVER, eventually, msg, reason};

const JOBS: &str = r#"resource_used{resource="jobs"}"#;
const QUEUED: &str = r#"resource_waiting{resource="jobs"}"#;
const MOMENT: Duration = Duration::from_millis(100);

fn assert_overloaded(status: &Status) {
    assert_eq!((status.code(), reason(status).as_str()), (Code::Unavailable, "OVERLOADED"));
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    assert_eq!(status.metadata().get("grpc-retry-pushback-ms").unwrap(), "1000");
}

async fn assert_healthy(server: &TestServer) {
    assert_eq!(
        HealthClient::new(server.channel.clone())
            .check(HealthCheckRequest::default())
            .await
            .unwrap()
            .get_ref()
            .status,
        1
    );
}

#[tokio::test]
async fn deadlines_hold_for_unary_calls_and_in_mid_stream() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for (method, body) in [
        ("SnakesLadders/Analyze", framed(&slow_analysis())),
        ("EggDrop/StreamTable", framed(&long_table())),
    ] {
        let (_, status) =
            finish(client.send(method, &[("grpc-timeout", "100m")], body).await).await;
        assert_eq!(status.code(), Code::DeadlineExceeded, "{status:?}");
        server.until_idle().await;
    }
}

#[tokio::test]
async fn the_servers_own_limit_covers_unary_calls_but_not_streams() {
    let server = TestServer::with(|config| config.max_call_time = 5 * MOMENT).await;
    let mut stream = server.long_stream().await.unwrap();
    let status = server.snakes().analyze(slow_analysis()).await.unwrap_err();
    assert!(
        status.code() == Code::DeadlineExceeded && status.message().contains("server's limit"),
        "{status:?}"
    );
    // Far more than the buffers held when that time ran out.
    for _ in 0..500 {
        assert!(stream.message().await.unwrap().is_some());
    }
}

#[tokio::test]
async fn heavy_work_past_the_queue_is_refused_while_cheap_calls_go_on() {
    let server = TestServer::with(|config| {
        config.max_jobs = 1.try_into().ok();
        config.queue_length = 1;
        config.queue_timeout = FOREVER;
    })
    .await;
    let client = RawClient::connect(server.address).await;
    let running = client.send("SnakesLadders/Analyze", &[], framed(&slow_analysis())).await;
    server.until_metric(JOBS, 1.0).await;
    let brief: AnalyzeRequest = msg!("board": {"squares": 10});
    let queued = client.send("SnakesLadders/Analyze", &[], framed(&brief)).await;
    server.until_metric(QUEUED, 1.0).await;

    assert_overloaded(
        &finish(client.send("SnakesLadders/Analyze", &[], framed(&brief)).await).await.1,
    );
    assert_eq!(server.metric(r#"refusals_total{bound="jobs"}"#).await, 1.0);
    server.assert_serving().await;
    assert_healthy(&server).await;

    // A caller who leaves makes room for the next.
    drop(running);
    assert_eq!(finish(queued).await.1.code(), Code::Ok);
    server
        .until_metric(
            r#"calls_total{method="eggladder.v1.SnakesLadders/Analyze",code="CANCELLED"}"#,
            1.0,
        )
        .await;
    server.until_idle().await;
}

#[tokio::test]
async fn streams_are_admitted_against_memory_until_their_readers_leave() {
    let server = TestServer::with(|config| {
        config.work_memory_mib = 1.try_into().unwrap();
        config.queue_timeout = MOMENT;
    })
    .await;
    let mut streams = Vec::new();
    for _ in 0..4 {
        streams.push(server.long_stream().await.unwrap());
    }
    assert_overloaded(&server.long_stream().await.unwrap_err());
    streams.clear();
    server.until_idle().await;
    server.long_stream().await.unwrap();
}

#[tokio::test]
async fn stalled_readers_hold_no_thread() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let mut stalled = Vec::new();
    for _ in 0..600 {
        stalled.push(
            client.send("EggDrop/StreamTable", &[], framed(&long_table())).await.await.unwrap(),
        );
    }
    let heavy: AnalyzeRequest = msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"});
    assert_eq!(server.snakes().analyze(heavy).await.unwrap().get_ref().median_turns, Some(32));
    assert!(server.metric("calls_in_flight").await >= 600.0);
}

#[tokio::test]
async fn a_stalled_reader_or_sender_is_dropped_and_its_connection_kept() {
    let server = TestServer::with(|config| config.stall_timeout = 3 * MOMENT).await;
    let client = RawClient::connect(server.address).await;
    let large: StrategyRequest = msg!("eggs": 2, "floors": 100_000);
    let stream = client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    let unary = client.send("EggDrop/Strategy", &[], framed(&large)).await;
    let (upload, mut sender) = client.open("EggDrop/MinDrops", &[]).await;
    sender.send_data(frame(0, &[0; 100_000])[..50].to_vec().into(), false).unwrap();

    server.until_metric(r#"refusals_total{bound="stall"}"#, 2.0).await;
    server.until_idle().await;
    assert_eq!(finish(stream).await.1.code(), Code::Cancelled);
    assert_eq!(finish(unary).await.1.code(), Code::Cancelled);
    assert_eq!(finish(upload).await.1.code(), Code::DeadlineExceeded);
    assert_eq!(
        client
            .status_of("EggDrop/MinDrops", &serde_json::json!({"eggs": 1, "floors": 1}))
            .await
            .code(),
        Code::Ok
    );
}

#[tokio::test]
async fn large_requests_take_turns_on_one_connection() {
    let server = TestServer::with(|config| {
        config.request_memory_mib = 1.try_into().unwrap();
        config.queue_timeout = FOREVER;
    })
    .await;
    let history = vec![Observation { floor: 1, outcome: Outcome::Skipped.into() }; 100_000];
    let request = NextDropRequest { eggs: 1, floors: Some(2), costs: None, history };
    let calls = (0..24).map(|_| async {
        server.eggs().next_drop(request.clone()).await.unwrap().get_ref().floor()
    });
    assert_eq!(futures_util::future::join_all(calls).await, [2; 24]);
}

#[tokio::test]
async fn open_calls_are_capped_across_connections_but_health_is_not() {
    let server = TestServer::with(|config| config.max_calls = 2.try_into().unwrap()).await;
    let _open = [server.long_stream().await.unwrap(), server.long_stream().await.unwrap()];
    assert_overloaded(&cheap_call(server.channel.clone()).await.unwrap_err());
    assert_healthy(&server).await;
}

#[tokio::test]
async fn streams_on_a_connection_are_capped() {
    let server = TestServer::with(|config| config.max_streams = 7.try_into().unwrap()).await;
    let (client, connection) =
        h2::client::handshake(TcpStream::connect(server.address).await.unwrap()).await.unwrap();
    tokio::spawn(connection);
    eventually("the cap is announced", async || client.current_max_send_streams() == 7).await;
}

#[tokio::test]
async fn connections_are_capped_and_mute_ones_closed() {
    let server = TestServer::with(|config| config.max_connections = 1.try_into().unwrap()).await;
    server.assert_serving().await;
    cheap_call(endpoint(server.address).connect_lazy()).await.unwrap_err();
    assert!(server.metric(r#"refusals_total{bound="connections"}"#).await >= 1.0);

    let server = TestServer::with(|config| config.handshake_timeout = 5 * MOMENT).await;
    server.assert_serving().await;
    // This returns only once the server has closed the socket.
    exchange(server.address, b"PRI * HT").await;
    server.until_metric("connections", 1.0).await;
}

#[tokio::test]
async fn a_burst_of_cancels_spares_the_connection() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let table: StreamTableRequest = msg!("eggs": 2, "floors": 500_000);
    let bystander = client.send("EggDrop/StreamTable", &[], framed(&table)).await;
    server.until_metric("calls_in_flight", 1.0).await;
    for _ in 0..900 {
        client.open("EggDrop/StreamTable", &[]).await.1.send_reset(h2::Reason::CANCEL);
    }
    assert_eq!(finish(bystander).await.1.code(), Code::Ok);
    server.until_idle().await;
}
