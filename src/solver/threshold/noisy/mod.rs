//! The plan where outcomes may not repeat: Bayes' rule for the belief, and greedy drops.

mod answer;
mod belief;
mod choose;
mod fitted;
mod gradual;
mod measured;
mod mixture;
mod notes;
mod predict;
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
use super::situation::{Advice, Numbers, Safety, Situation};
use super::step::{Note, Progress, Step};
use crate::solver::inference::{Forecast, Picker};
use crate::solver::pace::Pace;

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
    let mut rival = None;
    if step.progress == Progress::Found {
        rival = fitted::rival(situation, noise, tally, (answer.low, answer.high), pace).await;
    }
    match &rival {
        Some(rival) if rival.has_won || situation.eggs_left == Some(0) => {
            step.notes.push(Note::WrongNoise(rival.kind));
            step.confidence = None;
        }
        Some(rival) => {
            step.progress = Progress::Searching;
            step.confidence = Some(rival.both.belief().within(answer.low, answer.high));
        }
        None => {}
    }
    if step.progress == Progress::Searching && situation.places > 0 {
        let hopeful = fitted::hopeful(situation, noise, tally, fitted, answer.low, pace).await;
        let (model, noise): (&dyn Model, _) = match (&rival, &hopeful) {
            (Some(rival), _) => (&rival.both, noise),
            (None, Some((model, hoped_for))) => (model, *hoped_for),
            (None, None) => (&*fitted.model, noise),
        };
        match situation.numbers {
            Numbers::Limit(limit) if limit.predict => predict::advise(&claims, limit, &mut advice),
            _ => step.floors = next_floors(&Claims { noise, ..claims }, model, &answer),
        }
    }
    advice
}

/// What is known, with no drops chosen yet.
fn standing(claims: &Claims<'_>, answer: &Answer) -> Advice {
    let Claims { situation, noise, tally, fitted, skips } = *claims;
    let Answer { low, high, has_no_shift, .. } = *answer;
    let belief = fitted.model.belief();
    let top = situation.problem.top();

    let is_found = answer.is_found || answer.has_no_shift;
    // "No shift" asks for more than the range's confidence, and any floor can add to that.
    let may_have_no_shift = fitted.shifted.is_some() && low == top;
    let can_test =
        answer.needed.is_some() || may_have_no_shift || skips.can_test(situation, low, high);
    let progress = Progress::new(is_found, situation.eggs_left, can_test);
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
        let [before, after] = claims.levels(belief.likeliest(low, high));
        advice.levels = before.zip(after).map(<[f64; 2]>::from);
        return advice;
    }
    let testable = [skips.untried.around(1)[1], skips.untried.around(top)[0]];
    let no_threshold = fitted.model.no_threshold(testable.map(|floor| floor.unwrap_or(1)));
    step.notes = notes::notes(noise, tally, step, no_threshold);
    step.notes.extend(claims.kind_seen().map(Note::NoiseSeen));
    advice.survives = situation.landmarks.iter().map(|&floor| claims.survives(floor)).collect();
    advice.cautious = claims.cautious(low);
    advice.safety = claims.safety(advice.cautious, low);
    step.safe_floor = if noise.false_break_rate.is_some() {
        Some(claims.highest_with_risk(1.0 - noise.confidence)).filter(|&floor| floor > 0)
    } else {
        Some(advice.cautious).filter(|_| advice.safety != Safety::Unknown)
    };
    advice
}

fn next_floors(claims: &Claims<'_>, model: &dyn Model, answer: &Answer) -> Vec<u64> {
    let Claims { situation, noise, skips, .. } = *claims;
    let ceiling = ceiling(claims);
    if let Some(floor) = answer.needed {
        let is_running = situation.running.contains(&floor);
        let floor = skips.untried.near(floor.min(ceiling)).unwrap_or(floor);
        return if is_running { Vec::new() } else { vec![floor] };
    }
    let problem = &situation.problem;
    let bits_left = model.belief().entropy() - (problem.tolerance as f64 + 1.0).log2();
    let picker = Picker::new(problem.costs, situation.eggs_left, bits_left, noise.rates());
    let chooser = Chooser { situation, model, allowed: &skips.worth_trying, ceiling, picker };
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
