//! The tree that the fast searches grow, and the game that it spells.

use super::ShortestGame;
use crate::solver::snakes::Move;

/// From the parent's square: any number of full throws over plain squares, then one onto `landed`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hop {
    /// The index of the hop before.
    pub parent: u32,
    pub landed: u32,
    /// Where the piece rests, after any jump.
    pub square: u32,
}

impl Hop {
    /// A hop onto a square with no jump.
    pub(super) fn plain(parent: u32, square: u32) -> Self {
        Self { parent, landed: square, square }
    }
}

/// A search that has won.
#[derive(Debug)]
pub(super) struct Win {
    /// The first is the start, and the last ends on the final square.
    pub hops: Vec<Hop>,
    pub throws: u32,
}

impl Win {
    /// Follows the hops back to the start.
    pub(super) fn retrace(&self, sides: u32, max_moves: usize) -> ShortestGame {
        let mut left = self.throws as usize;
        let mut moves = vec![Move::default(); max_moves.min(left)];
        let mut hop = self.hops[self.hops.len() - 1];
        while left > 0 && max_moves > 0 {
            let parent = self.hops[hop.parent as usize];
            // A hop is so many `strides` of a full throw, and then one last `roll`.
            let mut roll = hop.landed - parent.square;
            let strides = if roll > sides { (roll - 1) / sides } else { 0 };
            roll -= strides * sides;
            if let Some(slot) = moves.get_mut(left - 1) {
                *slot = Move { roll, landed: hop.landed, square: hop.square };
            }
            left -= strides as usize + 1;
            for (slot, stride) in moves.iter_mut().skip(left).zip(1..strides + 1) {
                let square = parent.square + stride * sides;
                *slot = Move { roll: sides, landed: square, square };
            }
            hop = parent;
        }
        ShortestGame { throws: self.throws, moves }
    }
}
