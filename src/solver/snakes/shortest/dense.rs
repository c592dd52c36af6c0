//! Breadth-first search for a board crowded with jumps.
//!
//! One load reads which squares of a throw are new. Of those, only the jumps' targets and the
//! farthest plain square are queued.

use std::ops::ControlFlow;

use super::hops::Hop;
use crate::solver::pace::Pace;
use crate::solver::snakes::Game;
use crate::solver::snakes::bits::{Bits, ones};
use crate::solver::snakes::jumps::Index;

/// A throw must fit a window of one word.
pub(super) const MAX_SIDES: u32 = 63;
/// The hops taken from the queue between pauses.
const BATCH: usize = 16_384;

/// Hops that end in a shortest win, if there is one.
pub(super) async fn search(game: &Game, index: &Index, pace: &mut Pace) -> Option<Vec<Hop>> {
    let board = game.board();
    let mut landed = Bits::new(board.squares());
    let mut hops = Vec::with_capacity(
        2 * board.jumps().len() + (board.squares() / game.rules().dice.largest()) as usize + 2,
    );
    hops.push(Hop::plain(0, board.start()));
    let mut head = 0;
    loop {
        if let ControlFlow::Break(won) = expand(game, index, &mut landed, &mut hops, head) {
            return won.then_some(hops);
        }
        head += BATCH;
        pace.spend(10 * BATCH).await;
    }
}

/// Throws from a batch of hops, the first at `head`. Breaks with whether the board is won.
fn expand(
    game: &Game,
    index: &Index,
    landed: &mut Bits,
    hops: &mut Vec<Hop>,
    head: usize,
) -> ControlFlow<bool> {
    let (end, jumps) = (game.board().squares(), game.jumps().list());
    let (sides, reach) = (game.rules().dice.largest(), game.rules().dice.mask() as u64);
    for at in head..head + BATCH {
        let Some(&Hop { square: from, .. }) = hops.get(at) else {
            return ControlFlow::Break(false);
        };
        let parent = at as u32;
        if from + sides >= end {
            hops.push(Hop::plain(parent, end));
            return ControlFlow::Break(true);
        }
        let new = landed.insert_window(from, reach);
        let sources = index.sources.window(from);
        for roll in ones(new & sources) {
            let square = jumps[index.rank(from + roll)].target;
            hops.push(Hop { parent, landed: from + roll, square });
            if square == end {
                return ControlFlow::Break(true);
            }
        }
        if let Some(roll) = (new & !sources).checked_ilog2() {
            hops.push(Hop::plain(parent, from + roll));
        }
    }
    ControlFlow::Continue(())
}
