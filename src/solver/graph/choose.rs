//! The next probes of a noisy search: those that tell most about the culprit for their cost.

use super::belief::Belief;
use super::cells::Cells;
use super::split::{self, Parts};
use super::{Bisection, Finding, repeatable};
use crate::solver::eggs::Outcome;
use crate::solver::inference::{Candidate, Fit, Outlook, Picker};
use crate::solver::pace::Pace;
use crate::solver::threshold::{Noise, Progress};

/// Each entry is a share of the belief, and how many commits whose ancestors have about that share are weighed
/// as probes. Most are near a half, which is best when failures are free.
const TARGETS: [(f64, usize); 11] = [
    (0.004, 2),
    (0.03, 2),
    (0.1, 2),
    (0.2, 3),
    (0.33, 4),
    (0.42, 6),
    (0.5, 14),
    (0.58, 6),
    (0.67, 4),
    (0.8, 3),
    (0.95, 2),
];

/// Besides the targets, it weighs so many good ends, likeliest suspects and parents of each, and twice as
/// many recent probes. More may find a better probe, and slows each step. `benches/graphs.rs` shows both.
const FEW: usize = 3;

pub(super) struct Planner<'a, const OUTCOMES: usize> {
    pub bisection: &'a Bisection<'a>,
    pub noise: Noise,
    pub cells: &'a Cells,
    /// One for each cell.
    pub fits: &'a [Fit<OUTCOMES>],
    pub belief: &'a Belief,
}

