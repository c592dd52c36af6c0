//! `Search` over a socket: its messages, its picture and its refusals.

use eggladder::v1;
use serde_json::json;
use tonic_types::StatusExt;

use crate::support::raw::RawClient;
use crate::support::server::TestServer;
use crate::support::{message, msg, reason};

async fn answer(server: &TestServer, request: v1::SearchRequest) -> v1::SearchResponse {
    server.eggs().search(request).await.unwrap().into_inner()
}

#[tokio::test]
async fn a_search_in_units_runs_to_its_end() {
    let server = TestServer::start().await;
    let mut request: v1::SearchRequest = msg!("range": {"from": "64Mi", "to": "1Gi", "step": "64Mi"}, "maxFailures": 2, "margin": "10%");
    let mut response = answer(&server, request.clone()).await;
    assert_eq!(response.worst_case, Some(msg!("probes": 6, "failures": 2, "cost": 6, "rounds": 6)));
    while let Some(value) = response.next.first() {
        let fails = value.trim_end_matches("Mi").parse::<u32>().unwrap() > 700;
        request.probes.push(msg!("value": value, "outcome": if fails { 2 } else { 1 }));
        response = answer(&server, request.clone()).await;
    }
    assert_eq!(response.status(), v1::SearchStatus::Found);
    assert_eq!(
        [response.last_pass(), response.first_fail(), response.recommended()],
        ["640Mi", "704Mi", "576Mi"]
    );
    assert_eq!(response.notes[0].reason, "NOT_CHECKED");
}

#[tokio::test]
async fn the_picture_shows_the_numbers_and_keeps_any_text_as_text() {
    let server = TestServer::start().await;
    let values = ["<b>&", "\u{ffff}", "\u{1}x", "last"];
    let probe = |index: usize| json!({"value": values[index], "outcome": 3, "measurements": [10 * index, 0, 999]});
    let request = msg!(
        "list": {"values": values}, "limit": {"atMost": 15}, "noise": {"kind": 4}, "measurementUnit": "<\u{fffe}",
        "probes": [probe(0), probe(2), probe(1)], "includeSvg": true, "includeBelief": true
    );
    let response = answer(&server, request).await;
    assert_eq!((response.last_pass(), &response.past_limit[..]), (values[1], &[1][..]));
    assert_eq!(response.belief[1], msg!("first": values[1], "last": values[1], "probability": 1));

    let picture = roxmltree::Document::parse(&response.svg).unwrap();
    let count =
        |class| picture.descendants().filter(|node| node.attribute("class") == Some(class)).count();
    assert_eq!([count("probe"), count("number"), count("belief")], [3, 3, 1]);
    assert!(
        picture.descendants().any(|node| node.text().is_some_and(|text| text.trim() == "<b>&"))
    );
}

