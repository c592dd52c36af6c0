//! The plan where a floor always gives the same outcome.

mod fit;
mod guided;
mod predict;
mod reach;
mod refill;
mod round;

use std::num::NonZeroU32;

use self::round::Round;
use super::situation::{Advice, Numbers, Safety, Situation};
use super::step::{Note, Progress, Run, Step};
use super::stretches;
use crate::solver::eggs::Bracket;

pub(super) fn advise(situation: &Situation<'_>) -> Advice {
    let bracket = Bracket::after(situation.history, situation.problem.top());
    let mut advice = Advice {
        cautious: bracket.low,
        safety: Safety::Shown,
        survives: situation.landmarks.iter().map(|&floor| survives(&bracket, floor)).collect(),
        ..Advice::new(standing(situation, &bracket))
    };
    if advice.step.progress != Progress::Searching {
        advice.step.worst_case_rounds = Some(0);
        advice.step.worst_case_cost = Some(0);
        return advice;
    }
    advice.obsolete.extend(situation.running.iter().filter(|&&floor| !bracket.contains(floor)));
    advice.unaffordable = refill::unaffordable(situation, &bracket);
    match situation.numbers {
        Numbers::Limit(limit) if limit.predict => {
            predict::advise(situation, limit, &bracket, &mut advice);
        }
        _ => choose(situation, bracket, &mut advice.step),
    }
    advice
}

fn survives(bracket: &Bracket, floor: u64) -> Option<bool> {
    if bracket.contains(floor) { None } else { Some(floor <= bracket.low) }
}

/// What is known, with no drops chosen yet.
fn standing(situation: &Situation<'_>, bracket: &Bracket) -> Step {
    let Bracket { low, high, .. } = *bracket;
    let top = situation.problem.top();
    let has_open_landmark = situation.landmarks.iter().any(|&floor| bracket.near(floor).is_some());
    let is_found = situation.is_close(low, high) && !has_open_landmark;
    let can_test = stretches::can_test(bracket, situation.max_skips);
    let progress = Progress::new(is_found, situation.eggs_left, can_test);
    let has_top = is_found || high < top || situation.problem.floors.is_some();

    let mut step = Step::new(progress, low, Some(high).filter(|_| has_top), situation.eggs_left);
    for (low, end, probability) in [(0, low, 0.0), (low, high + 1, 1.0), (high + 1, top + 1, 0.0)] {
        if low < end {
            step.belief.push(Run { low, high: end - 1, probability });
        }
    }
    step
}

/// Fills in the next drops, and their worst case where it is known.
fn choose(situation: &Situation<'_>, bracket: Bracket, step: &mut Step) {
    let eggs = situation.eggs_left.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MAX);
    if situation.places == 0 {
        return;
    }
    if !situation.running.is_empty() {
        step.floors = refill::refill(situation, &bracket, eggs, Vec::new());
        return;
    }

    let round = Round::new(situation, bracket, eggs, situation.places);
    let guided = match situation.numbers {
        Numbers::Limit(limit) => guided::floor(situation, limit, &round),
        _ => None,
    };
    let planned = guided.map_or_else(|| round.floors(), |floor| vec![floor]);
    let floors = round.made_safe(planned.clone());
    let is_held_back = situation.ceiling.is_some_and(|ceiling| ceiling < round.bracket.high);
    // Numbers give one floor, and a ceiling may merge several. Either leaves places to fill.
    step.floors = if guided.is_some() || (is_held_back && floors != planned) {
        refill::refill(situation, &round.bracket, eggs, floors)
    } else {
        floors
    };

    let has_numbers = !matches!(situation.numbers, Numbers::Unused);
    if situation.problem.guess.is_none() && step.high.is_some() && !is_held_back && !has_numbers {
        let best = round.optimal();
        step.worst_case_rounds = best.rounds;
        step.worst_case_cost = best.cost;
        if eggs.get() > 1 && !stretches::stretches(&round.bracket).is_empty() {
            step.notes.push(Note::SkipsAhead);
        }
    }
}
