//! Round values that are each a few percent above the last, like the rungs of a ladder that spreads out.

/// A precision that needs more rungs is refused.
pub(in crate::search) const MOST_RUNGS: usize = 1_000_000;

/// Both ends, and between them round values that are at most `share` of the lower one apart, or one step.
/// All are whole steps from `first`, which is at least 0. `None` if there would be too many.
pub(super) fn rungs(first: i128, last: i128, step: i128, share: f64) -> Option<Vec<i128>> {
    let offset = first % step;
    let mut rungs = vec![first];
    let mut rung = first;
    while rung < last {
        if rungs.len() == MOST_RUNGS {
            return None;
        }
        let spacing = step * round_number((rung as f64 * share) as i128 / step);
        rung = last.min(((rung - offset) / spacing + 1) * spacing + offset);
        rungs.push(rung);
    }
    Some(rungs)
}

/// The largest of 1, 2, 5, 10, 20 and so on that is at most `limit`, or else 1.
fn round_number(limit: i128) -> i128 {
    let power = 10i128.pow(limit.max(1).ilog10());
    [5, 2].into_iter().map(|digit| digit * power).find(|&round| round <= limit).unwrap_or(power)
}
