//! The plan where outcomes may not repeat: Bayes' rule for the belief, and greedy drops.

mod answer;
mod belief;
mod choose;
mod fitted;
mod gradual;
mod measured;
mod mixture;
mod notes;
mod prior;
mod sharp;
mod skips;
mod smooth;
mod tally;

use self::answer::{Answer, Claims};
use self::belief::Belief;
use self::choose::Chooser;
pub(super) use self::fitted::MOST_FLOORS_FOR_A_RIVAL;
use self::skips::Skips;
use self::tally::Tally;
use super::problem::Noise;
use super::situation::{Advice, Numbers, Situation};
use super::step::{Note, Progress, Step};
use crate::solver::inference::{Forecast, Picker, median};
use crate::solver::pace::Pace;

/// The eggs that are kept back to confirm an answer, where a break may be a false one. More concludes
/// more often within a cap, and takes more probes. `benches/noisy.rs` shows both.
const RESERVE: f64 = 2.0;
/// With [`Limit::predict`](super::Limit), no drop is more likely to break than this, beyond flukes.
const PREDICTING_RISK: f64 = 0.01;

/// A kind of noise, fitted to the drops so far.
trait Model: Send + Sync {
    fn belief(&self) -> &Belief;

    /// The log of the chance that the model gave to these drops before it saw them.
    fn log_evidence(&self) -> f64;

    /// What a drop from this floor of the building would do.
    fn forecast(&self, floor: u64) -> Forecast;

    /// The chance that eggs break at one rate from the lowest testable floor to the highest.
    fn no_threshold(&self, testable: [u64; 2]) -> f64;
}

pub(super) async fn advise(situation: &Situation<'_>, noise: Noise, pace: &mut Pace) -> Advice {
    let tally = &Tally::new(situation.history);
    let fitted = &fitted::fit(situation, noise, tally, pace).await;
    let skips = &Skips::new(situation, tally, fitted.model.belief(), noise.confidence);
    let claims = Claims { situation, noise, tally, fitted, skips };
    let answer = claims.answer();
    let mut advice = standing(&claims, &answer);

    let step = &mut advice.step;
    let range = (answer.low, answer.high);
    if step.progress == Progress::Found
        && let Some(kind) = fitted::rival(situation, noise, tally, range, pace).await
    {
        step.notes.push(Note::WrongNoise(kind));
        step.confidence = None;
    }
    if step.progress == Progress::Searching && situation.places > 0 {
        match situation.numbers {
            Numbers::Limit(limit) if limit.predict => predict(&claims, &mut advice),
            _ => step.floors = next_floors(&claims, &answer),
        }
    }
    advice
}

/// What is known, with no drops chosen yet.
fn standing(claims: &Claims<'_>, answer: &Answer) -> Advice {
    let Claims { situation, noise, tally, fitted, skips } = *claims;
    let Answer { low, high, .. } = *answer;
    let belief = fitted.model.belief();
    let top = situation.problem.top();

    let is_placed = answer.is_found && (fitted.shifted.is_none() || high < top);
    let has_no_shift = !is_placed
        && !tally.floors.is_empty()
        && fitted.shifted.is_some_and(|chance| chance <= 1.0 - noise.confidence);
    let can_test = answer.needed.is_some() || skips.can_test(situation, low, high);
    let progress = Progress::new(is_placed || has_no_shift, situation.eggs_left, can_test);
    let mut step =
        Step::new(progress, low, Some(high).filter(|_| answer.has_top), situation.eggs_left);
    step.likeliest = Some(belief.likeliest(low, high));
    step.confidence = Some(belief.within(low, high));
    step.belief = belief.for_plot();
    let mut advice = Advice { has_no_shift, ..Advice::new(step) };
    let step = &mut advice.step;

    if let Some(shifted) = fitted.shifted {
        if has_no_shift {
            step.confidence = Some(1.0 - shifted);
        }
        advice.levels = levels(situation, belief.likeliest(low, high));
        return advice;
    }
    let testable = [skips.untried.around(1)[1], skips.untried.around(top)[0]];
    let no_threshold = fitted.model.no_threshold(testable.map(|floor| floor.unwrap_or(1)));
    step.notes = notes::notes(noise, tally, step, no_threshold);
    step.notes.extend(claims.kind_seen().map(Note::NoiseSeen));
    advice.survives = situation.landmarks.iter().map(|&floor| claims.survives(floor)).collect();
    advice.cautious = claims.cautious(low);
    advice.is_safe = claims.is_safe(advice.cautious, low);
    step.safe_floor = if noise.false_break_rate.is_some() {
        Some(claims.highest_with_risk(1.0 - noise.confidence)).filter(|&floor| floor > 0)
    } else {
        Some(advice.cautious).filter(|_| advice.is_safe)
    };
    advice
}

