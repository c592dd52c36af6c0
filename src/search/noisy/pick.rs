//! Picks the probes that tell most about where the change is, for their cost.

use super::belief::{Belief, Forecast, Model};
use super::space::Space;
use super::{Case, entropy};
use crate::solver::pace::Pace;

/// The sides and the middles of so many of the likeliest regions are weighed.
const REGIONS: usize = 5;
/// Once a region has this chance, the exact plan goes on inside it. That is how it gets round skips.
const SURE: f64 = 0.97;
/// A place that is set up is probed again while that gives at least this share of what a move would, for its
/// cost. It is under 1 since coming back to settle a doubt would take another setup.
const STAYING: f64 = 0.5;

pub(super) async fn informative<S: Space>(
    case: Case<'_>,
    belief: &Belief<S, impl Model>,
    pace: &mut Pace,
) -> Vec<u64> {
    let Case { search, evidence, budget } = case;
    let mut ready = evidence.latest_floors(budget.places);
    ready.retain(|&place| search.question.setup_cost.is_some() && belief.space.holds(place));
    let running = evidence.running_floors();
    let mut choices = Vec::new();
    for place in places(belief, &ready, pace).await {
        choices.push(belief.forecast(place, &belief.space.shares(place, pace).await));
        pace.spend(10 * belief.cells.len() * belief.model.rows().len()).await;
    }
    let mut in_flight = Vec::new();
    for &place in &running {
        in_flight.push(belief.forecast(place, &belief.space.shares(place, pace).await).beyond);
    }

    let price = failure_price(case, belief);
    let costs = search.question.costs;
    let worth = |choice: &Forecast| {
        let failure = if case.is_fix() { 1.0 - choice.changed } else { choice.changed };
        let [pass_cost, failure_cost] =
            [costs.survived, costs.broken].map(|cost| f64::from(cost.get()));
        choice.information.max(1e-12)
            / (pass_cost * (1.0 - failure + price * failure) + failure_cost * failure)
    };
    // Probes that run at once should lie apart in the belief, or they tell the same thing.
    let spacing = 1.0 / (budget.places as usize + running.len() + 1) as f64;
    let mut next = Vec::new();
    for slot in 0..budget.places as usize {
        let shared_worth = |choice: &Forecast| {
            let likeness = |other: &f64| (1.0 - (other - choice.beyond).abs() / spacing).max(0.0);
            worth(choice) / (1.0 + in_flight.iter().map(likeness).sum::<f64>())
        };
        let Some(best) = choices.iter().max_by(|a, b| shared_worth(a).total_cmp(&shared_worth(b)))
        else {
            break;
        };
        let moving =
            worth(best) * share_after_setup(best, search.question.setup_cost.unwrap_or(0.0));
        let set_up = choices.iter().find(|choice| Some(&choice.place) == ready.get(slot));
        let choice = set_up.filter(|choice| worth(choice) >= STAYING * moving).unwrap_or(best);
        in_flight.push(choice.beyond);
        next.push(choice.place);
    }
    next
}

/// The places that are worth weighing.
async fn places<S: Space>(
    belief: &Belief<S, impl Model>,
    ready: &[u64],
    pace: &mut Pace,
) -> Vec<u64> {
    let mut regions = belief.regions();
    regions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut places = ready.to_vec();
    let line = belief.space.as_line();
    let is_sharp = belief.is_sharp();
    for &(region, chance) in regions.iter().take(REGIONS) {
        let inside = belief.space.inside(region, pace).await;
        places.extend(inside);
        if inside.is_some() && is_sharp && chance >= SURE {
            return places;
        }
        let sides = belief.space.sides(region);
        places.extend(sides.before.into_iter().take(REGIONS).chain(sides.after));
    }
    places.extend(line.into_iter().flat_map(|line| line.spread(&belief.cells, is_sharp)));
    places.sort_unstable();
    places.dedup();
    places
}

/// What a failure costs on top, in probes, so that those that are left will last. A probe that fails with
/// chance p tells about log(e/p) for each failure, and this price makes that p the best buy.
fn failure_price<S: Space>(case: Case<'_>, belief: &Belief<S, impl Model>) -> f64 {
    /// What is still to be learnt is taken to be so many nats more, for the check.
    const RESERVE: f64 = 3.0;
    let Some(left) = case.budget.failures_left else { return 0.0 };
    let candidates = case.search.values.top() as f64;
    let nats = |&(region, chance): &(_, f64)| {
        chance * ((belief.space.size(region) * candidates).max(1.0) / chance.max(1e-99)).ln()
    };
    let unknown: f64 = belief.regions().iter().map(nats).sum();
    (((unknown + RESERVE) / f64::from(left.max(1)) - 1.0).exp() - 1.0).clamp(0.0, 100.0)
}

/// What is left of a probe's worth if a setup comes first. Repeats of one place tell less and less, and in all no
/// more than which side it is on, so this is for the best number of them.
fn share_after_setup(choice: &Forecast, setup_cost: f64) -> f64 {
    let first = choice.information.max(1e-12);
    let most = entropy(choice.beyond).max(first);
    let share =
        |repeats: f64| most * -(-repeats * first / most).exp_m1() / first / (setup_cost + repeats);
    (0..12).map(|power| share(f64::from(1 << power))).fold(0.0, f64::max)
}
