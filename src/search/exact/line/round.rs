//! The drops of one round, when none is running.

use std::num::NonZeroU32;

use super::Situation;
use super::reach::Reach;
use super::stretches;
use crate::solver::eggs::{Bracket, Cuts, Plan, min_drops};

/// The choice of the next drops in a bracket.
pub(super) struct Round<'a> {
    situation: &'a Situation<'a>,
    pub bracket: Bracket,
    pub cuts: Cuts,
    pub eggs: NonZeroU32,
    /// The most drops that each later round may have.
    parallel: u32,
    /// How many drops this round has.
    drops: usize,
}

/// The drops with the best worst case, and that worst case where it is known.
pub(super) struct Optimal {
    floors: Vec<u64>,
    pub rounds: Option<u64>,
    pub cost: Option<u128>,
}

impl<'a> Round<'a> {
    /// `places` is the most drops that may begin now.
    pub(super) fn new(
        situation: &'a Situation<'a>,
        bracket: Bracket,
        eggs: NonZeroU32,
        places: u32,
    ) -> Self {
        let cuts = Cuts::new(&bracket, situation.tolerance, &situation.landmarks);
        let drops = cuts.len().min(places.min(eggs.get()).into()) as usize;
        Self { situation, bracket, cuts, eggs, parallel: situation.question.parallel, drops }
    }

    /// A round of one drop, planned as if all later rounds had one too.
    pub(super) fn single(situation: &'a Situation<'a>, bracket: Bracket, eggs: NonZeroU32) -> Self {
        Self { parallel: 1, ..Self::new(situation, bracket, eggs, 1) }
    }

    /// Whether the bracket reaches the top of a building of unknown height.
    pub(super) fn is_open(&self) -> bool {
        self.situation.is_open(&self.bracket)
    }

    /// The planned drops, before skips and the ceiling move them. There must be a cut.
    pub(super) fn floors(&self) -> Vec<u64> {
        let optimal = self.optimal().floors;
        match self.situation.guess {
            Some(guess) if guess > self.bracket.high => self.descend_from(guess, optimal),
            Some(guess) if guess > self.bracket.low && self.eggs.get() > 1 => {
                self.try_guess(guess).unwrap_or(optimal)
            }
            Some(guess) => self.climb_from(guess, optimal),
            None if self.is_open() => self.climb_from(0, optimal),
            None => optimal,
        }
    }

    /// Moves ascending `floors` away from skips and under the ceiling.
    pub(super) fn made_safe(&self, mut floors: Vec<u64>) -> Vec<u64> {
        let Self { situation, bracket, .. } = self;
        // A round that may break every egg has to begin on the first cut, or it could not finish.
        let pinned = usize::from(floors.len() as u32 == self.eggs.get());
        let is_sampling = stretches::has_skipped_edges(bracket);
        let mut untried = bracket.clone();
        for floor in &mut floors[pinned..] {
            if is_sampling {
                *floor = stretches::widest_hole(&untried).unwrap_or(*floor);
                untried = untried.without([(*floor, *floor)].into_iter());
            } else {
                *floor = stretches::step_away(bracket, *floor, !self.can_spare(1));
            }
        }
        if let Some(ceiling) = situation.ceiling.filter(|&ceiling| ceiling < bracket.high) {
            let highest = bracket.near(ceiling.max(bracket.low + 1)).unwrap_or(bracket.high);
            floors.iter_mut().for_each(|floor| *floor = highest.min(*floor));
        }
        floors.sort_unstable();
        floors.dedup();
        floors
    }

    pub(super) fn optimal(&self) -> Optimal {
        let costs = self.situation.question.costs;
        if self.parallel == 1 {
            let Plan { floor, worst_case_cost } = Plan::new(self.eggs, self.cuts.len(), costs);
            let drops = (worst_case_cost / u128::from(costs.broken.get())) as u64;
            return Optimal {
                floors: vec![self.cuts.floor(floor)],
                rounds: Some(drops).filter(|_| costs.broken == costs.survived),
                cost: Some(worst_case_cost),
            };
        }
        let values = self.cuts.len() + 1;
        let later = Reach::just_short_of(values, self.eggs.get(), self.parallel);
        let numbers = later.split(values, self.drops, costs.broken.cmp(&costs.survived));
        Optimal {
            floors: numbers.into_iter().map(|number| self.cuts.floor(number)).collect(),
            rounds: Some(later.rounds + 1),
            cost: None,
        }
    }

    /// The guess, and the floor that confirms it if an egg would still be left after both.
    fn try_guess(&self, guess: u64) -> Option<Vec<u64>> {
        let floor = self.bracket.near(guess)?;
        let mut floors = vec![floor];
        if self.drops > 1 && self.eggs.get() > 2 {
            floors.extend(self.bracket.around(floor.saturating_add(self.cuts.spacing()))[1]);
        }
        Some(floors)
    }

    /// Steps up that grow with the distance from `origin`. After a break, the gap takes no more rounds
    /// than the climb did.
    fn climb_from(&self, origin: u64, optimal: Vec<u64>) -> Vec<u64> {
        let climbed = self.bracket.low.saturating_sub(origin) / self.cuts.spacing();
        let numbers = match climbed {
            0 => (1..=self.drops as u64).collect(),
            _ => Reach::just_short_of(climbed + 1, self.eggs.get(), self.parallel)
                .and_one(self.parallel)
                .highest_drops(self.drops),
        };
        let floors = numbers.into_iter().map(|number| self.cuts.floor(number.min(self.cuts.len())));
        floors.zip(optimal).map(|(floor, optimal)| floor.min(optimal)).collect()
    }

    /// Steps down that double the distance from `guess`. Each is likely to cost an egg, so they are
    /// taken only while eggs are plenty.
    fn descend_from(&self, guess: u64, mut floors: Vec<u64>) -> Vec<u64> {
        if self.can_spare(self.drops as u32) {
            let mut above = self.bracket.high + 1;
            for floor in floors.iter_mut().rev() {
                above = above.saturating_sub((guess - above).saturating_add(self.cuts.spacing()));
                if above > *floor {
                    *floor = self.bracket.around(above)[0].unwrap_or(*floor);
                }
            }
        }
        floors
    }

    /// Whether, with so many eggs fewer, the search would take at most a quarter more drops than bisection.
    fn can_spare(&self, eggs: u32) -> bool {
        let drops = |eggs| min_drops(eggs, self.cuts.len()).drops;
        let left = NonZeroU32::new(self.eggs.get() - eggs);
        left.is_some_and(|left| drops(left) <= drops(NonZeroU32::MAX) * 5 / 4)
    }
}
