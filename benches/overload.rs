//! The server's memory and latency under more load than it can take. It needs Linux.
//!
//! With the argument `beside`, it prints only its first two tables.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::time::Duration;

use common::process::{Process, latency, timed};
use common::{bytes, quantile, row, seconds, table};
use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::*;
use futures_util::future::join_all;
use prost_reflect::DynamicMessage;
use serde_json::json;
use support::raw::{GZIP, RawClient, descriptor, finish, frame, framed, gzipped};
use support::server::{cheap_call, long_table, short_heavy_calls, slow_analysis, slow_batch};
use support::{message, msg};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Status};

/// The calls that take no more than this alone are the short ones.
const SHORT_SECONDS: f64 = 0.02;

#[tokio::main]
async fn main() {
    beside_long_calls().await;
    if std::env::args().any(|word| word == "beside") {
        return;
    }
    table("Overload", "Load | Server's peak memory | `MinDrops` p50 | p99");
    stalled_readers_and_huge_batches().await;
    saturated_cores().await;
    memory().await;
}

/// A stream that works for seconds, since no board can meet its brief.
fn slow_design() -> DesignBoardRequest {
    msg!(
        "match": {"board": {"squares": 1_000}, "players": 4}, "ladders": 60, "snakes": 60,
        "targetRounds": 500, "longGames": {"rounds": 501, "probability": 1e-9},
    )
}

/// A request of 72 KB with the most probes that a search for a shift may have.
fn slow_search() -> SearchRequest {
    let probe = |index: u32| {
        let numbers = [1, 2, 3].map(|run| 100 + index * run % 7 + index / 200);
        json!({"value": (100_000 + 400 * index).to_string(), "outcome": 3, "measurements": numbers})
    };
    let probes: Vec<_> = (0..2_000).map(probe).collect();
    msg!("range": {"from": "1", "to": "1000000"}, "shift": {}, "probes": probes)
}

