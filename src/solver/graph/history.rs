//! Commits and their parents.

use std::ops::Range;

/// Commits, numbered so that parents come first.
///
/// The good ends come first, if there are any. Then comes one made-up commit that merges them and is the
/// parent of every suspect that has no other. Then come the suspects.
pub(crate) struct History {
    /// Where each commit's parents begin in `parents`, and then the end.
    starts: Vec<u32>,
    parents: Vec<u32>,
    good: usize,
}

impl History {
    /// A history with so many good ends, and no suspects yet.
    pub(crate) fn new(good: usize) -> Self {
        let mut starts = vec![0; good + 1];
        starts.push(good as u32);
        Self { starts, parents: (0..good as u32).collect(), good }
    }

    /// Adds a suspect. Its parents are counted from the first suspect, and must have been added.
    pub(crate) fn push(&mut self, parents: &[u32]) {
        let first = self.suspects().start as u32;
        self.parents.extend(parents.iter().map(|parent| first + parent));
        if parents.is_empty() {
            self.parents.push(first - 1);
        }
        self.starts.push(self.parents.len() as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn good(&self) -> Range<usize> {
        0..self.good
    }

    pub(crate) fn suspects(&self) -> Range<usize> {
        self.good + 1..self.len()
    }

    /// Whether it is a real commit, and not the made-up one.
    pub(crate) fn is_real(&self, commit: usize) -> bool {
        commit != self.good
    }

    pub(crate) fn parents(&self, commit: usize) -> impl Iterator<Item = usize> {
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
