//! One careless client must not hurt the rest.
//!
//! Each step waits for a metric or an answer, and any time limit that is not under test is
//! `FOREVER`. How soon a call is answered is measured in the overload benchmark.

use std::time::Duration;

use eggladder::server::Config;
use eggladder::v1::*;
use futures_util::future::join_all;
use prost::Message;
use serde_json::json;
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::support::raw::{GZIP, RawClient, finish, frame, framed, gzipped};
use crate::support::server::{
    TestServer, cheap_call, endpoint, long_table, slow_batch, small_heavy_calls,
};
use crate::support::{FOREVER, PATIENCE, message, msg, read_all, reason};

const CONNECTIONS_OFFERED: &str = r#"resource_offered{resource="connections"}"#;
const STALLS: &str = r#"refusals_total{bound="stall"}"#;
const WORK_MEMORY_OFFERED: &str = r#"resource_offered{resource="work_memory"}"#;
const MOMENT: Duration = Duration::from_millis(100);

/// A server on which no call or connection runs out of time, however slow the machine is.
async fn patient_server(configure: impl FnOnce(&mut Config)) -> TestServer {
    TestServer::with(|config| {
        config.queue_timeout = FOREVER;
        config.max_call_time = FOREVER;
        config.handshake_timeout = FOREVER;
        configure(config);
    })
    .await
}

