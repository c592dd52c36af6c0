//! The model that a search's noise and numbers call for, fitted to its drops.

use super::gradual::Gradual;
use super::measured::Measured;
use super::mixture::Mixture;
use super::sharp::Sharp;
use super::smooth::Smooth;
use super::tally::Tally;
use super::{Model, prior, sharp};
use crate::solver::inference::Levels;
use crate::solver::pace::Pace;
use crate::solver::threshold::situation::{Numbers, Situation};
use crate::solver::threshold::{Noise, NoiseKind, Problem, Run};

/// The prior's weight for a test that always fails, and for one that always passes, where all the
/// thresholds together have 1.
/// More ends those searches sooner, and costs others probes. `benches/noisy.rs` shows both.
const END_WEIGHT: f64 = 0.03;
/// The chance before any drop that noise of unknown kind is gradual. More saves probes on gradual tests,
/// and costs some on flaky ones. `benches/noisy.rs` shows both.
const GRADUAL_SHARE: f64 = 0.5;
/// On a wide curve, a few lucky drops look like a sharp threshold, and the flaky model is quick to believe
/// that. To make up for it, `Auto` tempers its gradual model from the first drop on, to this power. Less is
/// right more often on wide curves, and costs every search probes. `benches/noisy.rs` shows both.
const AUTO_POWER: f64 = 0.75;
/// With more tested floors than this, a named kind of noise is not checked against the other kind.
pub(in crate::solver::threshold) const MOST_FLOORS_FOR_A_RIVAL: usize = 500;
/// A search that names one kind of noise goes on while the other kind's chance is over `RIVAL_SHARE` and, under
/// both kinds together, the chance that the answer is wrong is over `RIVAL_DOUBT`. Lower values warn more of those
/// who named the wrong kind, and cost the others probes. `benches/noisy.rs` shows both.
const RIVAL_SHARE: f64 = 0.6;
const RIVAL_DOUBT: f64 = 0.2;
/// The named kind is given up when the other has this chance.
const RIVAL_WINS: f64 = 0.98;

/// A cap of up to so many eggs is planned for with [`hopeful`], unless the noise is gradual with this chance.
const FEW_EGGS: u32 = 12;
const HOPELESSLY_GRADUAL: f64 = 0.8;
/// [`hopeful`] chooses the drops until its own chance of a wrong answer is this share of `1 - confidence`.
const HOPEFUL_DOUBT: f64 = 0.5;

pub(super) struct Fitted {
    pub model: Box<dyn Model>,
    /// The chance that the noise is gradual.
    pub gradual: f64,
    /// With a shift, the chance that there is one of at least the least size that matters.
    pub shifted: Option<f64>,
}

pub(super) async fn fit(
    situation: &Situation<'_>,
    noise: Noise,
    tally: &Tally,
    pace: &mut Pace,
) -> Fitted {
    let problem = &situation.problem;
    if let Numbers::Shift(shift) = situation.numbers {
        let prior = prior::new(problem, [0.0, Levels::NO_SHIFT_WEIGHT]);
        let (model, shifted) = sharp::shift(shift, situation.readings, &prior, pace).await;
        return Fitted { model: Box::new(model), gradual: 0.0, shifted: Some(shifted) };
    }
    let prior = outcome_prior(problem, noise);
    let (model, gradual): (Box<dyn Model>, _) = match (situation.numbers, noise.kind) {
        (Numbers::Limit(limit), _) if !noise.has_a_rate() && !situation.readings.is_empty() => {
            // Where no curve fits the numbers, their signs still tell what passes and failures would.
            let measured = Measured::new(situation, limit);
            let curves = Smooth::new(&measured, tally, &prior, pace).await;
            let signs = both_kinds(problem, tally, &prior, 1.0, pace).await;
            let weights = [0.0, measured.log_density_of_sizes()];
            (Box::new(Mixture::new([Box::new(curves), Box::new(signs)], weights)), 1.0)
        }
        (_, NoiseKind::Flaky) => (Box::new(sharp::flaky(noise, tally, &prior, pace).await), 0.0),
        (_, NoiseKind::Gradual) => {
            (Box::new(gradual(problem, tally, &prior, 1.0, pace).await), 1.0)
        }
        (_, NoiseKind::Auto) => {
            let mixture = both_kinds(problem, tally, &prior, AUTO_POWER, pace).await;
            let gradual = mixture.shares[1];
            (Box::new(mixture), gradual)
        }
    };
    Fitted { model, gradual, shifted: None }
}

