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
    /// The first so many of the added jumps are ladders.
    ladders: usize,
    /// All the added jumps.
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

    /// Whether two squares are an allowed length apart, and in different rows.
    fn can_join(&self, one: u32, other: u32) -> bool {
        self.lengths.contains(&one.abs_diff(other))
            && self.layout.place(one).1 != self.layout.place(other).1
    }

    /// The jump between two squares. Its `index` says whether it is a ladder or a snake.
    fn jump(&self, index: usize, one: u32, other: u32) -> Jump {
        let low = one.min(other);
        let high = one.max(other);
        if index < self.ladders {
            Jump { source: low, target: high }
        } else {
            Jump { source: high, target: low }
        }
    }

    /// A first set of jumps, or `None` if they do not seem to fit.
    pub(super) fn scatter(&self, random: &mut Rng) -> Option<Vec<Jump>> {
        for _ in 0..SHUFFLES {
            let mut shuffled = self.free.clone();
            random.shuffle(&mut shuffled);
            if let Some(jumps) = self.pair_up(shuffled, random) {
                return Some(jumps);
            }
        }
        // A tight fit needs order: first neighbours together, and then squares half the board apart.
        if let Some(jumps) = self.pair_up(self.free.clone(), random) {
            return Some(jumps);
        }
        let upper_half = &self.free[self.free.len().div_ceil(2)..];
        let interleaved = self.free.iter().zip(upper_half).flat_map(|(&low, &high)| [low, high]);
        self.pair_up(interleaved.collect(), random)
    }

    /// Greedily joins the last of `squares` to the latest other one that it can be joined to.
    fn pair_up(&self, mut squares: Vec<u32>, random: &mut Rng) -> Option<Vec<Jump>> {
        let mut pairs = Vec::new();
        while pairs.len() < self.count {
            let one = squares.pop()?;
            if let Some(place) = squares.iter().rposition(|&other| self.can_join(one, other)) {
                pairs.push((one, squares.remove(place)));
            }
        }
        random.shuffle(&mut pairs);
        let jump = |(index, (one, other))| self.jump(index, one, other);
        Some(pairs.into_iter().enumerate().map(jump).collect())
    }

    /// Makes one random change, or none if it would break a rule. Most are small.
    pub(super) fn change(&self, jumps: &mut [Jump], traps: &[u32], random: &mut Rng) {
        let index = random.usize(..jumps.len());
        let partner = random.usize(..jumps.len());
        let Jump { source, target } = jumps[index];
        let (one, other) = match random.u8(..10) {
            // No piece rests where a jump starts, so a jump from a trap can do away with it.
            _ if !traps.is_empty() && random.bool() => {
                (traps[random.usize(..traps.len())], self.anywhere(random))
            }
            0 if index != partner => return self.exchange(jumps, index, partner, random),
            0 | 1 => self.anywhere_at_any_length(random),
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
        if is_open(one) && is_open(other) && self.can_join(one, other) {
            jumps[index] = self.jump(index, one, other);
        }
    }

    /// Two jumps swap their targets, or both their ends, which turns a ladder into a snake.
    fn exchange(&self, jumps: &mut [Jump], index: usize, partner: usize, random: &mut Rng) {
        let mut ours = jumps[index];
        let mut theirs = jumps[partner];
        std::mem::swap(&mut ours.target, &mut theirs.target);
        if random.bool() {
            std::mem::swap(&mut ours.source, &mut theirs.source);
        }
        if self.can_join(ours.source, ours.target) && self.can_join(theirs.source, theirs.target) {
            jumps[index] = self.jump(index, ours.source, ours.target);
            jumps[partner] = self.jump(partner, theirs.source, theirs.target);
        }
    }

    /// A free square, and another within the longest length of it, which may be off the board.
    fn anywhere_at_any_length(&self, random: &mut Rng) -> (u32, u32) {
        let one = self.anywhere(random);
        let longest = (self.layout.columns * self.layout.rows).min(*self.lengths.end());
        let length = random.u32(1..=longest.max(1));
        let other = if random.bool() { one + length } else { one.saturating_sub(length) };
        (one, other)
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
