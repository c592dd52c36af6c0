//! The plan where outcomes may not repeat: Bayes' rule for the belief, and greedy drops.

mod belief;
mod choose;
mod flaky;
mod gradual;
mod notes;
mod prior;
mod tally;

use self::belief::Belief;
use self::choose::Chooser;
use self::flaky::Flaky;
use self::gradual::Gradual;
use self::tally::Tally;
use super::skips::Skips;
use super::{Noise, NoiseKind, Problem, Progress, Run, Step, first_where};
use crate::solver::eggs::Observation;
use crate::solver::pace::Pace;

/// The share of the prior for a test that always fails, and for one that always passes.
const END_SHARE: f64 = 0.03;

/// A kind of noise, fitted to the outcomes so far.
trait Model: Send + Sync {
    fn belief(&self) -> &Belief;

    /// What a drop from this floor of the building would show.
    fn forecast(&self, floor: u64) -> Forecast;

    /// The chance that eggs break at one rate from the lowest testable floor to the highest.
    fn no_threshold(&self, testable: [u64; 2]) -> f64;
}

#[derive(Clone, Copy, Debug, Default)]
struct Forecast {
    /// The chance of a break.
    chance: f64,
    /// The bits of the outcome that would be uncertain even if C were known.
    noise: f64,
}

impl Forecast {
    fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            chance: self.chance + weight * other.chance,
            noise: self.noise + weight * other.noise,
        }
    }
}

/// The bits of an outcome that has this chance.
fn entropy(chance: f64) -> f64 {
    if chance <= 0.0 || chance >= 1.0 {
        return 0.0;
    }
    -(chance * chance.log2() + (1.0 - chance) * (1.0 - chance).log2())
}

pub(super) async fn plan(
    problem: &Problem,
    noise: Noise,
    history: &[Observation],
    eggs_left: Option<u32>,
    pace: &mut Pace,
) -> Step {
    let (tally, top) = (Tally::new(history), problem.top());
    // With a known rate, a few drops at an end settle whether C is there.
    let ends = [noise.false_break_rate, noise.false_survival_rate]
        .map(|rate| if rate.is_none() { END_SHARE } else { 0.0 });
    let prior = prior::plain(problem, ends);
    let model = fit(problem, noise, &tally, &prior, pace).await;
    let belief = model.belief();

    let (mut low, mut high) = belief.shortest_range(noise.confidence);
    let is_found = high - low <= problem.tolerance;
    let has_top = is_found || problem.floors.is_some() || high < tally.highest();
    if !has_top {
        (low, high) = (belief.lower_bound(noise.confidence), top);
    }
    let doubtful = Skips::new(history, low, high);
    let progress = Progress::new(is_found, eggs_left, doubtful.testable() > 0);
    let mut step = Step::new(progress, low, has_top.then_some(high), eggs_left);
    step.likeliest = Some(belief.likeliest(low, high));
    step.confidence = Some(belief.within(low, high));
    let too_high =
        first_where(1, top + 1, |floor| model.forecast(floor).chance > 1.0 - noise.confidence);
    step.safe_floor = Some(too_high - 1).filter(|&floor| floor > 0);
    step.belief = belief.for_plot();
    let skips = &Skips::new(history, 0, top);
    let testable = [skips.around(1)[1].unwrap_or(1), skips.around(top)[0].unwrap_or(1)];
    step.notes = notes::notes(noise, &tally, &step, model.no_threshold(testable), is_found);
    if progress != Progress::Searching {
        return step;
    }

    // The guess steers the drops through a belief of its own, which no answer comes from.
    let steering = match problem.guess {
        Some(guess) => fit(problem, noise, &tally, &prior::guessing(prior, guess, top), pace).await,
        None => model,
    };
    // With no top, a drop goes at most twice as high as any that an egg has survived.
    let proven = tally.highest_survived().saturating_mul(2).max(problem.guess.unwrap_or(0));
    let ceiling = problem
        .floors
        .unwrap_or(proven.saturating_add(problem.tolerance).saturating_add(1).min(top));
    let reserve = if noise.false_break_rate == Some(0.0) { 0.5 } else { 2.0 };
    step.floors =
        Chooser { problem, model: &*steering, skips, ceiling, eggs_left, reserve }.drops();
    let mut moved = step.floors.clone();
    doubtful.step_away(&mut moved, eggs_left.is_some());
    // A step to a floor that was already tested might be taken again and again.
    for (floor, moved) in step.floors.iter_mut().zip(moved).filter(|(_, moved)| !tally.has(*moved))
    {
        *floor = moved;
    }
    step.floors.sort_unstable();
    step
}

async fn fit(
    problem: &Problem,
    noise: Noise,
    tally: &Tally,
    prior: &[Run],
    pace: &mut Pace,
) -> Box<dyn Model> {
    match noise.kind {
        NoiseKind::Flaky => Box::new(Flaky::new(noise, tally, prior, pace).await),
        NoiseKind::Gradual => Box::new(Gradual::new(problem, tally, prior, pace).await),
    }
}
