//! Where added jumps may go, and random ways to move them.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::Brief;
use crate::solver::snakes::layout::Layout;
use crate::solver::snakes::{Jump, Match};

/// The shuffles of the free squares that are tried, before the jumps are taken not to fit.
const SHUFFLES: usize = 8;

pub(super) struct Sites {
    /// The squares that an added jump may touch, ascending.
    free: Vec<u32>,
    layout: Layout,
    lengths: RangeInclusive<u32>,
    ladders: usize,
    count: usize,
}

impl Sites {
    pub(super) fn new(blank: &Match, brief: &Brief) -> Self {
        let board = blank.game().board();
        let mut is_free = vec![true; board.squares() as usize + 1];
        let kept = board.jumps().iter().flat_map(|jump| [jump.source, jump.target]);
        for square in kept
            .chain([0, board.start(), board.squares()])
            .chain(blank.house_rules().miss_turn_squares.iter().copied())
        {
            is_free[square as usize] = false;
        }
        Self {
            free: (0..board.squares()).filter(|&square| is_free[square as usize]).collect(),
            layout: Layout::new(board.squares()),
            lengths: brief.min_length..=brief.max_length,
            ladders: brief.ladders as usize,
            count: brief.ladders as usize + brief.snakes as usize,
        }
    }

    fn can_join(&self, one: u32, other: u32) -> bool {
        self.lengths.contains(&one.abs_diff(other))
            && self.layout.place(one).1 != self.layout.place(other).1
    }

    /// Jump number `index` between two squares, which says which way it goes.
    fn jump(&self, index: usize, one: u32, other: u32) -> Jump {
        let (low, high) = (one.min(other), one.max(other));
        if index < self.ladders {
            Jump { source: low, target: high }
        } else {
            Jump { source: high, target: low }
        }
    }

    /// A first set of jumps, or `None` if they do not seem to fit.
    pub(super) fn scatter(&self, random: &mut Rng) -> Option<Vec<Jump>> {
        // A tight fit needs order. Pairing each square with the one so many places on is tried last.
        let half = self.free.len() / 2;
        (0..SHUFFLES + 2).find_map(|attempt| {
            let mut free = self.free.clone();
            match attempt {
                ..SHUFFLES => random.shuffle(&mut free),
                SHUFFLES => {}
                _ => {
                    free = (0..half)
                        .flat_map(|low| [self.free[low], self.free[self.free.len() - half + low]])
                        .collect()
                }
            }
            let mut pairs = Vec::new();
            while pairs.len() < self.count {
                let one = free.pop()?;
                if let Some(place) = free.iter().rposition(|&other| self.can_join(one, other)) {
                    pairs.push((one, free.remove(place)));
                }
            }
            random.shuffle(&mut pairs);
            Some(
                pairs
                    .into_iter()
                    .enumerate()
                    .map(|(index, (one, other))| self.jump(index, one, other))
                    .collect(),
            )
        })
    }

    /// Makes one random change, or none if it would break a rule.
    pub(super) fn change(&self, jumps: &mut [Jump], traps: &[u32], random: &mut Rng) {
        let (index, other) = (random.usize(..jumps.len()), random.usize(..jumps.len()));
        let Jump { source, target } = jumps[index];
        let ends = match random.u8(..10) {
            // No piece rests where a jump starts, so that can end a trap.
            _ if !traps.is_empty() && random.bool() => {
                (traps[random.usize(..traps.len())], self.anywhere(random))
            }
            0 if index != other => {
                let theirs = jumps[other];
                let [ours, theirs] = if random.bool() {
                    [(theirs.source, theirs.target), (source, target)]
                } else {
                    [(source, theirs.target), (theirs.source, target)]
                };
                if self.can_join(ours.0, ours.1) && self.can_join(theirs.0, theirs.1) {
                    (jumps[index], jumps[other]) =
                        (self.jump(index, ours.0, ours.1), self.jump(other, theirs.0, theirs.1));
                }
                return;
            }
            0 | 1 => {
                let source = self.anywhere(random);
                let length = random.u32(
                    1..=*self.lengths.end().min(&(self.layout.columns * self.layout.rows)).max(&1),
                );
                (
                    source,
                    if random.bool() { source + length } else { source.saturating_sub(length) },
                )
            }
            2 => (source, self.anywhere(random)),
            3 => (self.anywhere(random), target),
            4 => (self.nearby(source, random), self.nearby(target, random)),
            5 | 6 => (self.nearby(source, random), target),
            _ => (source, self.nearby(target, random)),
        };
        let is_open = |square: u32| {
            let is_taken = |(place, jump): (usize, &Jump)| {
                place != index && (jump.source == square || jump.target == square)
            };
            self.free.binary_search(&square).is_ok() && !jumps.iter().enumerate().any(is_taken)
        };
        if is_open(ends.0) && is_open(ends.1) && self.can_join(ends.0, ends.1) {
            jumps[index] = self.jump(index, ends.0, ends.1);
        }
    }

    fn anywhere(&self, random: &mut Rng) -> u32 {
        self.free[random.usize(..self.free.len())]
    }

    /// A few squares along, or the one above or below. It may be off the board.
    fn nearby(&self, square: u32, random: &mut Rng) -> u32 {
        let columns = self.layout.columns;
        let along = (square - 1) % columns;
        match random.u8(..6) {
            0 => square + 2 * (columns - along) - 1,
            1 => square.saturating_sub(2 * along + 1),
            _ => square.saturating_add_signed(random.i32(-3..=3)),
        }
    }
}
