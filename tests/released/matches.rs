//! The matches and the designs of `eggladder::solver::snakes`.

use std::error::Error;
use std::fmt::Display;

use eggladder::solver::snakes::{
    Board, Brief, Design, DesignError, Designer, Game, HouseRules, Jump, JumpEffect, Match,
    MatchAnalysis, MatchError, MatchNote, MatchOptions, Method, Piece, ThirdRepeat, Warning,
};

use crate::{have_fields, have_traits};

#[test]
fn matches() {
    have_traits!([Clone] Match);
    have_traits!([Clone + Default + Eq] HouseRules);
    have_traits!([Copy + Default + Eq] MatchOptions, Piece);
    have_traits!([Copy + PartialEq] Method, JumpEffect);
    have_traits!([Clone + PartialEq] MatchAnalysis);
    have_traits!([Copy + Eq] ThirdRepeat);
    have_traits!([Copy + Eq + Display] MatchNote);
    have_traits!([Clone + Eq + Display] Warning);
    have_traits!([Copy + Eq + Error] MatchError);
    have_fields! {
        HouseRules { enter_on: Vec<u32>, third_repeat: Option<ThirdRepeat>, miss_turn_squares: Vec<u32>, capture: bool }
        Piece { square: u32, misses_turn: bool }
        MatchOptions { distribution: bool, jump_effects: bool, seed: u64 }
        MatchAnalysis { win_probabilities: Vec<f64>, nobody_wins_probability: Option<f64>, expected_rounds: Option<f64> }
        MatchAnalysis { median_rounds: Option<u32>, p90_rounds: Option<u32>, p99_rounds: Option<u32> }
        MatchAnalysis { round_probabilities: Vec<f64>, tail_probability: Option<f64>, jump_effects: Vec<JumpEffect> }
        MatchAnalysis { method: Method, warnings: Vec<Warning>, notes: Vec<MatchNote> }
        JumpEffect { jump: Jump, expected_uses: Option<f64>, rounds_without: Option<f64>, standard_error: Option<f64> }
    }

    let _: fn(Game, HouseRules, u32) -> Result<Match, MatchError> = Match::new;
    let _: fn(Match, Vec<Piece>) -> Result<Match, MatchError> = Match::from_position;
    let _: fn(&Match) -> &Game = Match::game;
    let _: fn(&Match) -> &HouseRules = Match::house_rules;
    let _: fn(&Match) -> &[Piece] = Match::pieces;
    let _: fn(&Match, MatchOptions) -> MatchAnalysis = Match::analyze;
    let _: fn(u32) -> Piece = Piece::on;
    let _: fn(&Warning) -> &[u32] = Warning::squares;
    assert_eq!([Match::MAX_PLAYERS, Match::MAX_SQUARES], [16u32, 100_000]);

    let _ = |method| -> Option<(u64, f64, Option<f64>)> {
        let Method::Simulated { games, win_standard_error, rounds_standard_error, .. } = method
        else {
            return None;
        };
        Some((games, win_standard_error, rounds_standard_error))
    };
    let _ = (Method::Exact, ThirdRepeat::Void, ThirdRepeat::UndoTurn, ThirdRepeat::GoHome);
    let _ = [MatchNote::MayNotEnd, MatchNote::GivenUp, MatchNote::TooLong, MatchNote::ListCut];
    let _ = [MatchNote::FewGames, MatchNote::MissingEffects];
    let _ =
        [MatchError::Squares, MatchError::Players, MatchError::ThirdRepeat, MatchError::PieceCount];
    let _: [fn(usize) -> MatchError; 3] =
        [MatchError::EnterOn, MatchError::MissTurnSquare, MatchError::Piece];
    let _: [fn(Vec<u32>) -> Warning; 4] = [
        Warning::Traps,
        Warning::UnreachableJumps,
        Warning::JumpsOntoJumps,
        Warning::FirstThrowWins,
    ];
}

#[test]
fn designs() {
    have_traits!([Copy + PartialEq] Brief);
    have_traits!([Clone] Design);
    have_traits!([Copy + Eq + Error] DesignError);
    have_fields! {
        Brief { ladders: u32, snakes: u32, target_rounds: f64, long_games: Option<(u32, f64)>, min_length: u32, max_length: u32, seed: u64 }
        Design { board: Board, expected_rounds: f64, long_game_probability: Option<f64>, is_met: bool }
    }
    let _ = |designer: Designer| -> Box<dyn Iterator<Item = Design> + Send + Sync> {
        Box::new(designer)
    };
    let _: fn(u32, u32, f64) -> Brief = Brief::new;
    let _: fn(Match, Brief) -> Result<Designer, DesignError> = Designer::new;
    let _ = [DesignError::Target, DesignError::LongRounds, DesignError::LongChance];
    let _ = [DesignError::Captures, DesignError::NoRoom];
}
