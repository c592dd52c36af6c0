//! The chance of being in each state of a chain, turn after turn, from several starts at once.

use super::chain::Chain;
use crate::solver::snakes::turn::add;

/// A chance under this is so near to being flushed to 0 that its growth says nothing about the game.
const FAINT: f64 = 1e-200;

/// Each start has a lane of its own.
pub(super) struct Walk<'a, const LANES: usize> {
    chain: &'a Chain,
    /// The chance of being in each state.
    chances: Vec<[f64; LANES]>,
    /// The mean plays from each state in the last turn.
    pub plays: Vec<[f64; LANES]>,
    /// `chances` when they were last marked.
    marked: Vec<[f64; LANES]>,
}

/// Each lane's chance of not having won, in two parts.
#[derive(Clone, Copy)]
pub(super) struct Totals<const LANES: usize> {
    /// It can still win.
    pub live: [f64; LANES],
    /// It never will.
    pub trapped: [f64; LANES],
}

impl<const LANES: usize> Totals<LANES> {
    pub(super) fn not_won(&self, lane: usize) -> f64 {
        self.live[lane] + self.trapped[lane]
    }
}

/// The least and the greatest factor by which the chance of any live state has grown.
///
/// All later growth over as many turns lies between the two: these are the Collatz-Wielandt bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub least: f64,
    pub greatest: f64,
}

impl<'a, const LANES: usize> Walk<'a, LANES> {
    pub(super) fn new(chain: &'a Chain, starts: &[usize]) -> Self {
        let mut chances = vec![[0.0; LANES]; chain.len()];
        for (lane, &start) in starts.iter().enumerate() {
            chances[start][lane] = 1.0;
        }
        Self { chain, plays: chances.clone(), marked: chances.clone(), chances }
    }

    /// Plays one turn, and gives the chance that it wins.
    pub(super) fn turn(&mut self) -> [f64; LANES] {
        std::mem::swap(&mut self.plays, &mut self.chances);
        self.chain.turn.forwards(&mut self.plays, &mut self.chances)
    }

    pub(super) fn totals(&self) -> Totals<LANES> {
        let mut totals = Totals { live: [0.0; LANES], trapped: [0.0; LANES] };
        if !self.chain.has_traps {
            totals.live = sum(&self.chances);
            return totals;
        }
        for (&chance, &can_win) in self.chances.iter().zip(&self.chain.can_win) {
            add(if can_win { &mut totals.live } else { &mut totals.trapped }, 1.0, chance);
        }
        totals
    }

    pub(super) fn mark(&mut self) {
        self.marked.copy_from_slice(&self.chances);
    }

    /// The growth since the mark. The least leaves out states with a chance under `negligible`, such
    /// as those near home once every piece has left.
    pub(super) fn growth(&self, lane: usize, negligible: f64) -> Growth {
        let mut least = f64::INFINITY;
        let mut greatest = 0.0;
        let states = self.chances.iter().zip(&self.marked).zip(&self.chain.can_win);
        for ((now, before), &can_win) in states {
            let factor = now[lane] / before[lane];
            if can_win && now[lane] > FAINT && factor > greatest {
                greatest = factor;
            }
            if can_win && before[lane] > negligible && factor < least {
                least = factor;
            }
        }
        Growth { least: least.min(greatest), greatest }
    }
}

/// Sums each lane in four parts, so that an addition need not wait for the one before.
fn sum<const LANES: usize>(values: &[[f64; LANES]]) -> [f64; LANES] {
    let (fours, rest) = values.as_chunks::<4>();
    let mut parts = [[0.0; LANES]; 4];
    for four in fours {
        for (part, &value) in parts.iter_mut().zip(four) {
            add(part, 1.0, value);
        }
    }
    let mut sum = [0.0; LANES];
    for &value in parts.iter().chain(rest) {
        add(&mut sum, 1.0, value);
    }
    sum
}
