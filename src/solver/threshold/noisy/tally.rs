//! The outcomes so far, floor by floor.

use std::ops::{Add, Sub};

use crate::solver::eggs::{Observation, Outcome};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub breaks: f64,
    pub survivals: f64,
}

impl Counts {
    pub(super) fn total(self) -> f64 {
        self.breaks + self.survivals
    }

    /// The log of their chance, given the logs of a break's and a survival's. Either may be -inf.
    pub(super) fn log_chance(self, [breaking, surviving]: [f64; 2]) -> f64 {
        let times = |count: f64, log: f64| if count == 0.0 { 0.0 } else { count * log };
        times(self.breaks, breaking) + times(self.survivals, surviving)
    }

    /// The log of their chance if eggs break at `rate`.
    pub(super) fn log_chance_at(self, rate: f64) -> f64 {
        self.log_chance([rate.ln(), (1.0 - rate).ln()])
    }

    pub(super) fn break_rate(self) -> f64 {
        self.breaks / self.total().max(1.0)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { breaks: self.breaks + other.breaks, survivals: self.survivals + other.survivals }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { breaks: self.breaks - other.breaks, survivals: self.survivals - other.survivals }
    }
}

pub(super) struct Tally {
    /// Each floor with an outcome, ascending.
    pub floors: Vec<(u64, Counts)>,
    pub all: Counts,
}

impl Tally {
    pub(super) fn new(history: &[Observation]) -> Self {
        let count = |entry: &Observation| match entry.outcome {
            Outcome::Broken => Some((entry.floor, Counts { breaks: 1.0, survivals: 0.0 })),
            Outcome::Survived => Some((entry.floor, Counts { breaks: 0.0, survivals: 1.0 })),
            Outcome::Skipped => None,
        };
        let mut floors: Vec<_> = history.iter().filter_map(count).collect();
        floors.sort_unstable_by_key(|&(floor, _)| floor);
        floors.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = kept.1 + next.1;
            }
            next.0 == kept.0
        });
        Self {
            all: floors.iter().fold(Counts::default(), |all, &(_, counts)| all + counts),
            floors,
        }
    }

    /// The power that the likelihood is raised to. Where the noise itself is learnt, a long search that
    /// stops at the first confident moment is overconfident. So the power falls from 1 towards
    /// 1 - `most`, and is halfway there after `halfway` drops. The benchmark set these numbers.
    pub(super) fn trust(&self, most: f64, halfway: f64) -> f64 {
        1.0 - most / (1.0 + (halfway / self.all.total()).powi(2))
    }

    pub(super) fn has(&self, floor: u64) -> bool {
        self.floors.binary_search_by_key(&floor, |&(tested, _)| tested).is_ok()
    }

    pub(super) fn up_to(&self, floor: u64) -> Counts {
        let lower = self.floors.iter().take_while(|&&(tested, _)| tested <= floor);
        lower.fold(Counts::default(), |sum, &(_, counts)| sum + counts)
    }

    /// The highest floor with an outcome, or 0.
    pub(super) fn highest(&self) -> u64 {
        self.floors.last().map_or(0, |&(floor, _)| floor)
    }

    /// The highest floor that an egg survived, or 0.
    pub(super) fn highest_survived(&self) -> u64 {
        self.floors
            .iter()
            .rfind(|(_, counts)| counts.survivals > 0.0)
            .map_or(0, |&(floor, _)| floor)
    }
}
