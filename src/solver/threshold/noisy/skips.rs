//! Skipped floors, in a search where no outcome is certain.
//!
//! The gaps between tested floors take the place of the repeatable search's bracket. A stretch of skips
//! is left alone until its gap holds C at the asked confidence, and is then explored in the same way.

use super::belief::Belief;
use super::tally::Tally;
use crate::solver::eggs::{Bracket, Observation, Outcome};
use crate::solver::threshold::situation::Situation;
use crate::solver::threshold::stretches;

pub(super) struct Skips<'a> {
    tally: &'a Tally,
    /// The building, without the skipped floors.
    pub untried: Bracket,
    /// `untried`, also without the floors inside each stretch of skips. Stretches in `home` stay in.
    pub worth_trying: Bracket,
    /// The gap that holds C at the asked confidence, if one does and it has skips.
    pub home: Option<Bracket>,
}

impl<'a> Skips<'a> {
    pub(super) fn new(
        situation: &Situation<'_>,
        tally: &'a Tally,
        belief: &Belief,
        confidence: f64,
    ) -> Self {
        let top = situation.problem.top();
        let mut skips: Vec<Observation> = situation.history.to_vec();
        skips.retain(|entry| entry.outcome == Outcome::Skipped);
        skips.sort_unstable_by_key(|entry| entry.floor);
        let gap_of = |entry: &Observation| tally.gap(entry.floor, top);

        let mut home = None;
        let mut avoided = Vec::new();
        for skips in skips.chunk_by(|a, b| gap_of(a) == gap_of(b)) {
            let (low, high) = gap_of(&skips[0]);
            let gap = Bracket::new(skips, low, high);
            if belief.within(low, high) >= confidence {
                home = Some(gap);
            } else {
                let stretches = stretches::stretches(&gap);
                avoided.extend(stretches.iter().map(|stretch| (stretch.first, stretch.last)));
            }
        }
        let untried = Bracket::new(&skips, 0, top);
        let worth_trying = Some(untried.without(avoided.into_iter()))
            .filter(|rest| rest.testable() > 0)
            .unwrap_or_else(|| untried.clone());
        Self { tally, untried, worth_trying, home }
    }

    /// Moves a floor that was never tested away from the skips of its gap.
    pub(super) fn step_away(&self, situation: &Situation<'_>, floor: u64) -> u64 {
        if self.untried.untestable().is_empty() {
            return floor;
        }
        let (low, high) = self.tally.gap(floor, self.untried.high);
        if floor == low {
            return floor;
        }
        let gap = self.untried.narrowed(low, high);
        if situation.max_skips.is_some() && stretches::has_skipped_edges(&gap) {
            return stretches::widest_hole(&gap).unwrap_or(floor);
        }
        stretches::step_away(&gap, floor, situation.eggs_left.is_some())
    }

    /// A range for C, widened until neither of its two sides is a floor that is thought untestable.
    pub(super) fn widened(&self, low: u64, high: u64) -> (u64, u64) {
        // A range in `home` that has several skips in or beside it becomes the whole of that gap.
        let is_at_home = |home: &&Bracket| {
            let near = home.narrowed(low.saturating_sub(1), high.saturating_add(1).min(home.high));
            home.low <= low && high <= home.high && near.skipped() > 1
        };
        if let Some(home) = self.home.as_ref().filter(is_at_home) {
            return (home.low, home.high);
        }
        let untested_run =
            |floor| self.worth_trying.run_at(floor).filter(|_| self.tally.at(floor).total() == 0.0);
        let low = untested_run(low).map_or(low, |(first, _)| first - 1);
        (low, untested_run(high + 1).map_or(high, |(_, last)| last))
    }

    /// Whether a floor that could narrow this range is still worth trying.
    pub(super) fn can_test(&self, situation: &Situation<'_>, low: u64, high: u64) -> bool {
        match &self.home {
            Some(home) if (home.low, home.high) == (low, high) => {
                stretches::can_test(home, situation.max_skips)
            }
            _ => self.untried.narrowed(low, high).testable() > 0,
        }
    }
}
