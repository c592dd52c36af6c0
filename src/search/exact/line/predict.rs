//! A climb that stops short of the limit, for when no egg may break.

use super::Situation;
use super::fit::{Crossing, floor_at};
use crate::search::answer::Status;
use crate::search::finding::Finding;
use crate::search::question::Limit;
use crate::solver::eggs::Bracket;

/// Each drop goes this share of the way to the earliest crossing of any curve. More takes fewer
/// drops, and breaks more eggs on curves that bend upwards.
const SHARE: f64 = 0.7;
/// It ends when the crossing is this near the highest survival, as a share of the climb.
const NEAR: f64 = 0.01;

pub(super) fn advise(
    situation: &Situation<'_>,
    limit: Limit,
    bracket: &Bracket,
    finding: &mut Finding,
) {
    let low = bracket.low;
    // Three points make a curve. After them, no drop more than doubles the climb.
    let has_curve = situation.evidence.readings.len() >= 3;
    let mut next = if has_curve { low.saturating_mul(2) } else { low + 1 };
    let crossing = Crossing::new(situation, limit, bracket).filter(|_| has_curve);
    if let Some(crossing) = crossing {
        let here = situation.values.position(low);
        let predicted = floor_at(situation, bracket, crossing.best);
        let bold = floor_at(situation, bracket, here + SHARE * (crossing.earliest - here));
        let is_near = crossing.best - here <= NEAR * (here - situation.values.position(1))
            || situation.values.is_close(low, predicted);
        let has_no_room = bracket.around(bold)[0].is_none();
        let top = situation.top();
        if predicted < top {
            finding.likeliest = Some(predicted);
            if is_near || has_no_room {
                finding.status = Status::Predicted;
            }
        }
        next = next.min(bold);
    }
    if finding.status == Status::Predicted || situation.places == 0 {
        return;
    }
    let next = next.min(situation.ceiling.unwrap_or(u64::MAX)).clamp(low + 1, bracket.high);
    finding.next.extend(bracket.near(next));
}
