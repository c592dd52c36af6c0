//! `AnalyzeMatch`, against a slow model of the whole table that shares no code with it.

use std::collections::BTreeMap;

use eggladder::v1::*;
use fastrand::Rng;
use serde_json::{Value, json};
use tonic_types::StatusExt;

use crate::support::model::{Model, games};
use crate::support::raw::RawClient;
use crate::support::server::TestServer;
use crate::support::{message, msg, reason, reference, samples};

/// Each player's square, and whether they owe a turn.
type Table = Vec<(i32, bool)>;

struct Slow<'a> {
    model: &'a Model,
    house: &'a HouseRules,
    /// What the turn in hand has led to.
    tables: BTreeMap<Table, f64>,
    won: f64,
    uses: BTreeMap<i32, f64>,
}

impl Slow<'_> {
    /// Plays out every way that a turn can go on from `table`.
    fn throw(&mut self, before: &Table, table: &Table, seat: usize, repeats: u32, chance: f64) {
        let Self { model, house, .. } = *self;
        let home = model.board.start;
        let all_ways: u64 = model.ways.values().sum();
        for (&roll, &ways) in &model.ways {
            let chance = chance * ways as f64 / all_ways as f64;
            let mut table = table.clone();
            let from = table[seat].0;
            let mut again = roll == model.rules.roll_again_on;
            let stays = from + roll > model.board.squares
                && model.rules.overshoot < Overshoot::Bounce as i32;
            if again && repeats == 2 && house.third_repeat != 0 {
                again = false;
                match house.third_repeat() {
                    ThirdRepeat::UndoTurn => table = before.clone(),
                    ThirdRepeat::GoHome => table[seat].0 = home,
                    _ => {}
                }
            } else if !stays
                && (from != home || house.enter_on.is_empty() || house.enter_on.contains(&roll))
            {
                let step = model.play(from, roll);
                let mut at = step.landed();
                while at != step.square() {
                    *self.uses.entry(at).or_default() += chance;
                    at = model.board.jumps.iter().find(|jump| jump.source == at).unwrap().target;
                }
                if at == model.board.squares {
                    self.won += chance;
                    continue;
                }
                for other in
                    table.iter_mut().filter(|other| house.capture && other.0 == at && at != home)
                {
                    *other = (home, false);
                }
                table[seat] = (at, house.miss_turn_squares.contains(&at));
                again &= !table[seat].1;
            }
            if !again {
                *self.tables.entry(table).or_default() += chance;
            } else if chance > 1e-19 {
                self.throw(before, &table, seat, repeats + 1, chance);
            }
        }
    }
}

fn random_request(model: &Model, random: &mut Rng) -> AnalyzeMatchRequest {
    let board = &model.board;
    let players = random.i32(1..=3);
    let is_free = |square: &i32| {
        *square != board.start && board.jumps.iter().all(|jump| jump.source != *square)
    };
    let misses: Vec<_> =
        (1..board.squares).filter(is_free).filter(|_| random.u8(..6) == 0).collect();
    let enters: Vec<_> = model.ways.keys().filter(|_| random.u8(..4) == 0).collect();
    let third = if model.rules.roll_again_on == 0 { 0 } else { random.i32(0..4) };
    // With no pieces, a game that starts on the final square is over at once.
    let has_pieces = random.bool() || board.start == board.squares;
    let pieces = (0..players * i32::from(has_pieces)).map(
        |_| json!({"square": random.i32(0..board.squares), "missesTurn": random.u8(..4) == 0}),
    );
    let mut request: AnalyzeMatchRequest = msg!(
        "pieces": pieces.collect::<Value>(), "includeDistribution": true, "includeJumpEffects": true,
        "match": {"players": players, "houseRules": {"enterOn": enters, "thirdRepeat": third, "missTurnSquares": misses, "capture": random.bool()}}
    );
    let game = request.r#match.as_mut().unwrap();
    game.board = Some(board.clone());
    game.rules = Some(model.rules.clone());
    request
}

