//! The plan in a history with merges, where a commit always gives the same outcome.

pub(in crate::search) mod cells;
mod split;

use std::num::NonZeroU32;

use self::cells::Cells;
use self::split::Parts;
use crate::search::Search;
use crate::search::answer::Status;
use crate::search::budget::Budget;
use crate::search::error::Error;
use crate::search::evidence::Evidence;
use crate::search::finding::{Doubt, Finding, MOST_SUSPECTS, Run};
use crate::search::history::History;
use crate::search::note::Note;
use crate::solver::eggs::{Costs, Observation, Outcome, Plan};
use crate::solver::pace::Pace;

/// A search in a history at one moment. A floor is a commit's number.
///
/// Weights have an entry for each commit as the culprit, and then one for there being none.
pub(in crate::search) struct Bisection<'a> {
    pub search: &'a Search,
    pub history: &'a History,
    pub evidence: &'a Evidence<'a>,
    pub budget: &'a Budget,
    /// For each commit, whether an older fault makes its outcome meaningless.
    pub untestable: &'a [bool],
}

impl Bisection<'_> {
    /// Refuses outcomes that no one culprit explains.
    pub(in crate::search) async fn advise(&self, pace: &mut Pace) -> Result<Finding, Error> {
        let Self { history, evidence, .. } = *self;
        let running = evidence.running_floors();
        let tested = evidence.marks.iter().map(|mark| mark.floor as usize);
        let cells = Cells::new(history, tested.collect(), pace).await;
        let mut seen: Vec<(usize, bool)> = (evidence.history.iter())
            .filter_map(|probe| Some((cells.bit(probe.floor), self.saw_change(probe)?)))
            .collect();
        seen.sort_unstable();
        seen.dedup();
        let explains = |cell| seen.iter().all(|&(bit, saw)| cells.sees(cell, bit) == saw);
        let explains: Vec<bool> = (0..cells.len()).map(explains).collect();

        let is_possible =
            |culprit| self.may_be_culprit(culprit) && explains[cells.of[culprit] as usize];
        let possible: Vec<usize> =
            (0..=history.len()).filter(|&culprit| is_possible(culprit)).collect();
        let mut weights = vec![0.0; history.len() + 1];
        possible.iter().for_each(|&culprit| weights[culprit] = 1.0 / possible.len() as f64);
        if possible.is_empty() {
            return Err(self.contradiction(&cells));
        }
        if let [culprit] = possible[..] {
            return Ok(self.naming(culprit));
        }

        let mut finding = self.doubting(&weights, 0.0);
        let mut live: Vec<usize> =
            possible.iter().map(|&culprit| cells.of[culprit] as usize).collect();
        live.sort_unstable();
        live.dedup();
        let is_settled = |&commit: &u64| {
            let sees = |&cell: &usize| cells.sees(cell, cells.bit(commit));
            live.iter().all(sees) || !live.iter().any(sees)
        };
        finding.obsolete = running.into_iter().filter(is_settled).collect();
        let parts = Parts::new(self, &weights, pace).await;
        if self.budget.failures_left != Some(0) && parts.cut_whole(0.5, pace).await.is_none() {
            self.end_on_skips(&mut finding);
        } else {
            finding.next = next(self, &weights, parts, pace).await;
        }
        Ok(finding)
    }

    pub(in crate::search) fn may_be_culprit(&self, commit: usize) -> bool {
        let is_known_fault = self.history.outside().contains(&commit) && self.untestable[commit];
        self.history.may_be_culprit(commit) && !is_known_fault
    }

    /// A commit that parts the culprits that have a weight, unless none that is worth trying can.
    pub(in crate::search) async fn cut(&self, weights: &[f64], pace: &mut Pace) -> Option<u64> {
        let parts = Parts::new(self, weights, pace).await;
        parts.cut_whole(0.5, pace).await?;
        parts.cut_heaviest(|_| 0.5, pace).await.map(|commit| commit as u64)
    }

    /// The finding that this is the culprit.
    pub(in crate::search) fn naming(&self, culprit: usize) -> Finding {
        let is_fix = self.search.question.lowest;
        let commit = culprit as u64;
        if culprit == self.history.len() || self.history.good().contains(&culprit) {
            let has_passed = (culprit == self.history.len()) != is_fix;
            let status = if has_passed { Status::AllPassed } else { Status::AllFailed };
            return Finding { status, ..Finding::default() };
        }
        let parent = self.history.parents(culprit).next().filter(|_| !is_fix);
        Finding {
            status: Status::Found,
            last_pass: parent.map(|parent| parent as u64),
            first_fail: Some(commit),
            belief: vec![Run { low: commit, high: commit, chance: 1.0 }],
            ..Finding::default()
        }
    }

    /// The finding that has only suspects. Those with more than `least_chance` are in doubt.
    pub(in crate::search) fn doubting(&self, weights: &[f64], least_chance: f64) -> Finding {
        let total: f64 = weights.iter().sum();
        let run = |commit: usize| Run {
            low: commit as u64,
            high: commit as u64,
            chance: weights[commit] / total,
        };
        let mut belief: Vec<Run> = self.history.suspects().map(run).collect();
        belief.retain(|run| run.chance > least_chance);
        let doubt = belief.first().map(|first| Doubt {
            first: first.low,
            last: belief.last().map(|last| last.low),
            count: belief.len() as u64,
        });
        belief.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        belief.truncate(MOST_SUSPECTS);
        Finding { doubt, belief, ..Finding::default() }
    }

    /// Ends a search whose suspects no commit that can be tested would part.
    pub(in crate::search) fn end_on_skips(&self, finding: &mut Finding) {
        finding.status = Status::SkippedAtThreshold;
        let Some(Doubt { first, last: Some(last), count }) = finding.doubt else { return };
        let mut skipped: Vec<u64> = self.evidence.floors(Outcome::Skipped).collect();
        skipped.retain(|commit| (first..=last).contains(commit));
        skipped.sort_unstable();
        skipped.dedup();
        // The last suspect can be told from the others without a probe.
        let untried = count.saturating_sub(skipped.len() as u64 + 1);
        finding.notes.extend(
            Note::not_all_tried(untried, skipped.len() as u64).filter(|_| !skipped.is_empty()),
        );
    }

    /// Whether a probe saw the change. `None` if it was skipped.
    fn saw_change(&self, probe: &Observation) -> Option<bool> {
        match probe.outcome {
            Outcome::Skipped => None,
            outcome => Some((outcome == Outcome::Broken) != self.search.question.lowest),
        }
    }

    /// The ends that are still to be tested before they are believed.
    fn untested_ends(&self) -> Vec<usize> {
        let Self { history, evidence, .. } = *self;
        let is_fix = self.search.question.lowest;
        if history.good().is_empty() || history.trusts_ends {
            return Vec::new();
        }
        // An end that should fail is not worth the failures that the search itself needs: one, or for a fix
        // in a merge, one for each parent.
        let parents = history.suspects().map(|commit| history.parents(commit).count() as u32);
        let needed = if is_fix { parents.fold(1, u32::max) } else { 1 };
        let mut spare =
            self.budget.failures_left.map_or(u32::MAX, |left| left.saturating_sub(needed));
        let mut ends = Vec::new();
        for end in history.good().chain([history.len() - 1]) {
            let is_begun = evidence.running_floors().contains(&(end as u64))
                || evidence.history.iter().any(|probe| probe.floor == end as u64);
            let should_fail = history.good().contains(&end) == is_fix;
            if is_begun || self.untestable[end] || (should_fail && spare == 0) {
                continue;
            }
            spare -= u32::from(should_fail);
            ends.push(end);
        }
        ends
    }

    /// Names two probes that are enough to show the contradiction, if there are such.
    fn contradiction(&self, cells: &Cells) -> Error {
        let with = |saw| {
            let probes = self.evidence.history.iter().enumerate();
            let mut probes: Vec<_> =
                probes.filter(|(_, probe)| self.saw_change(probe) == Some(saw)).collect();
            probes.sort_by_key(|(_, probe)| probe.floor);
            probes.dedup_by_key(|(_, probe)| probe.floor);
            probes
        };
        let unchanged = with(false);
        let pair = with(true).into_iter().find_map(|(changed, probe)| {
            let cell = cells.of[probe.floor as usize] as usize;
            let later =
                unchanged.iter().find(|(_, later)| cells.sees(cell, cells.bit(later.floor)))?;
            Some([changed, later.0].map(|entry| self.evidence.source(entry)))
        });
        let Some([(changed, changed_path), (later, later_path)]) = pair else {
            let rest = if self.history.trusts_ends {
                "or an end that was trusted is wrong"
            } else {
                "on different branches"
            };
            return Error::contradiction(
                &[],
                format_args!("no one culprit explains the outcomes, so there are several, {rest}"),
            );
        };
        let [before, after] =
            if self.search.question.lowest { ["passed", "failed"] } else { ["failed", "passed"] };
        let message = if changed == later {
            format!("{later} both passed and failed, so there is no one culprit")
        } else {
            format!(
                "{later} {after} but its ancestor {changed} {before}, so there is no one culprit"
            )
        };
        Error::contradiction(&[&later_path, &changed_path], message)
    }
}

