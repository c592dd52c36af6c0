//! A flaky test: it fails at one rate before the change, and at a higher rate after it.
//!
//! A rate that is not given is summed out over a grid of values.

use super::{Counts, Fit, Outlook};

/// The values that an unknown rate of wrong outcomes may have, with their weights before any probe.
/// More weight on 0 ends a search of a clean test sooner, and makes one of a very flaky test wrong
/// more often. `benches/noisy.rs` shows both.
const GRID: [(f64, f64); 17] = [
    (0.0, 30.0),
    (0.02, 3.0),
    (0.05, 5.0),
    (0.09, 6.0),
    (0.14, 7.0),
    (0.2, 8.0),
    (0.27, 8.0),
    (0.34, 7.0),
    (0.42, 5.0),
    (0.5, 4.0),
    (0.58, 3.0),
    (0.66, 2.5),
    (0.74, 2.0),
    (0.81, 2.0),
    (0.87, 2.0),
    (0.92, 2.0),
    (0.96, 1.0),
];

/// Where both rates are unknown, this share of the prior says that they are equal and small, as when
/// any outcome may be a fluke. More saves probes on such tests, and costs accuracy on lopsided ones.
const ALIKE_SHARE: f64 = 0.1;
/// The weights of the first rates of [`GRID`] in that share.
const ALIKE: [f64; 6] = [0.0, 0.3, 0.35, 0.2, 0.1, 0.05];

/// Pairs of rates that are harder to tell apart than this are left out, or pure chance could never be
/// told from a faint change. It is a distance after the arcsine transform, under which equal distances
/// take equally many probes to detect: 40% against 60% has it, and so has 0 against 4%.
const LEAST_CONTRAST: f64 = 0.2;

/// A long search means heavy noise, which the prior thinks rare, so Bayes' rule would be too sure just
/// there. The likelihood is therefore raised to a power ("tempered") that falls from 1 by up to this
/// much. More is right more often, and takes more probes. `benches/noisy.rs` shows both.
const RATES_TEMPERING: f64 = 0.33;
/// The power has fallen halfway after so many probes.
const RATES_TEMPERING_PROBES: f64 = 62.0;

/// What is believed of the two rates before any probe.
pub(crate) struct Rates {
    false_failures: Grid,
    false_passes: Grid,
    /// For each rate of false failures, how many of the lowest rates of false passes go with it.
    partners: Vec<usize>,
    /// The sum of the weights of those pairs.
    total_weight: f64,
}

/// The values of one rate.
struct Grid {
    rates: Vec<f64>,
    weights: Vec<f64>,
    /// The logs of each rate and of its complement.
    logs: Vec<[f64; 2]>,
}

impl Grid {
    fn new(given: Option<f64>) -> Self {
        let pairs = given.map_or(GRID.to_vec(), |rate| vec![(rate, 1.0)]);
        let (rates, weights): (Vec<f64>, _) = pairs.into_iter().unzip();
        let logs = rates.iter().map(|rate| [rate.ln(), (1.0 - rate).ln()]).collect();
        Self { rates, weights, logs }
    }

    /// The weight of each rate after `counts`, whose failures are the wrong outcomes. The weights are
    /// divided by a number that keeps them from underflowing, whose log comes second.
    fn updated(&self, counts: Counts) -> ([f64; GRID.len()], f64) {
        let mut weights = [f64::NEG_INFINITY; GRID.len()];
        for (weight, &logs) in weights.iter_mut().zip(&self.logs) {
            *weight = counts.log_chance(logs);
        }
        let peak = weights.into_iter().fold(f64::MIN, f64::max);
        for (weight, prior) in weights.iter_mut().zip(&self.weights) {
            *weight = prior * (*weight - peak).exp();
        }
        (weights, peak)
    }
}

impl Rates {
    /// Takes the rates of false failures and of false passes, where they are given.
    pub(crate) fn new(given: [Option<f64>; 2]) -> Self {
        let [false_failures, false_passes] = given.map(Grid::new);
        let partners = |&false_failure: &f64| {
            let contrast =
                |false_pass: &f64| (1.0 - false_pass).sqrt().asin() - false_failure.sqrt().asin();
            // Whatever is given, at least one pair must be left.
            let least = usize::from(false_failures.rates.len() == 1 || false_failure == 0.0);
            false_passes.rates.partition_point(|rate| contrast(rate) >= LEAST_CONTRAST).max(least)
        };
        let partners: Vec<usize> = false_failures.rates.iter().map(partners).collect();
        let pairs = false_failures.weights.iter().zip(&partners);
        let total_weight = pairs
            .map(|(weight, &count)| weight * false_passes.weights[..count].iter().sum::<f64>())
            .sum();
        Self { false_failures, false_passes, partners, total_weight }
    }

    fn has_a_rate(&self) -> bool {
        self.false_failures.rates.len() == 1 || self.false_passes.rates.len() == 1
    }

    /// The power to raise the likelihood to, after so many probes.
    pub(crate) fn tempering(&self, probes: f64) -> f64 {
        if self.false_failures.rates.len() * self.false_passes.rates.len() == 1 {
            return 1.0;
        }
        1.0 - RATES_TEMPERING / (1.0 + (RATES_TEMPERING_PROBES / probes).powi(2))
    }

    /// Takes the outcomes before the change and after it.
    pub(crate) fn fit(&self, before: Counts, after: Counts) -> Fit<2> {
        let (failure_weights, failure_peak) = self.false_failures.updated(before);
        let (pass_weights, pass_peak) = self.false_passes.updated(after.swapped());

        // Running sums over the rates of false passes: of their weights, and of weight times rate.
        let mut sums = [(0.0, 0.0); GRID.len() + 1];
        for (index, rate) in self.false_passes.rates.iter().enumerate() {
            let weight = pass_weights[index];
            sums[index + 1] = (sums[index].0 + weight, sums[index].1 + weight * rate);
        }
        let mut total = 0.0;
        let mut false_failures = 0.0;
        let mut false_passes = 0.0;
        for (index, rate) in self.false_failures.rates.iter().enumerate() {
            let (partners_weight, partners_rate) = sums[self.partners[index]];
            total += failure_weights[index] * partners_weight;
            false_failures += failure_weights[index] * partners_weight * rate;
            false_passes += failure_weights[index] * partners_rate;
        }
        if !self.has_a_rate() {
            let scale = self.total_weight * ALIKE_SHARE / (1.0 - ALIKE_SHARE);
            for (index, (share, (rate, prior))) in ALIKE.into_iter().zip(GRID).enumerate() {
                let weight =
                    scale * share * failure_weights[index] * pass_weights[index] / prior.powi(2);
                total += weight;
                false_failures += weight * rate;
                false_passes += weight * rate;
            }
        }
        let all_weight =
            self.total_weight / if self.has_a_rate() { 1.0 } else { 1.0 - ALIKE_SHARE };
        let mean = |sum: f64| if total > 0.0 { sum / total } else { 0.0 };
        Fit {
            log_likelihood: failure_peak + pass_peak + (total / all_weight).ln(),
            outlooks: [mean(false_failures), 1.0 - mean(false_passes)].map(Outlook::failing),
        }
    }
}
