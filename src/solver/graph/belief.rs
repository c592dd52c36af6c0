//! The chance of each culprit.

use super::history::History;
use super::{Culprit, Finding, MOST_SUSPECTS};
use crate::solver::threshold::Progress;

/// The chance that each commit is the culprit, and then that none is. They add up to 1.
pub(super) struct Belief(pub Vec<f64>);

impl Belief {
    /// `None` if no culprit has any weight.
    pub(super) fn new(mut weights: Vec<f64>) -> Option<Self> {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Some(Self(weights)).filter(|_| total > 0.0)
    }

    /// The uncertainty about the culprit, in bits.
    pub(super) fn entropy(&self) -> f64 {
        self.0.iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.log2()).sum()
    }

    /// The belief as a finding whose search has not ended. A suspect is left if it has more than `least_chance`.
    pub(super) fn finding(&self, history: &History, least_chance: f64) -> Finding {
        let chances = &self.0;
        let mut suspects: Vec<(usize, f64)> = (history.suspects())
            .map(|commit| (commit, chances[commit]))
            .filter(|&(_, chance)| chance > 0.0)
            .collect();
        let mut left =
            suspects.iter().filter(|suspect| suspect.1 > least_chance).map(|suspect| suspect.0);
        let count = left.clone().count();
        let left = left.next().map(|first| (first, left.next_back().unwrap_or(first), count));

        let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if suspects.len() > MOST_SUSPECTS {
            suspects.select_nth_unstable_by(MOST_SUSPECTS, order);
            suspects.truncate(MOST_SUSPECTS);
        }
        suspects.sort_unstable_by(order);

        let ends = [
            (Culprit::Earlier, chances[history.good()].iter().sum()),
            (Culprit::Nobody, chances[history.len()]),
        ];
        let best = suspects.first().map(|&(commit, chance)| (Culprit::Commit(commit), chance));
        let answers = ends.into_iter().chain(best);
        let (likeliest, chance) = answers.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(ends[1]);
        Finding {
            progress: Progress::Searching,
            next: Vec::new(),
            obsolete: Vec::new(),
            likeliest,
            chance: chance.min(1.0),
            suspects,
            left,
            levels: None,
            notes: Vec::new(),
        }
    }
}
