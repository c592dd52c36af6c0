//! Allowances for rounding in a chance that is a sum of many others.

/// Chances this close, relatively, are a tie that rounding has split.
pub(super) const TIE: f64 = 1e-13;

/// A chance as it is reported: never past 1, and never below 0 or -0.
pub(super) fn clamped(chance: f64) -> f64 {
    if chance <= 0.0 { 0.0 } else { chance.min(1.0) }
}

/// Whether a chance is at least `share`, or ties with it.
pub(super) fn reaches(chance: f64, share: f64) -> bool {
    chance >= share * (1.0 - TIE)
}
