//! One step of a search, from the drops made so far.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use super::bracket::{Bracket, edges};
use super::cuts::Cuts;
use super::drops::{Observation, Outcome};
use super::plan::{Costs, Plan};

/// Whether a search goes on: the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The critical floor is known.
    Found,
    /// Every egg is broken.
    OutOfEggs,
    /// Only skipped floors could tell more.
    OnlySkippedLeft,
    /// Drop from this floor next.
    Searching(u64),
}

/// Where a search stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// Whether to go on, and where.
    pub state: State,
    /// The tightest range for the critical floor.
    pub critical_floor: RangeInclusive<u64>,
    /// The eggs not yet broken.
    pub eggs_left: u32,
    /// The most that is left to spend: 0 once the search has stopped.
    pub worst_case_cost: u128,
}

/// A history that cannot have happened. Entries are named by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HistoryError {
    /// This entry's floor is not in the building.
    #[error("entry {0} names a floor that the building does not have")]
    NoSuchFloor(usize),
    /// This entry breaks an egg when none is left.
    #[error("entry {0} breaks an egg when none is left")]
    TooManyBreaks(usize),
    /// An egg survived at or above a floor that broke one.
    #[error("entry {survived} survived at or above the floor where entry {broken} broke")]
    Contradiction {
        /// The entry that survived.
        survived: usize,
        /// The entry that broke.
        broken: usize,
    },
}

/// The optimal next step after `history`, which may be in any order and off the plan.
///
/// It takes time linear in the history, and logarithmic in the floors and costs.
///
/// ```
/// # use eggladder::solver::eggs::{Costs, Observation, Outcome, State, next_drop};
/// let history = [Observation { floor: 14, outcome: Outcome::Survived }];
/// let search = next_drop(2.try_into()?, 100, Costs::default(), &history)?;
/// assert_eq!((search.state, search.worst_case_cost), (State::Searching(27), 13));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn next_drop(
    eggs: NonZeroU32,
    floors: u64,
    costs: Costs,
    history: &[Observation],
) -> Result<Search, HistoryError> {
    let eggs_left = check(eggs, floors, history)?;
    let bracket = Bracket::after(history, floors);
    let cuts = Cuts::new(&bracket, 0, &[]);
    let (state, worst_case_cost) = match NonZeroU32::new(eggs_left) {
        _ if bracket.low == bracket.high => (State::Found, 0),
        None => (State::OutOfEggs, 0),
        Some(_) if cuts.len() == 0 => (State::OnlySkippedLeft, 0),
        Some(eggs) => {
            let plan = Plan::new(eggs, cuts.len(), costs);
            (State::Searching(cuts.floor(plan.floor)), plan.worst_case_cost)
        }
    };
    Ok(Search { state, critical_floor: bracket.low..=bracket.high, eggs_left, worst_case_cost })
}

/// The eggs that are left, or the first entry that cannot have happened.
fn check(eggs: NonZeroU32, floors: u64, history: &[Observation]) -> Result<u32, HistoryError> {
    let mut eggs_left = eggs.get();
    let mut low = 0;
    let mut high = floors;
    for (index, &Observation { floor, outcome }) in history.iter().enumerate() {
        if !(1..=floors).contains(&floor) {
            return Err(HistoryError::NoSuchFloor(index));
        }
        match outcome {
            Outcome::Survived => low = low.max(floor),
            Outcome::Broken => {
                eggs_left = eggs_left.checked_sub(1).ok_or(HistoryError::TooManyBreaks(index))?;
                high = high.min(floor - 1);
            }
            Outcome::Skipped => {}
        }
        if low > high
            && let [Some(survived), Some(broken)] = edges(&history[..=index])
        {
            return Err(HistoryError::Contradiction { survived, broken });
        }
    }
    Ok(eggs_left)
}
