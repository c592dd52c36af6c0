//! Commits and their parents.

use std::ops::Range;

/// Commits, numbered so that parents come first.
///
/// The good ends come first, and then the other parents that are no suspects. Then comes one made-up commit
/// that merges the good ends, and is the parent of every suspect that has no other. Then come the suspects.
///
/// One culprit and all its descendants are changed, or none is. So a probe of a commit says whether the
/// culprit is among its ancestors, itself included. Each pass follows 64 commits at once, in a word's bits.
pub(super) struct History {
    /// Where each commit's parents begin in `parents`, and then the end.
    starts: Vec<u32>,
    parents: Vec<u32>,
    good: usize,
    made_up: usize,
    /// Whether the culprit is surely none of the good ends, and surely exists.
    pub trusts_ends: bool,
}

impl History {
    /// A history with so many good ends and other outside parents, and no suspects yet.
    pub(super) fn new(good: usize, outside: usize, trusts_ends: bool) -> Self {
        let made_up = good + outside;
        let mut starts = vec![0; made_up + 1];
        starts.push(good as u32);
        Self { starts, parents: (0..good as u32).collect(), good, made_up, trusts_ends }
    }

    /// Adds a suspect, whose parents must have been added.
    pub(super) fn push(&mut self, parents: &[u32]) {
        self.parents.extend(parents);
        if parents.is_empty() {
            self.parents.push(self.made_up as u32);
        }
        self.starts.push(self.parents.len() as u32);
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn good(&self) -> Range<usize> {
        0..self.good
    }

    /// The parents that are neither suspects nor good ends, as where a branch forked before those.
    pub(super) fn outside(&self) -> Range<usize> {
        self.good..self.made_up
    }

    pub(super) fn suspects(&self) -> Range<usize> {
        self.made_up + 1..self.len()
    }

    /// Whether the change may begin at this commit. The number past the last stands for no change.
    pub(super) fn may_be_culprit(&self, commit: usize) -> bool {
        let is_an_end = self.good().contains(&commit) || commit == self.len();
        commit != self.made_up && !(is_an_end && self.trusts_ends)
    }

    /// The parents of a commit, with the good ends in place of the made-up one.
    pub(super) fn real_parents(&self, commit: usize) -> Vec<usize> {
        let parents: Vec<usize> = self.parents(commit).collect();
        if parents == [self.made_up] { self.good().collect() } else { parents }
    }

    /// For each commit, whether it descends from one of `faulty` and from no good end. If those outside
    /// parents have a fault that was mended before the good ends, such a commit still has it.
    pub(super) fn inheritors(&self, faulty: &[usize]) -> Vec<bool> {
        let mended = self.descendants(&self.good().collect::<Vec<_>>());
        self.descendants(faulty)
            .iter()
            .zip(mended)
            .map(|(&old, new)| old != 0 && new == 0)
            .collect()
    }

    pub(super) fn parents(&self, commit: usize) -> impl Iterator<Item = usize> {
        let range = self.starts[commit] as usize..self.starts[commit + 1] as usize;
        self.parents[range].iter().map(|&parent| parent as usize)
    }

    /// The steps that one pass over the commits takes.
    pub(super) fn steps(&self) -> usize {
        4 * (self.len() + self.parents.len())
    }

    /// For each commit, bit `i` says whether it is `commits[i]` or an ancestor of it. Past 64 commits the
    /// bits are used again.
    pub(super) fn ancestors(&self, commits: &[usize]) -> Vec<u64> {
        let mut bits = self.marked(commits);
        for commit in (0..self.len()).rev() {
            let own = bits[commit];
            if own != 0 {
                self.parents(commit).for_each(|parent| bits[parent] |= own);
            }
        }
        bits
    }

    /// The same for descendants.
    pub(super) fn descendants(&self, commits: &[usize]) -> Vec<u64> {
        let mut bits = self.marked(commits);
        for commit in 0..self.len() {
            bits[commit] |= self.parents(commit).fold(0, |sum, parent| sum | bits[parent]);
        }
        bits
    }

    fn marked(&self, commits: &[usize]) -> Vec<u64> {
        let mut bits = vec![0; self.len()];
        for (index, &commit) in commits.iter().enumerate() {
            bits[commit] |= 1 << (index % 64);
        }
        bits
    }
}
