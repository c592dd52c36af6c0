//! The server beside its peers. It needs Linux, h2load, and Python with grpcio and the stubs.
//!
//! `OTHER_BUILD` may name another eggladder program, which then has a row in the first table.

#[path = "peers/bare.rs"]
mod bare;
mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::io::Write;
use std::process::{Command, Stdio};

use common::process::{Process, latency, timed};
use common::{bytes, quantile, ratio, row, seconds, table};
use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::stream_table_response::Event;
use eggladder::v1::*;
use prost::Message;
use support::msg;
use support::raw::{frame, framed};
use support::server::long_table;
use tonic::{Response, Status, Streaming};

const MIN_THROWS: &str = "eggladder.v1.SnakesLadders/MinThrows";
/// The contenders take turns this many times, and the median of each counts.
const ROUNDS: usize = 7;

fn preset() -> MinThrowsRequest {
    msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"})
}

fn compared_table() -> StreamTableRequest {
    msg!("eggs": 10, "floors": 10_000_000)
}

fn main() {
    if std::env::args().any(|word| word == "bare") {
        return bare::serve(preset(), compared_table());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let ours = Process::eggladder();
        let bare = Process::start(Command::new(std::env::current_exe().unwrap()).arg("bare"));
        unary(&ours, &bare).await;
        streams(&ours, &bare).await;
        latencies(&ours).await;
    });
}

/// Runs h2load, and gives the server's CPU a call and the calls a second.
fn load(
    server: &Process,
    method: &str,
    request: &[u8],
    calls: usize,
    response_bytes: usize,
) -> [f64; 2] {
    let mut body = tempfile::NamedTempFile::new().unwrap();
    body.write_all(request).unwrap();
    let mut command = Command::new("h2load");
    command.args([
        "-c8",
        "-m16",
        "-T60",
        "-H",
        if request.starts_with(b"{") {
            "content-type: application/json"
        } else {
            "content-type: application/grpc"
        },
        "-H",
        "te: trailers",
        &format!("-n{calls}"),
        "-d",
    ]);
    command.arg(body.path()).arg(format!("http://{}/{method}", server.address));
    let cpu = server.cpu_seconds();
    let started = std::time::Instant::now();
    let report =
        String::from_utf8(command.output().expect("h2load runs; scripts/bench installs it").stdout)
            .unwrap();
    // h2load ignores gRPC statuses, but only whole answers add up to this.
    assert!(report.contains(&format!("({}) data", calls * response_bytes)), "{report}");
    [(server.cpu_seconds() - cpu) / calls as f64, calls as f64 / started.elapsed().as_secs_f64()]
}

