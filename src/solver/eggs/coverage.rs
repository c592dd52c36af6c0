//! The closed form: `d` drops and `e` eggs tell apart `C(d, 0) + ... + C(d, e)` values of C.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

/// The fewest drops that always find the critical floor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MinDrops {
    /// The drops that the best plan needs in the worst case.
    pub drops: u64,
    /// Where to start. `None` with no floors.
    pub first: Option<FirstDrop>,
}

impl MinDrops {
    pub(super) const NO_FLOORS: Self = Self { drops: 0, first: None };
}

/// The best floors to drop from first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FirstDrop {
    /// The highest floor in `range` that also gives the fewest drops on average.
    pub floor: u64,
    /// Every floor that keeps the worst case optimal.
    pub range: RangeInclusive<u64>,
}

/// The fewest drops for a building, in at most about a hundred multiplications.
///
/// ```
/// # use eggladder::solver::eggs::min_drops;
/// let best = min_drops(2.try_into()?, 100);
/// assert_eq!(best.drops, 14);
/// assert_eq!(best.first.unwrap().range, 9..=14);
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
pub fn min_drops(eggs: NonZeroU32, floors: u64) -> MinDrops {
    if floors == 0 {
        return MinDrops::NO_FLOORS;
    }
    let band = Band::around(eggs, floors);
    let range = floors - band.above..=floors.min(band.below + 1);
    let first = FirstDrop { floor: band.first_drop(floors), range };
    MinDrops { drops: band.drops, first: Some(first) }
}

/// The tallest building that `eggs` and `drops` can settle, or `None` if that is past `u64::MAX`.
///
/// ```
/// assert_eq!(eggladder::solver::eggs::max_floors(2, 14), Some(105));
/// ```
pub fn max_floors(eggs: u32, drops: u64) -> Option<u64> {
    // The sum overflows within 65 terms, which bounds the loop.
    let mut term = 1;
    let mut floors = 0u64;
    for breaks in 1..=drops.min(eggs.into()) {
        term = next_binomial(term, drops, breaks);
        floors = floors.checked_add(term.try_into().ok()?)?;
    }
    Some(floors)
}

/// The fewest eggs that settle a building within `drops`, or `None` if no number is enough.
///
/// ```
/// # use eggladder::solver::eggs::min_eggs;
/// assert_eq!(min_eggs(100, 9), Some(3));
/// assert_eq!(min_eggs(100, 6), None);
/// ```
pub fn min_eggs(floors: u64, drops: u64) -> Option<u32> {
    (0..=bisection_drops(floors))
        .find(|&eggs| max_floors(eggs, drops).is_none_or(|max| max >= floors))
}

/// The drops that bisection needs. More eggs than this never help.
fn bisection_drops(floors: u64) -> u32 {
    u64::BITS - floors.leading_zeros()
}

/// `C(n, k)` from `C(n, k - 1)`.
fn next_binomial(previous: u128, n: u64, k: u64) -> u128 {
    previous * u128::from(n - k + 1) / u128::from(k)
}

/// What all the buildings that need the same number of drops have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub drops: u64,
    /// The most floors that the other drops can settle after a break.
    below: u64,
    /// The most floors that they can settle after a survival.
    above: u64,
    /// The floors to leave above the first drop so that no value of C is found two drops early,
    /// which would cost more on average than it saves.
    least_above: u64,
}

impl Band {
    /// The band that holds a building of at least one floor.
    pub(super) fn around(eggs: NonZeroU32, floors: u64) -> Self {
        let eggs = eggs.get().min(bisection_drops(floors));
        if eggs == 1 {
            let above = floors - 1;
            return Self { drops: floors, below: 0, above, least_above: above.saturating_sub(1) };
        }
        // Step from the estimate until `enough` covers the building, and `short`, a drop fewer, does not.
        let mut enough = Coverage::new(eggs, estimate_drops(eggs, floors));
        while enough.floors < floors.into() {
            enough = enough.one_more();
        }
        let mut short = enough.one_fewer();
        while short.floors >= floors.into() {
            enough = short;
            short = short.one_fewer();
        }
        // Each of these is under `floors`, or cut to `u64::MAX - 1`, so it fits.
        let below = (enough.floors - short.floors - 1).min((u64::MAX - 1).into());
        Self {
            drops: enough.drops,
            below: below as u64,
            above: short.floors as u64,
            least_above: short.one_fewer().floors as u64,
        }
    }

    /// The tallest building in the band.
    pub(super) fn top(&self) -> u64 {
        self.above.saturating_add(self.below + 1)
    }

    pub(super) fn first_drop(&self, floors: u64) -> u64 {
        (self.below + 1).min(floors - self.least_above)
    }
}

/// Solves `(d - (eggs - 1) / 2) ^ eggs / eggs! = floors`, which is within 20 drops of the truth.
fn estimate_drops(eggs: u32, floors: u64) -> u64 {
    let factorial: f64 = (1..=eggs).map(f64::from).product();
    let root = (factorial * floors as f64).powf(f64::from(eggs).recip());
    (root as u64 + u64::from(eggs / 2)).max(eggs.into())
}

/// The floors that some drops and eggs cover, kept so that a drop more or fewer costs one step.
#[derive(Clone, Copy)]
struct Coverage {
    eggs: u64,
    drops: u64,
    floors: u128,
    /// The sum's last term, `C(drops, eggs)`.
    last: u128,
}

impl Coverage {
    /// Needs `drops >= eggs`.
    fn new(eggs: u32, drops: u64) -> Self {
        let eggs = eggs.into();
        let mut floors = 0;
        let mut last = 1;
        for breaks in 1..=eggs {
            last = next_binomial(last, drops, breaks);
            floors += last;
        }
        Self { eggs, drops, floors, last }
    }

    /// By Pascal's rule, the sum doubles, less its last term.
    fn one_more(self) -> Self {
        let drops = self.drops + 1;
        let last = self.last * u128::from(drops) / u128::from(drops - self.eggs);
        Self { drops, floors: 2 * self.floors + 1 - self.last, last, ..self }
    }

    /// The inverse of [`one_more`](Self::one_more). With no drops it changes nothing.
    fn one_fewer(self) -> Self {
        let Some(drops) = self.drops.checked_sub(1) else { return self };
        let last =
            self.last * u128::from(self.drops.saturating_sub(self.eggs)) / u128::from(self.drops);
        Self { drops, floors: (self.floors + last - 1) / 2, last, ..self }
    }
}
