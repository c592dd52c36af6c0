//! `DesignBoard`, and the picture of a match.

use std::collections::HashSet;

use eggladder::v1::design_board_response::Event;
use eggladder::v1::*;

use crate::support::server::TestServer;
use crate::support::{msg, read_all};

/// The candidates, and whether the brief was met.
async fn design(server: &TestServer, request: &DesignBoardRequest) -> (Vec<Candidate>, bool) {
    let stream = server.snakes().design_board(request.clone()).await.unwrap().into_inner();
    let mut events: Vec<_> =
        read_all(stream).await.unwrap().into_iter().map(|message| message.event.unwrap()).collect();
    let Some(Event::Summary(summary)) = events.pop() else { panic!("no summary") };
    let candidate = |event| {
        if let Event::Candidate(candidate) = event { candidate } else { panic!("{event:?}") }
    };
    let candidates: Vec<_> = events.into_iter().map(candidate).collect();
    assert_eq!(candidates.last(), summary.candidate.as_ref());
    (candidates, summary.met())
}

#[tokio::test]
async fn a_design_meets_its_brief_and_keeps_every_rule() {
    let server = TestServer::start().await;
    let request: DesignBoardRequest = msg!(
        "match": {
            "board": {"squares": 64, "start": 1, "jumps": [{"source": 3, "target": 22}]}, "players": 3,
            "rules": {"dice": {"count": 2, "sides": 3}}, "houseRules": {"missTurnSquares": [10, 40]}
        },
        "ladders": 4, "snakes": 5, "targetRounds": 14, "longGames": {"rounds": 28, "probability": 0.02}, "minLength": 6, "maxLength": 30
    );
    let (candidates, is_met) = design(&server, &request).await;
    assert!(is_met && candidates.len() > 2);
    assert_eq!(design(&server, &request).await.0, candidates);
    let mut reseeded = request.clone();
    reseeded.seed = 1;
    assert_ne!(design(&server, &reseeded).await.0.last(), candidates.last());

    let mut was_met = false;
    for candidate in &candidates {
        let jumps = &candidate.board.as_ref().unwrap().jumps;
        let ends: HashSet<_> = jumps.iter().flat_map(|jump| [jump.source, jump.target]).collect();
        assert!(ends.len() == 20 && [0, 1, 10, 40, 64].iter().all(|square| !ends.contains(square)));
        assert!(
            jumps.contains(&Jump { source: 3, target: 22 })
                && jumps.iter().filter(|jump| jump.target > jump.source).count() == 5
        );
        assert!(jumps.iter().all(|jump| (6..=30).contains(&jump.source.abs_diff(jump.target))
            && (jump.source - 1) / 8 != (jump.target - 1) / 8));

        let mut check: AnalyzeMatchRequest = msg!("includeDistribution": true);
        check.r#match.insert(request.r#match.clone().unwrap()).board = candidate.board.clone();
        let analysis = server.snakes().analyze_match(check).await.unwrap().into_inner();
        let long: f64 = analysis.round_probabilities.iter().skip(29).sum();
        assert!(analysis.warnings.iter().all(|warning| warning.reason != "TRAPS"));
        assert!(
            (analysis.expected_rounds() - candidate.expected_rounds()).abs() < 1e-6
                && (long - candidate.long_game_probability()).abs() < 1e-8
        );
        let meets = (analysis.expected_rounds() / 14.0 - 1.0).abs() <= 0.005 && long <= 0.02;
        assert!(meets || !was_met, "a candidate is worse than the last");
        was_met = meets;
    }
    assert!(was_met);
}

#[tokio::test]
async fn a_brief_with_no_counts_gets_jumps_that_suit_the_size() {
    let server = TestServer::start().await;
    for (squares, rounds, each) in [(30, 8, 2), (100, 15, 8)] {
        let request =
            msg!("match": {"board": {"squares": squares}, "players": 2}, "targetRounds": rounds);
        let (mut candidates, is_met) = design(&server, &request).await;
        let jumps = candidates.pop().unwrap().board.unwrap().jumps;
        let ladders = jumps.iter().filter(|jump| jump.target > jump.source).count();
        assert_eq!((is_met, ladders, jumps.len()), (true, each, 2 * each));
    }
}

#[tokio::test]
async fn a_brief_out_of_reach_gets_the_nearest_board() {
    let server = TestServer::start().await;
    let (candidates, is_met) = design(
        &server,
        &msg!("match": {"board": {"squares": 30}}, "ladders": 2, "targetRounds": 100),
    )
    .await;
    assert!(!is_met && candidates.is_sorted_by(|a, b| a.expected_rounds() < b.expected_rounds()));
}

#[tokio::test]
async fn a_printed_match_shows_its_rules_and_keeps_its_title_as_text() {
    let server = TestServer::start().await;
    let title = "<script>Zoë & \"co\"</script>";
    for omit_legend in [false, true] {
        let request: RenderMatchRequest = msg!(
            "match": {"board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "players": 3, "houseRules": {"missTurnSquares": [14, 77], "enterOn": [1, 6]}},
            "pieces": [{"square": 42}, {"square": 42}, {}], "title": title, "paper": "PAPER_A4", "omitLegend": omit_legend
        );
        let svg = server.snakes().render_match(request).await.unwrap().into_inner().svg;
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts: Vec<_> = document
            .descendants()
            .filter(|node| node.has_tag_name("text"))
            .map(|node| node.text().unwrap().trim())
            .collect();
        let count = |wanted: &str| texts.iter().filter(|text| **text == wanted).count();
        assert_eq!(
            [title, "miss a turn", "to 38", "To leave Start, you must throw 1 or 6."].map(count),
            [1, 2, 1, usize::from(!omit_legend)]
        );
        assert_eq!(
            document.descendants().filter(|node| node.attribute("class") == Some("piece")).count(),
            3
        );
        assert_eq!(document.root_element().attribute("width"), Some("210mm"));
    }
}

#[tokio::test]
async fn the_levels_legend_has_a_swatch_for_each_level() {
    let server = TestServer::start().await;
    let request: RenderRequest = msg!("board": {"squares": 18}, "overlay": "OVERLAY_LEVELS");
    let svg = server.snakes().render(request).await.unwrap().into_inner().svg;
    assert_eq!(svg.matches(r#"class="swatch""#).count(), 4);
}
