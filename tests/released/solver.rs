//! `eggladder::solver`.

use std::error::Error;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use crate::have_traits;

#[test]
fn eggs() {
    use eggladder::solver::eggs::{
        Costs, Decision, FirstDrop, HistoryError, MinDrops, Observation, Outcome, Search, State,
        Strategy, max_floors, min_drops, min_drops_by_table, min_eggs, next_drop, strategy,
    };
    have_traits!([Clone + Eq] MinDrops, FirstDrop, Search, Strategy);
    have_traits!([Copy + Eq] Observation, Outcome, State, Decision);
    have_traits!([Copy + Eq + Default] Costs);
    have_traits!([Copy + Eq + Error] HistoryError);

    let _: fn(NonZeroU32, u64) -> MinDrops = min_drops;
    let _: fn(NonZeroU32, u16) -> MinDrops = min_drops_by_table;
    let _: fn(u32, u64) -> Option<u64> = max_floors;
    let _: fn(u64, u64) -> Option<u32> = min_eggs;
    let _: fn(NonZeroU32, u64, Costs, &[Observation]) -> Result<Search, HistoryError> = next_drop;
    let _: fn(NonZeroU32, u32, Costs) -> Strategy = strategy;

    let _: fn(MinDrops) -> (u64, Option<FirstDrop>) = |m| (m.drops, m.first);
    let _: fn(FirstDrop) -> (u64, RangeInclusive<u64>) = |f| (f.floor, f.range);
    let _: fn(Search) -> (State, RangeInclusive<u64>) = |s| (s.state, s.critical_floor);
    let _: fn(Search) -> (u32, u128) = |s| (s.eggs_left, s.worst_case_cost);
    let _: fn(Strategy) -> (Option<u32>, u64) = |s| (s.first_drop, s.worst_case_cost);
    let _: fn(Strategy) -> Vec<Decision> = |s| s.decisions;
    let _: fn(Decision) -> [Option<u32>; 2] = |d| [d.if_broken, d.if_survived];
    let _: fn(NonZeroU32) -> Costs = |cost| Costs { survived: cost, broken: cost };
    let _: fn(u64, Outcome) -> Observation = |floor, outcome| Observation { floor, outcome };
    let _ = |(Outcome::Survived | Outcome::Broken | Outcome::Skipped): Outcome| {};
    let _ = |state| match state {
        State::Searching(floor) => floor,
        State::Found | State::OutOfEggs | State::OnlySkippedLeft => 0u64,
    };
    let _ = [
        HistoryError::NoSuchFloor(0usize),
        HistoryError::TooManyBreaks(0usize),
        HistoryError::Contradiction { survived: 0usize, broken: 0usize },
    ];
    assert_eq!(max_floors(2, 14), Some(105));
}

#[test]
fn snakes() {
    use eggladder::solver::snakes::{
        Analysis, AnalysisOptions, Board, BoardError, Dice, DiceError, Game, Jump, Move, Note,
        Overshoot, Rules, RulesError, ShortestGame, SquareAnalysis,
    };
    have_traits!([Clone] Board, Game);
    have_traits!([Clone + Eq] ShortestGame);
    have_traits!([Clone + Eq + Default] Dice, Rules);
    have_traits!([Copy + Eq + Default] Overshoot, Move, AnalysisOptions);
    have_traits!([Copy + Ord + Default] Jump);
    have_traits!([Clone + PartialEq + Default] Analysis);
    have_traits!([Copy + PartialEq] SquareAnalysis);
    have_traits!([Copy + Eq + std::fmt::Display] Note);
    have_traits!([Copy + Eq + Error] BoardError, DiceError);
    have_traits!([Clone + Eq + Error] RulesError);

    let _: fn(u32, &[Jump]) -> Result<Board, BoardError> = Board::new;
    let _: fn() -> Board = Board::chutes_and_ladders;
    let _: fn(Board, u32) -> Result<Board, BoardError> = Board::starting_on;
    let _: [fn(&Board) -> u32; 2] = [Board::squares, Board::start];
    let _: fn(&Board) -> &[Jump] = Board::jumps;
    let _: fn(&Board, u32) -> Option<u32> = Board::jump_from;
    let _: fn(u32, u32) -> Result<Dice, DiceError> = Dice::new;
    let _: fn(u32, Vec<u32>) -> Result<Dice, DiceError> = Dice::with_faces;
    let _: fn(&Dice) -> u32 = Dice::largest;
    let _: fn(&Dice) -> Box<dyn Iterator<Item = u32> + Send> = |dice| Box::new(dice.totals());
    let _: fn(Board, Rules) -> Result<Game, RulesError> = Game::new;
    let _: fn(&Game) -> &Board = Game::board;
    let _: fn(&Game) -> &Rules = Game::rules;
    let _: fn(&Game, usize) -> Option<ShortestGame> = Game::shortest;
    let _: fn(&Game) -> Option<f64> = Game::expected_throws;
    let _: fn(&Game, AnalysisOptions) -> Analysis = Game::analyze;

    let _: fn(u32, u32) -> Jump = |source, target| Jump { source, target };
    let _: fn(Rules) -> (Dice, Overshoot) = |r| (r.dice, r.overshoot);
    let _: fn(Rules) -> (bool, Option<u32>) = |r| (r.chain_jumps, r.roll_again_on);
    let _: fn(Move) -> [u32; 3] = |m| [m.roll, m.landed, m.square];
    let _: fn(ShortestGame) -> (u32, Vec<Move>) = |s| (s.throws, s.moves);
    let _: fn(AnalysisOptions) -> (u8, bool, bool) = |o| (o.players, o.squares, o.exact);
    let _: fn(SquareAnalysis) -> (u32, [Option<f64>; 2]) =
        |s| (s.square, [s.expected_throws_left, s.expected_visits]);
    let a = Analysis::default();
    let _: [Option<f64>; 3] = [a.expected_throws, a.expected_turns, a.turns_std_dev];
    let _: [Option<f64>; 2] = [a.finish_probability, a.tail_probability];
    let _: [Option<u32>; 2] = [a.median_turns, a.mode_turns];
    let _: [Vec<f64>; 2] = [a.turn_probabilities, a.seat_win_probabilities];
    let _: (Vec<u32>, Vec<SquareAnalysis>) = (a.trap_squares, a.squares);
    let _: (Option<String>, Vec<Note>) = (a.exact_expected_throws, a.notes);

    let _ = [Overshoot::Stay, Overshoot::Bounce, Overshoot::Win];
    let _ = [BoardError::Squares, BoardError::Start, BoardError::Conflict(0usize, 0usize)];
    let _ = [BoardError::Source(0usize), BoardError::Target(0usize)];
    let _ = [DiceError::Empty, DiceError::BlankFace(0usize), DiceError::TooLarge(0u64)];
    let _ = [RulesError::NeverRollsAgain, RulesError::AlwaysRollsAgain];
    let _ = RulesError::Cycle(vec![0u32]);
    let _ = [Note::Traps, Note::Overflow, Note::RareSquares, Note::NoStdDev, Note::CutAt(0u32)];
    let _ = [Note::NoMedian, Note::NoMode, Note::NoSeats, Note::NoExact];
    assert_eq!([Board::MAX_SQUARES, Dice::MAX_THROW], [2_147_483_647u32, 120]);
}
