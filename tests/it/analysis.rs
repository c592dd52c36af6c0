//! `Analyze`, against exact rational arithmetic and against simulation.

use std::collections::BTreeMap;

use eggladder::solver::snakes::Note;
use eggladder::v1::*;
use num_rational::BigRational as Ratio;
use num_traits::{One, ToPrimitive, Zero};
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::model::{Model, games};
use crate::support::server::TestServer;
use crate::support::{msg, published, samples};

async fn analyze(server: &TestServer, request: AnalyzeRequest) -> AnalyzeResponse {
    server.snakes().analyze(request).await.unwrap().into_inner()
}

fn everything(model: &Model) -> AnalyzeRequest {
    let (board, rules) = (Some(model.board.clone()), Some(model.rules.clone()));
    AnalyzeRequest {
        board,
        rules,
        players: 3,
        include_squares: true,
        exact: model.board.squares <= 400,
    }
}

#[track_caller]
fn assert_close(got: Option<f64>, expected: f64, context: &dyn std::fmt::Debug) {
    assert!(
        got.is_some_and(|got| (got - expected).abs() <= 1e-10 * expected),
        "{got:?} is not {expected} in {context:?}"
    );
}

/// A throw: its chance, where it leads, and whether it ends the turn.
fn throws(model: &Model, from: i32) -> Vec<(Ratio, i32, bool)> {
    let all: u64 = model.ways.values().sum();
    let throw = |(&roll, &ways): (&i32, &u64)| {
        let to = model.play(from, roll).square();
        (
            Ratio::new(ways.into(), all.into()),
            to,
            roll != model.rules.roll_again_on || to == model.board.squares,
        )
    };
    model.ways.iter().map(throw).collect()
}

/// The expected visits to each of `states` from each, by Gauss-Jordan elimination on `[I - Q | I]`.
fn fundamental_matrix(model: &Model, states: &[i32]) -> Vec<Vec<Ratio>> {
    let size = states.len();
    let mut rows = vec![vec![Ratio::zero(); 2 * size]; size];
    for (i, row) in rows.iter_mut().enumerate() {
        (row[i], row[size + i]) = (Ratio::one(), Ratio::one());
        for (chance, to, _) in throws(model, states[i]) {
            if let Ok(j) = states.binary_search(&to) {
                row[j] -= chance;
            }
        }
    }
    for i in 0..size {
        let pivot: Vec<_> = rows[i].iter().map(|cell| cell / &rows[i][i]).collect();
        for row in &mut rows {
            let factor = row[i].clone();
            row.iter_mut().zip(&pivot).for_each(|(cell, above)| *cell -= &factor * above);
        }
        rows[i] = pivot;
    }
    rows.into_iter().map(|mut row| row.split_off(size)).collect()
}

/// The chance of finishing on each of the first turns, by moving the mass forwards throw by throw.
fn first_turns(model: &Model, turns: usize) -> Vec<f64> {
    let mut chances = vec![0.0];
    let mut waiting = BTreeMap::from([(model.board.start, 1.0)]);
    for _ in 1..turns {
        let mut throwing = std::mem::take(&mut waiting);
        while throwing.values().sum::<f64>() > 1e-15 {
            for (from, mass) in std::mem::take(&mut throwing) {
                for (chance, to, ends) in throws(model, from) {
                    *if ends { &mut waiting } else { &mut throwing }.entry(to).or_insert(0.0) +=
                        mass * chance.to_f64().unwrap();
                }
            }
        }
        chances.push(waiting.remove(&model.board.squares).unwrap_or(0.0));
    }
    chances
}

