//! The floors that are still in doubt, and which of them can be tested.

use super::drops::{Observation, Outcome};

/// The floors above `low`, up to `high`. The critical floor is `low` or one of them.
#[derive(Clone, Debug)]
pub(crate) struct Bracket {
    pub low: u64,
    pub high: u64,
    /// The first and last floor of each run that cannot be tested, ascending. No two touch.
    untestable: Vec<(u64, u64)>,
}

/// The indices of the highest survival and of the lowest break. Of several on one floor, the earliest counts.
pub(crate) fn edges(history: &[Observation]) -> [Option<usize>; 2] {
    let with = |outcome| (0..history.len()).filter(move |&index| history[index].outcome == outcome);
    let floor = |&index: &usize| history[index].floor;
    [with(Outcome::Survived).rev().max_by_key(floor), with(Outcome::Broken).min_by_key(floor)]
}

impl Bracket {
    /// What `history` leaves of a building, if outcomes repeat. It must not contradict itself.
    pub(crate) fn after(history: &[Observation], floors: u64) -> Self {
        let [survived, broken] = edges(history);
        let low = survived.map_or(0, |index| history[index].floor);
        let high = broken.map_or(floors, |index| history[index].floor - 1);
        Self::new(history, low, high)
    }

    /// A given range, with the floors that `history` skipped in it.
    pub(crate) fn new(history: &[Observation], low: u64, high: u64) -> Self {
        let skips = history.iter().filter(|entry| entry.outcome == Outcome::Skipped);
        let whole = Self { low, high, untestable: Vec::new() };
        whole.without(skips.map(|entry| (entry.floor, entry.floor)))
    }

    /// The same range, in which these runs of floors cannot be tested either.
    pub(crate) fn without(&self, runs: impl Iterator<Item = (u64, u64)>) -> Self {
        let mut untestable: Vec<_> = runs
            .chain(self.untestable.iter().copied())
            .filter(|&(first, last)| self.low < self.high && self.low < last && first <= self.high)
            .map(|(first, last)| (first.max(self.low + 1), last.min(self.high)))
            .collect();
        untestable.sort_unstable();
        untestable.dedup_by(|next, kept| {
            let touches = next.0 - 1 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self { untestable, ..*self }
    }

    /// A part of the range.
    pub(crate) fn narrowed(&self, low: u64, high: u64) -> Self {
        Self { low, high, untestable: Vec::new() }.without(self.untestable.iter().copied())
    }

    pub(crate) fn contains(&self, floor: u64) -> bool {
        self.low < floor && floor <= self.high
    }

    pub(crate) fn untestable(&self) -> &[(u64, u64)] {
        &self.untestable
    }

    /// How many of its floors cannot be tested.
    pub(crate) fn skipped(&self) -> u64 {
        self.untestable.iter().map(|(first, last)| last - first + 1).sum()
    }

    /// How many of its floors can be tested.
    pub(crate) fn testable(&self) -> u64 {
        self.high - self.low - self.skipped()
    }

    /// The run that cannot be tested and that holds `floor`, if there is one.
    pub(crate) fn run_at(&self, floor: u64) -> Option<(u64, u64)> {
        let index = self.untestable.partition_point(|run| run.1 < floor);
        self.untestable.get(index).copied().filter(|run| run.0 <= floor)
    }

    /// The nearest floors of the range that can be tested: at or below `floor`, and at or above it.
    pub(crate) fn around(&self, floor: u64) -> [Option<u64>; 2] {
        self.beside(floor, self.run_at(floor))
    }

    /// As [`around`](Self::around), given the first run that cannot be tested and ends at `floor` or later.
    pub(super) fn beside(&self, floor: u64, run: Option<(u64, u64)>) -> [Option<u64>; 2] {
        let sides = match run.filter(|run| run.0 <= floor) {
            Some((first, last)) => [Some(first - 1), last.checked_add(1)],
            None => [Some(floor); 2],
        };
        sides.map(|side| side.filter(|&floor| self.contains(floor)))
    }

    /// `floor` if it can be tested, or else the nearest that can below it, or else above it.
    pub(crate) fn near(&self, floor: u64) -> Option<u64> {
        let [below, above] = self.around(floor);
        below.or(above)
    }
}
