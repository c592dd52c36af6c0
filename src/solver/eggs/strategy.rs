//! The whole decision tree.

use std::collections::HashMap;
use std::num::NonZeroU32;

use super::plan::{Costs, Plan};
use crate::solver::MemoryLimitError;
use crate::solver::pace::{Pace, finish};

/// The most memory for each floor: its decision, a remembered plan in a hash table that is being
/// doubled, and a part still to be planned. `tests/memory_limits.rs` checks it against the heap.
const BYTES_PER_FLOOR: u64 = 240;
/// The tables' least sizes, as a number of floors.
const SPARE_FLOORS: u64 = 4;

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

/// The optimal plan for a building.
///
/// # Cost
///
/// Time and memory are linear in the floors. The plan takes 16 bytes a floor, so 64 GiB at `u32::MAX`,
/// and making it takes up to 240 bytes a floor in all. An allocation that fails ends the process.
/// For a height from someone else, use [`try_strategy`], or ask [`next_drop`](super::next_drop) for one
/// drop at a time.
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

/// The same as [`strategy`], in at most `max_bytes` of memory.
///
/// # Errors
///
/// If it may need more. That is found before anything is allocated.
///
/// ```
/// # use eggladder::solver::eggs::{Costs, try_strategy};
/// let plan = |floors| try_strategy(2.try_into().unwrap(), floors, Costs::default(), 1 << 20);
/// assert_eq!(plan(100).unwrap().worst_case_cost, 14);
/// assert!(plan(u32::MAX).is_err());
/// ```
pub fn try_strategy(
    eggs: NonZeroU32,
    floors: u32,
    costs: Costs,
    max_bytes: u64,
) -> Result<Strategy, MemoryLimitError> {
    MemoryLimitError::check(BYTES_PER_FLOOR * (u64::from(floors) + SPARE_FLOORS), max_bytes)?;
    Ok(strategy(eggs, floors, costs))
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
    // Plans a part's first drop and queues it. Gives that floor and the part's worst cost, or `None`
    // if the part is empty.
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
