//! Whether the threshold is worse than an earlier one.
//!
//! That comes down to one candidate: the first that is no worse than the baseline less its tolerance. The
//! threshold has regressed if that one fails.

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
}

impl Gate {
    pub(super) fn new(baseline: &Baseline, values: &mut Values) -> Result<Self, Error> {
        let tolerance = question::amount("baseline.tolerance", baseline.allowance())?;
        let bound = values.add_bound(&baseline.value, tolerance.as_ref())?;
        let floor = bound.floor + u64::from(!bound.is_exact);
        Ok(Self {
            floor: floor.min(values.top()),
            pass_settles: floor <= values.top(),
            failure_settles: bound.floor > 0,
        })
    }

    /// `passes` says whether the gate's floor passes, if that is known.
    pub(super) fn has_regressed(&self, passes: Option<bool>) -> Option<bool> {
        match passes? {
            true if self.pass_settles => Some(false),
            false if self.failure_settles => Some(true),
            _ => None,
        }
    }
}
