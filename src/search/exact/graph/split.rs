//! Commits that part the possible culprits well.
//!
//! The weight of every commit's ancestors would take quadratic time to find. So it is estimated from a
//! sample of culprits, and found exactly for only the 64 most promising commits.

use super::Bisection;
use super::cells;
use crate::search::history::History;
use crate::solver::eggs::Outcome;
use crate::solver::pace::Pace;

/// The size of the sample. With no more possible culprits than this, the estimates are exact.
/// More halves the suspects more evenly, and slows each step. `benches/graphs.rs` shows both.
const SAMPLES: usize = 256;
/// A commit between two skipped ones is likely to be skipped too. It is tried only if its part of the
/// history has this many times the weight of any other part.
/// More makes fewer skips, and more other probes. `benches/graphs.rs` shows their sum.
const RELUCTANCE: f64 = 4.0;

/// For each commit, about what share of `weights` its ancestors have.
async fn estimates(history: &History, weights: &[f64], pace: &mut Pace) -> Vec<f32> {
    let total: f64 = weights.iter().sum();
    let possible = weights.iter().filter(|&&weight| weight > 0.0).count();
    let count = possible.clamp(1, SAMPLES);
    // Systematic sampling: a culprit at each of some even steps through the running sum of the weights.
    let mut samples = Vec::new();
    let mut sum = 0.0;
    let mut drawn = 0;
    for (commit, weight) in weights[..history.len()].iter().enumerate() {
        sum += weight;
        while (drawn as f64 + 0.5) / count as f64 * total < sum {
            samples.push(commit);
            drawn += 1;
        }
    }
    let mut shares = vec![0.0; history.len()];
    for batch in samples.chunks(64) {
        for (share, bits) in shares.iter_mut().zip(history.descendants(batch)) {
            *share += bits.count_ones() as f32 / count as f32;
        }
        pace.spend(history.steps()).await;
    }
    shares
}

/// At most `count` of `commits`, spread evenly over those whose estimate is nearest to `target`.
fn nearest(commits: &[usize], estimates: &[f32], target: f64, count: usize) -> Vec<usize> {
    let miss = |commit: usize| (f64::from(estimates[commit]) - target).abs();
    let least = commits.iter().map(|&commit| miss(commit)).fold(1.0, f64::min);
    let mut near = commits.to_vec();
    near.retain(|&commit| miss(commit) <= least + 2.0 / SAMPLES as f64);
    near.iter().copied().step_by(near.len().div_ceil(count).max(1)).collect()
}

/// For each of at most 64 commits, the share of `weights` that its ancestors have.
fn exact(history: &History, weights: &[f64], commits: &[usize]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    let mut shares = vec![0.0; commits.len()];
    for (mut bits, weight) in history.ancestors(commits).into_iter().zip(weights) {
        while bits != 0 && *weight > 0.0 {
            shares[bits.trailing_zeros() as usize] += weight / total;
            bits &= bits - 1;
        }
    }
    shares
}

/// Of `commits`, the one whose ancestors have nearest to `target` of the weight, but not all of it.
async fn nearest_exactly(
    history: &History,
    weights: &[f64],
    commits: &[usize],
    target: f64,
    pace: &mut Pace,
) -> Option<(usize, f64)> {
    let last = commits.len().checked_sub(1)?;
    let mut shortlist = nearest(commits, &estimates(history, weights, pace).await, target, 56);
    // The sample cannot see a share near 0 or 1, but a commit's rank bounds its ancestors.
    let rank = (target * commits.len() as f64) as usize;
    let ranks = [0, rank / 2, rank.saturating_sub(1), rank, 2 * rank, last.saturating_sub(1), last];
    shortlist.extend(ranks.map(|rank| commits[rank.min(last)]));
    pace.spend(4 * history.steps()).await;
    let shares = exact(history, weights, &shortlist);
    let useful = shortlist.into_iter().zip(shares).filter(|&(_, share)| share < 1.0 - 1e-9);
    useful.min_by(|a, b| (a.1 - target).abs().total_cmp(&(b.1 - target).abs()))
}

/// The possible culprits, in the parts that skipped probes and probes in flight cut them into.
pub(super) struct Parts<'a> {
    history: &'a History,
    weights: &'a [f64],
    /// The part of each commit, and then that of there being no culprit.
    of: Vec<u32>,
    /// Whether each commit was skipped or is in flight.
    is_taken: Vec<bool>,
    /// Whether each commit is both an ancestor and a descendant of skipped ones.
    is_between: Vec<bool>,
    has_had_enough_skips: bool,
    /// Whether skips are still few enough to try commits that only branch off from the possible culprits.
    may_look_outside: bool,
}

