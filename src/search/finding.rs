//! What a planner finds, in floors. [`tell`](super::tell) puts it in the user's values.

use super::answer::{Status, WorstCase};
use super::noise::NoiseKind;
use super::note::Note;

/// An answer names at most so many suspects.
pub(super) const MOST_SUSPECTS: usize = 100;

/// The fields mean what those of [`Answer`](super::Answer) do. While the status is `Searching`, the budget
/// may still end the search.
#[derive(Default)]
pub(super) struct Finding {
    pub status: Status,
    pub next: Vec<u64>,
    pub obsolete: Vec<u64>,
    pub unaffordable: Vec<u64>,
    pub last_pass: Option<u64>,
    pub first_fail: Option<u64>,
    pub doubt: Option<Doubt>,
    /// On a line, the best single answer for the last pass. On a graph, for the culprit.
    pub likeliest: Option<u64>,
    /// On a line, the chance of each last pass, in order. On a graph, the suspects, the likeliest first.
    pub belief: Vec<Run>,
    pub confidence: Option<f64>,
    pub noise_seen: Option<NoiseKind>,
    pub worst_case: Option<WorstCase>,
    pub steps: Vec<Step>,
    pub notes: Vec<Note>,
}

/// The floors that are left between the two sides.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub first: u64,
    /// `None` while there is no top.
    pub last: Option<u64>,
    pub count: u64,
}

/// Consecutive floors, both ends included, and the chance that the answer is one of them.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub low: u64,
    pub high: u64,
    pub chance: f64,
}

/// A checked step in a number's level.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub last_before: u64,
    pub first_after: u64,
    /// The old level and the new. `None` where probes crash.
    pub levels: [Option<f64>; 2],
    /// The log of the ratio of the two, or a huge number if one is a crash.
    pub size: f64,
}

impl Finding {
    pub(super) fn largest_step(&self) -> Option<&Step> {
        self.steps.iter().max_by(|a, b| a.size.abs().total_cmp(&b.size.abs()))
    }
}
