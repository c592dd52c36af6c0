//! Gradual noise: the chance of a break follows a logistic curve of unknown width, with flukes.

use super::smooth::{Curves, Node, height, logistic};
use super::tally::Tally;
use crate::solver::inference::to_shares;
use crate::solver::threshold::Problem;

/// The chances of a fluke, which is a wrong outcome on any floor, with their weights before any drop.
const FLUKES: [(f64, f64); 2] = [(0.005, 0.7), (0.06, 0.3)];
/// The rates of a test that is pure chance, and the weight of each, where all the curves have 1.
const FLAT_RATES: [f64; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];
const FLAT_WEIGHT: f64 = 0.01;
/// The most widths of curve. They are a factor of two apart, unless that would take more.
const MOST_WIDTHS: usize = 24;

/// A real curve is not quite logistic, and a long search would be too sure of what follows from that
/// shape. So the likelihood is raised to a power ("tempered") that falls from 1 by up to this much.
/// More is right more often, and takes more probes. `benches/noisy.rs` shows both.
const GRADUAL_TEMPERING: f64 = 0.5;
/// The power has fallen halfway after so many drops.
const GRADUAL_TEMPERING_DROPS: f64 = 55.0;

pub(super) struct Gradual<'a> {
    tally: &'a Tally,
    /// One over each curve's scale, from a step that is sharp at the tolerance to a slope over the
    /// whole building.
    steepnesses: Vec<f64>,
    /// The log of the weight times the likelihood of pure chance, and its likely rate.
    log_flat: f64,
    flat_rate: f64,
    /// The tempering's power is never more than this.
    most_power: f64,
}

impl<'a> Gradual<'a> {
    pub(super) fn new(problem: &Problem, tally: &'a Tally, most_power: f64) -> Self {
        let span = problem.floors.unwrap_or(tally.highest()) as f64;
        // The scales run from a 24th of the tolerance, or an eighth of a floor, to about a sixth of the building.
        let narrowest = (problem.tolerance as f64 / 24.0).max(0.125);
        let ratio = (span / 6.0 / narrowest).max(4.0);
        let steps = (ratio.log2().ceil() as usize).min(MOST_WIDTHS - 1);
        let steepness = |step| ratio.powf(-(step as f64) / steps as f64) / narrowest;

        let mut flats = FLAT_RATES.map(|rate| tally.all.log_chance_at(rate));
        let log_flat = FLAT_WEIGHT.ln() + to_shares(&mut flats);
        let flat_rate = flats.iter().zip(FLAT_RATES).map(|(share, rate)| share * rate).sum();
        let steepnesses = (0..=steps).map(steepness).collect();
        Self { tally, steepnesses, log_flat, flat_rate, most_power }
    }

    /// The log of the weight times the likelihood of one curve, for each chance of a fluke.
    fn curve(&self, critical: u64, steepness: f64) -> [f64; FLUKES.len()] {
        // A product is far quicker than a sum of logs, so logs are taken only to avoid underflow.
        let mut logs = [0.0; FLUKES.len()];
        let mut products = FLUKES.map(|(_, weight)| weight / self.steepnesses.len() as f64);
        for &(floor, counts) in &self.tally.floors {
            let risen = logistic(height(floor, critical) * steepness);
            for ((log, product), (fluke, _)) in logs.iter_mut().zip(&mut products).zip(FLUKES) {
                let chance = fluke + (1.0 - 2.0 * fluke) * risen;
                // A high power of a small chance could underflow by itself.
                if counts.total() > 16.0 {
                    *log += counts.log_chance_at(chance);
                } else {
                    *product *= chance.powi(counts.failures as i32)
                        * (1.0 - chance).powi(counts.passes as i32);
                }
                if *product < 1e-200 {
                    *log += std::mem::replace(product, 1.0).ln();
                }
            }
        }
        std::array::from_fn(|fluke| logs[fluke] + products[fluke].ln())
    }
}

impl Curves for Gradual<'_> {
    fn node(&self, critical: u64) -> Node {
        let curves = self.steepnesses.iter().flat_map(|&steepness| self.curve(critical, steepness));
        let mut shares: Vec<f64> = curves.chain([self.log_flat]).collect();
        let log_likelihood = to_shares(&mut shares);
        let flat = shares[shares.len() - 1];

        let mut node =
            Node { log_likelihood, flat, base: flat * self.flat_rate, rises: Vec::new() };
        for (shares, &steepness) in shares.chunks_exact(FLUKES.len()).zip(&self.steepnesses) {
            let flukes: f64 =
                shares.iter().zip(FLUKES).map(|(share, (fluke, _))| share * fluke).sum();
            node.base += flukes;
            node.rises.push((steepness, shares.iter().sum::<f64>() - 2.0 * flukes));
        }
        node
    }

    fn steps(&self) -> usize {
        10 * self.steepnesses.len() * (self.tally.floors.len() + 4)
    }

    fn tempering(&self) -> f64 {
        let lateness = GRADUAL_TEMPERING_DROPS / self.tally.all.total();
        self.most_power.min(1.0 - GRADUAL_TEMPERING / (1.0 + lateness.powi(2)))
    }
}
