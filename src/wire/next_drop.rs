//! The `NextDrop` RPC: one step of an egg drop search.

use std::num::NonZeroU32;

use super::drops::{costs, observation};
use super::{Answer, Job, Reason, Refusal, check, limits};
use crate::solver::eggs::{self, HistoryError, Observation, State};
use crate::solver::pace::Demand;
use crate::v1;

fn refuse_history(
    error: HistoryError,
    eggs: NonZeroU32,
    floors: u64,
    history: &[Observation],
) -> Refusal {
    let floor = |index: usize| history[index].floor.cast_signed();
    match error {
        HistoryError::NoSuchFloor(index) => check::invalid(
            &format!("history[{index}].floor"),
            floor(index),
            format_args!("must be from 1 to floors, which is {floors}"),
        ),
        HistoryError::TooManyBreaks(index) => {
            let fault =
                format_args!("is break number {}, but eggs is {eggs}", u64::from(eggs.get()) + 1);
            Refusal::field(Reason::TooManyBreaks, &format!("history[{index}]"), fault)
        }
        HistoryError::Contradiction { survived, broken } => {
            let other = format!("history[{broken}]");
            let fault = format_args!(
                "survived floor {}, but {other} broke at floor {}; an egg survives only below every break",
                floor(survived),
                floor(broken)
            );
            Refusal::field(Reason::ContradictoryHistory, &format!("history[{survived}]"), fault)
                .also(other)
        }
    }
}

pub(crate) fn next_drop(
    request: v1::NextDropRequest,
) -> Result<Job<impl Answer<v1::NextDropResponse>>, Refusal> {
    let eggs = check::eggs(request.eggs)?;
    let floors = check::count("floors", request.floors)?;
    let costs = costs(request.costs)?;
    check::entries("history", request.history.len(), limits::HISTORY_ENTRIES, "")?;
    let history: Vec<_> =
        request.history.iter().enumerate().map(observation).collect::<Result<_, _>>()?;
    let demand = Demand { steps: 30 * history.len() as u64, bytes: 32 * history.len() as u64 };
    let work = async move {
        let search = eggs::next_drop(eggs, floors, costs, &history)
            .map_err(|error| refuse_history(error, eggs, floors, &history))?;
        let cost = i64::try_from(search.worst_case_cost).map_err(|_| {
            let fault = format_args!(
                "make the worst case cost {}, but the most is {}",
                search.worst_case_cost,
                i64::MAX
            );
            Refusal::field(Reason::CostOverflow, "costs", fault)
        })?;
        let (state, floor) = match search.state {
            State::Found => (v1::State::Found, None),
            State::OutOfEggs => (v1::State::OutOfEggs, None),
            State::OnlySkippedLeft => (v1::State::OnlySkippedLeft, None),
            State::Searching(floor) => (v1::State::Searching, Some(floor.cast_signed())),
        };
        let (low, high) = search.critical_floor.into_inner();
        Ok(v1::NextDropResponse {
            state: state.into(),
            floor,
            critical_floor: Some(v1::CriticalFloor {
                low: Some(low.cast_signed()),
                high: Some(high.cast_signed()),
            }),
            eggs_left: Some(search.eggs_left.cast_signed()),
            worst_case_cost: Some(cost),
        })
    };
    Ok(Job { demand, work })
}
