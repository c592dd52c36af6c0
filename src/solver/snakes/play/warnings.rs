//! What is legal on a board, but suspect.

use std::fmt;

use super::Piece;
use super::chain::Chain;
use super::rulebook::{Rulebook, TurnEnd};

/// Something suspect, with its squares in ascending order. A jump is named by its source.
/// Its `Display` is a sentence for people.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A piece can reach these squares, and never finish from them unless it is captured.
    Traps(Vec<u32>),
    /// No piece can take these jumps.
    UnreachableJumps(Vec<u32>),
    /// These jumps end on another's source, which is then not taken.
    JumpsOntoJumps(Vec<u32>),
    /// These jumps win the game on its first throw.
    FirstThrowWins(Vec<u32>),
}

impl Warning {
    /// The squares that it is about.
    pub fn squares(&self) -> &[u32] {
        let (Self::Traps(squares)
        | Self::UnreachableJumps(squares)
        | Self::JumpsOntoJumps(squares)
        | Self::FirstThrowWins(squares)) = self;
        squares
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let squares = crate::words::listed(self.squares());
        match self {
            Self::Traps(_) => write!(f, "A piece can never finish from {squares}."),
            Self::UnreachableJumps(_) => write!(f, "No piece can take the jump from {squares}."),
            Self::JumpsOntoJumps(_) => write!(
                f,
                "The jump from {squares} ends where another starts, and that one is then not taken."
            ),
            Self::FirstThrowWins(_) => {
                write!(f, "The jump from {squares} wins on the first throw.")
            }
        }
    }
}

pub(super) fn find(rulebook: &Rulebook<'_>, lone: &Chain) -> Vec<Warning> {
    let game = rulebook.game.game();
    let (board, rules) = (game.board(), game.rules());
    let uses = rulebook.jump_uses(&lone.landings(rulebook, |_| 1.0));
    let unreachable = board
        .jumps()
        .iter()
        .zip(uses)
        .filter(|&(_, uses)| uses == 0.0)
        .map(|(jump, _)| jump.source);
    let onto_jumps = board
        .jumps()
        .iter()
        .filter(|jump| !rules.chain_jumps && board.jump_from(jump.target).is_some());
    let winning_jump = |roll| {
        let (mut roll, mut landed) = (Some(roll), 0);
        let end = rulebook.turn(
            &mut [Piece::on(board.start())],
            0,
            || roll.take(),
            |square| landed = square,
        );
        Some(landed).filter(|&landed| end == TurnEnd::Won && landed < board.squares())
    };
    let mut first_throw: Vec<_> = rules.dice.totals().filter_map(winning_jump).collect();
    first_throw.sort_unstable();
    first_throw.dedup();
    let warnings = [
        Warning::Traps(lone.trap_squares()),
        Warning::UnreachableJumps(unreachable.collect()),
        Warning::JumpsOntoJumps(onto_jumps.map(|jump| jump.source).collect()),
        Warning::FirstThrowWins(first_throw),
    ];
    warnings.into_iter().filter(|warning| !warning.squares().is_empty()).collect()
}