#[tokio::test]
async fn random_games_match_exact_arithmetic() {
    let server = TestServer::start().await;
    let mut kinds = [0, 0];
    for model in samples(300, games(18, 9)).filter(|model| model.board.start != model.board.squares)
    {
        let got = analyze(&server, everything(&model)).await;
        let end = model.board.squares;
        let reachable: Vec<_> = model
            .distances_from(model.board.start)
            .into_keys()
            .filter(|&square| square != end)
            .collect();
        let (states, traps): (Vec<_>, Vec<_>) =
            reachable.iter().partition(|&&square| model.distances_from(square).contains_key(&end));
        assert_eq!(got.trap_squares, traps, "{model:?}");
        assert!(got.squares.iter().map(SquareAnalysis::square).eq(reachable));
        kinds[usize::from(traps.is_empty())] += 1;
        for (got, expected) in got.turn_probabilities.iter().zip(first_turns(&model, 8)) {
            assert!((got - expected).abs() < 1e-12, "{model:?}");
        }
        let finishing = got.turn_probabilities.iter().sum::<f64>() + got.tail_probability();
        assert!((finishing - got.finish_probability()).abs() < 1e-10, "{model:?}");
        let someone_wins = 1.0 - (1.0 - finishing).powi(3);
        if got.notes.contains(&Note::NoSeats.to_string()) {
            assert!(got.seat_win_probabilities.is_empty() && got.tail_probability() > 1e-12);
        } else {
            assert_eq!(got.seat_win_probabilities.len(), 3, "{model:?}");
            let seats: f64 = got.seat_win_probabilities.iter().sum();
            assert!((seats - someone_wins).abs() < 1e-9, "{model:?}");
        }
        let Ok(start) = states.binary_search(&model.board.start) else {
            assert_eq!(
                (got.finish_probability, got.median_turns, got.mode_turns),
                (Some(0.0), None, None)
            );
            continue;
        };

        // The expected sum, from each state, of a reward for each throw.
        let visits = fundamental_matrix(&model, &states);
        let expect = |reward: &dyn Fn(i32, bool) -> Ratio| -> Vec<Ratio> {
            let at = |&from| {
                throws(&model, from)
                    .into_iter()
                    .map(|(chance, to, ends)| chance * reward(to, ends))
                    .sum()
            };
            let rewards: Vec<Ratio> = states.iter().map(at).collect();
            visits.iter().map(|row| row.iter().zip(&rewards).map(|(a, b)| a * b).sum()).collect()
        };
        let count = |holds: bool| Ratio::from_integer(u8::from(holds).into());
        let close = |got, exact: &Ratio| assert_close(got, exact.to_f64().unwrap(), &model);
        close(got.finish_probability, &expect(&|to, _| count(to == end))[start]);
        if !traps.is_empty() {
            assert_eq!(
                (got.expected_throws, got.expected_turns, got.turns_std_dev),
                (None, None, None)
            );
            assert!(
                got.exact_expected_throws.is_empty()
                    && got.squares.iter().all(|at| at.expected_visits.is_none())
            );
            continue;
        }
        let (left, turns) = (expect(&|_, _| count(true)), expect(&|_, ends| count(ends)));
        assert_eq!(
            got.exact_expected_throws,
            format!("{}/{}", left[start].numer(), left[start].denom()),
            "{model:?}"
        );
        close(got.expected_throws, &left[start]);
        close(got.expected_turns, &turns[start]);
        let turns_at = |square| {
            states.binary_search(&square).map_or(Ratio::zero(), |state| turns[state].clone())
        };
        let squared =
            expect(&|to, ends| count(ends) * (Ratio::one() + turns_at(to) + turns_at(to)));
        close(
            got.turns_std_dev.map(|deviation| deviation.powi(2)),
            &(&squared[start] - &turns[start] * &turns[start]),
        );
        for (state, figures) in got.squares.iter().enumerate() {
            close(figures.expected_throws_left, &left[state]);
            close(figures.expected_visits, &visits[start][state]);
        }
    }
    assert!(kinds.iter().all(|&count| count > 30), "too few of one kind: {kinds:?}");
}

#[tokio::test]
async fn large_games_satisfy_their_own_equations() {
    let server = TestServer::start().await;
    let mut checked = 0;
    for model in samples(30, games(900, 250)) {
        let got = analyze(&server, everything(&model)).await;
        let Some(expected) = got.expected_throws.filter(|&throws| throws > 0.0) else { continue };
        let left: BTreeMap<_, _> =
            got.squares.iter().map(|at| (at.square(), at.expected_throws_left())).collect();
        for (&square, &value) in &left {
            let onward = throws(&model, square)
                .into_iter()
                .map(|(chance, to, _)| chance.to_f64().unwrap() * left.get(&to).unwrap_or(&0.0));
            assert_close(Some(value), 1.0 + onward.sum::<f64>(), &model);
        }
        assert_close(
            Some(got.squares.iter().map(SquareAnalysis::expected_visits).sum()),
            expected,
            &model,
        );
        if model.board.squares <= 400 {
            assert_close(
                got.exact_expected_throws.parse::<Ratio>().unwrap().to_f64(),
                expected,
                &model,
            );
        }
        checked += 1;
    }
    assert!(checked >= 10);
}