/// The next probes, if `weights` are those of the culprits that are still possible.
async fn next(
    bisection: &Bisection<'_>,
    weights: &[f64],
    mut parts: Parts<'_>,
    pace: &mut Pace,
) -> Vec<u64> {
    let running = bisection.evidence.running_floors();
    let mut in_flight: Vec<usize> = running.iter().map(|&commit| commit as usize).collect();
    in_flight.chunks(64).for_each(|batch| parts.take(batch));
    let mut ends = bisection.untested_ends();
    // A probe that has seen the change vouches for the bad end, and one that has not for the good ends.
    let history = bisection.history;
    ends.retain(|&end| {
        weights[if history.good().contains(&end) { end } else { history.len() }] > 0.0
    });
    let mut ends = ends.into_iter();
    let mut guesses = guesses(bisection, weights).into_iter();

    while in_flight.len() < running.len() + bisection.budget.places as usize {
        let failures =
            bisection.budget.failures_left.map(|left| left.saturating_sub(in_flight.len() as u32));
        // The last failure must end the search, which only a probe that runs alone can make sure of.
        let is_last = failures.is_some_and(|left| left <= 1);
        if is_last && !in_flight.is_empty() {
            break;
        }
        let target = |culprits| target(bisection, failures, culprits);
        let guess = || guesses.find(|guess| !is_last && !in_flight.contains(guess));
        let commit = match ends.next().or_else(guess) {
            Some(commit) => Some(commit),
            None if is_last => {
                let culprits = weights.iter().filter(|&&weight| weight > 0.0).count();
                parts.cut_whole(target(culprits), pace).await
            }
            None => parts.cut_heaviest(target, pace).await,
        };
        let Some(commit) = commit else { break };
        parts.take(&[commit]);
        in_flight.push(commit);
    }
    in_flight[running.len()..].iter().map(|&commit| commit as u64).collect()
}

