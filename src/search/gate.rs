//! Whether the threshold is worse than an earlier one.
//!
//! That comes down to one candidate: the last that is no better than the baseline less its tolerance. The
//! threshold has regressed only if that one is shown to fail.

use super::error::Error;
use super::question::{self, Baseline};
use super::values::Values;

pub(super) struct Gate {
    /// The floor that must pass.
    pub floor: u64,
    /// Whether its passing settles it. It does not if the bound lies beyond the last candidate.
    pass_settles: bool,
    /// Whether its failing settles it. It does not if the bound lies before the first candidate.
    failure_settles: bool,
    /// Whether the bound lies between it and the next candidate, so that it is worse than is allowed.
    is_short: bool,
}

impl Gate {
    pub(super) fn new(baseline: &Baseline, values: &mut Values) -> Result<Self, Error> {
        let tolerance = question::amount("baseline.tolerance", baseline.allowance())?;
        let bound = values.add_bound(&baseline.value, tolerance.as_ref())?;
        Ok(Self {
            floor: bound.floor.max(1),
            pass_settles: bound.is_exact || bound.floor < values.top(),
            failure_settles: bound.floor > 0,
            is_short: !bound.is_exact && bound.floor > 0,
        })
    }

    /// The verdict, from the floors that are shown to pass and to fail.
    pub(super) fn has_regressed(
        &self,
        last_pass: Option<u64>,
        first_fail: Option<u64>,
    ) -> Option<bool> {
        if self.is_short && last_pass == Some(self.floor) && first_fail == Some(self.floor + 1) {
            // The step is too coarse to tell.
            None
        } else if last_pass.is_some_and(|pass| pass >= self.floor) {
            Some(false).filter(|_| self.pass_settles)
        } else {
            Some(true).filter(|_| {
                self.failure_settles && first_fail.is_some_and(|fail| fail <= self.floor)
            })
        }
    }
}