/// Moves the start of one game in four to any square, and of another to the final square.
fn with_odd_starts((index, model): (usize, Model), random: &mut Rng) -> Model {
    let start = match index % 4 {
        0 => random.i32(0..=model.board.squares),
        1 => model.board.squares,
        _ => return model,
    };
    Model::new(Board { start, ..model.board }, model.rules)
}

fn assert_chances_are_from_0_to_1(analysis: &AnalyzeMatchResponse) {
    let lists = analysis.win_probabilities.iter().chain(&analysis.round_probabilities);
    for chance in lists.chain(&analysis.nobody_wins_probability).chain(&analysis.tail_probability) {
        assert!(chance.is_sign_positive() && *chance <= 1.0, "{chance:?} in {analysis:?}");
    }
}

#[tokio::test]
async fn random_matches_agree_with_the_slow_model() {
    const ROUNDS: usize = 90;
    let server = TestServer::start().await;
    let mut random = Rng::with_seed(1);
    let mut whole = 0;
    for sample in samples(400, games(9, 3)).filter(|model| model.ways.len() < 8).enumerate() {
        let model = with_odd_starts(sample, &mut random);
        let request = random_request(&model, &mut random);
        let got = server.snakes().analyze_match(request.clone()).await.unwrap().into_inner();
        assert_chances_are_from_0_to_1(&got);
        let game = request.r#match.as_ref().unwrap();
        let mut start: Table =
            request.pieces.iter().map(|piece| (piece.square, piece.misses_turn)).collect();
        start.resize(game.players as usize, (model.board.start, false));

        let mut wins = vec![0.0; start.len()];
        let mut mean = 0.0;
        let house = game.house_rules.as_ref().unwrap();
        let mut slow = Slow {
            model: &model,
            house,
            tables: [(start, 1.0)].into(),
            won: 0.0,
            uses: BTreeMap::new(),
        };
        for round in 1..=ROUNDS {
            let mut ending = 0.0;
            for (seat, win) in wins.iter_mut().enumerate() {
                for (mut table, chance) in
                    std::mem::take(&mut slow.tables).into_iter().filter(|entry| entry.1 > 1e-17)
                {
                    if std::mem::take(&mut table[seat].1) {
                        *slow.tables.entry(table).or_default() += chance;
                    } else {
                        slow.throw(&table, &table, seat, 0, chance);
                    }
                }
                *win += slow.won;
                ending += std::mem::take(&mut slow.won);
            }
            mean += round as f64 * ending;
            assert!(
                (got.round_probabilities.get(round).unwrap_or(&0.0) - ending).abs() < 1e-9,
                "round {round}: {request:?}"
            );
        }

        let left: f64 = slow.tables.values().sum();
        assert_eq!(
            (got.method(), got.win_probabilities.len()),
            (Method::Exact, wins.len()),
            "{request:?} {:?}",
            got.notes
        );
        assert!(
            (got.win_probabilities.iter().sum::<f64>() + got.nobody_wins_probability() - 1.0).abs()
                < 1e-9,
            "{request:?}"
        );
        assert!(got.nobody_wins_probability() <= left + 1e-9, "{request:?}");
        assert_eq!(
            got.expected_rounds.is_none(),
            got.nobody_wins_probability() > 0.0,
            "{request:?}"
        );
        assert!(
            got.win_probabilities
                .iter()
                .zip(&wins)
                .all(|(got, slow)| (-1e-9..left + 1e-9).contains(&(got - slow))),
            "{request:?}"
        );
        if left < 1e-12 {
            whole += 1;
            assert!((got.expected_rounds() - mean).abs() < 1e-8, "{request:?}");
            for effect in &got.jump_effects {
                let uses = slow.uses.get(&effect.jump.unwrap().source).unwrap_or(&0.0);
                assert!(
                    (effect.expected_uses.unwrap() - uses).abs() < 1e-8,
                    "{effect:?} {request:?}"
                );
            }
        }
    }
    assert!(whole > 80, "{whole}");
}

