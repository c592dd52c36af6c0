//! Breadth-first search for a board that fits one 128-bit number, as the boxed game does.
//!
//! A level is then a number, and a few shifts make every throw from it at once.

use super::ShortestGame;
use crate::solver::snakes::bits::wide_ones;
use crate::solver::snakes::{Game, Move};

/// Squares 0 to this have a bit each.
pub(super) const MAX_SQUARES: u32 = u128::BITS - 1;

struct Search {
    end: u32,
    sides: u32,
    sources: u128,
    /// Where the jump from each source leads.
    targets: [u8; MAX_SQUARES as usize + 1],
    /// The squares that no throw has landed on yet.
    fresh: u128,
    max_moves: usize,
}

/// The shortest game, if there is one.
pub(super) fn search(game: &Game, max_moves: usize) -> Option<ShortestGame> {
    let (end, sides) = (game.board().squares(), game.rules().dice.largest());
    let fresh = u128::MAX >> (MAX_SQUARES - end);
    let mut search = Search { end, sides, sources: 0, targets: [0; _], fresh, max_moves };
    for jump in game.jumps().list() {
        search.sources |= 1 << jump.source;
        search.targets[jump.source as usize] = jump.target as u8;
    }
    let mut shortest = ShortestGame { throws: 0, moves: Vec::new() };
    search.win_from(1 << game.board().start(), &mut shortest)?;
    Some(shortest)
}

impl Search {
    /// Goes down level by level, counting throws, and fills in the moves on the way back.
    /// Gives the square of `level` that the game passes through.
    fn win_from(&mut self, level: u128, shortest: &mut ShortestGame) -> Option<u32> {
        let landed = self.within_reach(level) & self.fresh;
        if landed == 0 {
            return None;
        }
        self.fresh &= !landed;
        let (plain, taken) = (landed & !self.sources, landed & self.sources);
        let next =
            wide_ones(taken).fold(plain, |next, source| next | 1 << self.targets[source as usize]);

        let index = shortest.throws as usize;
        shortest.throws += 1;
        let square = if next >> self.end == 1 {
            shortest.moves = vec![Move::default(); self.max_moves.min(index + 1)];
            self.end
        } else {
            self.win_from(next, shortest)?
        };
        let leads_there = |&source: &u32| u32::from(self.targets[source as usize]) == square;
        let landed =
            if plain >> square & 1 == 1 { square } else { wide_ones(taken).find(leads_there)? };
        let from = (level & ((1 << landed) - 1)).ilog2();
        if let Some(slot) = shortest.moves.get_mut(index) {
            *slot = Move { roll: landed - from, landed, square };
        }
        Some(from)
    }

    /// Every square from 1 to `sides` past one of `level`. Each step doubles the rolls covered.
    fn within_reach(&self, level: u128) -> u128 {
        let (mut reach, mut rolls) = (level << 1, 1);
        while rolls < self.sides {
            let more = rolls.min(self.sides - rolls);
            (reach, rolls) = (reach | reach << more, rolls + more);
        }
        reach
    }
}
