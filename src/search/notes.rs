//! What to know before trusting an answer.

use super::Search;
use super::answer::{Answer, Status};
use super::evidence::Evidence;
use crate::solver::threshold::{self, NoiseKind};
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
    /// The outcomes run the other way, or are wrong more often than the given rates allow.
    PoorFit,
    /// The outcomes fit the kind of noise that was not named.
    WrongNoise,
    /// Which kind of noise the outcomes fit.
    NoiseSeen,
    /// The cap on failures is probably too low for the confidence.
    FewFailures,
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
    /// Old and new probes of the same values disagree.
    Drift,
    /// The probes cannot settle what is left, as when the threshold is at an end of the range.
    EndUndecided,
    /// The probes do not say whether the threshold is worse than the baseline.
    BaselineUndecided,
    /// The two sides are neighbours, and still further apart than the precision.
    StepTooCoarse,
    /// With no top, nothing was shown to fail.
    NoTopFound,
    /// The recommended value is not shown to pass as often as the confidence says.
    NoSafeValue,
    /// The answer was predicted and not tested, or the prediction went wrong.
    Prediction,
    /// The number drifts or changes in several steps, and not in one.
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
            Self::WrongNoise => "WRONG_NOISE",
            Self::NoiseSeen => "NOISE_SEEN",
            Self::FewFailures => "FEW_FAILURES",
            Self::OutOfProbes => "OUT_OF_PROBES",
            Self::TooManySkips => "TOO_MANY_SKIPS",
            Self::TooManyLost => "TOO_MANY_LOST",
            Self::NotAllTried => "NOT_ALL_TRIED",
            Self::TwoStretches => "TWO_STRETCHES",
            Self::Drift => "DRIFT",
            Self::EndUndecided => "END_UNDECIDED",
            Self::BaselineUndecided => "BASELINE_UNDECIDED",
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

    pub(super) fn from_solver(note: threshold::Note) -> Self {
        let reason = match note {
            threshold::Note::LooksRandom => Reason::LooksRandom,
            threshold::Note::LooksReversed | threshold::Note::RatesTooLow => Reason::PoorFit,
            threshold::Note::SkipsAhead => Reason::Plan,
            threshold::Note::WrongNoise(_) => Reason::WrongNoise,
            threshold::Note::NoiseSeen(_) => Reason::NoiseSeen,
        };
        Self::new(reason, note.to_string())
    }
}

pub(super) fn nothing_to_test() -> Note {
    Note::new(Reason::EndUndecided, "No value that can be tested would tell more.")
}

/// Says that so many values between the two sides were not tried, if there are any.
pub(super) fn not_all_tried(untried: u64, skipped: u64) -> Option<Note> {
    if untried == 0 {
        return None;
    }
    let message = format!(
        "After {} here, it took the other {} in doubt to be untestable too, and did not try them.",
        counted(skipped, "skip"),
        counted(untried, "value")
    );
    Some(Note::new(Reason::NotAllTried, message))
}

/// Finishes an answer whose status is set: what its notes rule out, and the notes that any search may get.
pub(super) fn conclude(search: &Search, evidence: &Evidence<'_>, answer: &mut Answer) {
    let has = |reason| answer.notes.iter().any(|note| note.reason == reason);
    let has_answer = matches!(answer.status, Status::Found | Status::AllPassed | Status::AllFailed);
    let is_unsound = has_answer && (has(Reason::WrongNoise) || has(Reason::TwoStretches));
    if is_unsound || (has(Reason::LooksRandom) && answer.status == Status::Searching) {
        answer.status = Status::Inconclusive;
    }
    if is_unsound {
        answer.confidence = None;
        answer.regressed = None;
    }

    if answer.status != Status::Searching {
        answer.next.clear();
        answer.unaffordable.clear();
        answer.obsolete = evidence.running_values(|_| true);
        if search.gate.is_some() && answer.regressed.is_none() {
            let message =
                "The probes do not show whether the threshold is worse than the baseline.";
            answer.notes.push(Note::new(Reason::BaselineUndecided, message));
        }
    }
    if matches!(answer.status, Status::Searching | Status::OutOfFailures) {
        answer.notes.extend(few_failures(search));
    }
    if search.question.planned_noise().is_none() {
        let message =
            "This assumed repeatable outcomes. If the test is noisy, search with auto noise.";
        answer.notes.push(Note::new(Reason::AssumedRepeatable, message));
    }
}

/// Warns of a cap under which most noisy searches run out of failures.
///
/// Each failure that may be a false one must be repeated before it is believed, and a surer answer needs
/// more repeats. The counts are those with which four searches in five conclude in `benches/noisy.rs`.
fn few_failures(search: &Search) -> Option<Note> {
    let question = &search.question;
    let cap = question.max_failures?.get();
    let noise = question.noise.filter(|it| it.false_break_rate != Some(0.0))?;
    if question.shift.is_some() || question.limit.is_some() {
        return None;
    }
    let at_95_percent = match noise.kind {
        NoiseKind::Flaky if noise.has_a_rate() => 5.0,
        NoiseKind::Flaky => 7.0,
        _ => 8.0,
    };
    let needed = (at_95_percent + ((1.0 - 0.95) / (1.0 - noise.confidence)).ln()).round() as u32;
    if cap >= needed {
        return None;
    }
    let message = format!(
        "With this noise and confidence, a search will probably need about {needed} failures, and this one may have {cap}."
    );
    Some(Note::new(Reason::FewFailures, message))
}
