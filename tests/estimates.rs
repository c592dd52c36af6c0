//! The memory that the server sets aside for a call, against the most that the call really holds.
//! This counts the whole heap, so it is a program of its own, with one test.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "it/support/mod.rs"]
mod support;

use bytes::Bytes;
use eggladder::v1::*;
use peak_alloc::PeakAlloc;
use serde_json::json;
use support::message;
use support::raw::{RawClient, frame, framed};
use support::server::TestServer;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The buffers of both ends of the connection, which no call's estimate covers.
const CONNECTION_BYTES: usize = 384 << 10;

fn snakes(squares: i32, count: i32) -> Option<Board> {
    let gap = squares / (count + 1);
    let jumps = (1..=count).map(|at| Jump { source: at * gap, target: at * gap - gap + 1 });
    Some(Board { squares, jumps: jumps.collect(), ..Board::default() })
}

fn two_dice() -> Option<Rules> {
    Some(message(json!({"dice": {"count": 2}})))
}

fn cases() -> Vec<(&'static str, Vec<u8>)> {
    let throws = |board, rules| MinThrowsRequest { board, rules, omit_moves: false };
    let batch =
        |item: MinThrowsRequest| framed(&BatchMinThrowsRequest { requests: vec![item; 10_000] });
    let preset = || Some(message(json!({"preset": "PRESET_CHUTES_AND_LADDERS"})));
    let empty_jumps =
        |count| Some(Board { jumps: vec![Jump::default(); count], ..Board::default() });
    let faces = Rules {
        dice: Some(Dice { faces: vec![1; 2_100_000], ..Dice::default() }),
        ..Rules::default()
    };
    let history = (1..=100_000)
        .map(|floor| Observation { floor, outcome: Outcome::Skipped.into() })
        .collect();
    let analyze = |board, exact| {
        framed(&AnalyzeRequest { board, exact, include_squares: true, ..AnalyzeRequest::default() })
    };
    let render =
        RenderRequest { board: snakes(2_500, 600), rules: None, overlay: Overlay::Levels.into() };
    let table = |json| framed(&message::<StreamTableRequest>(json));
    let play = |game| {
        framed(&message::<AnalyzeMatchRequest>(json!({"match": game, "includeDistribution": true})))
    };
    let read =
        |text: String| framed(&ReadBoardRequest { content: text.into(), ..Default::default() });
    let search = |mut request: serde_json::Value, count: usize, is_measured: bool| {
        let probe = |value: usize| match is_measured {
            true => {
                json!({"value": value.to_string(), "outcome": 3, "measurements": [100 + value % 7 + value / 20]})
            }
            false => {
                json!({"value": value.to_string(), "outcome": if value <= count / 2 { 1 } else { 2 }})
            }
        };
        request["probes"] = (1..=count).map(probe).collect();
        request["includeSvg"] = true.into();
        request["includeBelief"] = true.into();
        framed(&message::<SearchRequest>(request))
    };
    let range = json!({"from": "1", "to": "1000000"});
    let names: Vec<_> = (0..100_000).map(|name| name.to_string()).collect();
    let commit = |(index, id): (usize, _)| json!({"id": id, "parents": Vec::from_iter(index.checked_sub(1))});
    let commits: Vec<_> = names.iter().enumerate().map(commit).collect();
    vec![
        ("EggDrop/Search", search(json!({"range": range}), 100_000, false)),
        ("EggDrop/Search", search(json!({"range": range, "noise": {"kind": 3}}), 300, false)),
        ("EggDrop/Search", search(json!({"range": range, "shift": {}}), 300, true)),
        (
            "EggDrop/Search",
            search(
                json!({"range": range, "limit": {"atMost": 108}, "noise": {"kind": 3}}),
                200,
                true,
            ),
        ),
        ("EggDrop/Search", search(json!({"range": {"from": "1"}, "precision": "0.01%"}), 0, false)),
        ("EggDrop/Search", search(json!({"list": {"values": names}}), 10, false)),
        (
            "EggDrop/Search",
            search(json!({"graph": {"commits": commits}, "noise": {"kind": 1}}), 100, false),
        ),
        ("EggDrop/Search", search(json!({"graph": {"commits": commits}, "shift": {}}), 30, true)),
        ("EggDrop/BatchMinDrops", frame(0, &[0x0a, 0].repeat(10_000))),
        ("EggDrop/BatchMinDrops", frame(0, &[0x0a, 0].repeat(2_000))),
        (
            "EggDrop/NextDrop",
            framed(&NextDropRequest { eggs: 2, floors: Some(1 << 40), costs: None, history }),
        ),
        (
            "EggDrop/Strategy",
            framed(&message::<StrategyRequest>(json!({"eggs": 2, "floors": 100_000}))),
        ),
        (
            "EggDrop/StreamTable",
            table(json!({"eggs": 3, "floors": 900_000, "includeFirstDrops": true})),
        ),
        ("EggDrop/StreamTable", table(json!({"eggs": 1_000, "floors": 2_000}))),
        ("SnakesLadders/MinThrows", framed(&throws(snakes(2_000_000_000, 250_000), None))),
        ("SnakesLadders/MinThrows", framed(&throws(snakes(1_000_000, 250_000), None))),
        ("SnakesLadders/MinThrows", framed(&throws(snakes(10_000_000, 1_000), two_dice()))),
        ("SnakesLadders/MinThrows", framed(&throws(empty_jumps(1_050_000), None))),
        ("SnakesLadders/MinThrows", framed(&throws(preset(), Some(faces)))),
        ("SnakesLadders/BatchMinThrows", batch(throws(None, None))),
        ("SnakesLadders/BatchMinThrows", batch(throws(preset(), None))),
        ("SnakesLadders/BatchMinThrows", batch(throws(snakes(4_000, 1), None))),
        ("SnakesLadders/BatchMinThrows", batch(throws(snakes(9_000, 33), None))),
        ("SnakesLadders/BatchMinThrows", batch(throws(empty_jumps(129), None))),
        ("SnakesLadders/StreamLevels", framed(&throws(snakes(2_000_000, 250_000), two_dice()))),
        ("SnakesLadders/Analyze", analyze(snakes(10_000, 2_000), false)),
        ("SnakesLadders/Analyze", analyze(snakes(400, 60), true)),
        ("SnakesLadders/Render", framed(&render)),
        (
            "SnakesLadders/AnalyzeMatch",
            play(json!({"board": {"squares": 300}, "players": 2, "houseRules": {"capture": true}})),
        ),
        (
            "SnakesLadders/AnalyzeMatch",
            play(
                json!({"board": {"squares": 10_000}, "rules": {"dice": {"sides": 40}, "rollAgainOn": 6}, "houseRules": {"thirdRepeat": 2}}),
            ),
        ),
        ("SnakesLadders/ReadBoard", read("1,".repeat(500_000))),
        ("SnakesLadders/ReadBoard", read(format!("a: [{}]", "1,".repeat(500_000)))),
    ]
}

