//! Signs that the outcomes do not fit the model.

use super::tally::Tally;
use crate::solver::inference::Counts;
use crate::solver::threshold::{Noise, Note, Progress, Step};

/// The chance of there being no threshold at which the search says so.
const SURELY_RANDOM: f64 = 0.99;
/// The log of how much better another explanation must fit, before it is mentioned.
const STRIKING: f64 = 7.0;

pub(super) fn notes(noise: Noise, tally: &Tally, step: &Step, no_threshold: f64) -> Vec<Note> {
    let is_mixed = tally.all.failures > 0.0 && tally.all.passes > 0.0;
    let mut notes = Vec::new();
    if no_threshold >= SURELY_RANDOM && is_mixed && step.progress != Progress::Found {
        notes.push(Note::LooksRandom);
    }
    if looks_reversed(tally) {
        notes.push(Note::LooksReversed);
    }
    if rates_are_too_low(noise, tally, step) {
        notes.push(Note::RatesTooLow);
    }
    notes
}

/// Whether some floor has clearly more breaks up to it than above it.
fn looks_reversed(tally: &Tally) -> bool {
    let mut lower = Counts::default();
    tally.floors.iter().any(|&(_, counts)| {
        lower = lower + counts;
        let upper = tally.all - lower;
        let gain = lower.best_log_chance() + upper.best_log_chance() - tally.all.best_log_chance();
        lower.failure_rate() > upper.failure_rate() && gain > STRIKING
    })
}

fn rates_are_too_low(noise: Noise, tally: &Tally, step: &Step) -> bool {
    let lower = tally.up_to(step.low);
    let upper = tally.all - tally.up_to(step.high.unwrap_or(u64::MAX));
    let excess = |wrong: Counts, rate: Option<f64>| {
        rate.filter(|&rate| wrong.failure_rate() > rate)
            .map_or(0.0, |rate| wrong.best_log_chance() - wrong.log_chance_at(rate))
    };
    excess(lower, noise.false_break_rate) + excess(upper.swapped(), noise.false_survival_rate)
        > STRIKING
}
