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
    TestServer, cheap_call, endpoint, long_table, padded, short_heavy_calls, slow_batch,
};
use crate::support::{FOREVER, eventually, message, msg, read_all, reason};

const CONNECTIONS_OFFERED: &str = r#"resource_offered{resource="connections"}"#;
const STALLS: &str = r#"refusals_total{bound="stall"}"#;
const WORK_MEMORY_OFFERED: &str = r#"resource_offered{resource="work_memory"}"#;
const WORK_MEMORY_REFUSALS: &str = r#"refusals_total{bound="work_memory"}"#;
const WORK_MEMORY_WAITING: &str = r#"resource_waiting{resource="work_memory"}"#;
const BATCH: &str = "SnakesLadders/BatchAnalyzeMatch";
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
        assert!(server.metric(r#"resource_used{resource="work_memory"}"#).await > least);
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
    server.until_metric(WORK_MEMORY_WAITING, 1.0).await;

    let small: AnalyzeRequest = msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"});
    assert_eq!(server.snakes().analyze(small).await.unwrap().get_ref().median_turns, Some(32));
    drop(holder);
    assert_eq!(finish(waiter).await.1.code(), Code::Ok);
}

/// Makes a short call of each kind that needs the pool, and checks that each is answered.
async fn assert_short_calls_are_answered(client: &RawClient) {
    for (method, request) in short_heavy_calls() {
        let status = client.status_of(method, &request).await;
        assert_eq!(status.code(), Code::Ok, "{method}: {status:?}");
    }
}

/// Has one connection make `count` calls that do not end, until some wait for `resource`. Then
/// checks that another connection's short calls are answered, and that none of the long ones was.
async fn assert_no_lock_out(
    configure: impl FnOnce(&mut Config),
    (count, method, request): (usize, &str, Vec<u8>),
    resource: &str,
) {
    let server = patient_server(|config| {
        config.threads = 1.try_into().unwrap();
        config.stall_timeout = FOREVER;
        configure(config);
    })
    .await;
    let greedy = RawClient::connect(server.address).await;
    let mut long = Vec::new();
    for _ in 0..count {
        long.push(greedy.send(method, &[], request.clone()).await);
    }
    let waiting = format!(r#"resource_waiting{{resource="{resource}"}}"#);
    eventually(&waiting, async || server.metric(&waiting).await > 0.0).await;

    assert_short_calls_are_answered(&RawClient::connect(server.address).await).await;
    // Only one call of this method is among the short ones.
    let answered = format!(r#"calls_total{{method="eggladder.v1.{method}",code="OK"}}"#);
    server.until_metric(&answered, 1.0).await;
    drop(long);
    server.until_idle().await;
}

#[tokio::test]
async fn a_large_short_call_is_answered_beside_large_long_ones() {
    assert_no_lock_out(|_| {}, (16, BATCH, padded(&slow_batch(), 72_000)), "work_memory").await;
}

#[tokio::test]
async fn one_connection_cannot_keep_all_the_work_memory_or_the_queue() {
    assert_no_lock_out(|_| {}, (200, BATCH, framed(&slow_batch())), "work_memory").await;
}

#[tokio::test]
async fn one_connections_streams_cannot_keep_all_the_work_memory() {
    let streams = (320, "EggDrop/StreamTable", framed(&long_table()));
    let configure = |config: &mut Config| config.work_memory_mib = 72.try_into().unwrap();
    assert_no_lock_out(configure, streams, "work_memory").await;
}

#[tokio::test]
async fn one_connection_cannot_keep_all_the_request_memory() {
    let large = (100, BATCH, padded(&slow_batch(), 200_000));
    let configure = |config: &mut Config| config.request_memory_mib = 8.try_into().unwrap();
    assert_no_lock_out(configure, large, "request_memory").await;
}

#[tokio::test]
async fn one_connection_cannot_keep_all_the_job_slots() {
    let configure = |config: &mut Config| config.max_jobs = 4.try_into().ok();
    assert_no_lock_out(configure, (8, BATCH, framed(&slow_batch())), "jobs").await;
}

#[tokio::test]
async fn short_calls_are_answered_beside_their_own_connections_long_ones() {
    let server = patient_server(|config| config.threads = 1.try_into().unwrap()).await;
    let client = RawClient::connect(server.address).await;
    let batch = async || client.send(BATCH, &[], framed(&slow_batch())).await;
    let _long = [batch().await, batch().await, batch().await];
    assert_short_calls_are_answered(&client).await;
    server.until_metric("calls_in_flight", 3.0).await;
}

#[tokio::test]
async fn the_newest_long_call_gives_way_and_only_its_retry_is_held_back() {
    const USED: &str = r#"resource_used{resource="work_memory"}"#;
    let start = async |server: &TestServer, running: f64| {
        let client = RawClient::connect(server.address).await;
        let call = client.send(BATCH, &[], framed(&slow_batch())).await;
        server.until_metric(r#"resource_used{resource="jobs"}"#, running).await;
        (call, client)
    };
    let roomy = patient_server(|_| {}).await;
    let one = start(&roomy, 1.0).await;
    let mib_for_four = (4 * roomy.metric(USED).await as u32).div_ceil(1 << 20);
    drop(one);
    let server = patient_server(|config| {
        config.threads = 1.try_into().unwrap();
        config.work_memory_mib = mib_for_four.try_into().unwrap();
    })
    .await;
    let _older = [start(&server, 1.0).await, start(&server, 2.0).await, start(&server, 3.0).await];
    let (newest, its_client) = start(&server, 4.0).await;
    let short = json!({"board": {"squares": 10}});
    let other = RawClient::connect(server.address).await;
    assert_eq!(other.status_of("SnakesLadders/Analyze", &short).await.code(), Code::Ok);
    assert_eq!(reason(&finish(newest).await.1), "OVERLOADED");

    // The free room is not for the retry, so further short calls end no work.
    let _retry = its_client.send(BATCH, &[], framed(&slow_batch())).await;
    server.until_metric(WORK_MEMORY_WAITING, 1.0).await;
    for client in [other, its_client] {
        assert_eq!(client.status_of("SnakesLadders/Analyze", &short).await.code(), Code::Ok);
    }
    assert_eq!(server.metric(WORK_MEMORY_REFUSALS).await, 1.0);
}

#[tokio::test]
async fn the_oldest_call_never_gives_way_but_a_full_queue_does() {
    let server = patient_server(|config| {
        config.work_memory_mib = 1.try_into().unwrap();
        config.queue_length = 1;
    })
    .await;
    let greedy = RawClient::connect(server.address).await;
    let oldest = greedy.send(BATCH, &[], framed(&slow_batch())).await;
    server.until_metric(r#"resource_used{resource="jobs"}"#, 1.0).await;
    let queued = greedy.send(BATCH, &[], framed(&slow_batch())).await;
    server.until_metric(WORK_MEMORY_WAITING, 1.0).await;

    let other = RawClient::connect(server.address).await;
    let short = framed(&message::<AnalyzeRequest>(json!({"board": {"squares": 10}})));
    let hurried =
        other.send("SnakesLadders/Analyze", &[("grpc-timeout", "1S")], short.clone()).await;
    assert_eq!(reason(&finish(queued).await.1), "OVERLOADED");
    assert_eq!(finish(hurried).await.1.code(), Code::DeadlineExceeded);
    let patient = other.send("SnakesLadders/Analyze", &[], short).await;
    drop(oldest);
    assert_eq!(finish(patient).await.1.code(), Code::Ok);
    assert_eq!(server.metric(WORK_MEMORY_REFUSALS).await, 1.0);
}

#[tokio::test]
async fn a_burst_of_short_calls_past_the_memory_only_waits() {
    let server = patient_server(|config| config.work_memory_mib = 16.try_into().unwrap()).await;
    let call = async |_| {
        let client = RawClient::connect(server.address).await;
        let request = json!({"board": {"preset": "PRESET_CHUTES_AND_LADDERS"}});
        client.status_of("SnakesLadders/Analyze", &request).await.code()
    };
    assert_eq!(join_all((0..60).map(call)).await, [Code::Ok; 60]);
}

#[tokio::test]
async fn cheap_calls_go_on_while_their_own_connection_holds_all_the_memory() {
    let server = patient_server(|config| {
        config.work_memory_mib = 1.try_into().unwrap();
        config.stall_timeout = FOREVER;
    })
    .await;
    let client = RawClient::connect(server.address).await;
    let stream = async |_| client.send("EggDrop/StreamTable", &[], framed(&long_table())).await;
    let _streams = join_all((0..5).map(stream)).await;
    server.until_metric(WORK_MEMORY_WAITING, 1.0).await;
    let plan = client.status_of("EggDrop/Strategy", &json!({"eggs": 2, "floors": 190})).await;
    assert_eq!(plan.code(), Code::Ok);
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
