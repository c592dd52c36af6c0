//! Each refusal names its field, its value and a stable reason.

use serde_json::{Value, json};
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::raw::RawClient;
use crate::support::reason;
use crate::support::server::TestServer;

/// The method, the request, the reason, the fields at fault, and a part of the message.
type Case = (&'static str, Value, &'static str, &'static str, &'static str);

async fn check(cases: Vec<Case>) {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    for (method, request, expected_reason, fields, words) in cases {
        let status = client.status_of(method, &request).await;
        let code = if expected_reason == "COST_OVERFLOW" {
            Code::OutOfRange
        } else {
            Code::InvalidArgument
        };
        assert_eq!(
            (status.code(), reason(&status).as_str()),
            (code, expected_reason),
            "{method} {fields}: {status:?}"
        );
        let named: Vec<_> = status
            .get_details_bad_request()
            .unwrap()
            .field_violations
            .into_iter()
            .map(|at| at.field)
            .collect();
        assert_eq!(named.join(" "), fields);
        assert!(
            named.iter().all(|field| status.message().contains(field))
                && status.message().contains(words),
            "{status:?}"
        );
        // Percent-encoding and base 64 swell what is sent.
        assert!(3 * status.message().len() + 2 * status.details().len() < 4_096);
    }
}

#[tokio::test]
#[rustfmt::skip]
async fn egg_drop() {
    let history = |entries: Value| json!({"eggs": 1, "floors": 10, "history": entries});
    let (broken, survived) = ("OUTCOME_BROKEN", "OUTCOME_SURVIVED");
    check(vec![
        ("EggDrop/MinDrops", json!({"floors": 1}), "INVALID_VALUE", "eggs", "is 0, but must be at least 1"),
        ("EggDrop/MinDrops", json!({"eggs": -3, "floors": 1}), "INVALID_VALUE", "eggs", "-3"),
        ("EggDrop/MinDrops", json!({"eggs": 1}), "MISSING_FIELD", "floors", "missing"),
        ("EggDrop/MinDrops", json!({"eggs": 1, "floors": -1}), "INVALID_VALUE", "floors", "-1"),
        ("EggDrop/MinDrops", json!({"eggs": 1, "floors": 1, "algorithm": 9}), "INVALID_VALUE", "algorithm", "is 9"),
        ("EggDrop/MinDrops", json!({"eggs": 1, "floors": 31_623, "algorithm": 1}), "LIMIT_EXCEEDED", "floors", "1000000000"),
        ("EggDrop/MinDrops", json!({"eggs": i32::MAX, "floors": i64::MAX, "algorithm": 1}), "LIMIT_EXCEEDED", "floors", "ALGORITHM_TABLE"),
        ("EggDrop/MinDrops", json!({"eggs": 1, "floors": 17, "algorithm": 2}), "LIMIT_EXCEEDED", "floors", "is 16"),
        ("EggDrop/MaxFloors", json!({"eggs": 1}), "MISSING_FIELD", "drops", "missing"),
        ("EggDrop/MinEggs", json!({"floors": 1, "drops": -2}), "INVALID_VALUE", "drops", "-2"),
        ("EggDrop/BatchMinDrops", json!({"requests": vec![json!({}); 10_001]}), "LIMIT_EXCEEDED", "requests", "10001"),
        ("EggDrop/StreamTable", json!({"eggs": 1, "floors": 1, "algorithm": 2}), "INVALID_VALUE", "algorithm", "ALGORITHM_RECURSION"),
        ("EggDrop/StreamTable", json!({"eggs": 1_001, "floors": 1}), "LIMIT_EXCEEDED", "eggs", "1001"),
        ("EggDrop/StreamTable", json!({"eggs": 1, "floors": 100_000_001}), "LIMIT_EXCEEDED", "floors", "100000001"),
        ("EggDrop/StreamTable", json!({"eggs": 21, "floors": 100_000_000}), "LIMIT_EXCEEDED", "floors", "2000000000"),
        ("EggDrop/NextDrop", json!({"eggs": 1, "floors": 1, "costs": {"broken": -1}}), "INVALID_VALUE", "costs.broken", "-1"),
        ("EggDrop/NextDrop", json!({"eggs": 1, "floors": 1, "costs": {"survived": 1_000_001}}), "LIMIT_EXCEEDED", "costs.survived", "1000001"),
        ("EggDrop/NextDrop", json!({"eggs": 1, "floors": i64::MAX, "costs": {"broken": 2}}), "COST_OVERFLOW", "costs", "9223372036854775808"),
        ("EggDrop/NextDrop", history(json!([{"floor": 1}])), "MISSING_FIELD", "history[0].outcome", "OUTCOME_SKIPPED"),
        ("EggDrop/NextDrop", history(json!([{"floor": 1, "outcome": 7}])), "INVALID_VALUE", "history[0].outcome", "is 7"),
        ("EggDrop/NextDrop", history(json!([{"floor": -4, "outcome": 1}])), "INVALID_VALUE", "history[0].floor", "is -4"),
        ("EggDrop/NextDrop", history(json!([{"floor": 11, "outcome": 3}])), "INVALID_VALUE", "history[0].floor", "is 11"),
        ("EggDrop/NextDrop", history(json!([{"floor": 5, "outcome": broken}, {"floor": 5, "outcome": broken}])), "TOO_MANY_BREAKS", "history[1]", "eggs is 1"),
        ("EggDrop/NextDrop", history(json!([{"floor": 5, "outcome": broken}, {"floor": 5, "outcome": survived}])), "CONTRADICTORY_HISTORY", "history[1] history[0]", "floor 5"),
        ("EggDrop/NextDrop", history(json!(vec![json!({}); 100_001])), "LIMIT_EXCEEDED", "history", "100001"),
        ("EggDrop/Strategy", json!({"eggs": 1, "floors": 100_001}), "LIMIT_EXCEEDED", "floors", "100001"),
    ]).await;
}

