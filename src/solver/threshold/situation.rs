//! All that the planners take and give. [`Problem`] and [`Step`] are the public part of it.

use super::problem::Problem;
use super::step::Step;
use crate::solver::eggs::Observation;
use crate::solver::inference::{Setup, Shift};

/// A search at one moment.
pub(crate) struct Situation<'a> {
    pub problem: Problem,
    pub history: &'a [Observation],
    pub eggs_left: Option<u32>,
    /// The floors of the drops that have begun and not ended.
    pub running: &'a [u64],
    /// The most drops that may begin now. The eggs for them are there, even if all running ones break.
    pub places: u32,
    /// Floors of which the answer must say whether an egg survives them, whatever the tolerance.
    pub landmarks: &'a [u64],
    /// No drop is above this floor, unless all up to it were skipped.
    pub ceiling: Option<u64>,
    /// After so many skips, the rest of a stretch is taken to be untestable. `None` to try it all.
    pub max_skips: Option<u64>,
    /// With noise, whether the range must end on real outcomes, so that the prior alone shows nothing.
    pub needs_proof: bool,
    pub scale: &'a dyn Scale,
    pub numbers: Numbers,
    /// The numbers that drops gave. With a limit, each is in `history` too.
    pub readings: &'a [Reading],
    pub setup: Option<Setup<'a>>,
}

/// What the floors stand for.
pub(crate) trait Scale: Sync {
    /// Where a floor lies, in any unit that rises with the floors. Curves are fitted against this.
    fn position(&self, floor: u64) -> f64;

    /// Whether a critical floor from `low` to `high` is known closely enough. `None` leaves that to
    /// the problem's tolerance.
    fn is_close(&self, low: u64, high: u64) -> Option<bool>;
}

/// Floors that stand for themselves.
struct Floors;

impl Scale for Floors {
    fn position(&self, floor: u64) -> f64 {
        floor as f64
    }

    fn is_close(&self, _low: u64, _high: u64) -> Option<bool> {
        None
    }
}

/// What the numbers are for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Numbers {
    Unused,
    Limit(Limit),
    /// C is the last floor of the old level, or the top if there is no shift.
    Shift(Shift),
}

/// An egg survives if its number keeps to this.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub value: f64,
    /// Whether it is the most that passes, and not the least.
    pub is_most: bool,
    /// Whether to stop short of it.
    pub predict: bool,
}

impl Limit {
    /// How far past the limit a number is. It is at most 0 for a pass.
    pub(crate) fn excess(&self, number: f64) -> f64 {
        if self.is_most { number - self.value } else { self.value - number }
    }
}

/// The number that one drop gave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub floor: u64,
    pub number: f64,
}

/// The grounds for saying that the cautious floor is survived as often as the confidence says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Safety {
    Unknown,
    /// The fitted curve says so, but the drops are too few to show that flukes are rare.
    ByTheCurve,
    Shown,
}

/// A [`Step`], and what else a whole search needs to know.
pub(crate) struct Advice {
    pub step: Step,
    /// The highest floor to count a margin from, or 0. More confidence never raises it.
    pub cautious: u64,
    pub safety: Safety,
    /// With [`Limit::predict`], whether it has ended with `step.likeliest` as its prediction.
    pub is_predicted: bool,
    /// For each landmark, whether an egg survives it, if that is known.
    pub survives: Vec<Option<bool>>,
    /// The running drops that can tell nothing more.
    pub obsolete: Vec<u64>,
    /// The running drops that the eggs do not allow for.
    pub unaffordable: Vec<u64>,
    /// With a shift, the old level and the new.
    pub levels: Option<[f64; 2]>,
    /// With a shift, whether the search has ended because there is none.
    pub has_no_shift: bool,
}

impl Advice {
    pub(super) fn new(step: Step) -> Self {
        Self {
            step,
            cautious: 0,
            safety: Safety::Unknown,
            is_predicted: false,
            survives: Vec::new(),
            obsolete: Vec::new(),
            unaffordable: Vec::new(),
            levels: None,
            has_no_shift: false,
        }
    }
}

impl<'a> Situation<'a> {
    /// A search on bare floors, in whole rounds.
    pub(crate) fn new(
        problem: Problem,
        history: &'a [Observation],
        eggs_left: Option<u32>,
    ) -> Self {
        Self {
            problem,
            history,
            eggs_left,
            running: &[],
            places: problem.parallel.min(eggs_left.unwrap_or(u32::MAX)),
            landmarks: &[],
            ceiling: None,
            max_skips: None,
            needs_proof: false,
            scale: &Floors,
            numbers: Numbers::Unused,
            readings: &[],
            setup: None,
        }
    }

    pub(super) fn is_close(&self, low: u64, high: u64) -> bool {
        self.scale.is_close(low, high).unwrap_or(high - low <= self.problem.tolerance)
    }
}
