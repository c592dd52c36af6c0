//! The chance of being in each state of a chain, turn after turn, from several starts at once.

use super::chain::Chain;
use crate::solver::snakes::tail::Growth;
use crate::solver::snakes::turn::add;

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
        let (live, trapped) = self.chances.split_at(self.chain.live.end);
        Totals { live: sum(live), trapped: sum(trapped) }
    }

    pub(super) fn mark(&mut self) {
        self.marked.copy_from_slice(&self.chances);
    }

    /// The growth of the live states since the mark.
    pub(super) fn growth(&self, lane: usize, negligible: f64) -> Growth {
        let state =
            |state: usize| [self.marked[state][lane], self.chances[state][lane], negligible];
        Growth::of(self.chain.live.clone().map(state))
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
