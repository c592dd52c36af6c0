//! Snakes and ladders: the shortest game, and how real games go.
//!
//! ```
//! use eggladder::solver::snakes::{Board, Game, Rules};
//!
//! let game = Game::new(Board::chutes_and_ladders(), Rules::default())?;
//! assert_eq!(game.shortest(usize::MAX).unwrap().throws, 7);
//! assert!((game.expected_throws().unwrap() - 39.2251).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod bits;
mod board;
mod chance;
mod design;
mod dice;
mod game;
mod jumps;
pub(crate) mod layout;
pub(crate) mod levels;
pub(crate) mod play;
mod shortest;
mod tail;
mod turn;

pub use analysis::{Analysis, AnalysisOptions, Note, SquareAnalysis};
pub use board::{Board, BoardError, Jump};
pub use design::{Brief, Design, DesignError, Designer};
pub use dice::{Dice, DiceError};
pub use game::{Game, Move, Overshoot, Rules, RulesError};
pub use play::{
    HouseRules, JumpEffect, Match, MatchAnalysis, MatchError, MatchNote, MatchOptions, Method,
    Piece, ThirdRepeat, Warning,
};
pub use shortest::ShortestGame;
