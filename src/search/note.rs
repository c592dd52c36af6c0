//! What to know before trusting an answer.

use crate::words::counted;

/// Something to know before trusting an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// For programs.
    pub reason: Reason,
    /// For people.
    pub message: String,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The answer holds only if a value always gives the same outcome.
    AssumedRepeatable,
    /// Failures are about as common everywhere.
    LooksRandom,
    /// The outcomes run the other way.
    PoorFit,
    /// The answer rests on outcomes that were not repeated.
    NotChecked,
    /// A branch brought a fault from before the range, so its commits cannot be tested.
    OlderFault,
    /// The cap on probes is reached.
    OutOfProbes,
    /// Too many probes in a row were skipped.
    TooManySkips,
    /// Too many probes in a row were lost.
    TooManyLost,
    /// Some values between the two sides were taken to be untestable, and not tried.
    NotAllTried,
    /// Values fail in two separate stretches.
    TwoStretches,
    /// The probes cannot settle what is left, as when the threshold is at an end of the range.
    EndUndecided,
    /// The probes do not say whether the threshold is worse than the baseline.
    BaselineUndecided,
    /// Some outcomes from other settings mean nothing here, and were not used.
    LeftOut,
    /// The step is wider than the range, or the two sides are neighbours and still further apart than the precision.
    StepTooCoarse,
    /// With no top, nothing was shown to fail.
    NoTopFound,
    /// The recommended value is not shown to pass as often as the confidence says.
    NoSafeValue,
    /// The answer was predicted and not tested, or the prediction went wrong.
    Prediction,
    /// The number drifts, or has further steps that were not placed.
    SeveralSteps,
    /// Something about the plan, such as that skips may add to its worst case.
    Plan,
}

impl Reason {
    /// Its name in the `Search` RPC.
    pub fn name(self) -> &'static str {
        match self {
            Self::AssumedRepeatable => "ASSUMED_REPEATABLE",
            Self::LooksRandom => "LOOKS_RANDOM",
            Self::PoorFit => "POOR_FIT",
            Self::NotChecked => "NOT_CHECKED",
            Self::OlderFault => "OLDER_FAULT",
            Self::OutOfProbes => "OUT_OF_PROBES",
            Self::TooManySkips => "TOO_MANY_SKIPS",
            Self::TooManyLost => "TOO_MANY_LOST",
            Self::NotAllTried => "NOT_ALL_TRIED",
            Self::TwoStretches => "TWO_STRETCHES",
            Self::EndUndecided => "END_UNDECIDED",
            Self::BaselineUndecided => "BASELINE_UNDECIDED",
            Self::LeftOut => "LEFT_OUT",
            Self::StepTooCoarse => "STEP_TOO_COARSE",
            Self::NoTopFound => "NO_TOP_FOUND",
            Self::NoSafeValue => "NO_SAFE_VALUE",
            Self::Prediction => "PREDICTION",
            Self::SeveralSteps => "SEVERAL_STEPS",
            Self::Plan => "PLAN",
        }
    }
}

impl Note {
    pub(super) fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }

    /// Says that so many values between the two sides were not tried, if there are any.
    pub(super) fn not_all_tried(untried: u64, skipped: u64) -> Option<Self> {
        let message = format!(
            "After {} here, it took the other {} in doubt to be untestable too, and did not try them.",
            counted(skipped, "skip"),
            counted(untried, "value")
        );
        Some(Self::new(Reason::NotAllTried, message)).filter(|_| untried > 0)
    }
}