async fn unary(ours: &Process, bare: &Process) {
    let python = Process::start(Command::new("python3").arg("benches/peers/with_grpcio.py"));
    let mut contenders =
        vec![("Our health check", ours, "grpc.health.v1.Health/Check", frame(0, &[]), 100_000, 7)];
    let other = std::env::var_os("OTHER_BUILD").map(|program| {
        let args = ["serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
        Process::start(Command::new(program).args(args).stderr(Stdio::null()))
    });
    let servers = [
        ("Ours", ours, 100_000),
        ("Bare tonic, a constant", bare, 100_000),
        ("Python grpcio, plain BFS", &python, 4_000),
    ];
    let other = other.as_ref().map(|other| ("The other build", other, 100_000));
    for (name, server, calls) in servers.into_iter().chain(other) {
        let answer = SnakesLaddersClient::new(server.connect().await)
            .min_throws(preset())
            .await
            .unwrap()
            .into_inner();
        assert_eq!((answer.min_throws(), answer.moves.len()), (7, 7));
        contenders.push((
            name,
            server,
            MIN_THROWS,
            framed(&preset()),
            calls,
            5 + answer.encoded_len(),
        ));
    }
    contenders.swap(0, 1);
    let json = r#"{"board":{"preset":"PRESET_CHUTES_AND_LADDERS"}}"#;
    let answer = support::server::post(
        ours.address,
        MIN_THROWS,
        &["content-type: application/json"],
        json.as_bytes(),
    )
    .await
    .1;
    contenders.insert(1, ("Ours in JSON", ours, MIN_THROWS, json.into(), 100_000, answer.len()));
    let round = |_| {
        contenders
            .iter()
            .map(|(_, server, method, body, calls, size)| load(server, method, body, *calls, *size))
            .collect()
    };
    let rounds: Vec<Vec<_>> = (0..ROUNDS).map(round).collect();
    let median = |who: usize| {
        [0, 1].map(|figure| {
            quantile(&mut rounds.iter().map(|round| round[who][figure]).collect::<Vec<_>>(), 0.5)
        })
    };

    table(
        "`MinThrows` on the preset, under h2load",
        "Server | CPU a call | Ours against it | Calls a second | Ours against it",
    );
    let [our_cpu, our_rate] = median(0);
    for (who, (name, ..)) in contenders.iter().enumerate() {
        let [cpu, rate] = median(who);
        row(&[
            name,
            &seconds(cpu),
            &ratio(our_cpu / cpu),
            &format!("{:.0}k", rate / 1e3),
            &ratio(our_rate / rate),
        ]);
    }
}

/// Reads a whole table, and gives its cells a second.
async fn read_table(server: &Process, request: StreamTableRequest) -> f64 {
    let mut client = EggDropClient::new(server.connect().await);
    let mut cells = 0;
    let took = timed(async {
        let mut stream = client.stream_table(request).await.unwrap().into_inner();
        while let Some(message) = stream.message().await.unwrap() {
            if let Some(Event::Row(row)) = message.event {
                cells += row.min_drops.len() as i64;
            }
        }
    });
    let took = took.await;
    assert_eq!(cells, i64::from(request.eggs) * (request.floors() + 1));
    cells as f64 / took
}

async fn streams(ours: &Process, bare: &Process) {
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        rates[0].push(read_table(ours, compared_table()).await);
        rates[1].push(read_table(bare, compared_table()).await);
    }
    let [our_rate, bare_rate] = rates.map(|mut rates| quantile(&mut rates, 0.5));
    let millions = |rate: f64| format!("{:.0}M", rate / 1e6);
    table(
        "`StreamTable` to a Rust client",
        "Table | Cells a second | Against bare tonic | Server's peak memory",
    );
    row(&["100M cells", &millions(our_rate), &ratio(our_rate / bare_rate), ""]);
    let fresh = Process::eggladder();
    let rate = read_table(&fresh, msg!("eggs": 10, "floors": 100_000_000)).await;
    row(&["1G cells", &millions(rate), "", &bytes(fresh.peak_bytes())]);
}

/// The seconds from making a streaming call to its first message.
async fn until_first_message<M>(
    call: impl Future<Output = Result<Response<Streaming<M>>, Status>>,
) -> f64 {
    timed(async { call.await.unwrap().get_mut().message().await.unwrap().unwrap() }).await
}

async fn latencies(ours: &Process) {
    let mut eggs = EggDropClient::new(ours.connect().await);
    let mut snakes = SnakesLaddersClient::new(ours.connect().await);
    let report = |name: &str, [median, tail]: [String; 2]| row(&[name, &median, &tail]);
    table("Latency, one call at a time", "Call | p50 | p99");
    let request = preset();
    report(
        "`MinThrows` on the preset",
        latency(20_000, async || {
            timed(async { snakes.min_throws(request.clone()).await.unwrap() }).await
        })
        .await,
    );
    let request: AnalyzeRequest =
        msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "players": 4);
    report(
        "`Analyze` of the preset",
        latency(2_000, async || {
            timed(async { snakes.analyze(request.clone()).await.unwrap() }).await
        })
        .await,
    );
    let classic = msg!("eggs": 1, "floors": 31_622, "algorithm": "ALGORITHM_TABLE");
    for (name, request) in [
        ("First row of 2G cells", long_table()),
        ("First row of the largest classic table", classic),
    ] {
        let first = async || until_first_message(eggs.stream_table(request)).await;
        report(name, latency(300, first).await);
    }
    let request: StreamLevelsRequest = msg!("board": {"squares": 100_000_000});
    let first = async || until_first_message(snakes.stream_levels(request.clone())).await;
    report("First level of 100M squares", latency(300, first).await);
}