/// So many snakes are solved by a series, and so long a list of turns ends with one.
#[tokio::test]
async fn a_crowded_board_matches_a_plain_walk() {
    let server = TestServer::start().await;
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut jump = |source| Jump { source, target: (random.next_u32() % 5_000) as i32 };
    let jumps = (3..5_000).step_by(3).map(&mut jump).collect();
    let model = Model::new(Board { squares: 5_000, jumps, ..Board::default() }, Rules::default());
    let got = analyze(&server, everything(&model)).await;

    let moves: Vec<_> = (0..5_000)
        .map(|from| [1, 2, 3, 4, 5, 6].map(|roll| model.play(from, roll).square() as usize))
        .collect();
    let mut mass = vec![0.0; 5_001];
    mass[0] = 1.0;
    for &chance in &got.turn_probabilities[..1_500] {
        assert!((chance - mass[5_000]).abs() <= 1e-9 * chance);
        for (targets, mass_before) in
            moves.iter().zip(std::mem::replace(&mut mass, vec![0.0; 5_001]))
        {
            targets.iter().for_each(|&to| mass[to] += mass_before / 6.0);
        }
    }
    let turns = (0..).map(f64::from).zip(&got.turn_probabilities);
    let visits = got.squares.iter().map(SquareAnalysis::expected_visits);
    for mean in [turns.map(|(turn, chance)| turn * chance).sum::<f64>(), visits.sum()] {
        assert!((mean / got.expected_throws() - 1.0).abs() < 1e-9, "{mean}");
    }
}

#[tokio::test]
async fn random_games_match_a_simulation() {
    const MATCHES: usize = 4_000;
    const CUT_OFF: usize = 400;
    let server = TestServer::start().await;
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut checked = 0;
    for model in samples(50, games(40, 8)) {
        let got = analyze(&server, everything(&model)).await;
        if !(2..CUT_OFF).contains(&got.turn_probabilities.len()) {
            continue;
        }
        let rolls: Vec<i32> =
            model.ways.iter().flat_map(|(&roll, &ways)| vec![roll; ways as usize]).collect();
        let mut play = || {
            let (mut at, mut turn) = (model.board.start, 1);
            while turn < CUT_OFF && !got.trap_squares.contains(&at) {
                let roll = rolls[random.next_u32() as usize % rolls.len()];
                at = model.play(at, roll).square();
                if at == model.board.squares {
                    return turn;
                }
                turn += usize::from(roll != model.rules.roll_again_on);
            }
            usize::MAX
        };
        let matches: Vec<[usize; 3]> = (0..MATCHES).map(|_| [play(), play(), play()]).collect();
        let share = |holds: &dyn Fn(&[usize; 3]) -> bool| {
            matches.iter().filter(|turns| holds(turns)).count() as f64 / MATCHES as f64
        };
        // Five standard errors.
        let noise = 2.5 / (MATCHES as f64).sqrt();
        let mut so_far = 0.0;
        for (turn, chance) in got.turn_probabilities.iter().enumerate() {
            so_far += chance;
            assert!((share(&|turns| turns[0] <= turn) - so_far).abs() < noise, "{model:?}");
        }
        for (seat, chance) in got.seat_win_probabilities.iter().enumerate() {
            let wins = |turns: &[usize; 3]| {
                turns[seat] != usize::MAX && (0..3).min_by_key(|&other| turns[other]) == Some(seat)
            };
            assert!((share(&wins) - chance).abs() < noise, "{model:?}");
        }
        checked += got.seat_win_probabilities.len() / 3;
    }
    assert!(checked >= 15, "{checked}");
}

#[tokio::test]
async fn published_answers_hold() {
    let server = TestServer::start().await;
    let mut checked = 0;
    for case in published("boards") {
        let got =
            analyze(&server, msg!("board": case["board"], "rules": case["rules"], "exact": true))
                .await;
        for (figure, value) in case["published"].as_object().unwrap() {
            let ours = match figure.as_str() {
                "exact_expected_throws" => got.exact_expected_throws.clone(),
                "expected_throws" => format!(
                    "{:.*}",
                    value.as_str().unwrap().split_once('.').unwrap().1.len(),
                    got.expected_throws()
                ),
                "median_turns" => got.median_turns().to_string(),
                "mode_turns" => got.mode_turns().to_string(),
                _ => continue,
            };
            assert_eq!(ours, value.to_string().trim_matches('"'), "{figure} of {}", case["source"]);
            checked += 1;
        }
    }
    assert_eq!(checked, 7);
    let two_dice = analyze(
        &server,
        msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "rules": {"dice": {"count": 2}}),
    )
    .await;
    assert_eq!(
        (format!("{:.6}", two_dice.finish_probability()), two_dice.trap_squares),
        ("0.639067".into(), vec![99])
    );
}

