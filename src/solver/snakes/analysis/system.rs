//! Solves a chain's linear equations.
//!
//! Most throws lead forwards, and one sweep down the board settles those. That leaves the *hubs*, the
//! states that some throw leads back to: there are about as many as snakes. Their equations are
//! summed as a series where that soon becomes steady, and solved by elimination otherwise.

use super::gth::Factors;
use crate::solver::pace::Pace;
use crate::solver::snakes::play::chain::Chain;
use crate::solver::snakes::tail::Growth;
use crate::solver::snakes::turn::{FIRST, WON};

/// The hubs whose columns one sweep computes. More need fewer sweeps, but no longer fit the
/// registers. The `analysis` section of `benches/solvers.rs` shows it.
const LANES: usize = 16;
/// With fewer hubs, elimination costs less than the 200 or so sweeps of a series.
const FEWEST_FOR_SERIES: usize = 600;
/// If a term still grows after so many sweeps, the jumps are too short for the series to settle soon.
const SWEEPS_TO_SPREAD: usize = 64;
/// The most that the sum of a series may be off, relatively.
const SERIES_TOLERANCE: f64 = 2e-11;
/// A series goes on until its terms agree this well, which is as well as rounding lets them.
const ROUNDING: f64 = 32.0 * f64::EPSILON;
/// A smaller sum may have lost terms to underflow.
const LEAST_SUM: f64 = 1e-150;

/// A chain's equations, ready for any right-hand side.
pub(super) struct System<'a> {
    chain: &'a Chain,
    /// Each hub, after one past the highest state that leads back to it.
    hubs: Vec<(usize, usize)>,
    /// `None` until they are needed.
    factors: Option<Factors>,
}

impl<'a> System<'a> {
    pub(super) fn new(chain: &'a Chain) -> Self {
        let mut tops = vec![0; chain.len()];
        for state in chain.live.clone() {
            for (to, ..) in chain.turn.outcomes(state).filter(|&(to, ..)| to <= state) {
                tops[to] = state + 1;
            }
        }
        let mut hubs: Vec<_> =
            tops.into_iter().zip(0..).skip(FIRST).filter(|hub| hub.0 > 0).collect();
        // Between two backward throws a piece only moves up. So if every throw back to hub g starts
        // below hub h, a piece on h cannot take one next, and cell (h, g) is 0. Sorting hubs by
        // their highest such start puts those zeros first in each row, where elimination skips them.
        hubs.sort_unstable();
        Self { chain, hubs, factors: None }
    }

    /// For each state, the mean sum of `reward` over the states thrown from until the game is won or
    /// trapped. Rewards must not be negative. A sum past a double's range is not finite.
    pub(super) async fn expect(
        &mut self,
        reward: impl Fn(usize) -> f64,
        pace: &mut Pace,
    ) -> Vec<f64> {
        let first = self.at_hubs(&self.sweep(self.spread(&[]), &reward));
        let step = |system: &Self, term: &[f64]| system.sweep(system.spread(term), |_| 0.0);
        let at_hubs = self.solve(first, step, Factors::solve, pace).await;
        self.sweep(self.spread(&at_hubs), reward)
    }

    /// The mean number of throws made from each state.
    pub(super) async fn visits(&mut self, pace: &mut Pace) -> Vec<f64> {
        let start = self.chain.starts[0];
        let from_start = |mut mass: Vec<f64>| {
            mass[start] += 1.0;
            mass
        };
        let first = self.at_hubs(&self.flow(from_start(self.spread(&[]))).1);
        let step = |system: &Self, term: &[f64]| system.flow(system.spread(term)).1;
        let returns = self.solve(first, step, Factors::solve_transposed, pace).await;
        self.flow(from_start(self.spread(&returns))).0
    }

    /// The values at the hubs with `x = first + step(x)`.
    async fn solve(
        &mut self,
        mut first: Vec<f64>,
        step: impl Fn(&Self, &[f64]) -> Vec<f64>,
        by_factors: fn(&Factors, &mut [f64]),
        pace: &mut Pace,
    ) -> Vec<f64> {
        pace.spend(2 * self.steps_per_sweep() + self.hubs.len().pow(2)).await;
        if self.factors.is_none()
            && self.hubs.len() >= FEWEST_FOR_SERIES
            && let Some(sums) = self.series(&first, step, pace).await
        {
            return sums;
        }
        let factors = match self.factors.take() {
            Some(factors) => factors,
            None => self.factor(pace).await,
        };
        by_factors(self.factors.insert(factors), &mut first);
        first
    }

