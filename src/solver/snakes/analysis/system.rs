//! Solves a chain's linear equations.
//!
//! Most throws lead forwards, and one sweep down the board settles those. Only the *hubs*, the
//! states that some throw leads back to, need elimination: there are about as many as snakes.

use super::chain::Chain;
use super::gth::Factors;
use crate::solver::pace::Pace;

/// The hubs whose columns one sweep computes. More need fewer sweeps, but no longer fit the
/// registers. The `analysis` section of `benches/solvers.rs` shows it.
const LANES: usize = 16;

/// A chain with its equations factored, ready for any right-hand side.
#[derive(Debug)]
pub(super) struct System<'a> {
    chain: &'a Chain,
    hubs: Vec<usize>,
    factors: Factors,
}

impl<'a> System<'a> {
    pub(super) async fn new(chain: &'a Chain, pace: &mut Pace) -> Self {
        // One past the highest state that leads back to each state, or 0 if none does.
        let mut tops = chain.filled(0);
        for state in 0..chain.len() {
            for (to, _) in chain.throws(state).filter(|&(to, _)| to <= state) {
                tops[to] = state + 1;
            }
        }
        let mut hubs: Vec<usize> = (0..chain.len()).filter(|&state| tops[state] > 0).collect();
        // Between two backward throws a piece only moves up. So if every throw back to hub g starts
        // below hub h, a piece on h cannot take one next, and cell (h, g) is 0. Sorting hubs by
        // their highest such start puts those zeros first in each row, where elimination skips them.
        hubs.sort_by_key(|&hub| tops[hub]);

        // Row h, column g: the chance that the first way back taken after hub h leads to hub g.
        let width = hubs.len() + 1;
        let mut cells = vec![0.0; hubs.len() * width];
        let mut values = chain.filled([0.0; LANES]);
        for (first, columns) in (0..).step_by(LANES).zip(hubs.chunks(LANES)) {
            let top = tops[columns[columns.len() - 1]];
            values[..top].fill([0.0; LANES]);
            for (lane, &hub) in columns.iter().enumerate() {
                values[hub][lane] = 1.0;
            }
            for state in (0..top).rev() {
                values[state] = chain.mean_after(state, &chain.chances, &values);
            }
            for (row, &hub) in cells.chunks_exact_mut(width).zip(&hubs) {
                row[first..][..columns.len()].copy_from_slice(&values[hub][..columns.len()]);
            }
            pace.spend(3 * top * chain.chances.len()).await;
        }
        let mut exits = chain.filled(0.0);
        exits[chain.won()..].fill(1.0);
        sweep(chain, &chain.filled(0.0), &mut exits);
        for (row, &hub) in cells.chunks_exact_mut(width).zip(&hubs) {
            row[width - 1] = exits[hub];
        }
        Self { chain, factors: Factors::new(cells, hubs.len(), pace).await, hubs }
    }

    /// For each state, the mean sum of `reward` over the states thrown from until the game is
    /// absorbed. Rewards must not be negative. A sum past a double's range is not finite.
    pub(super) async fn expect(&self, reward: impl Fn(usize) -> f64, pace: &mut Pace) -> Vec<f64> {
        let rewards: Vec<f64> = (0..self.chain.len()).map(reward).collect();
        let mut values = self.chain.filled(0.0);
        sweep(self.chain, &rewards, &mut values);
        let mut at_hubs = self.at_hubs(&values);
        self.factors.solve(&mut at_hubs);
        values = self.spread(&at_hubs);
        sweep(self.chain, &rewards, &mut values);
        pace.spend(self.steps_per_solve()).await;
        values
    }

    /// The mean number of throws made from each state.
    pub(super) async fn visits(&self, pace: &mut Pace) -> Vec<f64> {
        let mut returns = self.at_hubs(&self.flow(self.chain.filled(0.0)).1);
        self.factors.solve_transposed(&mut returns);
        pace.spend(self.steps_per_solve()).await;
        self.flow(self.spread(&returns)).0
    }

    /// Carries `mass`, and one piece from the start, up the board. Gives the mass that passes
    /// through each state, and the mass that is sent back to each.
    fn flow(&self, mut mass: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        let mut sent_back = self.chain.filled(0.0);
        mass[self.chain.start] += 1.0;
        for state in 0..self.chain.len() {
            for (to, chance) in self.chain.throws(state) {
                let moved = chance * mass[state];
                if to > state { mass[to] += moved } else { sent_back[to] += moved }
            }
        }
        (mass, sent_back)
    }

    fn at_hubs(&self, values: &[f64]) -> Vec<f64> {
        self.hubs.iter().map(|&hub| values[hub]).collect()
    }

    /// Values for every state that are 0 but at the hubs.
    fn spread(&self, at_hubs: &[f64]) -> Vec<f64> {
        let mut values = self.chain.filled(0.0);
        self.hubs.iter().zip(at_hubs).for_each(|(&hub, &value)| values[hub] = value);
        values
    }

    fn steps_per_solve(&self) -> usize {
        2 * self.chain.edges() + self.hubs.len().pow(2)
    }
}

/// Replaces each value, from the top down, by its reward plus the mean value after a throw.
/// So a throw forwards reads a new value, and one back reads what its hub held before.
fn sweep(chain: &Chain, rewards: &[f64], values: &mut [f64]) {
    let (values, _) = values.as_chunks_mut::<1>();
    for state in (0..chain.len()).rev() {
        values[state][0] = rewards[state] + chain.mean_after(state, &chain.chances, values)[0];
    }
}
