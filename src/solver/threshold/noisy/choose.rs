//! The next drops: those that tell most about C for their cost, found by a coarse-to-fine search.

use super::Model;
use crate::solver::eggs::Bracket;
use crate::solver::inference::{Candidate, Picker};
use crate::solver::threshold::situation::Situation;

/// The floors at these quantiles of the belief are tried first. Low ones matter when eggs are few.
const QUANTILES: [f64; 15] =
    [1e-4, 0.001, 0.004, 0.015, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.985, 0.999];
/// How many times the gaps beside the best floor so far are halved. Each costs a few more forecasts, and can
/// find a slightly better floor.
const REFINEMENTS: usize = 3;

/// Where eggs are scarce, each drop in flight needs so many. Fewer runs more drops at once, and runs out
/// of eggs more often.
const EGGS_FOR_A_DROP: u32 = 3;

pub(super) struct Chooser<'a> {
    pub situation: &'a Situation<'a>,
    pub model: &'a dyn Model,
    /// The floors that may be chosen.
    pub allowed: &'a Bracket,
    pub ceiling: u64,
    pub picker: Picker,
}

impl Chooser<'_> {
    /// At most as many drops as there are places for.
    pub(super) fn drops(&self) -> Vec<u64> {
        let Situation { running, places, eggs_left, .. } = *self.situation;
        let Some((best, price)) = self.best() else { return Vec::new() };
        // Drops in flight together can all break, with no chance to go more gently in between.
        // So where breaks have a price, a round risks about a third of the eggs at most.
        let affordable = match eggs_left {
            Some(eggs) if price > 0.0 => eggs.div_ceil(EGGS_FOR_A_DROP),
            _ => u32::MAX,
        };
        let in_flight = (running.len() as u32 + places).min(affordable);
        let mut floors = match in_flight {
            1 => vec![best.place],
            _ => self.spread(in_flight, best, price),
        };
        // Each running drop stands in for the planned one that is nearest to it.
        for floor in running {
            let nearest = (0..floors.len()).min_by_key(|&index| floors[index].abs_diff(*floor));
            if let Some(index) = nearest {
                floors.remove(index);
            }
        }
        self.keep_setups(&mut floors, best, price);
        floors
    }

    /// The best single drop, and the price of a break that chose it.
    fn best(&self) -> Option<(Candidate, f64)> {
        let belief = self.model.belief();
        let mut candidates = Vec::new();
        let quantiles = QUANTILES.iter().map(|&chance| belief.quantile(chance));
        for floor in quantiles.flat_map(|value| [value, value + 1]).chain([1, self.ceiling]) {
            self.consider(floor, &mut candidates);
        }
        if candidates.is_empty() {
            return None;
        }
        for _ in 0..REFINEMENTS {
            let (best, _) = self.picker.best(&candidates);
            let floor = |index: usize| candidates[index.min(candidates.len() - 1)].place;
            let middles =
                [best.saturating_sub(1), best + 1].map(|next| floor(next).midpoint(floor(best)));
            middles.into_iter().for_each(|middle| self.consider(middle, &mut candidates));
        }
        let (best, price) = self.picker.best(&candidates);
        Some((candidates[best], price))
    }

    /// Adds the allowed floors nearest to `floor`, keeping the list sorted. One above the ceiling is
    /// taken only if there is none under it.
    fn consider(&self, floor: u64, candidates: &mut Vec<Candidate>) {
        let [below, above] = self.allowed.around(floor.clamp(1, self.ceiling));
        let is_blocked = self.allowed.run_at(self.ceiling).is_some();
        let above = above.filter(|&floor| floor <= self.ceiling || is_blocked);
        for floor in below.into_iter().chain(above) {
            if let Err(index) = candidates.binary_search_by_key(&floor, |known| known.place) {
                candidates.insert(index, self.candidate(floor));
            }
        }
    }

    fn candidate(&self, floor: u64) -> Candidate {
        let past = self.model.belief().below(floor);
        Candidate { place: floor, forecast: self.model.forecast(floor), past }
    }

    /// Several drops, at evenly spaced quantiles of the belief. They span all of it while breaks have no price,
    /// and otherwise a band that is centred on the best drop.
    fn spread(&self, drops: u32, best: Candidate, price: f64) -> Vec<u64> {
        let belief = self.model.belief();
        let worth = |candidate: &Candidate| self.picker.worth(candidate, price);
        let reach = if price > 0.0 { best.past.min(1.0 - best.past) } else { 0.5 };
        let lowest = (best.past - reach).max(0.0).min(1.0 - 2.0 * reach);
        let mut floors = Vec::new();
        for drop in 1..=drops {
            let value =
                belief.quantile(lowest + 2.0 * reach * f64::from(drop) / f64::from(drops + 1));
            let mut sides = Vec::new();
            self.consider(value, &mut sides);
            self.consider(value + 1, &mut sides);
            sides.retain(|side| worth(side) > worth(&best) / 4.0);
            // Where one value holds most of the belief, the floors on its two sides take turns.
            let shared_worth = |side: &Candidate| {
                let repeats = floors.iter().filter(|&&floor| floor == side.place).count();
                worth(side) / (1 + repeats) as f64
            };
            let side = sides.into_iter().max_by(|a, b| shared_worth(a).total_cmp(&shared_worth(b)));
            floors.push(side.unwrap_or(best).place);
        }
        floors
    }

    /// Swaps planned drops for floors that are already set up, where that is the better buy.
    fn keep_setups(&self, floors: &mut [u64], best: Candidate, price: f64) {
        let Some(setup) = self.situation.setup else { return };
        let is_worth_keeping = |&&floor: &&u64| {
            self.allowed.near(floor) == Some(floor)
                && self.picker.should_stay(setup, &self.candidate(floor), &best, price)
        };
        for (floor, ready) in floors.iter_mut().zip(setup.ready.iter().filter(is_worth_keeping)) {
            *floor = *ready;
        }
    }
}
