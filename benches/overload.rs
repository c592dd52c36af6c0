//! The server's memory and latency under more load than it can take. It needs Linux.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::time::Duration;

use common::process::{Process, latency, timed};
use common::{bytes, row, table};
use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::*;
use futures_util::future::join_all;
use support::raw::{GZIP, RawClient, finish, framed, gzipped};
use support::server::{cheap_call, long_table, slow_analysis};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

#[tokio::main]
async fn main() {
    table("Overload", "Load | Server's peak memory | `MinDrops` p50 | p99");
    stalled_readers_and_huge_batches().await;
    saturated_cores().await;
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
    let (client, batch) =
        (RawClient::connect(server.address).await, gzipped(&[0x0a, 0].repeat(2 << 20)));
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
