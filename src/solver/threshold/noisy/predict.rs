//! A climb that stops short of the limit, for numbers that scatter.

use super::answer::Claims;
use super::ceiling;
use crate::solver::threshold::situation::{Advice, Limit};

/// No drop is likelier than this to break, beyond flukes. More gets closer to the limit, which predicts
/// better and breaks more eggs. `benches/numbers.rs` shows both.
const PREDICTING_RISK: f64 = 0.002;
/// So many drops in a row without a new height end the climb.
const STALLED: usize = 3;

/// Climbs as high as is nearly sure to be survived, and ends once that stops rising.
pub(super) fn advise(claims: &Claims<'_>, limit: Limit, advice: &mut Advice) {
    let Claims { situation, tally, fitted, skips, .. } = *claims;
    let readings = situation.readings;
    let highest = tally.highest_survived();
    let gentle = highest.saturating_add(highest / 2 + 1).min(ceiling(claims));
    // Until the numbers have risen by more than their scatter, the belief is mostly the prior. The climb
    // then goes on while three times the rise so far would still be short of the limit.
    let excesses = || readings.iter().map(|reading| limit.excess(reading.number));
    let nearest = excesses().fold(f64::MIN, f64::max);
    let rise = nearest - excesses().fold(f64::MAX, f64::min);
    let is_far_off = readings.len() < 2 || nearest + 3.0 * rise < 0.0;
    let floor = if is_far_off {
        gentle
    } else {
        let flukes = fitted.model.forecast(1).failure;
        claims.highest_with_risk(flukes + PREDICTING_RISK).clamp(1, gentle)
    };

    let (earlier, recent) = readings.split_at(readings.len().saturating_sub(STALLED));
    let height = earlier.iter().map(|reading| reading.floor).max().unwrap_or(0);
    let is_level = |floor: u64| floor <= height + height / 100;
    advice.is_predicted = is_level(floor) && recent.iter().all(|reading| is_level(reading.floor));
    if !advice.is_predicted {
        advice.step.floors.extend(skips.untried.near(floor));
    }
}