fn outcome_prior(problem: &Problem, noise: Noise) -> Vec<Run> {
    // With a known rate, a few drops at an end settle whether C is there.
    prior::new(problem, noise.rates().map(|rate| if rate.is_none() { END_WEIGHT } else { 0.0 }))
}

/// `most_power` bounds its tempering.
async fn gradual(
    problem: &Problem,
    tally: &Tally,
    prior: &[Run],
    most_power: f64,
    pace: &mut Pace,
) -> Smooth {
    Smooth::new(&Gradual::new(problem, tally, most_power), tally, prior, pace).await
}

/// Flaky noise first, and [`gradual`] second.
async fn both_kinds(
    problem: &Problem,
    tally: &Tally,
    prior: &[Run],
    most_power: f64,
    pace: &mut Pace,
) -> Mixture {
    let flaky = sharp::flaky(Noise::new(NoiseKind::Flaky), tally, prior, pace).await;
    let gradual = gradual(problem, tally, prior, most_power, pace).await;
    let weights = [1.0 - GRADUAL_SHARE, GRADUAL_SHARE].map(f64::ln);
    Mixture::new([Box::new(flaky), Box::new(gradual)], weights)
}

/// The model to choose drops by where eggs are few, and its noise: a flaky test with no false breaks.
///
/// If false breaks are common, no plan can conclude with so few eggs. So the plan hopes that there are
/// none, until a break up to `low` says otherwise. Its many survivals then show that the hope was right.
pub(super) async fn hopeful(
    situation: &Situation<'_>,
    noise: Noise,
    tally: &Tally,
    fitted: &Fitted,
    low: u64,
    pace: &mut Pace,
) -> Option<(Sharp<2>, Noise)> {
    let problem = &situation.problem;
    let may_be_flaky = fitted.gradual < HOPELESSLY_GRADUAL && situation.readings.is_empty();
    let has_few_eggs = problem.eggs.is_some_and(|eggs| eggs.get() <= FEW_EGGS);
    let has_hope = noise.false_break_rate.is_none() && tally.up_to(low).failures == 0.0;
    if !(may_be_flaky && has_few_eggs && has_hope) || fitted.shifted.is_some() {
        return None;
    }
    let hoped_for = Noise { kind: NoiseKind::Flaky, false_break_rate: Some(0.0), ..noise };
    let model = sharp::flaky(hoped_for, tally, &outcome_prior(problem, noise), pace).await;
    let (low, high) = model.belief().shortest_range(1.0 - (1.0 - noise.confidence) * HOPEFUL_DOUBT);
    // Once it is sure, only the whole model knows what is left to show.
    Some((model, hoped_for)).filter(|_| !situation.is_close(low, high))
}

/// The kind of noise that was not named, where the outcomes favour it and it puts the answer in doubt.
pub(super) struct Rival {
    pub kind: NoiseKind,
    /// Whether the outcomes have settled it, so that more drops would not save the named kind.
    pub has_won: bool,
    /// Both kinds together, which can choose drops that tell them apart.
    pub both: Mixture,
}

pub(super) async fn rival(
    situation: &Situation<'_>,
    noise: Noise,
    tally: &Tally,
    (low, high): (u64, u64),
    pace: &mut Pace,
) -> Option<Rival> {
    let (kind, index) = match noise.kind {
        NoiseKind::Flaky => (NoiseKind::Gradual, 1),
        NoiseKind::Gradual => (NoiseKind::Flaky, 0),
        NoiseKind::Auto => return None,
    };
    let has_numbers = !situation.readings.is_empty();
    // Both kinds agree on outcomes that part cleanly into survivals and then breaks.
    let is_clean = tally.lowest_broken().is_none_or(|lowest| lowest > tally.highest_survived());
    if noise.has_a_rate() || has_numbers || is_clean || tally.floors.len() > MOST_FLOORS_FOR_A_RIVAL
    {
        return None;
    }
    let problem = &situation.problem;
    let both = both_kinds(problem, tally, &outcome_prior(problem, noise), 1.0, pace).await;
    let doubt = 1.0 - both.belief().within(low, high);
    let share = both.shares[index];
    if share <= RIVAL_SHARE || doubt <= RIVAL_DOUBT.max(2.0 * (1.0 - noise.confidence)) {
        return None;
    }
    Some(Rival { kind, has_won: share >= RIVAL_WINS, both })
}
