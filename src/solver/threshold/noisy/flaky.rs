//! A sharp threshold, with false breaks below it and false survivals above.
//!
//! Every value of C between two tested floors explains the outcomes equally well, so the belief has
//! one run for each gap. Unknown rates are summed out over a grid.

use super::belief::Belief;
use super::tally::{Counts, Tally};
use super::{Forecast, Model, entropy, prior};
use crate::solver::pace::Pace;
use crate::solver::threshold::{Noise, Run};

/// The values that an unknown rate may have, with their weights before any drop.
const RATES: [(f64, f64); 17] = [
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
/// Pairs of rates that are harder to tell apart are left out, or pure chance could never be told from
/// a faint threshold. This is an angle: 40% against 60% has it, and so has 0 against 4%.
const LEAST_CONTRAST: f64 = 0.2;

pub(super) struct Flaky {
    belief: Belief,
    /// For each run, if C is in it: what a drop up to C would show, and one above C.
    drops: Vec<[Forecast; 2]>,
    /// The sums of those over the earlier runs, weighted by their chances.
    before: Vec<[Forecast; 2]>,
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
        let (rates, weights): (Vec<f64>, _) =
            given.map_or(RATES.to_vec(), |rate| vec![(rate, 1.0)]).into_iter().unzip();
        Self {
            logs: rates.iter().map(|rate| [rate.ln(), (1.0 - rate).ln()]).collect(),
            rates,
            weights,
        }
    }

    /// The weight of each rate after seeing `counts`, whose breaks are the wrong outcomes. They are
    /// scaled to stay in range, and the log of the scale is returned.
    fn update(&self, counts: Counts, weights: &mut Vec<f64>) -> f64 {
        weights.clear();
        weights.extend(self.logs.iter().map(|&logs| counts.log_chance(logs)));
        let scale = weights.iter().copied().fold(f64::MIN, f64::max);
        weights
            .iter_mut()
            .zip(&self.weights)
            .for_each(|(log, prior)| *log = prior * (*log - scale).exp());
        scale
    }
}

impl Flaky {
    pub(super) async fn new(noise: Noise, tally: &Tally, prior: &[Run], pace: &mut Pace) -> Self {
        let (low_side, high_side) =
            (Grid::new(noise.false_break_rate), Grid::new(noise.false_survival_rate));
        // For each rate of false breaks, how many of the rates of false survivals go with it.
        let partners = |&false_break: &f64| {
            let contrast = |false_survival: &f64| {
                (1.0 - false_survival).sqrt().asin() - false_break.sqrt().asin()
            };
            let least = usize::from(low_side.rates.len() == 1 || false_break == 0.0);
            high_side.rates.partition_point(|rate| contrast(rate) >= LEAST_CONTRAST).max(least)
        };
        let partners: Vec<usize> = low_side.rates.iter().map(partners).collect();

        let is_learnt = low_side.rates.len() * high_side.rates.len() > 1;
        let trust = if is_learnt { tally.trust(0.13, 65.0) } else { 1.0 };
        let mut runs = prior::split(prior, tally.floors.iter().map(|&(floor, _)| floor));
        let (mut logs, mut drops) =
            (Vec::with_capacity(runs.len()), Vec::with_capacity(runs.len()));
        let (mut tested, mut lower) = (tally.floors.iter().peekable(), Counts::default());
        let (mut low_weights, mut high_weights, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        for run in &runs {
            lower = lower
                + tested
                    .next_if(|(floor, _)| *floor == run.low)
                    .map_or(Counts::default(), |entry| entry.1);
            let upper = tally.all - lower;
            let upper = Counts { breaks: upper.survivals, survivals: upper.breaks };
            let scale = low_side.update(lower, &mut low_weights)
                + high_side.update(upper, &mut high_weights);

            sums.clear();
            sums.push((0.0, 0.0));
            for (weight, rate) in high_weights.iter().zip(&high_side.rates) {
                let (total, weighted) = sums[sums.len() - 1];
                sums.push((total + weight, weighted + weight * rate));
            }
            let (mut total, mut false_breaks, mut false_survivals) = (0.0, 0.0, 0.0);
            for ((weight, rate), &partners) in
                low_weights.iter().zip(&low_side.rates).zip(&partners)
            {
                total += weight * sums[partners].0;
                false_breaks += weight * sums[partners].0 * rate;
                false_survivals += weight * sums[partners].1;
            }
            logs.push(trust * (scale + total.ln()) + run.probability.ln());
            let mean = |sum: f64| if total > 0.0 { sum / total } else { 0.0 };
            drops.push(
                [mean(false_breaks), 1.0 - mean(false_survivals)]
                    .map(|chance| Forecast { chance, noise: entropy(chance) }),
            );
            pace.spend(500).await;
        }
        let peak = logs.iter().copied().fold(f64::MIN, f64::max);
        runs.iter_mut().zip(logs).for_each(|(run, log)| run.probability = (log - peak).exp());

        let belief = Belief::new(runs);
        let mut before = vec![[Forecast::default(); 2]];
        for (run, drop) in belief.runs.iter().zip(&drops) {
            let sums = before[before.len() - 1];
            before.push([0, 1].map(|side| sums[side].plus(drop[side], run.probability)));
        }
        Self { belief, drops, before }
    }
}

impl Model for Flaky {
    fn belief(&self) -> &Belief {
        &self.belief
    }

    fn forecast(&self, floor: u64) -> Forecast {
        let runs = &self.belief.runs;
        let index = runs.partition_point(|run| run.high < floor);
        let ([up_to_c, above_c], run) = (self.drops[index], &runs[index]);
        let under = run.probability * (floor - run.low) as f64 / run.width();
        let higher_runs = self.before[runs.len()][0].plus(self.before[index + 1][0], -1.0);
        self.before[index][1]
            .plus(above_c, under)
            .plus(up_to_c, run.probability - under)
            .plus(higher_runs, 1.0)
    }

    fn no_threshold(&self, [lowest, highest]: [u64; 2]) -> f64 {
        self.belief.below(lowest) + 1.0 - self.belief.below(highest)
    }
}
