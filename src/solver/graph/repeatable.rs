//! The plan where a commit always gives the same outcome.

use std::num::NonZeroU32;

use super::belief::Belief;
use super::cells::Cells;
use super::split::Parts;
use super::{Bisection, Contradiction, Finding};
use crate::solver::eggs::{Costs, Outcome, Plan};
use crate::solver::pace::Pace;
use crate::solver::threshold::Progress;

pub(super) async fn advise(
    bisection: &Bisection<'_>,
    pace: &mut Pace,
) -> Result<Finding, Contradiction> {
    let history = bisection.history;
    let tested = bisection.probes.iter().filter(|probe| probe.outcome != Outcome::Skipped);
    let probed = tested.map(|probe| probe.floor).chain(bisection.running.iter().copied());
    let cells = Cells::new(history, probed.map(|commit| commit as usize).collect(), pace).await;
    let mut seen: Vec<(usize, bool)> = (bisection.probes.iter())
        .filter_map(|probe| Some((cells.bit(probe.floor), bisection.saw_change(probe)?)))
        .collect();
    seen.sort_unstable();
    seen.dedup();
    let explains = |cell| seen.iter().all(|&(bit, saw)| cells.sees(cell, bit) == saw);
    let explains: Vec<bool> = (0..cells.len()).map(explains).collect();

    let is_possible = |culprit: usize| {
        let is_allowed = history.suspects().contains(&culprit)
            || (history.is_real(culprit) && !bisection.trusts_ends);
        is_allowed && explains[cells.of[culprit] as usize]
    };
    let weights = (0..=history.len()).map(|culprit| f64::from(is_possible(culprit))).collect();
    let belief = Belief::new(weights).ok_or_else(|| contradiction(bisection, &cells))?;
    let mut finding = belief.finding(history, 0.0);

    let mut live: Vec<usize> = (0..=history.len())
        .filter(|&culprit| is_possible(culprit))
        .map(|culprit| cells.of[culprit] as usize)
        .collect();
    live.sort_unstable();
    live.dedup();
    let is_settled = |&&commit: &&u64| {
        let sees = |&cell: &usize| cells.sees(cell, cells.bit(commit));
        live.iter().all(sees) || !live.iter().any(sees)
    };
    finding.obsolete = bisection.running.iter().filter(is_settled).copied().collect();

    let is_found = finding.chance > 1.0 - 1e-9;
    let mut can_test = false;
    if !is_found {
        let parts = Parts::new(bisection, &belief.0, pace).await;
        can_test = parts.cut_whole(0.5, pace).await.is_some();
        if can_test && bisection.failures_left != Some(0) {
            finding.next = next(bisection, &belief.0, parts, pace).await;
        }
    }
    finding.progress = Progress::new(is_found, bisection.failures_left, can_test);
    Ok(finding)
}

fn contradiction(bisection: &Bisection<'_>, cells: &Cells) -> Contradiction {
    let with = |saw| {
        let probes = bisection.probes.iter().enumerate();
        let mut probes: Vec<_> =
            probes.filter(|(_, probe)| bisection.saw_change(probe) == Some(saw)).collect();
        probes.sort_by_key(|(_, probe)| probe.floor);
        probes.dedup_by_key(|(_, probe)| probe.floor);
        probes
    };
    let unchanged = with(false);
    Contradiction(with(true).into_iter().find_map(|(changed, probe)| {
        let cell = cells.of[probe.floor as usize] as usize;
        let later = unchanged.iter().find(|(_, later)| cells.sees(cell, cells.bit(later.floor)))?;
        Some([changed, later.0])
    }))
}

/// The next probes, if `weights` are those of the culprits that are still possible.
pub(super) async fn next(
    bisection: &Bisection<'_>,
    weights: &[f64],
    mut parts: Parts<'_>,
    pace: &mut Pace,
) -> Vec<usize> {
    let mut in_flight: Vec<usize> =
        bisection.running.iter().map(|&commit| commit as usize).collect();
    in_flight.chunks(64).for_each(|batch| parts.take(batch));
    let mut ends = bisection.untested_ends();
    // A probe that has seen the change vouches for the bad end, and one that has not for the good ends.
    let history = bisection.history;
    ends.retain(|&end| {
        weights[if history.good().contains(&end) { end } else { history.len() }] > 0.0
    });
    let mut ends = ends.into_iter();
    let mut guesses = guesses(bisection, weights).into_iter();

    while in_flight.len() < bisection.running.len() + bisection.places as usize {
        let failures =
            bisection.failures_left.map(|left| left.saturating_sub(in_flight.len() as u32));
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
    in_flight.split_off(bisection.running.len())
}

/// The guess and its parents, which together confirm it, as far as they are still to be tested.
fn guesses(bisection: &Bisection<'_>, weights: &[f64]) -> Vec<usize> {
    let Some(guess) = bisection.guess.filter(|&guess| weights[guess] > 0.0) else {
        return Vec::new();
    };
    let is_new = |commit: usize| bisection.probes.iter().all(|probe| probe.floor != commit as u64);
    let parents = bisection.history.parents(guess).filter(|&parent| weights[parent] > 0.0);
    [guess].into_iter().chain(parents).filter(|&commit| is_new(commit)).collect()
}

/// The share of so many culprits that the next probe should have among its ancestors.
fn target(bisection: &Bisection<'_>, failures_left: Option<u32>, culprits: usize) -> f64 {
    let Costs { survived, broken } = bisection.costs;
    let is_plenty = failures_left.is_none_or(|left| left > culprits.max(1).ilog2());
    if culprits < 2 || (is_plenty && survived == broken) {
        return 0.5;
    }
    // The egg drop plan for a line of that length says in how many cases the probe should fail.
    let eggs = failures_left.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MAX);
    let failing =
        Plan::new(eggs, culprits as u64 - 1, bisection.costs).floor as f64 / culprits as f64;
    if bisection.is_fix { 1.0 - failing } else { failing }
}