/// The median numbers up to a floor and above it.
fn levels(situation: &Situation<'_>, critical: u64) -> Option<[f64; 2]> {
    let level = |is_after: bool| {
        let side =
            situation.readings.iter().filter(|reading| (reading.floor > critical) == is_after);
        median(&mut side.map(|reading| reading.number).collect::<Vec<_>>())
    };
    Some([level(false)?, level(true)?])
}

fn next_floors(claims: &Claims<'_>, answer: &Answer) -> Vec<u64> {
    let Claims { situation, noise, fitted, skips, .. } = *claims;
    let ceiling = ceiling(claims);
    if let Some(floor) = answer.needed {
        let is_running = situation.running.contains(&floor);
        let floor = skips.untried.near(floor.min(ceiling)).unwrap_or(floor);
        return if is_running { Vec::new() } else { vec![floor] };
    }
    let problem = &situation.problem;
    let bits_left = fitted.model.belief().entropy() - (problem.tolerance as f64 + 1.0).log2();
    let reserve = if noise.false_break_rate == Some(0.0) { 0.5 } else { RESERVE };
    let picker = Picker::new(problem.costs, situation.eggs_left, bits_left, reserve);
    let chooser =
        Chooser { situation, model: &*fitted.model, allowed: &skips.worth_trying, ceiling, picker };
    let mut floors = chooser.drops();
    for floor in &mut floors {
        let moved = skips.step_away(situation, *floor);
        if moved <= ceiling.max(*floor) {
            *floor = moved;
        }
    }
    floors.sort_unstable();
    floors
}

/// With no top, a drop goes at most twice as high as any that an egg has survived, or to the guess.
fn ceiling(claims: &Claims<'_>) -> u64 {
    let problem = &claims.situation.problem;
    let proven = claims.tally.highest_survived().saturating_mul(2).max(problem.guess.unwrap_or(0));
    let climb = proven.saturating_add(problem.tolerance).saturating_add(1);
    claims.situation.ceiling.or(problem.floors).unwrap_or(climb).clamp(1, problem.top())
}

/// Climbs as high as is nearly sure to be survived, and ends once that stops rising.
fn predict(claims: &Claims<'_>, advice: &mut Advice) {
    /// So many drops in a row without a new height end the climb.
    const STALLED: usize = 4;
    let Claims { situation, tally, fitted, skips, .. } = *claims;
    let highest = tally.highest_survived();
    let flukes = fitted.model.forecast(1).failure;
    let gentle = highest.saturating_add(highest / 2 + 1).min(ceiling(claims));
    let bold = claims.highest_with_risk(flukes + PREDICTING_RISK).min(gentle);
    // Until the numbers have risen by more than their scatter, the belief is mostly the prior.
    let has_a_curve = situation.readings.len() >= 4
        && advice.step.high.is_some_and(|high| high - advice.step.low <= highest);
    let recent = situation.readings.iter().rev().take(STALLED);
    let is_stalled = situation.readings.iter().rev().skip(STALLED).any(|earlier| {
        recent.clone().all(|reading| reading.floor <= earlier.floor + earlier.floor / 100)
    });
    advice.is_predicted = has_a_curve && is_stalled;
    if !advice.is_predicted {
        let is_far_off = fitted.model.belief().below(gentle) < 0.5 && !has_a_curve;
        let floor = if is_far_off { gentle } else { bold.max(1) };
        advice.step.floors.extend(skips.untried.near(floor));
    }
}
