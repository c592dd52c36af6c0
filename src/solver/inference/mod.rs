//! The statistics that the searches on a line and on a graph share.
//!
//! Both ask where a sharp change lies. Each possible place parts the probes into those before the
//! change and those after it. [`Rates`] and [`Levels`] say how well such a parting explains what was
//! seen, as a [`Fit`], and [`Picker`] chooses the probe that tells most for its cost.

mod counts;
mod levels;
mod math;
mod pick;
mod rates;
mod rounding;

pub(crate) use counts::Counts;
pub use levels::{Direction, Shift};
pub(crate) use levels::{Levels, NUMBER_BINS};
pub(crate) use math::{binomial_tail, entropy, log_sum, median, t_tail, to_shares};
pub(crate) use pick::{Candidate, Picker, Setup};
pub(crate) use rates::Rates;
pub(crate) use rounding::may_be_ticks;

/// How well one place of the change explains the probes, and what it expects of another probe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit<const OUTCOMES: usize> {
    pub log_likelihood: f64,
    /// For a probe before the change, and for one after it.
    pub outlooks: [Outlook<OUTCOMES>; 2],
}

/// What a probe may show, summed over some places of the change, each weighted by its chance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook<const OUTCOMES: usize> {
    /// The chance of each outcome. Where there are two, a failure is the first.
    chances: [f64; OUTCOMES],
    /// The bits of the outcome that would be uncertain even if the place were known.
    noise: f64,
}

impl<const OUTCOMES: usize> Outlook<OUTCOMES> {
    /// The sum over no places.
    pub(crate) const EMPTY: Self = Self { chances: [0.0; OUTCOMES], noise: 0.0 };

    /// The outlook for one place.
    pub(crate) fn new(chances: [f64; OUTCOMES]) -> Self {
        Self { chances, noise: math::bits(&chances) }
    }

    pub(crate) fn plus(mut self, other: &Self, weight: f64) -> Self {
        for (sum, chance) in self.chances.iter_mut().zip(other.chances) {
            *sum += weight * chance;
        }
        self.noise += weight * other.noise;
        self
    }

    /// The weights must add up to 1.
    pub(crate) fn forecast(&self) -> Forecast {
        Forecast {
            failure: if OUTCOMES == 2 { self.chances[0].clamp(0.0, 1.0) } else { 0.0 },
            information: (math::bits(&self.chances) - self.noise).max(0.0),
        }
    }
}

impl Outlook<2> {
    /// The outlook for one place, where a probe fails with this chance.
    pub(crate) fn failing(chance: f64) -> Self {
        Self::new([chance, 1.0 - chance])
    }
}

/// What a probe is expected to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    /// The chance that it fails.
    pub failure: f64,
    /// The bits that it tells about the place of the change: their mutual information.
    pub information: f64,
}
