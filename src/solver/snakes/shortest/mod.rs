//! The shortest game, by the method that suits the board.
//!
//! With one die of 1 to `sides`, a throw that overshoots could have been the exact one, so the
//! overshoot rule does not matter. And of the plain squares that a throw reaches, the farthest can
//! go wherever the others can. The three fast methods rest on that; other dice need every square.

mod dense;
mod hops;
mod small;
mod sparse;
#[cfg(test)]
mod tests;

use super::jumps::Index;
use super::levels::Levels;
use super::{Game, Move};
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
    /// With one die of 1 to `sides`, time and memory follow the number of jumps. With other dice
    /// they follow the number of squares.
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
        let (board, dice) = (self.board(), &self.rules().dice);
        // The dense search pays for each throw along the board, and the sparse one about ten times
        // as much for each jump.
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
            Method::Small => return small::search(self, max_moves),
            Method::Dense(index) => dense::search(self, index, pace).await?,
            Method::Sparse => sparse::search(self, pace).await?,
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
        Some(ShortestGame { throws: levels.throws(), moves: levels.moves(max_moves, pace).await })
    }
}
