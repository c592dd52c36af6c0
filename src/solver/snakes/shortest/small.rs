//! Breadth-first search for a board that fits one 128-bit number, as the boxed game does.
//!
//! A level is then a number, and a few shifts make every throw from it at once.

use super::ShortestGame;
use super::track::Track;
use crate::solver::snakes::Move;
use crate::solver::snakes::bits::wide_ones;

/// Squares 0 to this have a bit each.
pub(super) const MAX_SQUARES: u32 = u128::BITS - 1;

struct Search<'a> {
    track: Track<'a>,
    sources: u128,
    /// Where the jump from each source leads.
    targets: [u8; MAX_SQUARES as usize + 1],
    /// The squares that no throw has landed on yet.
    fresh: u128,
    max_moves: usize,
}

/// The shortest game, if there is one.
pub(super) fn search(track: Track<'_>, max_moves: usize) -> Option<ShortestGame> {
    let fresh = u128::MAX >> (MAX_SQUARES - track.end);
    let mut search = Search { track, sources: 0, targets: [0; _], fresh, max_moves };
    for jump in track.jumps {
        search.sources |= 1 << jump.source;
        search.targets[jump.source as usize] = jump.target as u8;
    }
    let mut shortest = ShortestGame { throws: 0, moves: Vec::new() };
    search.win_from(1 << track.start, &mut shortest)?;
    Some(shortest)
}

impl Search<'_> {
    /// Goes down level by level, counting throws, and fills in the moves on the way back.
    /// Gives the square of `level` that the game passes through.
    fn win_from(&mut self, level: u128, shortest: &mut ShortestGame) -> Option<u32> {
        let landed = self.track.within_reach(level) & self.fresh;
        if landed == 0 {
            return None;
        }
        self.fresh &= !landed;
        let plain = landed & !self.sources;
        let taken = landed & self.sources;
        let next =
            wide_ones(taken).fold(plain, |next, source| next | 1 << self.targets[source as usize]);

        let index = shortest.throws as usize;
        shortest.throws += 1;
        let farthest = next.ilog2();
        let square = if self.track.wins(farthest) {
            shortest.moves = vec![Move::default(); self.max_moves.min(index + 1)];
            farthest
        } else {
            self.win_from(next, shortest)?
        };
        let leads_there = |&source: &u32| u32::from(self.targets[source as usize]) == square;
        let landed =
            if plain >> square & 1 == 1 { square } else { wide_ones(taken).find(leads_there)? };
        // Some square of the level is within a throw of there, so the nearest one below is.
        let from = (level & ((1 << landed) - 1)).ilog2();
        if let Some(slot) = shortest.moves.get_mut(index) {
            *slot = Move { roll: landed - from, landed, square };
        }
        Some(from)
    }
}
