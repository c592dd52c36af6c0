//! When the rest of a long sum is a geometric series.
//!
//! Carrying chances across a chain again and again is a power iteration: after a while each step
//! multiplies every state's chance by the same factor. The iteration is then *steady*, and later steps
//! need not be taken.

/// A chance under this is so near to being flushed to 0 that its growth says nothing about the game.
const FAINT: f64 = 1e-200;

/// The least and the greatest factor by which the chance of any state grew in one step.
///
/// The growth in every later step lies between the two: these are the Collatz-Wielandt bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    least: f64,
    pub greatest: f64,
}

impl Growth {
    /// Takes each state's chance before the step, its chance after it, and the chance under which it is
    /// too small to matter. The least leaves those out, such as the states near home once all have left.
    pub(super) fn of(states: impl Iterator<Item = [f64; 3]>) -> Self {
        let mut least = f64::INFINITY;
        let mut greatest = 0.0;
        for [before, after, negligible] in states {
            let factor = after / before;
            if after > FAINT && factor > greatest {
                greatest = factor;
            }
            if before > negligible && factor < least {
                least = factor;
            }
        }
        Self { least: least.min(greatest), greatest }
    }

    /// Whether a series of at most so many `terms` is right to the relative `tolerance`.
    ///
    /// If its factor is off by `spread`, its sum is off by `spread / (1 - factor)`. A spread within
    /// rounding is no evidence, and so counts as a few ulps.
    pub(super) fn is_steady(self, tolerance: f64, terms: f64) -> bool {
        let spread = (self.greatest - self.least).max(4.0 * f64::EPSILON);
        spread <= tolerance * (1.0 - self.greatest).max(1.0 / terms)
    }
}