/// The guess and its parents, which together confirm it, as far as they are still to be tested.
fn guesses(bisection: &Bisection<'_>, weights: &[f64]) -> Vec<usize> {
    let Some(guess) =
        bisection.search.guess.map(|guess| guess as usize).filter(|&guess| weights[guess] > 0.0)
    else {
        return Vec::new();
    };
    let is_new = |commit: usize| {
        !bisection.untestable[commit]
            && bisection.evidence.history.iter().all(|probe| probe.floor != commit as u64)
    };
    let parents = bisection.history.parents(guess).filter(|&parent| weights[parent] > 0.0);
    [guess].into_iter().chain(parents).filter(|&commit| is_new(commit)).collect()
}

/// The share of so many culprits that the next probe should have among its ancestors.
fn target(bisection: &Bisection<'_>, failures_left: Option<u32>, culprits: usize) -> f64 {
    let Costs { survived, broken } = bisection.search.question.costs;
    let is_plenty = failures_left.is_none_or(|left| left > culprits.max(1).ilog2());
    if culprits < 2 || (is_plenty && survived == broken) {
        return 0.5;
    }
    // The egg drop plan for a line of that length says in how many cases the probe should fail.
    let eggs = failures_left.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MAX);
    let failing = Plan::new(eggs, culprits as u64 - 1, bisection.search.question.costs).floor
        as f64
        / culprits as f64;
    if bisection.search.question.lowest { 1.0 - failing } else { failing }
}