/// Only a six goes on; anything else is a snake to 0.
fn sixes_only(squares: i32) -> Model {
    let jumps = (1..squares)
        .filter(|square| square % 6 != 0)
        .map(|source| Jump { source, target: 0 })
        .collect();
    Model::new(Board { squares, jumps, ..Board::default() }, Rules::default())
}

#[tokio::test]
async fn astronomically_long_games_stay_accurate() {
    let server = TestServer::start().await;
    let got = analyze(&server, everything(&sixes_only(240))).await;
    assert_close(got.expected_throws, 1.604099344661248e31, &"240 squares");
    assert_close(got.turns_std_dev, 1.604099344661248e31, &"240 squares");
    assert_eq!(
        (got.turn_probabilities.len(), got.median_turns, got.finish_probability),
        (100_001, None, Some(1.0))
    );
    assert_close(got.seat_win_probabilities.first().copied(), 1.0 / 3.0, &"240 squares");
    assert_eq!(got.mode_turns, Some(40));

    // With squares to spare, the chances rise to a plateau whose top no double can place.
    let mut roomy = sixes_only(240);
    roomy.board.squares += 30;
    assert_eq!(analyze(&server, everything(&roomy)).await.mode_turns, None);

    // The variance is past a double's range here, but the deviation is not.
    let got = analyze(&server, everything(&sixes_only(1_800))).await;
    assert_close(got.turns_std_dev, 1.2 * 6f64.powi(300), &"1,800 squares");

    let got = analyze(&server, everything(&sixes_only(2_400))).await;
    assert_eq!(
        (got.expected_throws, got.finish_probability, got.trap_squares.len()),
        (None, Some(1.0), 0)
    );
    assert!(got.notes[0].contains("double"), "{:?}", got.notes);
}

#[tokio::test]
async fn edge_cases_have_exact_answers() {
    let server = TestServer::start().await;
    let won =
        analyze(&server, msg!("board": {"squares": 5, "start": 5}, "players": 2, "exact": true))
            .await;
    let expected = msg!(
        "finishProbability": 1, "expectedThrows": 0, "expectedTurns": 0, "turnsStdDev": 0, "turnProbabilities": [1],
        "tailProbability": 0, "medianTurns": 0, "modeTurns": 0, "seatWinProbabilities": [1, 0], "exactExpectedThrows": "0/1"
    );
    assert_eq!(won, expected);
    // Turns 1 and 2 are equally likely, so both figures take the earlier.
    let tie = analyze(&server, msg!("board": {"squares": 2}, "rules": {"dice": {"sides": 2}, "overshoot": "OVERSHOOT_WIN"})).await;
    assert_eq!(
        (tie.turn_probabilities, tie.median_turns, tie.mode_turns),
        (vec![0.0, 0.5, 0.5], Some(1), Some(1))
    );
    // One game in 6^20 takes a second throw.
    let sure = analyze(&server, msg!("board": {"squares": 21}, "rules": {"dice": {"count": 20}, "overshoot": "OVERSHOOT_WIN"})).await;
    assert_close(sure.turns_std_dev, 6f64.powi(-10), &"20 dice");
    let loaded = analyze(&server, msg!("board": {"squares": 9}, "rules": {"dice": {"count": 60, "faces": [1, 1, 1, 1, 2]}, "overshoot": "OVERSHOOT_WIN"}, "exact": true)).await;
    assert!(
        loaded.exact_expected_throws.is_empty() && loaded.notes[0].contains("exact"),
        "{loaded:?}"
    );
}

#[test]
fn the_library_gives_no_answer_for_a_board_too_large_for_memory() {
    use eggladder::solver::snakes::{AnalysisOptions, Board, Game, Jump, Rules};
    let snakes: Vec<_> =
        (1..200_000).map(|at| Jump { source: 20 * at, target: 20 * at - 15 }).collect();
    for (squares, jumps) in [(2_000_000_000, &[][..]), (4_000_000, &snakes)] {
        let game = Game::new(Board::new(squares, jumps).unwrap(), Rules::default()).unwrap();
        assert_eq!(game.expected_throws(), None);
        assert_eq!(game.analyze(AnalysisOptions::default()).notes, [Note::TooLarge]);
    }
}
