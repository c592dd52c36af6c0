//! What a search answers.

use std::fmt;

use super::noise::NoiseKind;
use super::note::Note;

/// Where a search stands. It never says more than the probes show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Test [`Answer::next`], or wait for the running probes.
    #[default]
    Searching,
    /// The two sides are within the precision, at the asked confidence.
    Found,
    /// Even the candidate that is likeliest to fail passed.
    AllPassed,
    /// Even the candidate that is likeliest to pass failed.
    AllFailed,
    /// Only values that cannot be tested could tell more.
    SkippedAtThreshold,
    /// The failures that were allowed are spent.
    OutOfFailures,
    /// It cannot conclude, and a note says why.
    Inconclusive,
    /// [`Answer::likeliest`] is where the curve meets the limit, and was not tested.
    Predicted,
    /// The two ends do not differ by the least change that matters.
    NoShift,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Searching => "searching",
            Self::Found => "found",
            Self::AllPassed => "all-passed",
            Self::AllFailed => "all-failed",
            Self::SkippedAtThreshold => "skipped-at-threshold",
            Self::OutOfFailures => "out-of-failures",
            Self::Inconclusive => "inconclusive",
            Self::Predicted => "predicted",
            Self::NoShift => "no-shift",
        })
    }
}

/// What to test next, and what is known.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// Whether to go on.
    pub status: Status,
    /// The values to begin now. While searching, it is empty only if a probe is running.
    pub next: Vec<String>,
    /// Running probes that can tell nothing more, and may be stopped. They are spelt as they were given.
    pub obsolete: Vec<String>,
    /// Running probes that, if they failed, would leave too few failures to finish. There are none unless
    /// probes were made off the plan.
    pub unaffordable: Vec<String>,
    /// The passing side of the threshold, or the last value before a shift. It is never beyond the
    /// furthest value that really passed. On a graph, the culprit's first parent.
    pub last_pass: Option<String>,
    /// The failing side, or the first value after a shift. On a graph, the culprit.
    pub first_fail: Option<String>,
    /// On a graph, or with a shift: at most 100 of the likeliest first failures, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// How often such an answer is right. Set only if it was checked, or follows from given rates.
    pub confidence: Option<f64>,
    /// With noise or a prediction, the best single answer for the last pass. On a graph, for the culprit.
    pub likeliest: Option<String>,
    /// The best single answer for the first failure.
    pub likeliest_fail: Option<String>,
    /// The furthest value that is shown to pass as often as the confidence says.
    pub safe: Option<String>,
    /// With a margin, the value to use.
    pub recommended: Option<String>,
    /// How many probes failed or were past the limit, apart from those that were given.
    pub failures: u32,
    /// With a cap, how many more probes may fail. Running probes are not taken off.
    pub failures_left: Option<u32>,
    /// With a baseline, whether the threshold is worse by more than the tolerance, once that is known.
    pub regressed: Option<bool>,
    /// How many more probes may begin, if there is a bound.
    pub probes_left: Option<u32>,
    /// With a shift, the levels on the two sides of the largest of [`shifts`](Self::shifts).
    pub change: Option<Change>,
    /// With a shift, each checked step, in the candidates' order.
    pub shifts: Vec<LevelShift>,
    /// All the candidates.
    pub candidates: Span,
    /// The candidates between the two sides, if there are any. On a graph, the suspects that are left.
    pub doubt: Option<Span>,
    /// The most that the rest can take, where there is a bound.
    pub worst_case: Option<WorstCase>,
    /// The indices of the measured probes whose number is past the limit.
    pub past_limit: Vec<usize>,
    /// The first 1,000 candidates that were skipped, in the candidates' order.
    pub skipped: Vec<String>,
    /// Once some outcomes have disagreed, whether the threshold looks sharp (flaky) or gradual.
    pub noise_seen: Option<NoiseKind>,
    /// If it was asked for, the chance of each last pass, in at most 1,000 runs. Empty on a graph.
    pub belief: Vec<BeliefRun>,
    /// If it was asked for, a picture of the probes and the belief.
    pub svg: Option<String>,
    /// What to know before trusting the answer.
    pub notes: Vec<Note>,
    /// For a part of a list: the positions of the values that this answer could not name.
    pub unnamed: Vec<u64>,
}

/// A value that may be the first to fail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// The value.
    pub value: String,
    /// The chance that it is.
    pub probability: f64,
}

/// The typical numbers on the two sides of a shift.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The old level. `None` if the probes there crash.
    pub before: Option<f64>,
    /// The new level. `None` if the probes there crash.
    pub after: Option<f64>,
}

/// One checked step in a number's level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelShift {
    /// The last value of the old level.
    pub last_before: String,
    /// The first value of the new level.
    pub first_after: String,
    /// The two levels.
    pub change: Change,
}

/// Consecutive candidates, from the passing side towards the failing side.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The one nearest the passing side.
    pub first: String,
    /// The one nearest the failing side. `None` if there is no top.
    pub last: Option<String>,
    /// How many there are. `None` if there is no top.
    pub count: Option<u64>,
}

/// Consecutive candidates, one of which may be the last to pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BeliefRun {
    /// The one nearest the passing side. `None` if the run begins with the case that none passes.
    pub first: Option<String>,
    /// The one nearest the failing side. `None` if the run is only that case.
    pub last: Option<String>,
    /// The chance that the last to pass is one of them.
    pub probability: f64,
}

/// The most that the rest of a search can take, apart from skips. Each is set if it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorstCase {
    /// For one probe at a time.
    pub probes: Option<u64>,
    /// For one probe at a time.
    pub failures: Option<u64>,
    /// For one probe at a time, at the question's costs.
    pub cost: Option<u128>,
    /// If each round of parallel probes ends before the next begins.
    pub rounds: Option<u64>,
}
