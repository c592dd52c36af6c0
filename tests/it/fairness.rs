//! One careless client must not hurt the rest.

use std::time::Duration;

use eggladder::v1::*;
use futures_util::future::join_all;
use prost::Message;
use serde_json::json;
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::support::raw::{GZIP, RawClient, finish, frame, framed, gzipped};
use crate::support::server::{TestServer, cheap_call, endpoint, http_get, long_table};
use crate::support::{FOREVER, eventually, message, msg, read_all, reason};

const STALLS: &str = r#"refusals_total{bound="stall"}"#;
const MOMENT: Duration = Duration::from_millis(100);

#[tokio::test]
async fn a_burst_of_small_gzipped_requests_is_all_answered() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let history = (1..1_000).map(|floor| Observation { floor, outcome: Outcome::Survived.into() });
    let request =
        NextDropRequest { eggs: 2, floors: Some(9_999), costs: None, history: history.collect() };
    assert!(request.encoded_len() > 6_000);
    let body = gzipped(&request.encode_to_vec());
    let calls = (0..320).map(async |_| {
        finish(client.send("EggDrop/NextDrop", GZIP, body.clone()).await).await.1.code()
    });
    assert_eq!(join_all(calls).await, [Code::Ok; 320]);
}

#[tokio::test]
async fn only_the_longest_stalled_stream_gives_way_and_only_when_needed() {
    let server = TestServer::with(|config| {
        (config.work_memory_mib, config.queue_timeout) = (1.try_into().unwrap(), FOREVER);
    })
    .await;
    let client = RawClient::connect(server.address).await;
    let table = framed(&message::<StreamTableRequest>(json!({"eggs": 2, "floors": 500_000})));
    let stall = async || client.send("EggDrop/StreamTable", &[], table.clone()).await;
    let oldest = stall().await;
    // Long enough for that one to be on offer, so that the order is sure.
    tokio::time::sleep(Duration::from_secs(4)).await;
    let others = [stall().await, stall().await, stall().await];
    server.until_metric(r#"resource_used{resource="work_memory"}"#, 1_048_576.0).await;
    assert_eq!(server.metric(STALLS).await, 0.0);

    let _newcomer = server.long_stream().await.unwrap();
    server.until_metric(STALLS, 1.0).await;
    assert_eq!(finish(oldest).await.1.code(), Code::Cancelled);
    for stream in others {
        assert_eq!(finish(stream).await.1.code(), Code::Ok);
    }
}

#[tokio::test]
async fn stalled_readers_and_senders_give_up_their_places_among_the_calls() {
    let server = TestServer::with(|config| config.max_calls = 3.try_into().unwrap()).await;
    let client = RawClient::connect(server.address).await;
    let unread = client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    let (unsent, _sender) = client.open("EggDrop/MinDrops", &[]).await;
    let (half_sent, mut sender) = client.open("EggDrop/MinDrops", &[]).await;
    sender.send_data(frame(0, &[0; 100_000])[..50].to_vec().into(), false).unwrap();
    server.until_metric("calls_in_flight", 3.0).await;

    let mut newcomers = Vec::new();
    eventually("three newcomers are in", async || {
        newcomers.extend(server.long_stream().await);
        newcomers.len() == 3
    })
    .await;
    assert_eq!(finish(unread).await.1.code(), Code::Cancelled);
    for upload in [unsent, half_sent] {
        assert_eq!(reason(&finish(upload).await.1), "OVERLOADED");
    }
}

#[tokio::test]
async fn small_unread_answers_count_against_memory() {
    let server = TestServer::start().await;
    let client = RawClient::with_window(server.address, 1).await;
    let table = framed(&message::<StreamTableRequest>(json!({"eggs": 4, "floors": 3_000})));
    let plan = framed(&message::<StrategyRequest>(json!({"eggs": 2, "floors": 190})));
    for (method, request, least) in
        [("EggDrop/Strategy", plan, 1_500.0), ("EggDrop/StreamTable", table, 12_000.0)]
    {
        let _unread = client.send(method, &[], request).await.await.unwrap();
        assert!(server.metric(r#"resource_used{resource="reserve_memory"}"#).await > least);
    }
    server.until_idle().await;
}

#[tokio::test]
async fn a_large_call_that_waits_for_memory_blocks_no_small_one() {
    let server = TestServer::with(|config| {
        (config.max_jobs, config.queue_timeout) = (1.try_into().ok(), FOREVER);
        (config.work_memory_mib, config.stall_timeout) = (40.try_into().unwrap(), FOREVER);
    })
    .await;
    let client = RawClient::connect(server.address).await;
    let large: MinThrowsRequest =
        msg!("board": {"squares": 14_000_000}, "rules": {"dice": {"count": 2}});
    let holder = client.send("SnakesLadders/StreamLevels", &[], framed(&large)).await.await;
    let waiter = client.send("SnakesLadders/MinThrows", &[], framed(&large)).await;
    server.until_metric(r#"resource_waiting{resource="work_memory"}"#, 1.0).await;

    let small: AnalyzeRequest = msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"});
    assert_eq!(server.snakes().analyze(small).await.unwrap().get_ref().median_turns, Some(32));
    drop(holder);
    assert_eq!(finish(waiter).await.1.code(), Code::Ok);
}

#[tokio::test]
async fn an_idle_connection_gives_way_to_a_newcomer_and_a_working_one_does_not() {
    let server = TestServer::with(|config| {
        (config.max_connections, config.min_idle_time) = (2.try_into().unwrap(), MOMENT);
        config.stall_timeout = FOREVER;
    })
    .await;
    let mut working = server.long_stream().await.unwrap();
    let (_sender, idle) =
        h2::client::handshake(TcpStream::connect(server.address).await.unwrap()).await.unwrap();
    let idle = tokio::spawn(idle);
    tokio::time::sleep(3 * MOMENT).await;
    assert_eq!(server.metric("connections").await, 2.0);

    let newcomer = endpoint(server.address).connect_lazy();
    eventually("the newcomer is in", async || cheap_call(newcomer.clone()).await.is_ok()).await;
    idle.await.unwrap().expect("it is told to go away, and not cut off");
    assert_eq!(server.metric(r#"refusals_total{bound="idle"}"#).await, 1.0);
    for _ in 0..500 {
        assert!(working.message().await.unwrap().is_some());
    }
}

#[tokio::test]
async fn a_watch_or_a_stalled_stream_does_not_keep_a_connections_place() {
    let server = TestServer::with(|config| {
        (config.max_connections, config.min_idle_time) = (2.try_into().unwrap(), MOMENT);
    })
    .await;
    let _stalled = server.long_stream().await.unwrap();
    let mut health = HealthClient::new(endpoint(server.address).connect_lazy());
    let _watch = health.watch(HealthCheckRequest::default()).await.unwrap();
    eventually("both have gone", async || {
        let newcomers = [server.long_stream().await, server.long_stream().await];
        let cancelled = r#"calls_total{method="grpc.health.v1.Health/Watch",code="CANCELLED"}"#;
        newcomers.iter().all(Result::is_ok) && server.metric(cancelled).await == 1.0
    })
    .await;
}

#[tokio::test]
async fn watches_and_calls_have_bounds_of_their_own() {
    let server = TestServer::with(|config| {
        (config.max_calls, config.max_watches) = (1.try_into().unwrap(), 2.try_into().unwrap());
        (config.min_idle_time, config.stall_timeout) = (FOREVER, FOREVER);
    })
    .await;
    let watch = async || {
        HealthClient::new(server.channel.clone()).watch(HealthCheckRequest::default()).await
    };
    let _first = watch().await.unwrap();
    let call = server.long_stream().await.unwrap();
    let _second = watch().await.unwrap();
    assert_eq!(reason(&watch().await.unwrap_err()), "OVERLOADED");
    drop(call);
    server.until_metric(r#"resource_used{resource="calls"}"#, 0.0).await;
    server.assert_serving().await;
}

#[tokio::test]
async fn an_old_watch_gives_way_to_a_new_one() {
    let server = TestServer::with(|config| {
        (config.max_watches, config.min_idle_time) = (1.try_into().unwrap(), MOMENT);
    })
    .await;
    let watch = async || {
        HealthClient::new(server.channel.clone()).watch(HealthCheckRequest::default()).await
    };
    let leaked = watch().await.unwrap().into_inner();
    eventually("a new watch is in", async || watch().await.is_ok()).await;
    assert_eq!(reason(&read_all(leaked).await.unwrap_err()), "OVERLOADED");
}

#[tokio::test]
async fn idle_sockets_do_not_hold_up_the_probes() {
    let server = TestServer::start().await;
    let mut idle = Vec::new();
    for _ in 0..100 {
        idle.push(TcpStream::connect(server.admin).await.unwrap());
    }
    assert!(http_get(server.admin, "/livez").await.contains(" 200 "));
    // The newest is still open, so the probe did not wait for any of them to time out.
    let newest = idle.pop().unwrap().into_std().unwrap();
    assert_eq!(newest.peek(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    let oldest = idle.swap_remove(0);
    oldest.readable().await.unwrap();
    assert_eq!(oldest.try_read(&mut [0]).unwrap(), 0);
}
