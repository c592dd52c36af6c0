//! Signs that the outcomes do not fit the model.

use super::tally::{Counts, Tally};
use crate::solver::threshold::{Noise, Note, Step};

/// The chance of there being no threshold at which the search says so.
const SURELY_RANDOM: f64 = 0.99;
/// The log of how much better another explanation must fit, before it is mentioned.
const STRIKING: f64 = 7.0;

pub(super) fn notes(
    noise: Noise,
    tally: &Tally,
    step: &Step,
    no_threshold: f64,
    is_found: bool,
) -> Vec<Note> {
    let is_mixed = tally.all.breaks > 0.0 && tally.all.survivals > 0.0;
    let signs = [
        (Note::LooksRandom, no_threshold >= SURELY_RANDOM && is_mixed && !is_found),
        (Note::LooksReversed, looks_reversed(tally)),
        (Note::RatesTooLow, rates_are_too_low(noise, tally, step)),
    ];
    signs.into_iter().filter_map(|(note, holds)| holds.then_some(note)).collect()
}

fn best_fit(counts: Counts) -> f64 {
    counts.log_chance_at(counts.break_rate())
}

/// Whether some floor has clearly more breaks up to it than above it.
fn looks_reversed(tally: &Tally) -> bool {
    let mut lower = Counts::default();
    tally.floors.iter().any(|&(_, counts)| {
        lower = lower + counts;
        let upper = tally.all - lower;
        lower.break_rate() > upper.break_rate()
            && best_fit(lower) + best_fit(upper) - best_fit(tally.all) > STRIKING
    })
}

fn rates_are_too_low(noise: Noise, tally: &Tally, step: &Step) -> bool {
    let lower = tally.up_to(step.low);
    let upper = tally.all - tally.up_to(step.high.unwrap_or(u64::MAX));
    let upper = Counts { breaks: upper.survivals, survivals: upper.breaks };
    let excess = |wrong: Counts, rate: Option<f64>| {
        rate.filter(|&rate| wrong.break_rate() > rate)
            .map_or(0.0, |rate| best_fit(wrong) - wrong.log_chance_at(rate))
    };
    excess(lower, noise.false_break_rate) + excess(upper, noise.false_survival_rate) > STRIKING
}
