//! The best first drop when a break and a survival may cost differently.

use std::num::NonZeroU32;

use super::coverage::Band;

/// Counts stop here: more floors than any building has.
const PLENTY: u128 = 1 << 64;

/// What a drop costs, by its outcome. The default is 1 for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs {
    /// The cost when the egg survives.
    pub survived: NonZeroU32,
    /// The cost when the egg breaks.
    pub broken: NonZeroU32,
}

impl Default for Costs {
    fn default() -> Self {
        Self { survived: NonZeroU32::MIN, broken: NonZeroU32::MIN }
    }
}

/// Where to drop first, and the most that the whole search can then cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub floor: u64,
    pub worst_case_cost: u128,
}

impl Plan {
    /// The plan for a building of at least one floor.
    pub(crate) fn new(eggs: NonZeroU32, floors: u64, costs: Costs) -> Self {
        let broken = u128::from(costs.broken.get());
        if costs.survived == costs.broken {
            let band = Band::around(eggs, floors);
            return Self {
                floor: band.first_drop(floors),
                worst_case_cost: u128::from(band.drops) * broken,
            };
        }
        let enough = |budget| floors_within(budget, eggs.get(), costs) >= floors.into();
        // The least budget that is enough, by doubling and then bisection.
        let mut short = 0;
        let mut ample = broken;
        while !enough(ample) {
            short = ample;
            ample *= 2;
        }
        while ample - short > 1 {
            let middle = short.midpoint(ample);
            if enough(middle) { ample = middle } else { short = middle }
        }
        // Drop from just above the most floors that can still be settled after a break.
        let below = floors_within(ample - broken, eggs.get() - 1, costs);
        Self { floor: (below + 1).min(floors.into()) as u64, worst_case_cost: ample }
    }
}

/// The most floors that a budget can settle, or at least [`PLENTY`].
///
/// Each floor is a node of the decision tree. A node lies after `i` breaks and `j` survivals in
/// `C(i + j, i)` ways, and exists if an egg is left and the budget covers either outcome. Summing a
/// whole line of such nodes gives one binomial (the hockey-stick identity), so only the shorter side
/// is looped over. If both sides are long, the sum reaches `PLENTY` within a few dozen terms.
fn floors_within(budget: u128, eggs: u32, costs: Costs) -> u128 {
    let survived = u128::from(costs.survived.get());
    let broken = u128::from(costs.broken.get());
    let Some(spare) = budget.checked_sub(survived.max(broken)) else { return 0 };
    let Some(spare_eggs) = eggs.checked_sub(1) else { return 0 };
    // Each side is the most outcomes of one kind on a path, and what one costs.
    let breaks = ((spare / broken).min(spare_eggs.into()), broken);
    let survivals = (spare / survived, survived);
    let (short_most, short_cost) = breaks.min(survivals);
    let (long_most, long_cost) = breaks.max(survivals);
    let mut floors = 0;
    for few in 0..=short_most {
        let many = ((spare - few * short_cost) / long_cost).min(long_most);
        floors += binomial(few + many + 1, few + 1);
        if floors >= PLENTY {
            break;
        }
    }
    floors
}

/// `C(n, k)`, or [`PLENTY`] if that is less.
fn binomial(n: u128, k: u128) -> u128 {
    let mut value = 1u128;
    for i in 1..=k.min(n - k) {
        value = value.saturating_mul(n - i + 1) / i;
        if value >= PLENTY {
            return PLENTY;
        }
    }
    value
}
