//! Picks the probe that tells most for its cost.
//!
//! A cap on failures becomes a price on each, as a Lagrange multiplier does. The price is raised until
//! the chosen probe gives enough information for each expected failure that the failures will last.

use super::{Forecast, entropy};
use crate::solver::eggs::Costs;

/// The prices of a failure, in probes. The last bounds how many probes are spent to save one failure.
const PRICES: [f64; 12] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0];

/// The failures that are kept back to confirm an answer. More concludes more often within a cap, and takes
/// more probes. `benches/noisy.rs` shows both.
const RESERVE: f64 = 2.0;
/// The same where no failure is false, and it is known how often a pass is.
const SURE_RESERVE: f64 = 0.5;

/// A place that is set up is probed again while its information for each unit of cost is at least this share of
/// what moving would give. It is under 1 since coming back to settle a doubt would take another setup.
/// `benches/numbers.rs` shows the total cost.
const STAYING: f64 = 0.5;

/// What it costs to move to another place, as a build does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup<'a> {
    /// As a multiple of one probe.
    pub cost: f64,
    /// The places that idle workers are already set up for.
    pub ready: &'a [u64],
}

/// A place that could be probed: a floor or a commit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub place: u64,
    pub forecast: Forecast,
    /// The chance that it is past the change.
    pub past: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Picker {
    costs: Costs,
    /// The least information, in bits, that a probe must give for each expected failure.
    bits_per_failure: f64,
}

impl Picker {
    /// `bits_left` is what is still to be learnt. `rates` are those of false failures and false passes, if given.
    pub(crate) fn new(
        costs: Costs,
        failures_left: Option<u32>,
        bits_left: f64,
        rates: [Option<f64>; 2],
    ) -> Self {
        let reserve = if matches!(rates, [Some(0.0), Some(_)]) { SURE_RESERVE } else { RESERVE };
        let bits_per_failure = failures_left.map_or(0.0, |failures| {
            let failures = f64::from(failures);
            // This term of Stirling's formula makes the plan match the best one where there is no noise.
            let stirling = (std::f64::consts::TAU * failures).log2() / 2.0;
            (bits_left.max(0.0) + stirling) / (failures - reserve).max(failures / 4.0)
        });
        Self { costs, bits_per_failure }
    }

    /// Information for each unit of cost, if a failure costs `price` probes more than it does.
    pub(crate) fn worth(&self, candidate: &Candidate, price: f64) -> f64 {
        let pass_cost = f64::from(self.costs.survived.get());
        let failure_cost = f64::from(self.costs.broken.get()) + price * pass_cost;
        let Forecast { failure, information } = candidate.forecast;
        information / (pass_cost * (1.0 - failure) + failure_cost * failure)
    }

    /// The index of the best of some candidates, and the price of a failure that chose it.
    pub(crate) fn best(&self, candidates: &[Candidate]) -> (usize, f64) {
        let mut choice = (0, 0.0);
        for price in PRICES {
            let worths = candidates.iter().map(|candidate| self.worth(candidate, price));
            let best = worths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            choice = (best.map_or(0, |(index, _)| index), price);
            let Forecast { failure, information } = candidates[choice.0].forecast;
            if information >= self.bits_per_failure * failure {
                break;
            }
        }
        choice
    }

    /// Whether one more probe of `ready`, which needs no setup, is a better buy than moving to `best`.
    pub(crate) fn should_stay(
        &self,
        setup: Setup<'_>,
        ready: &Candidate,
        best: &Candidate,
        price: f64,
    ) -> bool {
        // Repeats of one place tell less and less, and in all no more than which side it is on.
        // So a move is worth the best of its bits for each unit of cost, over 1, 2, 4 and up to 2,048 repeats.
        let first = best.forecast.information;
        let most = entropy(best.past).max(first);
        let rate =
            |repeats: f64| most * -(-repeats * first / most).exp_m1() / (setup.cost + repeats);
        let moving = (0..12).map(|power| rate(f64::from(1 << power))).fold(0.0, f64::max);
        first > 0.0
            && self.worth(ready, price) >= STAYING * self.worth(best, price) * moving / first
    }
}