    /// `first + step(first) + step(step(first)) + ...`, unless elimination is quicker or more accurate.
    async fn series(
        &self,
        first: &[f64],
        step: impl Fn(&Self, &[f64]) -> Vec<f64>,
        pace: &mut Pace,
    ) -> Option<Vec<f64>> {
        let mut sums = first.to_vec();
        let mut term = first.to_vec();
        for sweeps in 0..self.hubs.len() / 2 {
            let next = self.at_hubs(&step(self, &term));
            let growth =
                Growth::of((0..sums.len()).map(|hub| [term[hub], next[hub], ROUNDING * sums[hub]]));
            if growth.is_steady(ROUNDING, 1.0) {
                let leaving = 1.0 - growth.greatest;
                sums.iter_mut().zip(next).for_each(|(sum, next)| *sum += next / leaving);
                let is_accurate = ROUNDING <= SERIES_TOLERANCE * leaving;
                return (is_accurate && sums.iter().all(|&sum| sum > LEAST_SUM)).then_some(sums);
            }
            if sweeps > SWEEPS_TO_SPREAD && growth.greatest >= 1.0 {
                break;
            }
            sums.iter_mut().zip(&next).for_each(|(sum, next)| *sum += next);
            term = next;
            pace.spend(self.steps_per_sweep()).await;
        }
        None
    }

    async fn factor(&self, pace: &mut Pace) -> Factors {
        let chain = self.chain;
        // Row h, column g: the chance that the first way back taken after hub h leads to hub g.
        let width = self.hubs.len() + 1;
        let mut cells = vec![0.0; self.hubs.len() * width];
        let mut values = vec![[0.0; LANES]; chain.len()];
        for (first, columns) in (0..).step_by(LANES).zip(self.hubs.chunks(LANES)) {
            let (top, _) = columns[columns.len() - 1];
            // A sweep reads no old value but a hub's.
            self.hubs.iter().for_each(|&(_, hub)| values[hub] = [0.0; LANES]);
            for (lane, &(_, hub)) in columns.iter().enumerate() {
                values[hub][lane] = 1.0;
            }
            // Adding -0 changes nothing, so the compiler leaves it out.
            chain.turn.sweep(FIRST..top, |_| -0.0, &mut values);
            for (row, &(_, hub)) in cells.chunks_exact_mut(width).zip(&self.hubs) {
                row[first..][..columns.len()].copy_from_slice(&values[hub][..columns.len()]);
            }
            pace.spend(3 * top * chain.turn.chances().len()).await;
        }
        let mut exits = self.spread(&[]);
        exits[WON] = 1.0;
        exits[chain.traps()].fill(1.0);
        let exits = self.at_hubs(&self.sweep(exits, |_| 0.0));
        cells.chunks_exact_mut(width).zip(exits).for_each(|(row, exit)| row[width - 1] = exit);
        Factors::new(cells, self.hubs.len(), pace).await
    }

    fn sweep(&self, mut values: Vec<f64>, reward: impl Fn(usize) -> f64) -> Vec<f64> {
        self.chain.turn.sweep::<1>(self.chain.live.clone(), reward, values.as_chunks_mut().0);
        values
    }

    /// Carries `mass` up the board. Gives the mass that passes through each state, and the mass that
    /// is sent back to each.
    fn flow(&self, mut mass: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        let mut sent_back = self.spread(&[]);
        for state in self.chain.live.clone() {
            for (to, chance, _) in self.chain.turn.outcomes(state) {
                let moved = chance * mass[state];
                if to > state { mass[to] += moved } else { sent_back[to] += moved }
            }
        }
        (mass, sent_back)
    }

    fn at_hubs(&self, values: &[f64]) -> Vec<f64> {
        self.hubs.iter().map(|&(_, hub)| values[hub]).collect()
    }

    /// Values for every state that are 0 but at the hubs.
    fn spread(&self, at_hubs: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.chain.len()];
        self.hubs.iter().zip(at_hubs).for_each(|(&(_, hub), &value)| values[hub] = value);
        values
    }

    fn steps_per_sweep(&self) -> usize {
        self.chain.len() * self.chain.turn.chances().len()
    }
}
