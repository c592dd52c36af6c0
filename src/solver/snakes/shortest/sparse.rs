//! Dijkstra's search over the jumps alone, for a board with long plain stretches.
//!
//! A stretch is the run of squares before a source, or before the final square. One division
//! crosses it, so the work follows the number of jumps: O(jumps x (log jumps + sides)).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hops::{Hop, Win};
use super::track::Track;
use crate::solver::pace::Pace;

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
    track: Track<'a>,
    hops: Vec<Hop>,
    queue: BinaryHeap<Arrival>,
    /// For each stretch, the lowest square from which a later arrival could still do something new.
    useful_from: Vec<u32>,
    /// Whether each jump has been taken.
    taken: Vec<bool>,
}

/// A shortest win, if there is one.
pub(super) async fn search(track: Track<'_>, pace: &mut Pace) -> Option<Win> {
    let mut search = Search {
        track,
        hops: Vec::new(),
        queue: BinaryHeap::new(),
        useful_from: vec![0; track.jumps.len() + 1],
        taken: vec![false; track.jumps.len()],
    };
    search.walk(Hop::plain(0, track.start), 0, search.stretch_of(track.start));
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
        self.track.jumps.partition_point(|jump| jump.source <= square)
    }

    /// The last square of a stretch.
    fn last_of(&self, stretch: usize) -> u32 {
        self.track.jumps.get(stretch).map_or(self.track.end, |jump| jump.source) - 1
    }

    /// Walks on from a hop in full throws until the end of its stretch is in reach, and queues that.
    fn walk(&mut self, hop: Hop, throws: u32, stretch: usize) {
        let strides = (self.last_of(stretch) - hop.square) / self.track.sides;
        let square = hop.square + strides * self.track.sides;
        if square >= self.useful_from[stretch] {
            self.queue.push(Arrival {
                throws: Reverse(throws + strides),
                square,
                stretch: stretch as u32,
                hop: self.hops.len() as u32,
            });
            self.hops.push(hop);
        }
    }

    /// Makes every useful throw from an arrival, and returns one that wins.
    fn throw_from(&mut self, arrival: &Arrival) -> Option<Hop> {
        let track = self.track;
        let first = arrival.stretch as usize;
        if arrival.square < self.useful_from[first] {
            return None;
        }
        if let Some(hop) = track.finish(arrival.hop, arrival.square) {
            return Some(hop);
        }
        // A later arrival is a throw behind, and that throw reaches the stretch's last square.
        self.useful_from[first] = self.last_of(first).max(arrival.square + 1);

        let reach = track.reach(arrival.square);
        let throws = arrival.throws.0 + 1;
        let mut stretch = first;
        while track.jumps.get(stretch).is_some_and(|jump| jump.source <= reach) {
            let hop = track.take(arrival.hop, stretch);
            if track.wins(hop.square) {
                return Some(hop);
            }
            if !std::mem::replace(&mut self.taken[stretch], true) {
                self.walk(hop, throws, self.stretch_of(hop.square));
            }
            stretch += 1;
        }
        // The farthest plain square lies before any unbroken run of sources that ends at `reach`.
        let mut plain = reach;
        while stretch > first && track.jumps[stretch - 1].source == plain {
            plain -= 1;
            stretch -= 1;
        }
        if plain > arrival.square {
            self.walk(Hop::plain(arrival.hop, plain), throws, stretch);
        }
        None
    }
}
