//! Dijkstra's search over the jumps alone, for a board with long plain stretches.
//!
//! A stretch is the run of squares before a source, or before the final square. One division
//! crosses it, so the work follows the number of jumps: O(jumps x (log jumps + sides)).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hops::{Hop, Win};
use crate::solver::pace::Pace;
use crate::solver::snakes::{Game, Jump};

/// A piece within one throw of the end of its stretch. The derived order takes the fewest throws
/// first, and of those the farthest square.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    throws: Reverse<u32>,
    square: u32,
    /// The index of the first jump past `square`.
    stretch: u32,
    hop: u32,
}

struct Search<'a> {
    jumps: &'a [Jump],
    end: u32,
    sides: u32,
    hops: Vec<Hop>,
    queue: BinaryHeap<Arrival>,
    /// For each stretch, the lowest square from which a later arrival could still do something new.
    useful_from: Vec<u32>,
    taken: Vec<bool>,
}

/// A shortest win, if there is one.
pub(super) async fn search(game: &Game, pace: &mut Pace) -> Option<Win> {
    let jumps = game.jumps().list();
    let mut search = Search {
        jumps,
        end: game.board().squares(),
        sides: game.rules().dice.largest(),
        hops: Vec::new(),
        queue: BinaryHeap::new(),
        useful_from: vec![0; jumps.len() + 1],
        taken: vec![false; jumps.len()],
    };
    let start = game.board().start();
    search.walk(Hop::plain(0, start), 0, search.stretch_of(start));
    while let Some(arrival) = search.queue.pop() {
        if let Some(win) = search.throw_from(&arrival) {
            search.hops.push(win);
            return Some(Win { hops: search.hops, throws: arrival.throws.0 + 1 });
        }
        pace.spend(100).await;
    }
    None
}

impl Search<'_> {
    fn stretch_of(&self, square: u32) -> usize {
        self.jumps.partition_point(|jump| jump.source <= square)
    }

    /// The last square of a stretch.
    fn last_of(&self, stretch: usize) -> u32 {
        self.jumps.get(stretch).map_or(self.end, |jump| jump.source) - 1
    }

    /// Walks on from a hop in full throws until the end of its stretch is in reach, and queues that.
    fn walk(&mut self, hop: Hop, throws: u32, stretch: usize) {
        let strides = (self.last_of(stretch) - hop.square) / self.sides;
        let square = hop.square + strides * self.sides;
        if square >= self.useful_from[stretch] {
            let (stretch, index) = (stretch as u32, self.hops.len() as u32);
            self.queue.push(Arrival {
                throws: Reverse(throws + strides),
                square,
                stretch,
                hop: index,
            });
            self.hops.push(hop);
        }
    }

    /// Makes every useful throw from an arrival, and returns one that wins.
    fn throw_from(&mut self, arrival: &Arrival) -> Option<Hop> {
        let (first, parent) = (arrival.stretch as usize, arrival.hop);
        if arrival.square < self.useful_from[first] {
            return None;
        }
        let (reach, throws) = (arrival.square + self.sides, arrival.throws.0 + 1);
        if reach >= self.end {
            return Some(Hop::plain(parent, self.end));
        }
        // A later arrival is a throw behind, and that throw reaches the stretch's last square.
        let last = self.last_of(first);
        self.useful_from[first] = last.max(arrival.square + 1);

        let mut past = first;
        while let Some(&Jump { source, target }) =
            self.jumps.get(past).filter(|jump| jump.source <= reach)
        {
            let hop = Hop { parent, landed: source, square: target };
            if target == self.end {
                return Some(hop);
            }
            if !std::mem::replace(&mut self.taken[past], true) {
                self.walk(hop, throws, self.stretch_of(target));
            }
            past += 1;
        }
        // The farthest plain square lies behind any wall of sources that ends at `reach`.
        let mut plain = reach;
        while past > first && self.jumps[past - 1].source == plain {
            (plain, past) = (plain - 1, past - 1);
        }
        if plain > arrival.square {
            self.walk(Hop::plain(parent, plain), throws, past);
        }
        None
    }
}
