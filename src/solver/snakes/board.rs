//! A board that is known to be valid.

use super::jumps::Jumps;
use crate::words::JumpCounts;

/// The board of Althoen, King and Schilling, "How Long Is a Game of Snakes and Ladders?" (1993).
#[rustfmt::skip]
const CHUTES_AND_LADDERS: [(u32, u32); 19] = [
    (1, 38), (4, 14), (9, 31), (16, 6), (21, 42), (28, 84), (36, 44), (47, 26), (49, 11), (51, 67),
    (56, 53), (62, 19), (64, 60), (71, 91), (80, 100), (87, 24), (93, 73), (95, 75), (98, 78),
];

/// A ladder or a snake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Jump {
    /// A piece that lands here is moved.
    pub source: u32,
    /// Where it is moved to.
    pub target: u32,
}

/// Why a board is not valid. Jumps are named by their index in the list given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The number of squares is not from 1 to [`Board::MAX_SQUARES`].
    #[error("a board has 1 to {} squares", Board::MAX_SQUARES)]
    Squares,
    /// The start is past the final square.
    #[error("the start is past the final square")]
    Start,
    /// This jump does not start between square 1 and the last square but one.
    #[error("jump {0} does not start between square 1 and the last square but one")]
    Source(usize),
    /// This jump ends past the final square.
    #[error("jump {0} ends past the final square")]
    Target(usize),
    /// These two jumps, the earlier first, give one source different targets.
    #[error("jumps {0} and {1} give one source different targets")]
    Conflict(usize, usize),
}

/// Squares, jumps and a start. Its memory follows the number of jumps, not of squares.
#[derive(Clone, Debug)]
pub struct Board {
    squares: u32,
    start: u32,
    pub(super) jumps: Jumps,
}

impl Board {
    /// The most squares that a board can have: 2^31 - 1.
    pub const MAX_SQUARES: u32 = i32::MAX as u32;

    /// A board that ends on square `squares`, with the piece off the board on 0.
    ///
    /// Jumps come in any order. A repeated jump counts once, and one to its own square is none.
    pub fn new(squares: u32, jumps: &[Jump]) -> Result<Self, BoardError> {
        if !(1..=Self::MAX_SQUARES).contains(&squares) {
            return Err(BoardError::Squares);
        }
        for (index, jump) in jumps.iter().enumerate() {
            if !(1..squares).contains(&jump.source) {
                return Err(BoardError::Source(index));
            }
            if jump.target > squares {
                return Err(BoardError::Target(index));
            }
        }
        Ok(Self { squares, start: 0, jumps: Jumps::new(squares, jumps)? })
    }

    /// The 100-square Chutes and Ladders board studied by Althoen, King and Schilling (1993).
    pub fn chutes_and_ladders() -> Self {
        let jumps = CHUTES_AND_LADDERS.map(|(source, target)| Jump { source, target });
        Self::new(100, &jumps).expect("the published board is valid")
    }

    /// The same board with the piece on `start`. A jump from there is taken only on a later landing.
    pub fn starting_on(self, start: u32) -> Result<Self, BoardError> {
        if start > self.squares { Err(BoardError::Start) } else { Ok(Self { start, ..self }) }
    }

    /// The final square.
    pub fn squares(&self) -> u32 {
        self.squares
    }

    /// Where the piece begins.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// The distinct jumps, by ascending source.
    pub fn jumps(&self) -> &[Jump] {
        self.jumps.list()
    }

    /// Where the jump from `square` leads, if it has one.
    pub fn jump_from(&self, square: u32) -> Option<u32> {
        self.jumps.target_from(square)
    }
}

impl From<&Board> for JumpCounts {
    fn from(board: &Board) -> Self {
        let ladders = board.jumps().iter().filter(|jump| jump.target > jump.source).count();
        Self { ladders, snakes: board.jumps().len() - ladders }
    }
}