#[tokio::test]
#[rustfmt::skip]
async fn snakes_and_ladders() {
    const THROWS: &str = "SnakesLadders/MinThrows";
    let list = |pairs: &[(i32, i32)]| pairs.iter().map(|(source, target)| json!({"source": source, "target": target})).collect::<Value>();
    let jumps = |pairs: &[(i32, i32)]| json!({"board": {"squares": 100, "jumps": list(pairs)}, "rules": {"chainJumps": true}});
    let rules = |rules: Value| json!({"board": {"squares": 100}, "rules": rules});
    let ring: Vec<_> = (1..=5_000).map(|source| (source, source % 5_000 + 1)).collect();
    check(vec![
        (THROWS, json!({}), "MISSING_FIELD", "board", "missing"),
        (THROWS, json!({"board": {}}), "INVALID_VALUE", "board.squares", "is 0"),
        (THROWS, json!({"board": {"squares": -5}}), "INVALID_VALUE", "board.squares", "is -5"),
        (THROWS, json!({"board": {"squares": 9, "start": -1}}), "INVALID_VALUE", "board.start", "is -1"),
        (THROWS, json!({"board": {"preset": 1, "start": 101}}), "INVALID_VALUE", "board.start", "ends at 100"),
        (THROWS, json!({"board": {"preset": 2}}), "INVALID_VALUE", "board.preset", "is 2"),
        (THROWS, json!({"board": {"preset": 1, "squares": 100}}), "CONFLICTING_FIELDS", "board.preset board.squares", "one or the other"),
        (THROWS, json!({"board": {"preset": 1, "jumps": [{}]}}), "CONFLICTING_FIELDS", "board.preset board.jumps", "one or the other"),
        (THROWS, jumps(&[(1, 2), (3, 120)]), "INVALID_VALUE", "board.jumps[1].target", "is 120, but the board ends at 100"),
        (THROWS, jumps(&[(3, -1)]), "INVALID_VALUE", "board.jumps[0].target", "is -1"),
        (THROWS, jumps(&[(0, 5)]), "INVALID_VALUE", "board.jumps[0].source", "is 0"),
        (THROWS, jumps(&[(100, 5)]), "INVALID_VALUE", "board.jumps[0].source", "is 100"),
        (THROWS, jumps(&[(3, 9), (4, 9), (3, 8)]), "CONFLICTING_JUMPS", "board.jumps[2] board.jumps[0]", "sends 3 to 8"),
        (THROWS, jumps(&[(2, 30), (30, 7), (7, 30)]), "JUMP_CYCLE", "board.jumps", ": 30 -> 7 -> 30"),
        (THROWS, json!({"board": {"squares": 9_000, "jumps": list(&ring)}, "rules": {"chainJumps": true}}), "JUMP_CYCLE", "board.jumps", "(5000 squares)"),
        (THROWS, jumps(&[(1, 2); 250_001]), "LIMIT_EXCEEDED", "board.jumps", "250001"),
        (THROWS, rules(json!({"overshoot": 4})), "INVALID_VALUE", "rules.overshoot", "is 4"),
        (THROWS, rules(json!({"dice": {"count": -1}})), "INVALID_VALUE", "rules.dice.count", "is -1"),
        (THROWS, rules(json!({"dice": {"sides": -1}})), "INVALID_VALUE", "rules.dice.sides", "is -1"),
        (THROWS, rules(json!({"dice": {"faces": [1, -2]}})), "INVALID_VALUE", "rules.dice.faces[1]", "is -2"),
        (THROWS, rules(json!({"dice": {"sides": 6, "faces": [1]}})), "CONFLICTING_FIELDS", "rules.dice.sides rules.dice.faces", "is 6"),
        (THROWS, rules(json!({"dice": {"count": 11, "sides": 11}})), "LIMIT_EXCEEDED", "rules.dice", "121"),
        (THROWS, rules(json!({"dice": {"count": i32::MAX, "sides": i32::MAX}})), "LIMIT_EXCEEDED", "rules.dice", "120"),
        (THROWS, rules(json!({"dice": {"faces": vec![1; 1_001]}})), "LIMIT_EXCEEDED", "rules.dice.faces", "1001"),
        (THROWS, rules(json!({"rollAgainOn": 7})), "INVALID_VALUE", "rules.roll_again_on", "is 7"),
        (THROWS, rules(json!({"rollAgainOn": 2, "dice": {"faces": [2, 2]}})), "INVALID_VALUE", "rules.roll_again_on", "always"),
        (THROWS, json!({"board": {"squares": 100_000_001}, "rules": {"dice": {"count": 2}}}), "LIMIT_EXCEEDED", "board.squares", "other dice"),
        ("SnakesLadders/BatchMinThrows", json!({"requests": vec![json!({}); 10_001]}), "LIMIT_EXCEEDED", "requests", "10001"),
        ("SnakesLadders/StreamLevels", json!({"board": {"squares": 100_000_001}}), "LIMIT_EXCEEDED", "board.squares", "StreamLevels"),
        ("SnakesLadders/Analyze", json!({"board": {"squares": 10_001}}), "LIMIT_EXCEEDED", "board.squares", "10001"),
        ("SnakesLadders/Analyze", json!({"board": {"squares": 9_000, "jumps": list(&ring)}}), "LIMIT_EXCEEDED", "board.jumps", "2000"),
        ("SnakesLadders/Analyze", json!({"board": {"squares": 401}, "exact": true}), "LIMIT_EXCEEDED", "board.squares", "exact"),
        ("SnakesLadders/Analyze", json!({"board": {"squares": 9}, "players": 1}), "INVALID_VALUE", "players", "is 1"),
        ("SnakesLadders/Analyze", json!({"board": {"squares": 9}, "players": 17}), "INVALID_VALUE", "players", "is 17"),
        ("SnakesLadders/Render", json!({"board": {"squares": 2_501}}), "LIMIT_EXCEEDED", "board.squares", "2501"),
        ("SnakesLadders/Render", json!({"board": {"squares": 9}, "overlay": 5}), "INVALID_VALUE", "overlay", "is 5"),
    ]).await;
}
