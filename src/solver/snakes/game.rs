//! A board with its rules, and the one definition of a move.

use super::jumps::Jumps;
use super::{Board, Dice};

/// What a throw past the final square does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overshoot {
    /// It is wasted: the piece stays, and takes no jump.
    #[default]
    Stay,
    /// The piece counts back from the final square, no further than 0, and takes a jump found there.
    Bounce,
    /// It wins.
    Win,
}

/// How a game is played. Start from [`Rules::default`] and set fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// What is thrown.
    pub dice: Dice,
    /// What a throw past the final square does.
    pub overshoot: Overshoot,
    /// Whether a jump that ends on another's source takes that one too.
    pub chain_jumps: bool,
    /// A throw of this total that does not win is followed by another in the same turn.
    pub roll_again_on: Option<u32>,
}

/// Why rules cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// Chained jumps go round these squares for ever.
    #[error("chained jumps go round the squares {0:?} for ever")]
    Cycle(Vec<u32>),
    /// The dice never show the total that earns another throw.
    #[error("the dice never show the total that earns another throw")]
    NeverRollsAgain,
    /// The dice always show that total, so a turn might never end.
    #[error("the dice always show the total that earns another throw")]
    AlwaysRollsAgain,
}

/// One throw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The total rolled.
    pub roll: u32,
    /// The square landed on, after any bounce.
    pub landed: u32,
    /// The square after any jump.
    pub square: u32,
}

/// A board and rules that fit it.
#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    rules: Rules,
    /// With `chain_jumps`, the board's jumps led to the ends of their chains.
    chained: Option<Jumps>,
}

impl Game {
    /// Checks the rules against the board, in time about linear in its jumps.
    pub fn new(board: Board, rules: Rules) -> Result<Self, RulesError> {
        if let Some(again) = rules.roll_again_on {
            if !rules.dice.totals().any(|total| total == again) {
                return Err(RulesError::NeverRollsAgain);
            }
            if rules.dice.totals().all(|total| total == again) {
                return Err(RulesError::AlwaysRollsAgain);
            }
        }
        let mut chained = None;
        if rules.chain_jumps {
            chained = Some(board.jumps.chained().map_err(RulesError::Cycle)?);
        }
        Ok(Self { board, rules, chained })
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The jumps as a throw takes them.
    pub(super) fn jumps(&self) -> &Jumps {
        self.chained.as_ref().unwrap_or(&self.board.jumps)
    }

    /// Where `roll` from `from` lands, before any jump, or `None` if the throw is wasted.
    pub(super) fn land(&self, from: u32, roll: u32) -> Option<u32> {
        let end = self.board.squares();
        match ((from + roll).saturating_sub(end), self.rules.overshoot) {
            (0, _) => Some(from + roll),
            (_, Overshoot::Stay) => None,
            (excess, Overshoot::Bounce) => Some(end.saturating_sub(excess)),
            (_, Overshoot::Win) => Some(end),
        }
    }

    /// Where a piece that lands on `landed` comes to rest.
    pub(super) fn settle(&self, landed: u32) -> u32 {
        self.jumps().target_from(landed).unwrap_or(landed)
    }
}
