//! The outcomes so far, floor by floor.

use crate::solver::eggs::{Observation, Outcome};
use crate::solver::inference::Counts;

pub(super) struct Tally {
    /// Each floor with a break or a survival, ascending.
    pub floors: Vec<(u64, Counts)>,
    pub all: Counts,
}

impl Tally {
    pub(super) fn new(history: &[Observation]) -> Self {
        let tested = history.iter().filter(|entry| entry.outcome != Outcome::Skipped);
        let mut floors: Vec<_> = tested
            .map(|entry| (entry.floor, Counts::one(entry.outcome == Outcome::Broken)))
            .collect();
        floors.sort_unstable_by_key(|&(floor, _)| floor);
        floors.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = kept.1 + next.1;
            }
            next.0 == kept.0
        });
        Self { all: floors.iter().map(|&(_, counts)| counts).sum(), floors }
    }

    /// The floors with an outcome, ascending.
    pub(super) fn tested(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.floors.iter().map(|&(floor, _)| floor)
    }

    pub(super) fn at(&self, floor: u64) -> Counts {
        let place = self.floors.binary_search_by_key(&floor, |&(tested, _)| tested);
        place.map_or(Counts::default(), |index| self.floors[index].1)
    }

    pub(super) fn up_to(&self, floor: u64) -> Counts {
        let lower = self.floors.iter().take_while(|&&(tested, _)| tested <= floor);
        lower.map(|&(_, counts)| counts).sum()
    }

    /// The values of C that no outcome tells from `critical`: from the tested floor at or below it, or
    /// 0, to just under the next tested floor, or `top`.
    pub(super) fn gap(&self, critical: u64, top: u64) -> (u64, u64) {
        let next = self.floors.partition_point(|&(tested, _)| tested <= critical);
        let low = next.checked_sub(1).map_or(0, |index| self.floors[index].0);
        (low, self.floors.get(next).map_or(top, |&(floor, _)| floor - 1))
    }

    /// The highest floor with an outcome, or 0.
    pub(super) fn highest(&self) -> u64 {
        self.tested().next_back().unwrap_or(0)
    }

    /// The highest floor that an egg survived, or 0.
    pub(super) fn highest_survived(&self) -> u64 {
        self.floors.iter().rfind(|(_, counts)| counts.passes > 0.0).map_or(0, |&(floor, _)| floor)
    }

    pub(super) fn lowest_broken(&self) -> Option<u64> {
        self.floors.iter().find(|(_, counts)| counts.failures > 0.0).map(|&(floor, _)| floor)
    }
}
