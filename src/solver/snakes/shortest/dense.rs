//! Breadth-first search for a board crowded with jumps.
//!
//! One load reads which squares of a throw are new. Of those, only the jumps' targets and the
//! throw's farthest plain square are queued.

use super::hops::{Hop, Win};
use crate::solver::pace::Pace;
use crate::solver::snakes::Game;
use crate::solver::snakes::bits::{Bits, ones};
use crate::solver::snakes::jumps::Index;

/// A throw must fit a window of one word.
pub(super) const MAX_SIDES: u32 = 63;
/// The hops taken from the queue between pauses.
const BATCH: usize = 16_384;

struct Search<'a> {
    game: &'a Game,
    index: &'a Index,
    landed: Bits,
    /// The tree, and from `head` on also the queue.
    hops: Vec<Hop>,
    head: usize,
    /// Where the level of `head` ends, and its number.
    level_end: usize,
    throws: u32,
}

/// A shortest win, if there is one.
pub(super) async fn search(game: &Game, index: &Index, pace: &mut Pace) -> Option<Win> {
    let board = game.board();
    let throws_along = board.squares() / game.rules().dice.largest();
    let mut hops = Vec::with_capacity(2 * board.jumps().len() + throws_along as usize + 2);
    hops.push(Hop::plain(0, board.start()));
    let mut search = Search {
        game,
        index,
        landed: Bits::new(board.squares()),
        hops,
        head: 0,
        level_end: 1,
        throws: 0,
    };
    while search.head < search.hops.len() {
        if let Some(win) = search.advance() {
            search.hops.push(win);
            return Some(Win { hops: search.hops, throws: search.throws + 1 });
        }
        pace.spend(10 * BATCH).await;
    }
    None
}

impl Search<'_> {
    /// Throws from a batch of hops, and returns a hop that wins.
    fn advance(&mut self) -> Option<Hop> {
        let (end, jumps) = (self.game.board().squares(), self.game.jumps().list());
        let dice = &self.game.rules().dice;
        let (sides, reach) = (dice.largest(), dice.mask() as u64);
        let Self { index, landed, hops, .. } = self;
        let (mut level_end, mut throws) = (self.level_end, self.throws);
        let (mut at, stop) = (self.head, self.head + BATCH);
        let win = 'search: loop {
            if at == stop.min(hops.len()) {
                break None;
            }
            // No processor can guess where levels end or which squares are new, so neither branches.
            let deeper = at == level_end;
            level_end = std::hint::select_unpredictable(deeper, hops.len(), level_end);
            throws += u32::from(deeper);
            let (parent, from) = (at as u32, hops[at].square);
            if from + sides >= end {
                break Some(Hop::plain(parent, end));
            }
            let new = landed.insert_window(from, reach);
            let sources = index.sources.window(from);
            let farthest = ((reach & !sources) | 1).ilog2();
            hops.push(Hop::plain(parent, from + farthest));
            hops.truncate(hops.len() - usize::from(new >> farthest & 1 == 0));
            for roll in ones(new & sources) {
                let hop = Hop {
                    parent,
                    landed: from + roll,
                    square: jumps[index.rank(from + roll)].target,
                };
                if hop.square == end {
                    break 'search Some(hop);
                }
                hops.push(hop);
            }
            at += 1;
        };
        (self.head, self.level_end, self.throws) = (at, level_end, throws);
        win
    }
}
