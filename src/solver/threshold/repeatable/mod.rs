//! The plan where a floor always gives the same outcome.

mod cuts;
mod round;

use std::num::NonZeroU32;

use self::cuts::Cuts;
use self::round::Reach;
use super::problem::edges;
use super::skips::Skips;
use super::{Note, Problem, Progress, Run, Step};
use crate::solver::eggs::{Observation, Plan, min_drops};

pub(super) fn plan(problem: &Problem, history: &[Observation], eggs_left: Option<u32>) -> Step {
    let [survived, broken] = edges(history).map(|entry| entry.map(|index| history[index].floor));
    let (low, high) = (survived.unwrap_or(0), broken.map_or(problem.top(), |floor| floor - 1));
    let skips = Skips::new(history, low, high);
    let is_found = high - low <= problem.tolerance;
    let progress = Progress::new(is_found, eggs_left, skips.testable() > 0);
    let has_top = is_found || broken.is_some() || problem.floors.is_some();

    let mut step = Step::new(progress, low, has_top.then_some(high), eggs_left);
    let runs = [(0, low, 0.0), (low, high + 1, 1.0), (high + 1, problem.top() + 1, 0.0)];
    let run =
        |(low, end, probability)| (low < end).then(|| Run { low, high: end - 1, probability });
    step.belief = runs.into_iter().filter_map(run).collect();
    if progress != Progress::Searching {
        (step.worst_case_rounds, step.worst_case_cost) = (Some(0), Some(0));
        return step;
    }

    let eggs = eggs_left.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MAX);
    let cuts = Cuts::new(low, high, problem.tolerance, &skips);
    let drops = cuts.len().min(problem.parallel.min(eggs.get()).into()) as usize;
    let round = Round { problem, low, high, eggs, drops, cuts, skips };
    let (optimal, rounds, cost) = round.optimal();
    step.floors = match problem.guess {
        Some(guess) if guess > high => round.descend_from(guess, optimal),
        Some(guess) if guess > low && eggs.get() > 1 => round.try_guess(guess).unwrap_or(optimal),
        Some(guess) => round.climb_from(guess, optimal),
        None if !has_top => round.climb_from(0, optimal),
        None => {
            (step.worst_case_rounds, step.worst_case_cost) = (rounds, cost);
            if eggs.get() > 1 && round.skips.has_stretch() {
                step.notes.push(Note::SkipsAhead);
            }
            optimal
        }
    };
    // A round that may break every egg has to begin on the first cut, or it could not finish.
    let pinned = usize::from(step.floors.len() as u32 == eggs.get());
    round.skips.step_away(&mut step.floors[pinned..], !round.can_spare(1));
    step.floors.sort_unstable();
    step.floors.dedup();
    step
}

/// The choice of the next drops, with C from `low` to `high`.
struct Round<'a> {
    problem: &'a Problem,
    low: u64,
    high: u64,
    eggs: NonZeroU32,
    /// How many can be made.
    drops: usize,
    cuts: Cuts,
    skips: Skips,
}

impl Round<'_> {
    /// The drops with the best worst case, and its rounds and cost where they are known.
    fn optimal(&self) -> (Vec<u64>, Option<u64>, Option<u128>) {
        let Problem { costs, parallel, .. } = *self.problem;
        if parallel == 1 {
            let Plan { floor, worst_case_cost } = Plan::new(self.eggs, self.cuts.len(), costs);
            let rounds = (costs.broken == costs.survived)
                .then(|| (worst_case_cost / u128::from(costs.broken.get())) as u64);
            return (vec![self.cuts.floor(floor)], rounds, Some(worst_case_cost));
        }
        let values = self.cuts.len() + 1;
        let later = Reach::just_short_of(values, self.eggs.get(), parallel);
        let numbers = later.split(values, self.drops, costs.broken.cmp(&costs.survived));
        (
            numbers.into_iter().map(|number| self.cuts.floor(number)).collect(),
            Some(later.rounds + 1),
            None,
        )
    }

    /// The guess, and the floor that confirms it if an egg would still be left after both.
    fn try_guess(&self, guess: u64) -> Option<Vec<u64>> {
        let floor = self.skips.around(guess).into_iter().flatten().next()?;
        let above = floor.checked_add(self.cuts.spacing()).filter(|&above| above <= self.high);
        let above = above.filter(|_| self.problem.parallel > 1 && self.eggs.get() > 2);
        Some(
            [floor]
                .into_iter()
                .chain(above.and_then(|above| self.skips.around(above)[1]))
                .collect(),
        )
    }

    /// Steps up that grow with the distance from `origin`. After a break, the gap takes no more rounds
    /// than the climb did.
    fn climb_from(&self, origin: u64, optimal: Vec<u64>) -> Vec<u64> {
        let climbed = self.low.saturating_sub(origin) / self.cuts.spacing();
        let parallel = self.problem.parallel;
        let numbers = match climbed {
            0 => (1..=self.drops as u64).collect(),
            _ => Reach::just_short_of(climbed + 1, self.eggs.get(), parallel)
                .and_one(parallel)
                .highest_drops(self.drops),
        };
        let floors = numbers.into_iter().map(|number| self.cuts.floor(number.min(self.cuts.len())));
        floors.zip(optimal).map(|(floor, optimal)| floor.min(optimal)).collect()
    }

    /// Steps down that double the distance from `guess`. Each is likely to cost an egg, so they are
    /// taken only while eggs are plenty.
    fn descend_from(&self, guess: u64, mut floors: Vec<u64>) -> Vec<u64> {
        if self.can_spare(self.drops as u32) {
            let mut above = self.high + 1;
            for floor in floors.iter_mut().rev() {
                above = above.saturating_sub((guess - above).saturating_add(self.cuts.spacing()));
                if above > *floor {
                    *floor = self.skips.around(above)[0].unwrap_or(*floor);
                }
            }
        }
        floors
    }

    /// Whether the search would still be nearly as quick as bisection with so many eggs fewer.
    fn can_spare(&self, eggs: u32) -> bool {
        let drops = |eggs| min_drops(eggs, self.cuts.len()).drops;
        let left = NonZeroU32::new(self.eggs.get() - eggs);
        left.is_some_and(|left| drops(left) <= drops(NonZeroU32::MAX) * 5 / 4)
    }
}