async fn lent(server: &TestServer) -> usize {
    let mut bytes = 0.0;
    for kind in ["work", "request"] {
        bytes +=
            server.metric(&format!(r#"resource_lent_total{{resource="{kind}_memory"}}"#)).await;
    }
    bytes as usize
}

#[tokio::test]
async fn no_call_holds_more_than_was_set_aside_for_it() {
    let server = TestServer::start().await;
    server.assert_serving().await;
    let client = RawClient::connect(server.address).await;
    let mut misses = Vec::new();
    for (index, (method, request)) in cases().into_iter().enumerate() {
        // This copy is held throughout, so that the client frees nothing while the heap is counted.
        let request = Bytes::from(request);
        let (lent_before, held_before) = (lent(&server).await, HEAP.current_usage());
        HEAP.reset_peak_usage();
        let (response, mut sender) = client.open(method, &[]).await;
        sender.send_data(request.clone(), true).unwrap();
        let mut body = response.await.unwrap().into_body();
        while let Some(data) = body.data().await {
            body.flow_control().release_capacity(data.unwrap().len()).unwrap();
        }
        let peak = HEAP.peak_usage() - held_before;
        server.until_idle().await;
        let estimate = lent(&server).await - lent_before;
        println!("{index} {method}: {peak} bytes held, of {estimate}");
        if peak > estimate + CONNECTION_BYTES || estimate > 20 * peak {
            misses.push(index);
        }
    }
    assert_eq!(misses, [0; 0]);
}
