//! The real server on a free port, and clients for it.

use std::net::SocketAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use eggladder::server::{Config, Server};
use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::*;
use prost::Message;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tonic::transport::{Channel, Endpoint};
use tonic::{Status, Streaming};

use super::raw::frame;
use super::{PATIENCE, eventually, msg};

pub struct TestServer {
    pub address: SocketAddr,
    pub admin: SocketAddr,
    pub shutdown: CancellationToken,
    task: JoinHandle<std::io::Result<()>>,
    /// One connection with default settings, which the clients share.
    pub channel: Channel,
}

impl TestServer {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        config.threads = 2.try_into().unwrap();
        configure(&mut config);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let metrics = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let admin = metrics.local_addr().unwrap();
        let shutdown = CancellationToken::new();
        let task = tokio::spawn(
            Server::new(listener, config)
                .with_metrics(metrics)
                .run(shutdown.clone().cancelled_owned()),
        );
        Self { address, admin, shutdown, task, channel: endpoint(address).connect_lazy() }
    }

    pub fn eggs(&self) -> EggDropClient<Channel> {
        EggDropClient::new(self.channel.clone())
    }

    pub fn snakes(&self) -> SnakesLaddersClient<Channel> {
        SnakesLaddersClient::new(self.channel.clone())
    }

    /// Checks that a cheap call gets its answer.
    pub async fn assert_serving(&self) {
        assert_eq!(cheap_call(self.channel.clone()).await.unwrap(), 4);
    }

    /// A stream far too long to fit any buffer, on a connection of its own.
    pub async fn long_stream(&self) -> Result<Streaming<StreamTableResponse>, Status> {
        let mut client = EggDropClient::new(endpoint(self.address).connect_lazy());
        Ok(client.stream_table(long_table()).await?.into_inner())
    }

    /// The value of a series, or 0 if there is none yet.
    pub async fn metric(&self, series: &str) -> f64 {
        let page = http_get(self.admin, "/metrics").await;
        let value =
            page.lines().find_map(|line| line.strip_prefix(&format!("eggladder_{series} ")));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    pub async fn until_metric(&self, series: &str, value: f64) {
        eventually(&format!("{series} = {value}"), async || self.metric(series).await == value)
            .await;
    }

    /// Waits until no call is open, and all that calls held is back.
    pub async fn until_idle(&self) {
        self.until_metric("calls_in_flight", 0.0).await;
        for resource in ["jobs", "calls", "work_memory", "request_memory"] {
            self.until_metric(&format!(r#"resource_used{{resource="{resource}"}}"#), 0.0).await;
        }
    }

    pub async fn until_stopped(self) {
        tokio::time::timeout(PATIENCE, self.task)
            .await
            .expect("the server stops")
            .unwrap()
            .unwrap();
    }
}

pub fn endpoint(address: SocketAddr) -> Endpoint {
    Endpoint::from_shared(format!("http://{address}")).unwrap()
}

/// The fewest drops for 2 eggs and 10 floors.
pub async fn cheap_call(channel: Channel) -> Result<i64, Status> {
    let request: MinDropsRequest = msg!("eggs": 2, "floors": 10);
    Ok(EggDropClient::new(channel).min_drops(request).await?.get_ref().min_drops())
}

pub fn long_table() -> StreamTableRequest {
    msg!("eggs": 20, "floors": 100_000_000)
}

/// A unary call that takes seconds: 100,000 turns of a wide board that is almost never won.
pub fn slow_analysis() -> AnalyzeRequest {
    let snakes = (5_000..5_119).map(|source| Jump { source, target: 0 });
    let mut request: AnalyzeRequest = msg!("rules": {"dice": {"count": 2, "sides": 60}});
    request.board = Some(Board { squares: 10_000, jumps: snakes.collect(), ..Board::default() });
    request
}

/// A request of 1.4 KB that works for many seconds: 100 games of four players who capture.
pub fn slow_batch() -> BatchAnalyzeMatchRequest {
    let game: AnalyzeMatchRequest = msg!("match": {
        "board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "players": 4, "houseRules": {"capture": true},
    });
    BatchAnalyzeMatchRequest { requests: vec![game; 100] }
}

/// The same request, made `bytes` longer by a field that the server does not know.
pub fn padded(request: &impl Message, bytes: usize) -> Vec<u8> {
    let mut message = request.encode_to_vec();
    prost::encoding::bytes::encode(1_000, &vec![0; bytes], &mut message);
    frame(0, &message)
}

/// A search of a history with no merges, in ProtoJSON.
pub fn history(commits: usize) -> Value {
    let commit = |index: usize| json!({"id": format!("{index:040x}"), "parents": Vec::from_iter(index.checked_sub(1))});
    json!({"graph": {"commits": (0..commits).map(commit).collect::<Value>()}})
}

/// Short calls, in ProtoJSON, that are still too much for a connection's thread.
pub fn short_heavy_calls() -> Vec<(&'static str, Value)> {
    let board = json!({"preset": "PRESET_CHUTES_AND_LADDERS"});
    let game = json!({"board": board, "players": 2});
    let blank = json!({"board": {"squares": 30}});
    let jumps: String =
        (2..98).step_by(2).map(|from| format!("{from:>8},{:>8}\n", from + 1)).collect();
    vec![
        ("EggDrop/Strategy", json!({"eggs": 3, "floors": 2_000})),
        (
            "EggDrop/StreamTable",
            json!({"eggs": 2, "floors": 1_000, "algorithm": "ALGORITHM_TABLE"}),
        ),
        ("EggDrop/Search", json!({"range": {"from": "1", "to": "1000"}, "noise": {"kind": 3}})),
        ("EggDrop/Search", history(3_000)),
        ("SnakesLadders/Render", json!({"board": board, "overlay": "OVERLAY_VISITS"})),
        ("SnakesLadders/ReadBoard", json!({"content": STANDARD.encode(jumps)})),
        ("SnakesLadders/Analyze", json!({"board": board})),
        ("SnakesLadders/AnalyzeMatch", json!({"match": game})),
        (
            "SnakesLadders/BatchAnalyzeMatch",
            json!({"requests": [{"match": game}, {"match": game}]}),
        ),
        ("SnakesLadders/RenderMatch", json!({"match": game, "overlay": "OVERLAY_VISITS"})),
        (
            "SnakesLadders/DesignBoard",
            json!({"match": blank, "ladders": 2, "snakes": 2, "targetRounds": 12}),
        ),
    ]
}

/// Sends raw bytes, and returns all that comes back.
pub async fn exchange(address: SocketAddr, request: &[u8]) -> String {
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(request).await.unwrap();
    let mut response = Vec::new();
    // A reset ends the answer as well as a close does.
    tokio::time::timeout(PATIENCE, socket.read_to_end(&mut response))
        .await
        .expect("the server closes")
        .ok();
    String::from_utf8_lossy(&response).into()
}

pub async fn http_get(address: SocketAddr, path: &str) -> String {
    exchange(address, format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await
}

/// Posts over HTTP/1, and gives the status and the body. `path` has no first slash.
pub async fn post(
    address: SocketAddr,
    path: &str,
    headers: &[&str],
    body: &[u8],
) -> (u16, Vec<u8>) {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!(
        "POST /{path} HTTP/1.0\r\nhost: test\r\n{headers}content-length: {}\r\n\r\n",
        body.len()
    );
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
    let mut response = Vec::new();
    tokio::time::timeout(PATIENCE, socket.read_to_end(&mut response))
        .await
        .expect("the server closes")
        .unwrap();
    let body =
        response.split_off(response.windows(4).position(|end| end == b"\r\n\r\n").unwrap() + 4);
    (str::from_utf8(&response[9..12]).unwrap().parse().unwrap(), body)
}
