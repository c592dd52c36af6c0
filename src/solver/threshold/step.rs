//! What a search answers.

use std::fmt;

use super::problem::NoiseKind;

/// Where a search stands: the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// C is known to within the tolerance, at the asked confidence.
    Found,
    /// Every egg is broken.
    OutOfEggs,
    /// Only skipped floors could tell more.
    OnlySkippedLeft,
    /// Drop from [`Step::floors`].
    Searching,
}

impl Progress {
    pub(crate) fn new(is_found: bool, eggs_left: Option<u32>, can_test: bool) -> Self {
        if is_found {
            Self::Found
        } else if eggs_left == Some(0) {
            Self::OutOfEggs
        } else if can_test {
            Self::Searching
        } else {
            Self::OnlySkippedLeft
        }
    }
}

/// What is known of C, and what to do next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Whether to go on.
    pub progress: Progress,
    /// Where to drop next, ascending, and never more than the eggs left. With noise a floor may repeat.
    pub floors: Vec<u64>,
    /// The least that C can be. With noise, the range is the shortest that has the asked confidence.
    pub low: u64,
    /// The most that C can be. `None` while there is no top.
    pub high: Option<u64>,
    /// With noise, the best single answer.
    pub likeliest: Option<u64>,
    /// With noise, the chance that C is in the range. `None` with [`Note::WrongNoise`].
    pub confidence: Option<f64>,
    /// With noise, the highest floor that is shown to be survived at the asked confidence, if any.
    pub safe_floor: Option<u64>,
    /// The eggs not yet broken, if they are capped.
    pub eggs_left: Option<u32>,
    /// The most rounds still needed, apart from skips. There is no such bound with noise, with no top,
    /// with a guess, or with unequal costs for single drops.
    pub worst_case_rounds: Option<u64>,
    /// The most that is left to spend, apart from skips. Set like the rounds, but for single drops
    /// at any costs.
    pub worst_case_cost: Option<u128>,
    /// The chance of each value of C, in at most 1,000 runs from 0 to the top.
    pub belief: Vec<Run>,
    /// What a person should know before trusting the answer.
    pub notes: Vec<Note>,
}

impl Step {
    pub(super) fn new(
        progress: Progress,
        low: u64,
        high: Option<u64>,
        eggs_left: Option<u32>,
    ) -> Self {
        Self {
            progress,
            floors: Vec::new(),
            low,
            high,
            likeliest: None,
            confidence: None,
            safe_floor: None,
            eggs_left,
            worst_case_rounds: None,
            worst_case_cost: None,
            belief: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// Consecutive values of C, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The lowest.
    pub low: u64,
    /// The highest.
    pub high: u64,
    /// The chance that C is one of them.
    pub probability: f64,
}

impl Run {
    pub(super) fn width(&self) -> f64 {
        (self.high - self.low + 1) as f64
    }
}

/// A warning about a [`Step`]. Its `Display` is a sentence for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// Eggs break about as often on every floor, so more drops are unlikely to find a threshold.
    LooksRandom,
    /// Eggs break more often on low floors than on high ones.
    LooksReversed,
    /// Far more outcomes are wrong than the given rates allow.
    RatesTooLow,
    /// Steps away from skipped floors may add to the worst case.
    SkipsAhead,
    /// The outcomes fit this other kind of noise better, which puts the answer in doubt.
    WrongNoise(NoiseKind),
    /// With [`NoiseKind::Auto`], this kind clearly explains the outcomes better.
    NoiseSeen(NoiseKind),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LooksRandom => "The outcomes look like pure chance: failures are about as common everywhere, so there may be no threshold.",
            Self::LooksReversed => "The outcomes seem to run the other way: failures are more common at the start than at the end.",
            Self::RatesTooLow => "Far more outcomes are wrong than the given rates allow, so the confidence is too high. Leave the rates to be learnt.",
            Self::SkipsAhead => "The plan steps away from what was skipped, which may add to the worst case.",
            Self::WrongNoise(NoiseKind::Flaky) => "The outcomes look like a flaky test and not like a gradual curve, so the confidence may not hold. Search with auto noise.",
            Self::WrongNoise(_) => "The outcomes look like a gradual curve and not like a flaky test, so the confidence may not hold. Search with auto noise, and a precision.",
            Self::NoiseSeen(NoiseKind::Flaky) => "The threshold looks sharp, so any noise is flaky: it does not grow towards the threshold.",
            Self::NoiseSeen(_) => "The noise looks gradual: failures grow commoner over a stretch of values.",
        })
    }
}
