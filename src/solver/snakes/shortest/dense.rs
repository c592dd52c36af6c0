//! Breadth-first search for a board crowded with jumps.
//!
//! One load reads which squares of a throw are new. Of those, only the jumps' targets and the
//! throw's farthest plain square are queued.

use super::hops::{Hop, Win};
use super::track::Track;
use crate::solver::pace::Pace;
use crate::solver::snakes::bits::{Bits, ones};
use crate::solver::snakes::jumps::Index;

/// A throw must fit a window of one word.
pub(super) const MAX_SIDES: u32 = 63;
/// The hops taken from the queue between pauses.
const BATCH: usize = 16_384;

struct Search<'a> {
    track: Track<'a>,
    index: &'a Index,
    landed: Bits,
    /// The tree, and from `head` on also the queue.
    hops: Vec<Hop>,
    head: usize,
    /// Where in `hops` the level of `head` ends.
    level_end: usize,
    /// The throws that reach that level.
    throws: u32,
}

/// A shortest win, if there is one.
pub(super) async fn search(track: Track<'_>, index: &Index, pace: &mut Pace) -> Option<Win> {
    let throws_along = track.end / track.sides;
    let mut hops = Vec::with_capacity(2 * track.jumps.len() + throws_along as usize + 2);
    hops.push(Hop::plain(0, track.start));
    let mut search = Search {
        track,
        index,
        landed: Bits::new(track.end),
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
        let track = self.track;
        let rolls = track.rolls() as u64;
        let Self { index, landed, hops, .. } = self;
        // The loop works on copies, which stay in registers.
        let mut level_end = self.level_end;
        let mut throws = self.throws;
        let mut at = self.head;
        let stop = at + BATCH;
        let win = 'search: loop {
            if at == stop.min(hops.len()) {
                break None;
            }
            // No processor can guess where levels end or which squares are new, so neither branches.
            let deeper = at == level_end;
            level_end = std::hint::select_unpredictable(deeper, hops.len(), level_end);
            throws += u32::from(deeper);
            let parent = at as u32;
            let from = hops[at].square;
            if let Some(hop) = track.finish(parent, from) {
                break Some(hop);
            }
            // Bit `r` of these is about the square that a roll of `r` lands on.
            let new = landed.insert_window(from, rolls);
            let sources = index.sources.window(from);
            // Queue the farthest plain square, and take it back if it is not new.
            let farthest = ((rolls & !sources) | 1).ilog2();
            hops.push(Hop::plain(parent, from + farthest));
            hops.truncate(hops.len() - usize::from(new >> farthest & 1 == 0));
            for roll in ones(new & sources) {
                let hop = track.take(parent, index.rank(from + roll));
                if track.wins(hop.square) {
                    break 'search Some(hop);
                }
                hops.push(hop);
            }
            at += 1;
        };
        self.head = at;
        self.level_end = level_end;
        self.throws = throws;
        win
    }
}
