//! The RPCs that plan a search: `NextDrop` and `Strategy`.

use std::num::NonZeroU32;

use super::{Answer, Job, Reason, Refusal, check, limits};
use crate::solver::eggs::{self, Costs, HistoryError, Observation, Outcome, State};
use crate::solver::pace::{Demand, Pace};
use crate::v1;

pub(super) fn costs(costs: Option<v1::Costs>) -> Result<Costs, Refusal> {
    let cost = |path, value| {
        let cost = check::positive_or(path, value, 1)?;
        check::at_most(path, cost, limits::COST, "")?;
        Ok(NonZeroU32::new(cost as u32).unwrap_or(NonZeroU32::MIN))
    };
    let v1::Costs { survived, broken } = costs.unwrap_or_default();
    Ok(Costs { survived: cost("costs.survived", survived)?, broken: cost("costs.broken", broken)? })
}

pub(super) fn observation(
    (index, entry): (usize, &v1::Observation),
) -> Result<Observation, Refusal> {
    const ALLOWED: &str = "OUTCOME_SURVIVED, OUTCOME_BROKEN or OUTCOME_SKIPPED";
    let path = || format!("history[{index}].outcome");
    let outcome = match v1::Outcome::try_from(entry.outcome) {
        Ok(v1::Outcome::Survived) => Outcome::Survived,
        Ok(v1::Outcome::Broken) => Outcome::Broken,
        Ok(v1::Outcome::Skipped) => Outcome::Skipped,
        Ok(v1::Outcome::Unspecified) => return Err(check::missing(&path(), ALLOWED)),
        Err(_) => {
            return Err(check::invalid(&path(), entry.outcome, format_args!("must be {ALLOWED}")));
        }
    };
    // A negative floor becomes one above every building, which the solver refuses.
    Ok(Observation { floor: entry.floor.cast_unsigned(), outcome })
}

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

pub(crate) fn strategy(
    request: v1::StrategyRequest,
) -> Result<Job<impl Answer<v1::StrategyResponse>>, Refusal> {
    let eggs = check::eggs(request.eggs)?;
    let floors = check::count("floors", request.floors)?;
    check::at_most("floors", floors, limits::STRATEGY_FLOORS, " for Strategy")?;
    let costs = costs(request.costs)?;
    let work = async move {
        let strategy = eggs::paced_strategy(eggs, floors as u32, costs, &mut Pace::default()).await;
        let decision = |(floor, decision): (i64, eggs::Decision)| v1::Decision {
            floor,
            if_broken: decision.if_broken.map(i64::from),
            if_survived: decision.if_survived.map(i64::from),
        };
        Ok(v1::StrategyResponse {
            first_drop: strategy.first_drop.map(i64::from),
            worst_case_cost: Some(strategy.worst_case_cost.cast_signed()),
            drops: (1..).zip(strategy.decisions).map(decision).collect(),
        })
    };
    Ok(Job { demand: Demand { steps: 1_000 * floors, bytes: 200 * floors }, work })
}
