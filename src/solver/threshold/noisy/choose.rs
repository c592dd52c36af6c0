//! Picks the drops that tell most about C for their cost.
//!
//! A cap on eggs is a price on breaks. It is raised until each expected break buys its share of what
//! is still to be learnt.

use super::{Model, entropy};
use crate::solver::threshold::Problem;
use crate::solver::threshold::skips::Skips;

/// The floors at these quantiles of the belief are tried first. Low ones matter when eggs are few.
const QUANTILES: [f64; 15] =
    [1e-4, 0.001, 0.004, 0.015, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.985, 0.999];
/// How many times the gaps beside the best floor so far are halved.
const REFINEMENTS: usize = 3;
/// The prices of a break, in drops. The last bounds how many drops are spent to save one egg.
const PRICES: [f64; 12] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0];

#[derive(Clone, Copy)]
struct Candidate {
    floor: u64,
    /// The chance of a break.
    chance: f64,
    /// The bits that the outcome is expected to tell about C.
    information: f64,
}

pub(super) struct Chooser<'a> {
    pub problem: &'a Problem,
    pub model: &'a dyn Model,
    /// Its range is the floors that may be chosen.
    pub skips: &'a Skips,
    pub ceiling: u64,
    pub eggs_left: Option<u32>,
    /// The eggs that are kept back to confirm the answer.
    pub reserve: f64,
}

impl Chooser<'_> {
    /// Empty only if no floor can be tested.
    pub(super) fn drops(&self) -> Vec<u64> {
        let belief = self.model.belief();
        let mut candidates = Vec::new();
        let quantiles = QUANTILES.iter().map(|&chance| belief.quantile(chance));
        for floor in quantiles.flat_map(|value| [value, value + 1]).chain([1, self.ceiling]) {
            self.consider(floor, &mut candidates);
        }
        if candidates.is_empty() {
            return Vec::new();
        }
        for _ in 0..REFINEMENTS {
            let best = self.best(&candidates).0;
            let floor = |index: usize| candidates[index.min(candidates.len() - 1)].floor;
            for middle in
                [best.saturating_sub(1), best + 1].map(|next| floor(next).midpoint(floor(best)))
            {
                self.consider(middle, &mut candidates);
            }
        }
        let (best, price) = self.best(&candidates);
        // Drops made together can all break, with no chance to go more gently in between.
        let affordable = self
            .eggs_left
            .map_or(u32::MAX, |eggs| if price > 0.0 { eggs.div_ceil(3) } else { eggs });
        match self.problem.parallel.min(affordable) {
            1 => vec![candidates[best].floor],
            drops => self.spread(drops, candidates[best], price),
        }
    }

    /// Adds the testable floors nearest to `floor`, keeping the list sorted.
    fn consider(&self, floor: u64, candidates: &mut Vec<Candidate>) {
        for floor in self.skips.around(floor.clamp(1, self.ceiling)).into_iter().flatten() {
            if let Err(place) = candidates.binary_search_by_key(&floor, |known| known.floor) {
                candidates.insert(place, self.candidate(floor));
            }
        }
    }

    fn candidate(&self, floor: u64) -> Candidate {
        let forecast = self.model.forecast(floor);
        Candidate {
            floor,
            chance: forecast.chance,
            information: entropy(forecast.chance) - forecast.noise,
        }
    }

    fn worth(&self, candidate: &Candidate, price: f64) -> f64 {
        let costs = self.problem.costs;
        let (survived, broken) = (f64::from(costs.survived.get()), f64::from(costs.broken.get()));
        let chance = candidate.chance.clamp(0.0, 1.0);
        candidate.information / (survived * (1.0 - chance) + (broken + price * survived) * chance)
    }

    /// The index of the best candidate, and the price of a break that chose it.
    fn best(&self, candidates: &[Candidate]) -> (usize, f64) {
        let needed = self.eggs_left.map_or(0.0, |eggs| self.bits_per_break(eggs));
        let at = |price| {
            let worths = candidates.iter().map(|candidate| self.worth(candidate, price));
            (worths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0), price)
        };
        let is_frugal = |&(index, _): &(usize, f64)| {
            needed == 0.0 || candidates[index].information >= needed * candidates[index].chance
        };
        PRICES.into_iter().map(at).find(is_frugal).unwrap_or_else(|| at(PRICES[PRICES.len() - 1]))
    }

    /// What each break must buy, if the eggs are to last.
    fn bits_per_break(&self, eggs: u32) -> f64 {
        let eggs = f64::from(eggs);
        let left =
            (self.model.belief().entropy() - (self.problem.tolerance as f64 + 1.0).log2()).max(0.0);
        // The second term is Stirling's, which makes this match the best plan where there is no noise.
        (left + (std::f64::consts::TAU * eggs).log2() / 2.0) / (eggs - self.reserve).max(eggs / 4.0)
    }

    /// Several drops, at even steps of the belief around the best one.
    fn spread(&self, drops: u32, best: Candidate, price: f64) -> Vec<u64> {
        let belief = self.model.belief();
        let centre = belief.below(best.floor);
        let reach = if price > 0.0 { centre.min(1.0 - centre) } else { 0.5 };
        let lowest = (centre - reach).clamp(0.0, 1.0 - 2.0 * reach);
        let mut floors = vec![];
        for drop in 1..=drops {
            let value =
                belief.quantile(lowest + 2.0 * reach * f64::from(drop) / f64::from(drops + 1));
            let mut sides = Vec::new();
            self.consider(value, &mut sides);
            self.consider(value + 1, &mut sides);
            // Where one value holds most of the belief, the floors on its two sides take turns.
            let worth = |side: &Candidate| {
                self.worth(side, price)
                    / (1 + floors.iter().filter(|&&floor| floor == side.floor).count()) as f64
            };
            let useful = sides
                .into_iter()
                .filter(|side| self.worth(side, price) > self.worth(&best, price) / 4.0);
            floors.push(useful.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(best).floor);
        }
        floors
    }
}
