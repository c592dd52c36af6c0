//! A search for the commit that changed something, in a history with merges.
//!
//! One culprit and all its descendants are changed, or none is. So a probe of a commit says whether the
//! culprit is among its ancestors, itself included. Every step is a few passes over the commits, each of
//! which follows 64 of them at once in the bits of a word.

mod belief;
mod cells;
mod choose;
mod history;
mod noisy;
mod repeatable;
mod split;

pub(crate) use self::history::History;
use super::eggs::{Costs, Observation, Outcome};
use super::inference::{Levels, Setup, Shift};
use super::pace::{Demand, Pace};
use super::threshold::{Noise, Note, Progress, Reading};

/// A response names at most so many suspects.
const MOST_SUSPECTS: usize = 100;

/// A search at one moment. In its observations and readings, a floor is a commit's number.
pub(crate) struct Bisection<'a> {
    pub history: &'a History,
    pub probes: &'a [Observation],
    pub readings: &'a [Reading],
    pub running: &'a [u64],
    /// The most probes that may begin now.
    pub places: u32,
    pub failures_left: Option<u32>,
    pub costs: Costs,
    pub noise: Option<Noise>,
    pub shift: Option<Shift>,
    pub setup: Option<Setup<'a>>,
    pub guess: Option<usize>,
    /// Whether the change is from failing to passing.
    pub is_fix: bool,
    /// Whether there is surely a culprit among the suspects.
    pub trusts_ends: bool,
    /// After so many skips, the commits between skipped ones are taken to be untestable too.
    pub max_skips: u64,
}

/// Where the change is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Culprit {
    /// At one of the good ends, or earlier.
    Earlier,
    Commit(usize),
    Nobody,
}

/// What is known, and what to do next.
pub(crate) struct Finding {
    pub progress: Progress,
    pub next: Vec<usize>,
    /// Running probes that can tell nothing more.
    pub obsolete: Vec<u64>,
    pub likeliest: Culprit,
    /// The chance that `likeliest` is right.
    pub chance: f64,
    /// The likeliest suspects and their chances, the likeliest first.
    pub suspects: Vec<(usize, f64)>,
    /// The first and the last of the suspects that are left, and their number.
    pub left: Option<(usize, usize, usize)>,
    /// With a shift, the old level and the new.
    pub levels: Option<[f64; 2]>,
    pub notes: Vec<Note>,
}

/// No one culprit explains the outcomes. Where two probes are enough to show that, these are their
/// indices: one that saw the change, and one of a descendant that did not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contradiction(pub Option<[usize; 2]>);

impl Bisection<'_> {
    pub(crate) async fn advise(&self, pace: &mut Pace) -> Result<Finding, Contradiction> {
        match self.noise.filter(|noise| noise.can_err() || self.shift.is_some()) {
            None => repeatable::advise(self, pace).await,
            Some(noise) => Ok(noisy::advise(self, noise, pace).await),
        }
    }

    /// The most that a step needs, with so many commits and so many distinct ones probed.
    pub(crate) fn demand(commits: usize, probed: usize, readings: usize, parallel: u32) -> Demand {
        let words = (probed + parallel as usize).div_ceil(64) as u64;
        // Real histories have a few cells for each probe. One made up to have more is only slower.
        let cells = commits.min(8 * probed + 1) as u64;
        let fit = if readings > 0 { Levels::steps(readings) } else { 500 + probed } as u64;
        Demand {
            steps: commits as u64 * (40 * words + 150 * u64::from(parallel)) + cells * fit,
            bytes: commits as u64 * (if readings > 0 { 450 } else { 200 } + 16 * words),
        }
    }

    /// Whether a probe saw the change. `None` if it was skipped.
    fn saw_change(&self, probe: &Observation) -> Option<bool> {
        match probe.outcome {
            Outcome::Skipped => None,
            outcome => Some((outcome == Outcome::Broken) != self.is_fix),
        }
    }

    fn has_skipped(&self, commit: usize) -> bool {
        let is_its = |probe: &&Observation| probe.floor == commit as u64;
        self.probes.iter().filter(is_its).any(|probe| probe.outcome == Outcome::Skipped)
    }

    /// The ends that are still to be tested before they are believed.
    fn untested_ends(&self) -> Vec<usize> {
        let history = self.history;
        if history.good().is_empty() || (self.trusts_ends && self.shift.is_none()) {
            return Vec::new();
        }
        // An end that should fail is not worth the failures that the search itself needs: one, or for a fix
        // in a merge, one for each parent.
        let parents = history.suspects().map(|commit| history.parents(commit).count() as u32);
        let needed = if self.is_fix { parents.fold(1, u32::max) } else { 1 };
        let mut spare = self.failures_left.map_or(u32::MAX, |left| left.saturating_sub(needed));
        let mut ends = Vec::new();
        for end in history.good().chain([history.len() - 1]) {
            let is_begun = self.running.contains(&(end as u64))
                || self.probes.iter().any(|probe| probe.floor == end as u64);
            let should_fail = self.shift.is_none() && history.good().contains(&end) == self.is_fix;
            if is_begun || (should_fail && spare == 0) {
                continue;
            }
            spare -= u32::from(should_fail);
            ends.push(end);
        }
        ends
    }
}
