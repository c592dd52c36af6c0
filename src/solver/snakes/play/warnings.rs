//! What is legal on a board, but suspect.

use std::fmt;

use super::Piece;
use super::chain::Chain;
use super::rulebook::{Rulebook, TurnEnd};
use crate::solver::pace::Pace;
use crate::words::listed;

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
        let squares = listed(self.squares());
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

pub(super) async fn find(rulebook: &Rulebook<'_>, lone: &Chain, pace: &mut Pace) -> Vec<Warning> {
    let game = rulebook.game.game();
    let board = game.board();
    // With one play from every state that can be reached, a jump that can be taken has some uses.
    let uses = rulebook.jump_uses(&lone.landings(rulebook, |_| 1.0, pace).await);
    let mut unreachable = Vec::new();
    let mut onto_jumps = Vec::new();
    for (jump, uses) in board.jumps().iter().zip(uses) {
        if uses == 0.0 {
            unreachable.push(jump.source);
        }
        if !game.rules().chain_jumps && board.jump_from(jump.target).is_some() {
            onto_jumps.push(jump.source);
        }
    }
    let warnings = [
        Warning::Traps(lone.trap_squares()),
        Warning::UnreachableJumps(unreachable),
        Warning::JumpsOntoJumps(onto_jumps),
        Warning::FirstThrowWins(first_throw_wins(rulebook)),
    ];
    warnings.into_iter().filter(|warning| !warning.squares().is_empty()).collect()
}

/// The sources of the jumps that win on one throw from home, ascending.
fn first_throw_wins(rulebook: &Rulebook<'_>) -> Vec<u32> {
    let game = rulebook.game.game();
    let mut sources = Vec::new();
    for total in game.rules().dice.totals() {
        let mut piece = [Piece::on(game.board().start())];
        let mut roll = Some(total);
        let mut landed = 0;
        let end = rulebook.turn(&mut piece, 0, || roll.take(), |square| landed = square);
        if end == TurnEnd::Won && landed < game.board().squares() {
            sources.push(landed);
        }
    }
    sources.sort_unstable();
    sources.dedup();
    sources
}
