//! The messages that the RPCs of a search share: costs, and the drops so far.

use std::num::NonZeroU32;

use super::{Refusal, check, limits};
use crate::solver::eggs::{Costs, Observation, Outcome};
use crate::v1;

pub(super) fn costs(costs: Option<v1::Costs>) -> Result<Costs, Refusal> {
    let cost = |path, value| -> Result<NonZeroU32, Refusal> {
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
