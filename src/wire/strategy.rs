//! The `Strategy` RPC: the whole tree of an egg drop search.

use super::drops::costs;
use super::{Answer, Job, Refusal, check, limits};
use crate::solver::eggs;
use crate::solver::pace::{Demand, Pace};
use crate::v1;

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