impl<const OUTCOMES: usize> Planner<'_, OUTCOMES> {
    /// Fills in whether the search goes on, and with which probes.
    pub(super) async fn go_on(&self, finding: &mut Finding, is_found: bool, pace: &mut Pace) {
        let bisection = self.bisection;
        finding.progress = Progress::new(is_found, bisection.failures_left, true);
        if finding.progress != Progress::Searching {
            return;
        }
        if let Some(home) = self.home() {
            // All that is left is to part the cell's commits, which the repeatable plan does around skips.
            let parts = Parts::new(bisection, &home, pace).await;
            if parts.cut_whole(0.5, pace).await.is_none() {
                finding.progress = Progress::OnlySkippedLeft;
                finding.suspects.retain(|&(commit, _)| home[commit] > 0.0);
                return;
            }
            finding.next = repeatable::next(bisection, &home, parts, pace).await;
            return;
        }
        finding.next = bisection.untested_ends();
        finding.next.truncate(bisection.places as usize);
        if finding.next.len() < bisection.places as usize {
            let candidates = self.candidates(finding, pace).await;
            if candidates.iter().all(|candidate| self.is_skipped(candidate.place as usize)) {
                finding.progress = Progress::OnlySkippedLeft;
                finding.next.clear();
                return;
            }
            self.fill(&mut finding.next, &candidates);
        }
    }

    fn skipped(&self) -> impl Iterator<Item = usize> {
        let skips = self.bisection.probes.iter().filter(|probe| probe.outcome == Outcome::Skipped);
        skips.map(|probe| probe.floor as usize)
    }

    fn is_skipped(&self, commit: usize) -> bool {
        self.skipped().any(|skipped| skipped == commit)
    }

    /// If a cell with skips holds the culprit at the asked confidence: 1 for its commits, and 0 for others.
    fn home(&self) -> Option<Vec<f64>> {
        let mut chances = vec![0.0; self.fits.len()];
        for (chance, &cell) in self.belief.0.iter().zip(&self.cells.of) {
            chances[cell as usize] += chance;
        }
        let mut cells = self.skipped().map(|commit| self.cells.of[commit]);
        let home = cells.find(|&cell| chances[cell as usize] >= self.noise.confidence)?;
        let is_member = |(&cell, &chance): (&u32, &f64)| f64::from(cell == home && chance > 0.0);
        Some(self.cells.of.iter().zip(&self.belief.0).map(is_member).collect())
    }

    /// The commits that are worth weighing as probes, and those that are running or set up.
    async fn candidates(&self, finding: &Finding, pace: &mut Pace) -> Vec<Candidate> {
        let Self { bisection, belief, .. } = *self;
        let history = bisection.history;
        let parts = Parts::new(bisection, &belief.0, pace).await;
        let mut is_open: Vec<bool> = (0..history.len())
            .map(|commit| history.is_real(commit) && !parts.is_between(commit))
            .collect();
        self.skipped().for_each(|commit| is_open[commit] = false);
        let open: Vec<usize> = (0..history.len()).filter(|&commit| is_open[commit]).collect();
        let estimates = split::estimates(history, &belief.0, pace).await;

        let mut commits: Vec<usize> = history.good().take(FEW).chain([history.len() - 1]).collect();
        for (target, count) in TARGETS {
            commits.extend(split::nearest(&open, &estimates, target, count));
        }
        for &(suspect, _) in finding.suspects.iter().take(FEW) {
            commits.extend(history.parents(suspect).take(FEW).chain([suspect]));
        }
        commits
            .extend(bisection.probes.iter().rev().take(2 * FEW).map(|probe| probe.floor as usize));
        commits.retain(|&commit| is_open[commit]);
        // Where a skip lies in the middle of the belief, its neighbours would be skipped too.
        let is_central = |commit: usize| (0.15..0.85).contains(&estimates[commit]);
        if self.skipped().any(is_central) || commits.is_empty() {
            let away = parts.cut_heaviest(|_| 0.5, pace).await;
            let was_tested =
                |commit: usize| bisection.probes.iter().any(|it| it.floor == commit as u64);
            commits.retain(|&commit| was_tested(commit) || away.is_none());
            commits.extend(away);
        }
        let ready = bisection.setup.iter().flat_map(|setup| setup.ready);
        commits.extend(bisection.running.iter().chain(ready).map(|&commit| commit as usize));
        commits.sort_unstable();
        commits.dedup();

        let mut candidates = Vec::new();
        for batch in commits.chunks(64) {
            candidates.extend(self.weigh(batch));
            pace.spend(8 * history.steps() + 64 * OUTCOMES * self.fits.len()).await;
        }
        candidates
    }

    /// What a probe of each of at most 64 commits would tell.
    fn weigh(&self, commits: &[usize]) -> Vec<Candidate> {
        let mut parts = self.cells.of.clone();
        let kinds = super::cells::split(&mut parts, &self.bisection.history.ancestors(commits));
        let mut chances = vec![0.0; kinds.len()];
        parts
            .iter()
            .zip(&self.belief.0)
            .for_each(|(&part, chance)| chances[part as usize] += chance);
        let candidate = |(bit, &commit): (usize, &usize)| {
            let mut outlook = Outlook::EMPTY;
            let mut past = 0.0;
            for (&(cell, bits), &chance) in kinds.iter().zip(&chances) {
                let side = (bits >> bit & 1) as usize;
                outlook = outlook.plus(&self.fits[cell as usize].outlooks[side], chance);
                past += chance * side as f64;
            }
            Candidate { place: commit as u64, forecast: outlook.forecast(), past }
        };
        commits.iter().enumerate().map(candidate).collect()
    }

    /// Adds the best probes to `chosen`, each unlike those in flight, until the places are full.
    fn fill(&self, chosen: &mut Vec<usize>, candidates: &[Candidate]) {
        let bisection = self.bisection;
        let picker = Picker::new(
            bisection.costs,
            bisection.failures_left,
            self.belief.entropy(),
            self.noise.rates(),
        );
        let find = |commit: u64| candidates.iter().find(|candidate| candidate.place == commit);
        let mut open = candidates.to_vec();
        open.retain(|candidate| !self.is_skipped(candidate.place as usize));
        let open = &open;
        let picker = &picker;
        let (best, price) = picker.best(open);

        let mut in_flight: Vec<&Candidate> =
            bisection.running.iter().filter_map(|&it| find(it)).collect();
        let mut ready = bisection.setup.iter().flat_map(|&setup| {
            let ready =
                setup.ready.iter().filter_map(|&commit| open.iter().find(|it| it.place == commit));
            ready.filter(move |ready| picker.should_stay(setup, ready, &open[best], price))
        });
        let spacing = 1.0 / f64::from(bisection.places + bisection.running.len() as u32 + 1);
        while chosen.len() < bisection.places as usize {
            let shared_worth = |candidate: &Candidate| {
                let likeness = |other: &&Candidate| {
                    (1.0 - (other.past - candidate.past).abs() / spacing).max(0.0)
                };
                picker.worth(candidate, price) / (1.0 + in_flight.iter().map(likeness).sum::<f64>())
            };
            let fresh = || open.iter().max_by(|a, b| shared_worth(a).total_cmp(&shared_worth(b)));
            let Some(candidate) = ready.next().or_else(fresh) else { return };
            in_flight.push(candidate);
            chosen.push(candidate.place as usize);
        }
    }
}
