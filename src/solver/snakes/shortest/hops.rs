//! The tree that the fast searches grow, and the game that it spells.

use super::ShortestGame;
use crate::solver::snakes::Move;

/// From the parent's square: any number of full throws over plain squares, then one onto `landed`.
///
/// In a list of hops, the first is the start and the last is the win.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hop {
    pub parent: u32,
    pub landed: u32,
    pub square: u32,
}

impl Hop {
    /// A hop onto a square with no jump.
    pub(super) fn plain(parent: u32, square: u32) -> Self {
        Self { parent, landed: square, square }
    }
}

/// The game that ends with the last hop.
pub(super) fn retrace(hops: &[Hop], sides: u32, max_moves: usize) -> ShortestGame {
    // Each hop on the way back, with the square that it left and its number of full throws.
    let backwards = || {
        let mut at = hops.len() - 1;
        std::iter::from_fn(move || {
            let hop = (at > 0).then(|| hops[at])?;
            at = hop.parent as usize;
            let from = hops[at].square;
            let distance = hop.landed - from;
            Some((hop, from, if distance > sides { (distance - 1) / sides } else { 0 }))
        })
    };
    let throws: u32 = backwards().map(|(_, _, strides)| strides + 1).sum();
    let mut moves = vec![Move::default(); max_moves.min(throws as usize)];
    if moves.is_empty() {
        return ShortestGame { throws, moves };
    }
    let mut index = throws as usize;
    for (hop, mut from, strides) in backwards() {
        index -= strides as usize + 1;
        let mut slots = moves.iter_mut().skip(index);
        for slot in slots.by_ref().take(strides as usize) {
            from += sides;
            *slot = Move { roll: sides, landed: from, square: from };
        }
        if let Some(slot) = slots.next() {
            *slot = Move { roll: hop.landed - from, landed: hop.landed, square: hop.square };
        }
    }
    ShortestGame { throws, moves }
}