impl<'a> Parts<'a> {
    pub(super) async fn new(
        bisection: &Bisection<'a>,
        weights: &'a [f64],
        pace: &mut Pace,
    ) -> Self {
        let history = bisection.history;
        let skips = bisection.evidence.floors(Outcome::Skipped);
        let mut skipped: Vec<usize> = skips.map(|commit| commit as usize).collect();
        let may_look_outside = skipped.len() < bisection.budget.max_skips as usize;
        let mut is_taken = bisection.untestable.to_vec();
        skipped.iter().for_each(|&commit| is_taken[commit] = true);
        skipped.retain(|&commit| weights[commit] > 0.0);
        skipped.sort_unstable();
        skipped.dedup();

        let is_after: Vec<u64> =
            history.descendants(&skipped).iter().map(|&bits| bits.min(1)).collect();
        let is_before = history.ancestors(&skipped);
        let mut parts = Self {
            history,
            weights,
            of: is_after
                .iter()
                .map(|&bit| bit as u32)
                .chain([u32::from(!skipped.is_empty())])
                .collect(),
            is_taken,
            may_look_outside,
            is_between: is_after
                .iter()
                .zip(is_before)
                .map(|(&after, before)| after != 0 && before != 0)
                .collect(),
            has_had_enough_skips: skipped.len() >= bisection.budget.max_skips as usize,
        };
        for batch in skipped.chunks(64) {
            parts.take(batch);
            pace.spend(4 * history.steps()).await;
        }
        parts
    }

    /// Cuts the parts at up to 64 commits, which are then not chosen.
    pub(super) fn take(&mut self, commits: &[usize]) {
        cells::split(&mut self.of, &self.history.ancestors(commits));
        commits.iter().for_each(|&commit| self.is_taken[commit] = true);
    }

    fn is_open(&self, commit: usize) -> bool {
        self.weights[commit] > 0.0
            && !self.is_taken[commit]
            && !(self.has_had_enough_skips && self.is_between[commit])
    }

    /// A commit that cuts the heaviest part that can be cut. `target` gives the share of a part's weight
    /// that its ancestors should have, from the number of culprits in it.
    pub(super) async fn cut_heaviest(
        &self,
        target: impl Fn(usize) -> f64 + Sync,
        pace: &mut Pace,
    ) -> Option<usize> {
        let count = self.of.iter().max().map_or(0, |&most| most as usize + 1);
        let mut members = vec![Vec::new(); count];
        let mut appeal = vec![0.0; count];
        for commit in (0..self.history.len()).filter(|&commit| self.is_open(commit)) {
            let part = self.of[commit] as usize;
            members[part].push(commit);
            appeal[part] +=
                self.weights[commit] / if self.is_between[commit] { RELUCTANCE } else { 1.0 };
        }
        let mut order: Vec<usize> = (0..count).filter(|&part| appeal[part] > 0.0).collect();
        order.sort_by(|&a, &b| appeal[b].total_cmp(&appeal[a]));
        for part in order {
            let within =
                |(&of, &weight): (&u32, &f64)| if of as usize == part { weight } else { 0.0 };
            let weights: Vec<f64> = self.of.iter().zip(self.weights).map(within).collect();
            let share = target(weights.iter().filter(|&&weight| weight > 0.0).count());
            if let Some((commit, _)) =
                nearest_exactly(self.history, &weights, &members[part], share, pace).await
            {
                return Some(commit);
            }
            // A part of one commit cannot be cut, but a probe of it may tell it from other parts.
            if let Some(commit) = self.cut_all(&members[part], 0.5, pace).await {
                return Some(commit);
            }
        }
        self.cut_from_outside(pace).await
    }

    /// Of all the open commits, the one whose ancestors have nearest to `target` of all the weight.
    pub(super) async fn cut_whole(&self, target: f64, pace: &mut Pace) -> Option<usize> {
        let open: Vec<usize> =
            (0..self.history.len()).filter(|&commit| self.is_open(commit)).collect();
        match self.cut_all(&open, target, pace).await {
            None => self.cut_from_outside(pace).await,
            commit => commit,
        }
    }

    /// Where only skipped commits could part the culprits: a commit that is not one of them, but branches
    /// off from among them.
    async fn cut_from_outside(&self, pace: &mut Pace) -> Option<usize> {
        if !self.may_look_outside || !self.is_between.contains(&true) {
            return None;
        }
        let shares = estimates(self.history, self.weights, pace).await;
        let miss = |&commit: &usize| (shares[commit] - 0.5).abs();
        let outside =
            self.history.suspects().filter(|&it| self.weights[it] == 0.0 && !self.is_taken[it]);
        outside.filter(|commit| miss(commit) < 0.499).min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }

    async fn cut_all(&self, commits: &[usize], target: f64, pace: &mut Pace) -> Option<usize> {
        let best = nearest_exactly(self.history, self.weights, commits, target, pace).await;
        best.map(|(commit, _)| commit)
    }
}