async fn analyze(server: &TestServer, request: Value) -> AnalyzeMatchResponse {
    server
        .snakes()
        .analyze_match(message::<AnalyzeMatchRequest>(request))
        .await
        .unwrap()
        .into_inner()
}

fn preset() -> Value {
    json!({"preset": "PRESET_CHUTES_AND_LADDERS"})
}

#[tokio::test]
async fn the_reference_figures_hold() {
    let server = TestServer::start().await;
    for mut case in reference("matches").as_array().unwrap().clone() {
        case["match"]["board"] = preset();
        let got = analyze(&server, json!({"match": case["match"], "pieces": case["pieces"]})).await;
        assert!(
            (got.expected_rounds() - case["expected_rounds"].as_f64().unwrap()).abs() < 1e-6,
            "{case}"
        );
        for (seat, chance) in case["win_probabilities"].as_array().into_iter().flatten().enumerate()
        {
            assert!(
                (got.win_probabilities[seat] - chance.as_f64().unwrap()).abs() < 1e-8,
                "{case}"
            );
        }
    }
    let lone =
        analyze(&server, json!({"match": {"board": preset()}, "includeJumpEffects": true})).await;
    assert!((lone.expected_rounds() / 39.225_122_308_234_9 - 1.0).abs() < 1e-9);
    assert_eq!(
        (lone.median_rounds, lone.p90_rounds, lone.p99_rounds),
        (Some(32), Some(72), Some(128))
    );
    for case in &reference("preset_mean_throws").as_array().unwrap()[..3] {
        let effect = lone
            .jump_effects
            .iter()
            .find(|effect| case["without_jump_from"] == effect.jump.unwrap().source);
        assert!((effect.unwrap().rounds_without() - case["mean"].as_f64().unwrap()).abs() < 1e-4);
    }
}

