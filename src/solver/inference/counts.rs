//! How often some probes failed and passed.

use std::iter::Sum;
use std::ops::{Add, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub failures: f64,
    pub passes: f64,
}

impl Counts {
    /// One probe.
    pub(crate) fn one(failed: bool) -> Self {
        Self { failures: f64::from(failed), passes: f64::from(!failed) }
    }

    pub(crate) fn total(self) -> f64 {
        self.failures + self.passes
    }

    pub(crate) fn failure_rate(self) -> f64 {
        self.failures / self.total().max(1.0)
    }

    /// Failures counted as passes, and passes as failures.
    pub(crate) fn swapped(self) -> Self {
        Self { failures: self.passes, passes: self.failures }
    }

    /// The log of their chance, given the logs of a failure's and a pass's. Either may be -inf.
    pub(super) fn log_chance(self, [failing, passing]: [f64; 2]) -> f64 {
        let times = |count: f64, log: f64| if count == 0.0 { 0.0 } else { count * log };
        times(self.failures, failing) + times(self.passes, passing)
    }

    /// The log of their chance if probes fail at `rate`.
    pub(crate) fn log_chance_at(self, rate: f64) -> f64 {
        self.log_chance([rate.ln(), (1.0 - rate).ln()])
    }

    /// The same at the rate that explains them best.
    pub(crate) fn best_log_chance(self) -> f64 {
        self.log_chance_at(self.failure_rate())
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { failures: self.failures + other.failures, passes: self.passes + other.passes }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { failures: self.failures - other.failures, passes: self.passes - other.passes }
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
