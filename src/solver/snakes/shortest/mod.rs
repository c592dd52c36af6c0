//! The shortest game, by the method that suits the board.
//!
//! With one die of 1 to `sides`, three fast methods share the simpler rules of a [`Track`]. Other dice
//! need every square, and [`Levels`] plays those by the game's own rules.

mod dense;
mod hops;
mod small;
mod sparse;
#[cfg(test)]
mod tests;
mod track;

use self::track::Track;
use super::jumps::Index;
use super::levels::Levels;
use super::{Game, Move};
use crate::solver::MemoryLimitError;
use crate::solver::pace::{Demand, Pace, finish};

/// The fewest throws that win.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShortestGame {
    /// How many.
    pub throws: u32,
    /// The moves of one such game, or as many of its first moves as were asked for.
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug)]
enum Method<'a> {
    Small,
    Dense(&'a Index),
    Sparse,
    Levels,
}

impl Game {
    /// The shortest game, with at most `max_moves` of its moves, or `None` if the board cannot be won.
    ///
    /// # Cost
    ///
    /// Each move returned takes 12 bytes, and a game can have as many moves as squares: with
    /// `usize::MAX`, the largest board and a six-sided die, that is 4 GiB. The search itself takes:
    ///
    /// | Dice | Time | Memory |
    /// |---|---|---|
    /// | One of 1 to `sides` | O(jumps x (log jumps + sides)) | Up to 256 bytes a jump |
    /// | Any other | O(squares) | About half a byte a square, and one more if moves are wanted: 3 GiB on the largest board |
    ///
    /// An allocation that fails ends the process. For a board from someone else, use
    /// [`try_shortest`](Self::try_shortest).
    ///
    /// ```
    /// # use eggladder::solver::snakes::{Board, Game, Jump, Rules};
    /// let board = Board::new(2_000_000_000, &[Jump { source: 3, target: 800_000_000 }])?;
    /// let game = Game::new(board, Rules::default())?;
    /// assert_eq!(game.shortest(0).unwrap().throws, 200_000_001);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shortest(&self, max_moves: usize) -> Option<ShortestGame> {
        finish(self.paced_shortest(max_moves, &mut Pace::default()))
    }

    /// The same as [`shortest`](Self::shortest), in at most `max_bytes` of memory.
    ///
    /// # Errors
    ///
    /// If the search or the moves may need more. That is found before it is allocated.
    ///
    /// ```
    /// # use eggladder::solver::snakes::{Board, Game, Rules};
    /// let game = Game::new(Board::new(2_000_000_000, &[])?, Rules::default())?;
    /// assert!(game.try_shortest(usize::MAX, 1 << 20).is_err());
    /// assert_eq!(game.try_shortest(1_000, 1 << 20)?.unwrap().moves.len(), 1_000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_shortest(
        &self,
        max_moves: usize,
        max_bytes: u64,
    ) -> Result<Option<ShortestGame>, MemoryLimitError> {
        let search_bytes = self.shortest_demand(max_moves).bytes;
        let check = |throws: u32| {
            let moves = max_moves.min(throws as usize) as u64;
            MemoryLimitError::check(search_bytes + moves * size_of::<Move>() as u64, max_bytes)
        };
        check(0)?;
        // No shortest game visits a square twice. If so long a game would not fit, find its real length.
        if check(self.board().squares()).is_err() {
            let Some(shortest) = self.shortest(0) else { return Ok(None) };
            check(shortest.throws)?;
        }
        Ok(self.shortest(max_moves))
    }

    pub(crate) fn paced_shortest(
        &self,
        max_moves: usize,
        pace: &mut Pace,
    ) -> impl Future<Output = Option<ShortestGame>> {
        self.shortest_by(self.method(), max_moves, pace)
    }

    /// The demand of the search itself, without the moves that it returns.
    pub(crate) fn shortest_demand(&self, max_moves: usize) -> Demand {
        let jumps = self.board().jumps().len() as u64 + 8;
        match self.method() {
            Method::Small | Method::Dense(_) | Method::Sparse => {
                Demand { steps: 200 * jumps, bytes: 256 * jumps }
            }
            Method::Levels => Levels::demand(self, max_moves > 0),
        }
    }

    fn method(&self) -> Method<'_> {
        let board = self.board();
        let dice = &self.rules().dice;
        // The dense search pays for each throw along the board, and the sparse one about ten times
        // as much for each jump. The `throws` section of `benches/solvers.rs` has boards on both sides.
        let few_throws =
            board.squares() as usize <= 10 * dice.largest() as usize * (board.jumps().len() + 8);
        match self.jumps().index() {
            _ if !dice.is_plain() => Method::Levels,
            _ if board.squares() <= small::MAX_SQUARES => Method::Small,
            Some(index) if few_throws && dice.largest() <= dense::MAX_SIDES => Method::Dense(index),
            _ => Method::Sparse,
        }
    }

    async fn shortest_by(
        &self,
        method: Method<'_>,
        max_moves: usize,
        pace: &mut Pace,
    ) -> Option<ShortestGame> {
        if self.board().start() == self.board().squares() {
            return Some(ShortestGame { throws: 0, moves: Vec::new() });
        }
        let win = match method {
            Method::Small => return small::search(Track::new(self), max_moves),
            Method::Dense(index) => dense::search(Track::new(self), index, pace).await?,
            Method::Sparse => sparse::search(Track::new(self), pace).await?,
            // Boxed, so that its large state does not slow the making of this future.
            Method::Levels => return Box::pin(self.shortest_by_levels(max_moves, pace)).await,
        };
        Some(win.retrace(self.rules().dice.largest(), max_moves))
    }

    async fn shortest_by_levels(&self, max_moves: usize, pace: &mut Pace) -> Option<ShortestGame> {
        let mut levels = if max_moves > 0 { Levels::with_trail(self) } else { Levels::new(self) };
        while !levels.has_won() {
            if !levels.advance(pace).await {
                return None;
            }
        }
        let throws = levels.throws();
        Some(ShortestGame { throws, moves: levels.into_moves(max_moves, pace).await })
    }
}
