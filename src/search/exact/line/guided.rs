//! The next drop where numbers show how far off the limit is.
//!
//! It climbs towards where the fitted curve meets the limit, and stays short by the fit's error, so
//! that few eggs break. As in the ITP root finder (Oliveira and Takahashi, 2020), each choice is then
//! moved as far as is needed to keep a worst case: here, twice that of the plain plan.

use std::num::NonZeroU32;

use super::Situation;
use super::fit::{Crossing, floor_at};
use super::round::Round;
use crate::search::question::Limit;
use crate::solver::eggs::{Bracket, Cuts, Outcome, max_floors, min_drops};
use crate::solver::first_where;

/// The first two drops go this share of the way up. A smaller one breaks fewer eggs, and gives a
/// poorer first fit.
const OPENING_SHARE: u64 = 12;
/// The share of the predicted distance to go while no point has checked the fit.
const UNCHECKED_SHARE: f64 = 0.8;

/// `None` if the plain plan should choose.
pub(super) fn floor(situation: &Situation<'_>, limit: Limit, round: &Round<'_>) -> Option<u64> {
    let bracket = &round.bracket;
    if situation.guess.is_some_and(|guess| (bracket.low..=bracket.high).contains(&guess)) {
        return None;
    }
    let wanted = match Crossing::new(situation, limit, bracket) {
        Some(crossing) => towards(situation, bracket, &crossing)?,
        None if situation.evidence.history.len() < 2 && !round.is_open() => {
            bracket.low + 1 + (bracket.high - bracket.low) / OPENING_SHARE
        }
        None => return None,
    };
    let plain = *round.floors().last()?;
    if round.is_open() && wanted >= plain {
        return None;
    }
    within_budget(situation, round, wanted, plain)
}

/// A floor just short of the crossing, or `None` if the outcomes have shown the crossing wrong.
fn towards(situation: &Situation<'_>, bracket: &Bracket, crossing: &Crossing) -> Option<u64> {
    let start = situation.values.position(bracket.low.max(1));
    let distance = crossing.best - start;
    let least_short = (1.0 - UNCHECKED_SHARE) * distance;
    let short = crossing.error.map_or(least_short, |error| error.min(0.5 * distance));
    let floor = floor_at(situation, bracket, crossing.best - short.max(0.0));
    let spacing = situation.tolerance + 1;
    if floor >= bracket.low + spacing {
        let has_broken = bracket.high < situation.top();
        let is_refuted = has_broken && crossing.best > situation.values.position(bracket.high + 1);
        return Some(floor).filter(|_| !is_refuted);
    }
    // The crossing should be here. If the number has stopped rising, as on a stair, double the step.
    let last = situation.evidence.readings.iter().find(|reading| reading.floor == bracket.low)?;
    let level = situation.evidence.readings.iter().filter(|reading| reading.number == last.number);
    let flat = bracket.low - level.map(|reading| reading.floor).min()?;
    let step = spacing.max(flat.saturating_add(1));
    Some(bracket.low + step).filter(|_| step <= (bracket.high - bracket.low).div_ceil(2))
}

/// The cut nearest to `wanted` after which the plain plan can still finish within the budget.
fn within_budget(
    situation: &Situation<'_>,
    round: &Round<'_>,
    wanted: u64,
    plain: u64,
) -> Option<u64> {
    let number_of = |floor| first_where(1, round.cuts.len(), |cut| round.cuts.floor(cut) >= floor);
    // With no top, the climb so far stands for the building, and has a budget of its own on top.
    let (top, cuts, times) = match situation.floors {
        Some(top) => (top, round.cuts.len(), 2),
        None if round.is_open() => (plain, number_of(plain), 3),
        None => (round.bracket.high, round.cuts.len(), 3),
    };
    let whole = Cuts::new(&Bracket::new(&[], 0, top), situation.tolerance, &situation.landmarks);
    let budget = times
        * min_drops(situation.question.max_failures.unwrap_or(NonZeroU32::MAX), whole.len()).drops;
    let used =
        situation.evidence.history.iter().filter(|entry| entry.outcome != Outcome::Skipped).count();
    let later = budget.checked_sub(used as u64 + 1)?;

    let settles = |eggs| max_floors(eggs, later).unwrap_or(u64::MAX);
    let least = cuts.saturating_sub(settles(round.eggs.get())).max(1);
    let most = settles(round.eggs.get() - 1).saturating_add(1).min(cuts);
    if least > most {
        return None;
    }
    let number = number_of(wanted);
    let allowed = number.clamp(least, most);
    // Any floor up to a cut is as safe as that cut, and the fit's own floor ends the search sooner.
    if allowed == number && number > least && round.bracket.near(wanted) == Some(wanted) {
        return Some(wanted);
    }
    Some(round.cuts.floor(allowed))
}