#[tokio::test]
async fn a_burst_of_small_gzipped_requests_is_all_answered() {
    let server = patient_server(|config| config.stall_timeout = FOREVER).await;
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
    let server = patient_server(|config| config.work_memory_mib = 1.try_into().unwrap()).await;
    let client = RawClient::connect(server.address).await;
    let table = framed(&message::<StreamTableRequest>(json!({"eggs": 2, "floors": 500_000})));
    let stall = async || client.send("EggDrop/StreamTable", &[], table.clone()).await;
    let oldest = stall().await;
    server.until_metric(WORK_MEMORY_OFFERED, 262_144.0).await;
    let others = [stall().await, stall().await, stall().await];
    server.until_metric(WORK_MEMORY_OFFERED, 1_048_576.0).await;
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
    let server = patient_server(|config| config.max_calls = 3.try_into().unwrap()).await;
    let client = RawClient::connect(server.address).await;
    let unread = client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    let (unsent, _sender) = client.open("EggDrop/MinDrops", &[]).await;
    let (half_sent, mut sender) = client.open("EggDrop/MinDrops", &[]).await;
    sender.send_data(frame(0, &[0; 100_000])[..50].to_vec().into(), false).unwrap();
    server.until_metric(r#"resource_offered{resource="calls"}"#, 3.0).await;

    let mut newcomers = Vec::new();
    for _ in 0..3 {
        newcomers.push(server.long_stream().await.unwrap());
    }
    assert_eq!(finish(unread).await.1.code(), Code::Cancelled);
    for upload in [unsent, half_sent] {
        assert_eq!(reason(&finish(upload).await.1), "OVERLOADED");
    }
}

#[tokio::test]
async fn small_unread_answers_count_against_memory() {
    let server = patient_server(|_| {}).await;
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
    let server = patient_server(|config| {
        config.max_jobs = 1.try_into().ok();
        config.work_memory_mib = 40.try_into().unwrap();
        config.stall_timeout = FOREVER;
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

/// Makes a small call of each kind that needs the pool, and checks that each is answered.
async fn assert_small_calls_are_answered(server: &TestServer) {
    let client = RawClient::connect(server.address).await;
    for (method, request) in small_heavy_calls() {
        let answered = tokio::time::timeout(PATIENCE, client.status_of(method, &request)).await;
        let status = answered.unwrap_or_else(|_| panic!("{method} did not finish in its trial"));
        assert_eq!(status.code(), Code::Ok, "{method}: {status:?}");
    }
}

#[tokio::test]
async fn small_calls_are_answered_while_long_jobs_hold_every_slot() {
    let server = patient_server(|config| config.threads = 1.try_into().unwrap()).await;
    let client = RawClient::connect(server.address).await;
    let batch =
        async || client.send("SnakesLadders/BatchAnalyzeMatch", &[], framed(&slow_batch())).await;
    let long = [batch().await, batch().await, batch().await];
    // The third has had its trial, and waits on.
    server.until_metric(r#"resource_lent_total{resource="trials"}"#, 1.0).await;
    server.until_metric(r#"resource_used{resource="trials"}"#, 0.0).await;

    assert_small_calls_are_answered(&server).await;
    assert_eq!(server.metric(r#"resource_lent_total{resource="jobs"}"#).await, 2.0);
    drop(long);
    server.until_idle().await;
}

#[tokio::test]
async fn small_calls_are_answered_while_streams_hold_all_the_memory() {
    let server = patient_server(|config| {
        config.work_memory_mib = 1.try_into().unwrap();
        config.stall_timeout = FOREVER;
    })
    .await;
    let mut streams = Vec::new();
    for _ in 0..4 {
        streams.push(server.long_stream().await.unwrap());
    }
    assert_small_calls_are_answered(&server).await;
    assert_eq!(server.metric(r#"resource_lent_total{resource="work_memory"}"#).await, 1_048_576.0);
    streams.clear();
    server.until_idle().await;
}

#[tokio::test]
async fn an_idle_connection_gives_way_to_a_newcomer_and_a_working_one_does_not() {
    let server = patient_server(|config| {
        config.max_connections = 2.try_into().unwrap();
        config.min_idle_time = MOMENT;
        config.stall_timeout = FOREVER;
    })
    .await;
    let mut working = server.long_stream().await.unwrap();
    let (_sender, idle) =
        h2::client::handshake(TcpStream::connect(server.address).await.unwrap()).await.unwrap();
    let idle = tokio::spawn(idle);
    server.until_metric("connections", 2.0).await;
    server.until_metric(CONNECTIONS_OFFERED, 1.0).await;
    assert_eq!(server.metric("connections").await, 2.0);

    cheap_call(endpoint(server.address).connect_lazy()).await.unwrap();
    idle.await.unwrap().expect("it is told to go away, and not cut off");
    assert_eq!(server.metric(r#"refusals_total{bound="idle"}"#).await, 1.0);
    for _ in 0..500 {
        assert!(working.message().await.unwrap().is_some());
    }
}

#[tokio::test]
async fn a_watch_or_a_stalled_stream_does_not_keep_a_connections_place() {
    let server = patient_server(|config| {
        config.max_connections = 2.try_into().unwrap();
        config.min_idle_time = MOMENT;
    })
    .await;
    let _stalled = server.long_stream().await.unwrap();
    let mut health = HealthClient::new(endpoint(server.address).connect_lazy());
    let _watch = health.watch(HealthCheckRequest::default()).await.unwrap();
    server.until_metric(CONNECTIONS_OFFERED, 2.0).await;

    let _newcomers = [server.long_stream().await.unwrap(), server.long_stream().await.unwrap()];
    let cancelled = r#"calls_total{method="grpc.health.v1.Health/Watch",code="CANCELLED"}"#;
    server.until_metric(cancelled, 1.0).await;
}

#[tokio::test]
async fn watches_and_calls_have_bounds_of_their_own() {
    let server = patient_server(|config| {
        config.max_calls = 1.try_into().unwrap();
        config.max_watches = 2.try_into().unwrap();
        config.min_idle_time = FOREVER;
        config.stall_timeout = FOREVER;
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
    let server = patient_server(|config| {
        config.max_watches = 1.try_into().unwrap();
        config.min_idle_time = MOMENT;
    })
    .await;
    let watch = async || {
        HealthClient::new(server.channel.clone()).watch(HealthCheckRequest::default()).await
    };
    let leaked = watch().await.unwrap().into_inner();
    server.until_metric(r#"resource_offered{resource="watches"}"#, 1.0).await;
    watch().await.unwrap();
    assert_eq!(reason(&read_all(leaked).await.unwrap_err()), "OVERLOADED");
}

#[tokio::test]
async fn a_batch_whose_response_is_full_analyses_nothing_more() {
    let server = patient_server(|_| {}).await;
    let game = json!({"board": {"preset": "PRESET_CHUTES_AND_LADDERS"}});
    let mut requests = vec![json!({"match": game, "includeDistribution": true}); 900];
    // This one's answer is no longer than its refusal, so only stopping leaves it out.
    requests.push(json!({"match": game}));
    let batch: BatchAnalyzeMatchRequest = msg!("requests": requests);
    let results = server.snakes().batch_analyze_match(batch).await.unwrap().into_inner().results;
    let Some(analyze_match_result::Result::Error(last)) = &results[900].result else {
        panic!("{:?}", results[900]);
    };
    assert_eq!(last.message, "match is left out: the batch's response is used up");
}
