//! The server's memory and latency under more load than it can take. It needs Linux.
//!
//! With the argument `beside`, it prints only its first table.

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
use serde_json::json;
use support::raw::{GZIP, RawClient, finish, frame, framed, gzipped};
use support::server::{cheap_call, long_table, slow_analysis, slow_batch, small_heavy_calls};
use support::{message, msg};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

#[tokio::main]
async fn main() {
    table(
        "Beside long jobs",
        "Load | Slowest small call | Its p50 | Worst of all | Refused | Server's peak memory",
    );
    let batch = ("SnakesLadders/BatchAnalyzeMatch", framed(&slow_batch()));
    let design = ("SnakesLadders/DesignBoard", framed(&slow_design()));
    beside_long_jobs("None", &[]).await;
    beside_long_jobs("4 batches of 100 games with captures", &[(4, &batch)]).await;
    beside_long_jobs("30 `DesignBoard` streams", &[(30, &design)]).await;
    beside_long_jobs("16 such batches and 60 such streams", &[(16, &batch), (60, &design)]).await;
    if std::env::args().any(|word| word == "beside") {
        return;
    }
    table("Overload", "Load | Server's peak memory | `MinDrops` p50 | p99");
    stalled_readers_and_huge_batches().await;
    saturated_cores().await;
    table("Memory", "Load | Server's peak memory | Once idle again");
    memory("Four 4 MiB batches of empty items that do not decode", broken_batches).await;
    memory("Four 4 MiB batches of `{},` in JSON", json_batches).await;
    memory("Every bound at once, with small unread tables", async |server| {
        everything(server, message(json!({"eggs": 16, "floors": 1_000})), 0).await;
    })
    .await;
    memory("The same with long tables", async |server| everything(server, long_table(), 0).await)
        .await;
    memory("The same with small tables, and three large calls", async |server| {
        everything(server, message(json!({"eggs": 8, "floors": 1_000})), 3).await;
    })
    .await;
}

/// A stream that works for seconds, since no board can meet its brief.
fn slow_design() -> DesignBoardRequest {
    msg!(
        "match": {"board": {"squares": 1_000}, "players": 4}, "ladders": 60, "snakes": 60,
        "targetRounds": 500, "longGames": {"rounds": 501, "probability": 1e-9},
    )
}

/// A method, and its request as it is sent.
type Call = (&'static str, Vec<u8>);

/// Times a small call of each kind that needs the pool, while so many callers repeat long calls.
async fn beside_long_jobs(name: &str, long_calls: &[(usize, &Call)]) {
    const ROUNDS: usize = 20;
    let server = Process::eggladder();
    // These end when the set is dropped.
    let mut load = JoinSet::new();
    for &(callers, call) in long_calls {
        for _ in 0..callers {
            load.spawn(keep_calling(RawClient::connect(server.address).await, call.clone()));
        }
    }
    sleep(Duration::from_secs(1)).await;

    let client = RawClient::connect(server.address).await;
    let small_calls = small_heavy_calls();
    let mut times = vec![Vec::new(); small_calls.len()];
    let mut refused = 0;
    for _ in 0..ROUNDS {
        for ((method, request), times) in small_calls.iter().zip(&mut times) {
            let call = async {
                let status = client.status_of(method, request).await;
                match status.code() {
                    Code::Ok => {}
                    Code::Unavailable => refused += 1,
                    _ => panic!("{method}: {status:?}"),
                }
            };
            times.push(timed(call).await);
            sleep(Duration::from_millis(20)).await;
        }
    }
    assert!(load.try_join_next().is_none(), "the load ended early");

    let worst = quantile(&mut times.concat(), 1.0);
    let medians = times.iter_mut().map(|times| quantile(times, 0.5)).zip(&small_calls);
    let (median, (method, _)) = medians.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let method = format!("`{}`", method.split_once('/').unwrap().1);
    let refused = format!("{refused} of {}", ROUNDS * small_calls.len());
    row(&[name, &method, &seconds(median), &seconds(worst), &refused, &bytes(server.peak_bytes())]);
}

/// Makes a long call again whenever it ends, a bounded number of times.
async fn keep_calling(client: RawClient, (method, request): Call) {
    for _ in 0..1_000 {
        let status = finish(client.send(method, &[], request.clone()).await).await.1;
        match status.code() {
            Code::Ok | Code::DeadlineExceeded => {}
            // As the refusal advises.
            Code::Unavailable => sleep(Duration::from_secs(1)).await,
            _ => panic!("{method}: {status:?}"),
        }
    }
}

async fn memory(name: &str, load: impl AsyncFnOnce(&Process)) {
    let server = Process::eggladder();
    load(&server).await;
    sleep(Duration::from_secs(8)).await;
    row(&[name, &bytes(server.peak_bytes()), &bytes(server.resident_bytes())]);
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
        for _ in 0..10 {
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