#[tokio::test]
async fn pieces_can_be_sent_home_to_the_final_square() {
    let server = TestServer::start().await;
    let board = json!({"preset": "PRESET_CHUTES_AND_LADDERS", "start": 100});
    for (players, method) in [(2, Method::Exact), (5, Method::Simulated)] {
        // From the final square, every throw of a piece that was sent there wins.
        let rules = json!({"overshoot": "OVERSHOOT_WIN"});
        let game = json!({"board": board, "rules": rules, "players": players, "houseRules": {"capture": true}});
        let pieces: Value = (1..=players).map(|square| json!({"square": square})).collect();
        let got = analyze(&server, json!({"match": game, "pieces": pieces})).await;
        assert_eq!(got.method(), method);
        assert!((got.win_probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{got:?}");
        assert!(got.notes[0].starts_with("Home is the final square"), "{got:?}");
    }
}

#[tokio::test]
async fn rounding_takes_no_chance_past_1() {
    let server = TestServer::start().await;
    for model in samples(300, games(40, 8)) {
        let game = Match { board: Some(model.board), rules: Some(model.rules), ..Match::default() };
        let request = AnalyzeRequest {
            board: game.board.clone(),
            rules: game.rules.clone(),
            players: 2,
            ..AnalyzeRequest::default()
        };
        let lone = server.snakes().analyze(request).await.unwrap().into_inner();
        let lists = lone.turn_probabilities.iter().chain(&lone.seat_win_probabilities);
        let mut chances = lists.chain(&lone.finish_probability).chain(&lone.tail_probability);
        assert!(chances.all(|chance| (0.0..=1.0).contains(chance)), "{game:?}");

        let mut request: AnalyzeMatchRequest = msg!("includeDistribution": true);
        request.r#match = Some(game);
        let analysis = server.snakes().analyze_match(request).await.unwrap().into_inner();
        assert_chances_are_from_0_to_1(&analysis);
    }
}

#[tokio::test]
async fn a_simulations_stated_error_is_honest() {
    let server = TestServer::start().await;
    // Each piece meets a row of ladders to the finish before any other piece, so captures change nothing.
    let request = |capture: bool, seed: i64| {
        let pieces: Value = [0, 60, 120, 180].map(|square| json!({"square": square})).into();
        let jumps: Value = (0..4)
            .flat_map(|lane| {
                (1..=5).map(move |at| json!({"source": 60 * lane + 8 + lane + at, "target": 300}))
            })
            .collect();
        let game = json!({"board": {"squares": 300, "jumps": jumps}, "rules": {"dice": {"faces": [1, 1, 2, 5]}}, "players": 4, "houseRules": {"capture": capture}});
        json!({"match": game, "pieces": pieces, "seed": seed})
    };
    let exact = analyze(&server, request(false, 0)).await;
    let mut scores = Vec::new();
    for seed in 0..25 {
        let got = analyze(&server, request(true, seed)).await;
        assert!(got.method() == Method::Simulated && got.win_standard_error() <= 0.001);
        scores.push([
            (got.expected_rounds() - exact.expected_rounds()) / got.rounds_standard_error(),
            (got.win_probabilities[0] - exact.win_probabilities[0]) / got.win_standard_error(),
        ]);
    }
    for figure in 0..2 {
        let spread = (scores.iter().map(|score| score[figure].powi(2)).sum::<f64>() / 25.0).sqrt();
        assert!((0.6..1.45).contains(&spread), "{spread}");
    }
    assert_eq!(analyze(&server, request(true, 3)).await, analyze(&server, request(true, 3)).await);
}

#[tokio::test]
async fn endless_and_very_long_games_get_honest_answers() {
    let server = TestServer::start().await;
    let trapped = analyze(
        &server,
        json!({"match": {"board": preset(), "rules": {"dice": {"count": 2}}, "players": 4}}),
    )
    .await;
    assert!((trapped.nobody_wins_probability() - (1.0f64 - 0.639_067).powi(4)).abs() < 1e-6);
    assert_eq!(
        (trapped.expected_rounds, trapped.p99_rounds, &trapped.warnings[0].squares[..]),
        (None, None, &[99][..])
    );

    // Only 40 sixes in a row win.
    let snakes: Value =
        (1..240).filter(|source| source % 6 != 0).map(|source| json!({"source": source})).collect();
    let long = |players, house| json!({"match": {"board": {"squares": 240, "jumps": snakes}, "players": players, "houseRules": house}});
    let lone = analyze(&server, long(1, json!({}))).await;
    assert!(
        (lone.expected_rounds() / (1.2 * 6f64.powi(40)) - 1.0).abs() < 1e-9
            && lone.win_probabilities == [1.0]
    );
    let ruled = analyze(&server, long(2, json!({"missTurnSquares": [6]}))).await;
    assert!(
        ruled.expected_rounds.is_none()
            && ruled.win_probabilities.is_empty()
            && ruled.notes[0].contains("too long")
    );
}

#[tokio::test]
async fn suspect_boards_get_warnings() {
    let server = TestServer::start().await;
    let jumps: Value = [(2, 30), (4, 12), (12, 20), (7, 7), (11, 3)]
        .map(|(source, target)| json!({"source": source, "target": target}))
        .into();
    let got = analyze(&server, json!({"match": {"board": {"squares": 30, "jumps": jumps}, "rules": {"dice": {"faces": [2, 4]}}}})).await;
    let warnings: Vec<_> = got
        .warnings
        .iter()
        .map(|warning| (warning.reason.as_str(), &warning.squares[..]))
        .collect();
    assert_eq!(
        warnings,
        [
            ("UNREACHABLE_JUMP", &[11, 12][..]),
            ("JUMP_ENDS_ON_JUMP", &[4]),
            ("FIRST_THROW_WINS", &[2]),
            ("JUMP_TO_ITSELF", &[7])
        ]
    );
}

#[tokio::test]
async fn a_batch_answers_each_item_and_fits_a_response() {
    let server = TestServer::start().await;
    let item = json!({"match": {"board": preset()}, "includeDistribution": true});
    let mut requests = vec![item.clone(); 900];
    requests[1] = json!({"match": {"board": preset(), "players": 17}});
    let batch: BatchAnalyzeMatchRequest = msg!("requests": requests);
    let results = server.snakes().batch_analyze_match(batch).await.unwrap().into_inner().results;
    let error = |index: usize| match &results[index].result {
        Some(analyze_match_result::Result::Error(error)) => error.message.as_str(),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        results[0].result,
        Some(analyze_match_result::Result::Response(analyze(&server, item).await))
    );
    assert!(
        error(1).starts_with("match.players is 17") && error(899).contains("response is used up")
    );
}

#[tokio::test]
async fn refusals_name_their_field() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let ruled = |house| json!({"match": {"board": preset(), "houseRules": house}});
    let jumps: Value = (1..=900).map(|at| json!({"source": 10 * at, "target": 5})).collect();
    for (method, request, expected, field) in [
        ("AnalyzeMatch", json!({}), "MISSING_FIELD", "match"),
        (
            "AnalyzeMatch",
            json!({"match": {"board": {"squares": 10_001}}}),
            "LIMIT_EXCEEDED",
            "match.board.squares",
        ),
        (
            "AnalyzeMatch",
            ruled(json!({"enterOn": [6, 7]})),
            "INVALID_VALUE",
            "match.house_rules.enter_on[1]",
        ),
        (
            "AnalyzeMatch",
            ruled(json!({"missTurnSquares": [16]})),
            "INVALID_VALUE",
            "match.house_rules.miss_turn_squares[0]",
        ),
        (
            "AnalyzeMatch",
            ruled(json!({"thirdRepeat": 1})),
            "CONFLICTING_FIELDS",
            "match.house_rules.third_repeat",
        ),
        (
            "AnalyzeMatch",
            json!({"match": {"board": preset()}, "pieces": [{}, {}]}),
            "CONFLICTING_FIELDS",
            "pieces",
        ),
        (
            "AnalyzeMatch",
            json!({"match": {"board": preset()}, "pieces": [{"square": 100}]}),
            "INVALID_VALUE",
            "pieces[0].square",
        ),
        (
            "AnalyzeMatch",
            json!({"match": {"board": {"squares": 10_000, "jumps": jumps}}, "includeJumpEffects": true}),
            "LIMIT_EXCEEDED",
            "include_jump_effects",
        ),
        ("DesignBoard", json!({"match": {"board": preset()}}), "INVALID_VALUE", "target_rounds"),
        (
            "DesignBoard",
            json!({"match": {"board": preset()}, "targetRounds": 9, "ladders": 40}),
            "CONFLICTING_FIELDS",
            "ladders",
        ),
        (
            "DesignBoard",
            json!({"match": {"board": preset()}, "targetRounds": 9, "longGames": {"rounds": 9}}),
            "INVALID_VALUE",
            "long_games.probability",
        ),
        (
            "DesignBoard",
            json!({"match": {"board": preset(), "players": 2, "houseRules": {"capture": true}}, "targetRounds": 9}),
            "CONFLICTING_FIELDS",
            "match.house_rules.capture",
        ),
        (
            "DesignBoard",
            json!({"match": {"board": {"squares": 9, "jumps": [{"source": 1}]}, "rules": {"dice": {"sides": 1}}}, "targetRounds": 9}),
            "INVALID_VALUE",
            "match",
        ),
        (
            "RenderMatch",
            json!({"match": {"board": preset()}, "title": "a\u{7}"}),
            "INVALID_VALUE",
            "title",
        ),
        (
            "RenderMatch",
            json!({"match": ruled(json!({"enterOn": [6]}))["match"], "overlay": 1}),
            "CONFLICTING_FIELDS",
            "overlay",
        ),
        ("ReadBoard", json!({"content": "MywyMgo=", "form": "rtf"}), "INVALID_VALUE", "form"),
        ("ReadBoard", json!({"content": "MywyMgo=", "squares": 9}), "INVALID_VALUE", "content"),
    ] {
        let status = client.status_of(&format!("SnakesLadders/{method}"), &request).await;
        let violations = status.get_details_bad_request().unwrap().field_violations;
        assert_eq!((reason(&status).as_str(), violations[0].field.as_str()), (expected, field));
    }
}
