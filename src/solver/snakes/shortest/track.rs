//! The rules of a game with one ordinary die, as the fast searches all use them.
//!
//! A piece can land on any of the next `sides` squares. A throw that overshoots could have been the
//! exact one, so the overshoot rule does not matter. And of the plain squares that a throw reaches,
//! the farthest can go wherever the others can, so a search needs only that one and the jumps.

use super::hops::Hop;
use crate::solver::snakes::{Game, Jump};

#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub start: u32,
    /// The final square.
    pub end: u32,
    pub sides: u32,
    /// By ascending source. Where jumps chain, each leads to the end of its chain.
    pub jumps: &'a [Jump],
}

impl<'a> Track<'a> {
    /// The game's die must show every total from 1 to its largest.
    pub(super) fn new(game: &'a Game) -> Self {
        debug_assert!(game.rules().dice.is_plain());
        Self {
            start: game.board().start(),
            end: game.board().squares(),
            sides: game.rules().dice.largest(),
            jumps: game.jumps().list(),
        }
    }

    /// The farthest square that a throw from `from` can land on, were the board endless.
    pub(super) fn reach(self, from: u32) -> u32 {
        from + self.sides
    }

    /// Whether a piece that comes to rest on `square` has won.
    pub(super) fn wins(self, square: u32) -> bool {
        square == self.end
    }

    /// The hop onto the final square, if one throw from `from` can land there.
    pub(super) fn finish(self, parent: u32, from: u32) -> Option<Hop> {
        if self.reach(from) < self.end {
            return None;
        }
        Some(Hop::plain(parent, self.end))
    }

    /// The hop that lands on jump number `index`, and takes it.
    pub(super) fn take(self, parent: u32, index: usize) -> Hop {
        let Jump { source, target } = self.jumps[index];
        Hop { parent, landed: source, square: target }
    }

    /// Bit `t` is set for each total `t` that the die shows.
    pub(super) fn rolls(self) -> u128 {
        (2 << self.sides) - 2
    }

    /// Every square that one throw can land on from any of a set of `squares`, a bit each, were the
    /// board endless. Each step doubles the rolls covered.
    pub(super) fn within_reach(self, squares: u128) -> u128 {
        let mut reach = squares << 1;
        let mut rolls = 1;
        while rolls < self.sides {
            let more = rolls.min(self.sides - rolls);
            reach |= reach << more;
            rolls += more;
        }
        reach
    }
}