/// A method, and its request as it is sent.
type Call = (&'static str, Vec<u8>);

/// A call of each kind that needs the pool, and two with large requests.
fn quick_calls() -> Vec<Call> {
    let encode = |(method, json)| {
        (method, framed(&DynamicMessage::deserialize(descriptor(method).input(), json).unwrap()))
    };
    let mut calls: Vec<_> = short_heavy_calls().into_iter().map(encode).collect();
    let skip = |floor| Observation { floor, outcome: Outcome::Skipped.into() };
    let history = (1..=50_000).map(skip).collect();
    let skips = NextDropRequest { eggs: 2, floors: Some(1 << 40), costs: None, history };
    let jumps = (1..100_000).map(|at| Jump { source: 10 * at, target: 10 * at + 15 }).collect();
    let board = Some(Board { squares: 2_000_000, jumps, ..Board::default() });
    let game = MinThrowsRequest { board, rules: None, omit_moves: true };
    calls
        .extend([("EggDrop/NextDrop", framed(&skips)), ("SnakesLadders/MinThrows", framed(&game))]);
    calls
}

async fn beside_long_calls() {
    let calls = quick_calls();
    let alone = time_calls(&Process::eggladder(), &calls).await.0;
    table("Quick calls alone", "Call | Request | p50");
    let mut is_short = Vec::new();
    for ((method, request), mut times) in calls.iter().zip(alone) {
        let median = quantile(&mut times, 0.5);
        row(&[method, &bytes(request.len()), &seconds(median)]);
        is_short.push(median <= SHORT_SECONDS);
    }

    let search = ("EggDrop/Search", framed(&slow_search()));
    let batch = ("SnakesLadders/BatchAnalyzeMatch", framed(&slow_batch()));
    let design = ("SnakesLadders/DesignBoard", framed(&slow_design()));
    let rows = ("EggDrop/StreamTable", framed(&long_table()));
    let content = "3,22\n".repeat(200_000).into();
    let file =
        ("SnakesLadders/ReadBoard", framed(&ReadBoardRequest { content, ..Default::default() }));
    table(
        "Beside long calls",
        "Load | Calls of 20 ms or less: slowest | Refused | All quick calls: slowest | Refused | Server's peak memory",
    );
    for (name, is_one_connection, load) in [
        ("16 `Search` calls of 72 KB, on one connection", true, &[(16, &search)][..]),
        ("200 batches of 100 games with captures, on one", true, &[(200, &batch)]),
        ("200 `DesignBoard` streams, on one", true, &[(200, &design)]),
        ("1,000 `StreamTable` streams, on one", true, &[(1_000, &rows)]),
        ("100 `ReadBoard` calls of 1 MB, on one", true, &[(100, &file)]),
        ("16 such batches and 60 such designs, on 76", false, &[(16, &batch), (60, &design)]),
    ] {
        let server = Process::eggladder();
        let mut client = RawClient::connect(server.address).await;
        // These end when the set is dropped.
        let mut callers = JoinSet::new();
        for &call in load.iter().flat_map(|(count, call)| std::iter::repeat_n(call, *count)) {
            if !is_one_connection {
                client = RawClient::connect(server.address).await;
            }
            callers.spawn(keep_calling(client.clone(), call.clone()));
        }
        sleep(Duration::from_secs(1)).await;
        let (times, refused) = time_calls(&server, &calls).await;
        assert!(callers.try_join_next().is_none(), "the load ended early");

        let summary = |only_short: bool| {
            let chosen = (0..calls.len()).filter(|&call| is_short[call] || !only_short);
            let mut times: Vec<_> = chosen.clone().flat_map(|call| times[call].clone()).collect();
            let refused: usize = chosen.map(|call| refused[call]).sum();
            format!("{} | {refused} of {}", seconds(quantile(&mut times, 1.0)), times.len())
        };
        row(&[name, &summary(true), &summary(false), &bytes(server.peak_bytes())]);
        callers.shutdown().await;
    }
}

/// Makes each call ten times, on a new connection. Gives the times and the refusals of each.
async fn time_calls(server: &Process, calls: &[Call]) -> (Vec<Vec<f64>>, Vec<usize>) {
    let client = RawClient::connect(server.address).await;
    let mut times = vec![Vec::new(); calls.len()];
    let mut refused = vec![0; calls.len()];
    for _ in 0..10 {
        for (index, (method, request)) in calls.iter().enumerate() {
            let call = async {
                let status = finish(client.send(method, &[], request.clone()).await).await.1;
                match status.code() {
                    Code::Ok => {}
                    Code::Unavailable => refused[index] += 1,
                    _ => panic!("{method}: {status:?}"),
                }
            };
            times[index].push(timed(call).await);
            sleep(Duration::from_millis(10)).await;
        }
    }
    (times, refused)
}

/// Makes a long call again whenever it ends, a bounded number of times, and drops what it reads.
async fn keep_calling(client: RawClient, (method, request): Call) {
    for _ in 0..10_000 {
        let response = client.send(method, &[], request.clone()).await.await.unwrap();
        let (head, mut body) = response.into_parts();
        while let Some(Ok(data)) = body.data().await {
            body.flow_control().release_capacity(data.len()).unwrap();
        }
        let last = body.trailers().await.ok().flatten().unwrap_or(head.headers);
        // A stream that is reset has no status.
        match Status::from_header_map(&last).map(|status| (status.code(), status)) {
            Some((Code::Ok | Code::DeadlineExceeded, _)) => {}
            // As a refusal advises.
            Some((Code::Unavailable, _)) | None => sleep(Duration::from_secs(1)).await,
            Some((_, status)) => panic!("{method}: {status:?}"),
        }
    }
}

async fn memory() {
    let servers = [(); 5].map(|()| Process::eggladder());
    broken_batches(&servers[0]).await;
    json_batches(&servers[1]).await;
    everything(&servers[2], message(json!({"eggs": 16, "floors": 1_000})), 0).await;
    everything(&servers[3], long_table(), 0).await;
    everything(&servers[4], message(json!({"eggs": 8, "floors": 1_000})), 3).await;
    sleep(Duration::from_secs(8)).await;
    let names = [
        "Four 4 MiB batches of empty items that do not decode",
        "Four 4 MiB batches of `{},` in JSON",
        "Every bound, with small tables",
        "Every bound, with long tables",
        "Every bound, with small tables and three searches of 75 million squares",
    ];
    table("Memory", "Load | Server's peak memory | Once idle again");
    for (name, server) in names.into_iter().zip(servers) {
        row(&[name, &bytes(server.peak_bytes()), &bytes(server.resident_bytes())]);
    }
}

async fn broken_batches(server: &Process) {
    let client = RawClient::connect(server.address).await;
    let batch = frame(0, &[[0x0a, 0].repeat(2_097_150), vec![0x0a, 5]].concat());
    let call = async |_| {
        finish(client.send("SnakesLadders/BatchMinThrows", &[], batch.clone()).await).await.1.code()
    };
    assert_eq!(join_all((0..4).map(call)).await, [Code::InvalidArgument; 4]);
}

async fn json_batches(server: &Process) {
    let batch = format!(r#"{{"requests":[{}{{}}]}}"#, "{},".repeat(1_398_000));
    let method = "eggladder.v1.SnakesLadders/BatchMinThrows";
    let json = ["content-type: application/json"];
    let call =
        async |_| support::server::post(server.address, method, &json, batch.as_bytes()).await.0;
    assert_eq!(join_all((0..4).map(call)).await, [400; 4]);
}

/// 990 connections, with 4,000 watches and 3,950 tables that no one reads. Then so many `large`
/// searches, amid rounds of the requests that grow most when decoded.
async fn everything(server: &Process, table: StreamTableRequest, large: usize) {
    let mut clients = Vec::new();
    for _ in 0..990 {
        clients.push(RawClient::with_window(server.address, 1).await);
    }
    let mut unread = Vec::new();
    let watches = std::iter::repeat_n(("grpc.health.v1.Health/Watch", frame(0, &[])), 4_000);
    let tables = std::iter::repeat_n(("EggDrop/StreamTable", framed(&table)), 3_950);
    for (client, (method, request)) in clients.iter().cycle().zip(watches.chain(tables)) {
        unread.push(client.send(method, &[], request).await);
    }
    sleep(Duration::from_secs(1)).await;

    let client = RawClient::connect(server.address).await;
    let board = Board { jumps: vec![Jump::default(); 2_000_000], ..Board::default() };
    let growing = framed(&MinThrowsRequest { board: Some(board), ..MinThrowsRequest::default() });
    let search: MinThrowsRequest =
        message(json!({"board": {"squares": 75_000_000}, "rules": {"dice": {"count": 2}}}));
    let call = async |request| {
        finish(client.send("SnakesLadders/MinThrows", &[], request).await).await.1.code()
    };
    let rounds = async {
        for _ in 0..5 {
            join_all(vec![growing.clone(); 40].into_iter().map(call)).await;
        }
    };
    let (searches, ()) =
        tokio::join!(join_all(vec![framed(&search); large].into_iter().map(call)), rounds);
    assert!(large == 0 || searches.contains(&Code::Ok), "no large call was let in: {searches:?}");
}

/// Measures a cheap call every few milliseconds, and prints the row.
async fn report(load: &str, server: &Process) {
    let channel = server.connect().await;
    let [median, tail] = latency(2_000, async || {
        sleep(Duration::from_millis(3)).await;
        timed(async { assert_eq!(cheap_call(channel.clone()).await.unwrap(), 4) }).await
    })
    .await;
    row(&[load, &bytes(server.peak_bytes()), &median, &tail]);
}

async fn stalled_readers_and_huge_batches() {
    let server = Process::eggladder();
    let table = framed(&StreamTableRequest { include_first_drops: true, ..long_table() });
    let mut stalled = Vec::new();
    for _ in 0..600 {
        let client = RawClient::connect(server.address).await;
        let response = client.send("EggDrop/StreamTable", &[], table.clone()).await.await.unwrap();
        assert!(!response.headers().contains_key("grpc-status"), "a stream was refused");
        stalled.push(response);
    }
    let client = RawClient::connect(server.address).await;
    let batch = gzipped(&[0x0a, 0].repeat(2 << 20));
    let batches = async {
        for _ in 0..10 {
            let call = async |_| {
                finish(client.send("SnakesLadders/BatchMinThrows", GZIP, batch.clone()).await)
                    .await
                    .1
                    .code()
            };
            assert_eq!(join_all((0..32).map(call)).await, [Code::InvalidArgument; 32]);
        }
    };
    tokio::join!(
        batches,
        report(
            "600 stalled readers, and rounds of 32 gzipped 4 MiB batches of empty items",
            &server
        )
    );
}

async fn saturated_cores() {
    let server = Process::eggladder();
    // These end when the set is dropped.
    let mut load = JoinSet::new();
    for _ in 0..16 {
        let mut snakes = SnakesLaddersClient::new(server.connect().await);
        load.spawn(async move {
            for _ in 0..100 {
                if let Err(status) = snakes.analyze(slow_analysis()).await {
                    assert_eq!(status.code(), Code::Unavailable);
                }
            }
        });
    }
    for _ in 0..4 {
        let mut eggs = EggDropClient::new(server.connect().await)
            .send_compressed(Gzip)
            .accept_compressed(Gzip);
        load.spawn(async move {
            let mut stream = eggs.stream_table(long_table()).await.unwrap().into_inner();
            while stream.message().await.unwrap().is_some() {}
        });
    }
    let before = server.cpu_seconds();
    let took =
        timed(report("16 callers of a slow `Analyze`, and 4 gzipped streams", &server)).await;
    let cores = std::thread::available_parallelism().unwrap().get() as f64;
    assert!(
        server.cpu_seconds() - before > 0.8 * took * cores.min(8.0),
        "the load did not saturate the cores"
    );
    assert!(load.try_join_next().is_none(), "the load ended early");
}
