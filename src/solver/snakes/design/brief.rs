//! What a design is asked, and what it answers.

use crate::solver::snakes::Board;

/// What a board is to be like. Start from [`Brief::new`] and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brief {
    /// How many ladders to add.
    pub ladders: u32,
    /// How many snakes to add.
    pub snakes: u32,
    /// The wanted mean number of rounds.
    pub target_rounds: f64,
    /// At most this share of games may last more than so many rounds, up to 100,000.
    pub long_games: Option<(u32, f64)>,
    /// The fewest squares that an added jump spans.
    pub min_length: u32,
    /// The most.
    pub max_length: u32,
    /// The same seed gives the same boards.
    pub seed: u64,
}

impl Brief {
    /// A brief with jumps of any length, and no limit on long games.
    pub fn new(ladders: u32, snakes: u32, target_rounds: f64) -> Self {
        Self {
            ladders,
            snakes,
            target_rounds,
            long_games: None,
            min_length: 1,
            max_length: u32::MAX,
            seed: 0,
        }
    }

    pub(super) fn check(&self) -> Result<(), DesignError> {
        if !(1.0..=10_000.0).contains(&self.target_rounds) {
            return Err(DesignError::Target);
        }
        match self.long_games {
            Some((0 | 100_001.., _)) => Err(DesignError::LongRounds),
            Some((_, chance)) if !(chance > 0.0 && chance <= 1.0) => Err(DesignError::LongChance),
            _ => Ok(()),
        }
    }
}

/// Why no board can be designed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DesignError {
    /// The target is not from 1 to 10,000 rounds.
    #[error("the target must be from 1 to 10,000 rounds")]
    Target,
    /// A long game is not 1 to 100,000 rounds.
    #[error("a long game must be 1 to 100,000 rounds")]
    LongRounds,
    /// The chance of a long game is not above 0 and at most 1.
    #[error("the chance of a long game must be above 0 and at most 1")]
    LongChance,
    /// Several players capture each other.
    #[error("captures make each board too slow to judge")]
    Captures,
    /// The jumps do not fit.
    #[error("there is no room for so many jumps of those lengths")]
    NoRoom,
}

/// A designed board, and its figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Design {
    /// With the kept jumps and the added ones. It has no traps.
    pub board: Board,
    /// The mean number of rounds.
    pub expected_rounds: f64,
    /// The chance of a long game, if the brief limits it.
    pub long_game_probability: Option<f64>,
    /// Whether the mean is within 0.5% of the target, and long games are rare enough.
    pub is_met: bool,
}
