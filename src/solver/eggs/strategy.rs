//! The whole decision tree.

use std::collections::HashMap;
use std::num::NonZeroU32;

use super::plan::{Costs, Plan};
use crate::solver::pace::{Pace, finish};

/// The tree that [`next_drop`](super::next_drop) follows. Each floor is in it exactly once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strategy {
    /// The root. `None` with no floors.
    pub first_drop: Option<u32>,
    /// The most that the plan can cost.
    pub worst_case_cost: u64,
    /// Entry `f - 1` says what follows a drop from floor `f`.
    pub decisions: Vec<Decision>,
}

/// The next floor for each outcome, or `None` where the critical floor is then known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// After a break.
    pub if_broken: Option<u32>,
    /// After a survival.
    pub if_survived: Option<u32>,
}

/// The optimal plan for a building, in time and memory linear in its floors.
///
/// ```
/// # use eggladder::solver::eggs::{Costs, strategy};
/// let plan = strategy(2.try_into()?, 10, Costs::default());
/// assert_eq!(plan.first_drop, Some(4));
/// assert_eq!(plan.decisions[3].if_survived, Some(7));
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
pub fn strategy(eggs: NonZeroU32, floors: u32, costs: Costs) -> Strategy {
    finish(paced_strategy(eggs, floors, costs, &mut Pace::default()))
}

/// Floors still in doubt: `floors` of them, just above floor `base`.
#[derive(Clone, Copy)]
struct Part {
    eggs: u32,
    base: u32,
    floors: u32,
}

pub(crate) async fn paced_strategy(
    eggs: NonZeroU32,
    floors: u32,
    costs: Costs,
    pace: &mut Pace,
) -> Strategy {
    // Parts of the same size recur all over the tree.
    let mut plans = HashMap::new();
    let mut pending = Vec::new();
    let mut open = |part: Part, pending: &mut Vec<(Part, u32)>| {
        let eggs = NonZeroU32::new(part.eggs.min(part.floors))?;
        let plan = *plans
            .entry((eggs, part.floors))
            .or_insert_with(|| Plan::new(eggs, part.floors.into(), costs));
        let floor = part.base + plan.floor as u32;
        pending.push((part, floor));
        Some((floor, plan.worst_case_cost as u64))
    };

    let root = open(Part { eggs: eggs.get(), base: 0, floors }, &mut pending);
    let mut decisions = vec![Decision::default(); floors as usize];
    while let Some((Part { eggs, base, floors }, floor)) = pending.pop() {
        let below = Part { eggs: eggs - 1, base, floors: floor - 1 - base };
        let above = Part { eggs, base: floor, floors: base + floors - floor };
        let [if_broken, if_survived] = [below, above].map(|part| Some(open(part, &mut pending)?.0));
        decisions[floor as usize - 1] = Decision { if_broken, if_survived };
        pace.spend(1_000).await;
    }
    Strategy {
        first_drop: root.map(|(floor, _)| floor),
        worst_case_cost: root.map_or(0, |(_, cost)| cost),
        decisions,
    }
}