#[tokio::test]
async fn refusals_name_their_field() {
    const MISSING: &str = "MISSING_FIELD";
    const INVALID: &str = "INVALID_VALUE";
    const CONFLICT: &str = "CONFLICTING_FIELDS";
    const LIMIT: &str = "LIMIT_EXCEEDED";
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let range = json!({"from": "1", "to": "100"});
    let graph = json!({"commits": [{"id": "a"}, {"id": "b", "parents": [0]}]});
    let probes = |count: usize, outcome: u8| vec![json!({"value": "1", "outcome": outcome}); count];
    for (request, expected, field) in [
        (json!({}), MISSING, "range"),
        (json!({"range": {}}), MISSING, "range.from"),
        (json!({"range": {"from": "1x"}}), INVALID, "range.from"),
        (json!({"range": {"from": "9", "to": "1"}}), INVALID, "range.from"),
        (json!({"range": {"from": "1", "to": "1Gi"}}), INVALID, "range.from"),
        (json!({"range": {"from": "1", "step": "0"}}), INVALID, "range.step"),
        (json!({"range": {"from": "1"}, "lowest": true}), MISSING, "lowest"),
        (json!({"range": {"from": "1"}, "precision": "1e-9%"}), LIMIT, "precision"),
        (json!({"range": range, "margin": "5ms"}), INVALID, "margin"),
        (json!({"range": range, "guess": "soon"}), INVALID, "guess"),
        (json!({"range": range, "maxFailures": 0}), INVALID, "max_failures"),
        (json!({"range": range, "parallel": 65}), LIMIT, "parallel"),
        (
            json!({"range": range, "noise": {"kind": 2, "falseBreakRate": 0}}),
            CONFLICT,
            "noise.false_break_rate",
        ),
        (json!({"range": range, "noise": {"confidence": "NaN"}}), INVALID, "noise.confidence"),
        (
            json!({"range": range, "noise": {"falseSurvivalRate": 1}}),
            INVALID,
            "noise.false_survival_rate",
        ),
        (
            json!({"range": range, "noise": {"falseBreakRate": 0.5, "falseSurvivalRate": 0.5}}),
            CONFLICT,
            "noise.false_break_rate",
        ),
        (json!({"range": range, "probes": probes(100_001, 1)}), LIMIT, "probes"),
        (json!({"range": {"from": "100m", "to": "2"}}), INVALID, "range.to"),
        (json!({"range": range, "limit": {"atMostText": "5,000"}}), INVALID, "limit.at_most_text"),
        (json!({"range": range, "limit": {}}), MISSING, "limit"),
        (json!({"range": range, "limit": {"atMost": "NaN"}}), INVALID, "limit"),
        (json!({"range": range, "limit": {"atMost": 1}, "shift": {}}), CONFLICT, "shift"),
        (json!({"range": range, "shift": {"leastChange": 0}}), INVALID, "shift.least_change"),
        (json!({"range": range, "baseline": {}}), INVALID, "baseline.value"),
        (json!({"range": range, "setupCost": -1}), INVALID, "setup_cost"),
        (json!({"range": range, "probes": probes(1, 0)}), MISSING, "probes[0].outcome"),
        (json!({"range": range, "probes": probes(1, 3)}), CONFLICT, "probes[0].outcome"),
        (
            json!({"range": range, "shift": {}, "probes": probes(1, 1)}),
            CONFLICT,
            "probes[0].outcome",
        ),
        (
            json!({"range": range, "shift": {}, "probes": probes(1, 3)}),
            MISSING,
            "probes[0].measurements",
        ),
        (json!({"range": range, "probes": probes(129, 5)}), LIMIT, "probes"),
        (json!({"range": range, "shift": {}, "probes": probes(2_001, 4)}), LIMIT, "probes"),
        (
            json!({"range": range, "noise": {"kind": 4}, "probes": [probes(1, 2)[0], probes(1, 1)[0]]}),
            "CONTRADICTORY_HISTORY",
            "probes[1]",
        ),
        (json!({"list": {"values": ["a", " a"]}}), INVALID, "list.values"),
        (json!({"list": {"values": vec![""; 250_001]}}), LIMIT, "list.values"),
        (json!({"list": {"positions": vec![1; 250_001]}}), LIMIT, "list.positions"),
        (
            json!({"list": {"values": ["a"], "length": 1, "positions": [1]}}),
            INVALID,
            "list.positions",
        ),
        (json!({"list": {"values": ["a"]}, "precision": "1"}), CONFLICT, "precision"),
        (json!({"list": {"values": ["a"]}, "probes": probes(1, 1)}), INVALID, "probes[0].value"),
        (
            json!({"graph": {"commits": [{"id": "a", "parents": [0]}]}}),
            INVALID,
            "graph.commits[0].parents",
        ),
        (json!({"graph": graph, "climb": true}), CONFLICT, "climb"),
        (json!({"graph": graph, "noise": {"kind": 2}}), CONFLICT, "noise.kind"),
    ] {
        let request: v1::SearchRequest = message(request);
        let status = server.eggs().search(request).await.unwrap_err();
        let violations = status.get_details_bad_request().unwrap().field_violations;
        assert_eq!(
            (reason(&status).as_str(), violations[0].field.as_str()),
            (expected, field),
            "{status:?}"
        );
    }
    let status =
        client.status_of("EggDrop/Search", &json!({"range": range, "probes": probes(1, 9)})).await;
    assert!(status.message().starts_with("probes[0].outcome is 9"), "{status:?}");
}
