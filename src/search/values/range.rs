//! Ascending numbers, evenly spaced or each a few percent above the last.
//!
//! They are held as whole ticks of 10^-scale, so that the arithmetic is exact. A place counts them from 1.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::rungs::{MOST_RUNGS, rungs};
use crate::formats::amount::Amount;
use crate::formats::quantity::{Quantity, Unit};
use crate::search::error::{Error, ErrorKind};
use crate::words::quoted;

/// With no top, the values go on for so many steps, or until they have 28 digits.
const OPEN_STEPS: i128 = 10i128.pow(18);
/// Where failures grow commoner over a stretch, no number of probes can place a threshold that lies on a
/// rung. So a percentage is then cut into this many rungs, and the answer may begin at any of them.
const FINE_RUNGS: u64 = 5;
/// A range from 0 cannot keep a percentage all the way down. It keeps it down to its top divided by this.
const DEPTH_FROM_ZERO: u32 = 1_000;

pub(super) struct Range {
    first: i128,
    step: i128,
    count: u64,
    /// Every value, where they are spaced by a percentage.
    rungs: Option<Vec<i128>>,
    scale: u32,
    /// Whether values are written with no zeros at the end, because the user asked for no decimals.
    is_trimmed: bool,
    unit: Unit,
    precision: Option<Amount>,
    pub is_open: bool,
    pub has_too_wide_a_step: bool,
    /// How many places the last pass may be in doubt by.
    pub tolerance: u64,
}

/// A range in a standard form, which is the same however the range is spelt.
#[cfg(feature = "cli")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Steps {
    pub first: String,
    pub step: String,
    pub count: i64,
    pub has_unit: bool,
}

/// A number in ticks, rounded down.
fn ticks(number: Decimal, scale: u32) -> Option<i128> {
    match scale.checked_sub(number.scale()) {
        Some(more) => number.mantissa().checked_mul(10i128.pow(more)),
        None => Some(number.mantissa().div_euclid(10i128.pow(number.scale() - scale))),
    }
}

/// The same, rounded up.
fn ticks_up(number: Decimal, scale: u32) -> Option<i128> {
    ticks(-number, scale).map(|ticks| -ticks)
}

/// 1, or the largest power of ten that is at most `precision`.
fn decimal_step(precision: Decimal) -> Decimal {
    let mut powers = (0..=28).map(|scale| Decimal::new(1, scale));
    powers.find(|&step| step <= precision).unwrap_or(Decimal::ONE)
}

fn percent_of(number: Decimal, percent: Decimal) -> Decimal {
    number.abs() / Decimal::ONE_HUNDRED * percent
}

/// `None` for empty text.
fn quantity(path: &str, text: &str) -> Result<Option<Quantity>, Error> {
    if text.is_empty() {
        return Ok(None);
    }
    let refuse = |fault| Error::invalid(path, quoted(text), format_args!("but {fault}"));
    text.trim().parse().map(Some).map_err(refuse)
}

/// The step for the percentage `fine`, where none is given. Bare whole numbers may count things that cannot be
/// split, so they stay whole unless there is none between the ends.
fn step_for(fine: Decimal, from: Decimal, to: Option<Decimal>, unit: &Unit) -> Decimal {
    let can_split = if unit.is_none() {
        to.is_some_and(|to| to.saturating_sub(from) <= Decimal::ONE)
    } else {
        unit.can_be_split()
    };
    if !from.is_zero() && (can_split || from.scale() > 0) {
        decimal_step(percent_of(from, fine))
    } else if can_split {
        decimal_step(percent_of(
            to.map_or(Decimal::ONE, |to| to / Decimal::from(DEPTH_FROM_ZERO)),
            fine,
        ))
    } else {
        Decimal::ONE
    }
}

impl Range {
    /// `is_smooth` says that failures may grow commoner over a stretch of values.
    pub(super) fn new(
        [from, to, step]: [&str; 3],
        precision: Option<Amount>,
        is_smooth: bool,
    ) -> Result<Self, Error> {
        let from = quantity("range.from", from)?
            .ok_or_else(|| Error::at(ErrorKind::Missing, "range.from", "is missing"))?;
        let to = quantity("range.to", to)?;
        let step = quantity("range.step", step)?;
        let sets_step = match &precision {
            Some(Amount::Fixed(precision)) if step.is_none() => Some(precision),
            _ => None,
        };
        let given = [Some(&from), to.as_ref(), step.as_ref(), sets_step];
        let unit = Unit::finest(given.into_iter().flatten().map(|quantity| &quantity.unit));
        let convert = |path: &str, quantity: &Quantity, is_end: bool| {
            let is_bare = quantity.unit.is_none() && !unit.is_none() && !quantity.number.is_zero();
            let advice = Unit::advice([&unit, &quantity.unit]);
            let fault = format!("but needs a unit like {unit}, as the other values have{advice}");
            let number = quantity.in_unit(&unit).filter(|_| !(is_end && is_bare));
            number.ok_or_else(|| Error::invalid(path, quantity, fault))
        };
        let first = convert("range.from", &from, true)?;
        let last = to.as_ref().map(|to| convert("range.to", to, true)).transpose()?;

        let parts = if is_smooth { FINE_RUNGS } else { 1 };
        let distance = match (&step, &precision) {
            (Some(step), _) => convert("range.step", step, false)?,
            (None, Some(Amount::Fixed(amount))) => {
                decimal_step(convert("precision", amount, false)?)
            }
            (None, Some(Amount::Percent(percent))) => {
                step_for(percent / Decimal::from(parts), first, last, &unit)
            }
            (None, None) => Decimal::ONE,
        };
        let mut range = Self::even(first, last, distance, unit)?;
        match &precision {
            Some(Amount::Percent(percent)) => {
                range.space_by(*percent, parts)?;
                range.is_trimmed = step.is_none() && first.scale() == 0;
            }
            Some(Amount::Fixed(amount)) => {
                let steps = range.measure("precision", amount, ticks)? / range.step;
                range.tolerance = u64::try_from(steps.min(range.count.into()) - 1).unwrap_or(0);
            }
            None => {}
        }
        range.precision = precision;
        Ok(range)
    }

    fn even(from: Decimal, to: Option<Decimal>, step: Decimal, unit: Unit) -> Result<Self, Error> {
        if step <= Decimal::ZERO {
            let fault = "but must be more than 0; to search downwards, use";
            return Err(Error::invalid("range.step", step, fault).then("lowest", ""));
        }
        if let Some(to) = to.filter(|&to| from > to) {
            let error =
                Error::invalid("range.from", format_args!("{from}{unit}"), "which is above");
            return Err(error.then("range.to", format_args!(", {to}{unit}")));
        }
        let scale = from.scale().max(step.scale());
        let most = Decimal::MAX.mantissa();
        let fits = |number| ticks(number, scale).filter(|ticks| ticks.abs() <= most);
        let ends = fits(from).zip(to.map_or(Some(most), fits));
        let Some(((first, last), step)) = ends.zip(fits(step)) else {
            let fault = format_args!("and by {step} its values need more than 28 digits");
            return Err(Error::invalid("range.from", from, fault));
        };
        let steps = ((last - first) / step).min(if to.is_some() { i128::MAX } else { OPEN_STEPS });
        let Ok(count) = i64::try_from(steps + 1) else {
            let fault = format_args!("gives more than {} candidates; use a larger", i64::MAX);
            return Err(Error::at(ErrorKind::TooLarge, "range.to", fault).then("range.step", ""));
        };
        Ok(Self {
            first,
            step,
            count: count.cast_unsigned(),
            rungs: None,
            scale,
            is_trimmed: false,
            unit,
            precision: None,
            is_open: to.is_none(),
            has_too_wide_a_step: count == 1 && to > Some(from),
            tolerance: 0,
        })
    }

    /// Keeps only rungs, with `parts` of them to each `percent`.
    fn space_by(&mut self, percent: Decimal, parts: u64) -> Result<(), Error> {
        if self.first < 0 {
            let error = Error::at(ErrorKind::Conflict, "precision", "is a percentage, so");
            return Err(error.then("range.from", " must be at least 0"));
        }
        let share = percent.to_f64().unwrap_or_default() / 100.0 / parts as f64;
        let Some(rungs) = rungs(self.first, self.ticks_at(self.count), self.step, share) else {
            let fault = format_args!(
                "{percent}% makes more than {MOST_RUNGS} candidates; use a larger one"
            );
            return Err(Error::at(ErrorKind::TooLarge, "precision", fault));
        };
        self.count = rungs.len() as u64;
        self.rungs = Some(rungs);
        self.tolerance = parts - 1;
        Ok(())
    }

    pub(super) fn len(&self) -> u64 {
        self.count
    }

    /// Whether a percentage spans several rungs.
    pub(super) fn has_fine_rungs(&self) -> bool {
        self.rungs.is_some() && self.tolerance > 0
    }

    #[cfg(feature = "cli")]
    pub(super) fn steps(&self) -> Steps {
        let show = |ticks| self.show(ticks).unwrap_or_default();
        Steps {
            first: show(self.first),
            step: show(self.step),
            count: self.count.cast_signed(),
            has_unit: !self.unit.is_none(),
        }
    }

    fn ticks_at(&self, place: u64) -> i128 {
        match &self.rungs {
            Some(rungs) => rungs[place as usize - 1],
            None => self.first + self.step * i128::from(place - 1),
        }
    }

    fn decimal(&self, ticks: i128) -> Option<Decimal> {
        Decimal::try_from_i128_with_scale(ticks, self.scale).ok()
    }

    fn show(&self, ticks: i128) -> Option<String> {
        let number = self.decimal(ticks)?;
        Some(format!("{}{}", if self.is_trimmed { number.normalize() } else { number }, self.unit))
    }

    pub(super) fn get(&self, place: u64) -> Option<String> {
        self.show(self.ticks_at(place))
    }

    /// The value at a place, in steps from 0, for fitting curves.
    pub(super) fn number(&self, place: u64) -> f64 {
        self.ticks_at(place) as f64 / self.step as f64
    }

    /// How many values are at most so many ticks.
    fn count_up_to(&self, ticks: i128) -> u64 {
        match &self.rungs {
            Some(rungs) => rungs.partition_point(|&rung| rung <= ticks) as u64,
            None => {
                let steps = ticks.saturating_sub(self.first).div_euclid(self.step);
                steps.saturating_add(1).clamp(0, self.count.into()) as u64
            }
        }
    }

    /// Text as a number of this range's unit.
    fn read(&self, text: &str) -> Option<Decimal> {
        Some(text.trim().parse::<Quantity>().ok()?.in_unit(&self.unit)?.normalize())
    }

    pub(super) fn lacks_unit(&self, text: &str) -> bool {
        let is_bare = |quantity: Quantity| quantity.unit.is_none() && !quantity.number.is_zero();
        !self.unit.is_none() && text.trim().parse().is_ok_and(is_bare)
    }

    /// How many values are at most `text`, and whether it is one of them. `None` if it is no number.
    pub(super) fn locate(&self, text: &str) -> Option<(u64, bool)> {
        let number = self.read(text)?;
        let ticks = ticks(number, self.scale)?;
        let place = self.count_up_to(ticks);
        Some((place, place > 0 && number.scale() <= self.scale && self.ticks_at(place) == ticks))
    }

    /// The place of the last value that is at most twice that at `place`, if that is positive.
    pub(super) fn doubled(&self, place: u64) -> Option<u64> {
        let value = Some(self.ticks_at(place)).filter(|&value| value > 0)?;
        Some(self.count_up_to(2 * value))
    }

    /// The place of the first value that is at least half that at `place`, if that is positive.
    pub(super) fn halved(&self, place: u64) -> Option<u64> {
        let value = Some(self.ticks_at(place)).filter(|&value| value > 0)?;
        Some(self.count_up_to((value - 1) / 2) + 1)
    }

    /// Whether the values at two places are within the precision. `None` if there is none.
    pub(super) fn is_within_precision(&self, passing: u64, failing: u64) -> Option<bool> {
        let value = self.ticks_at(passing);
        let allowed = self.distance("precision", value, self.precision.as_ref()?, ticks).ok()?;
        Some((value - self.ticks_at(failing)).abs() <= allowed)
    }

    /// A fixed amount in ticks, as `round` rounds it.
    fn measure(&self, path: &str, amount: &Quantity, round: Rounding) -> Result<i128, Error> {
        let measured = amount.in_unit(&self.unit).and_then(|number| round(number, self.scale));
        measured
            .ok_or_else(|| Error::invalid(path, amount, "which is not in the candidates' units"))
    }

    /// The same for any amount, where a percentage is of `value`.
    fn distance(
        &self,
        path: &str,
        value: i128,
        amount: &Amount,
        round: Rounding,
    ) -> Result<i128, Error> {
        match amount {
            Amount::Fixed(amount) => self.measure(path, amount, round),
            Amount::Percent(percent) => {
                let value = Decimal::try_from_i128_with_scale(value, 0).unwrap_or(Decimal::MAX);
                Ok(round(percent_of(value, *percent), 0).unwrap_or(i128::MAX))
            }
        }
    }

    /// The value that is at least `margin` below that at `place`, or above it, in whole steps. `None`
    /// if that would take a positive value to 0 or less.
    pub(super) fn with_margin(
        &self,
        place: u64,
        margin: &Amount,
        upwards: bool,
    ) -> Result<Option<String>, Error> {
        let value = self.ticks_at(place);
        let distance = self.distance("margin", value, margin, ticks_up)?;
        let distance = (distance.saturating_add(self.step - 1) / self.step) * self.step;
        let moved = value.saturating_add(if upwards { distance } else { -distance });
        Ok(self.show(moved).filter(|_| moved > 0 || self.first <= 0))
    }

    /// The value that is `tolerance` below `text`, or above it, which becomes a rung if there are rungs.
    /// `None` if the text is no number.
    pub(super) fn add_bound(
        &mut self,
        text: &str,
        tolerance: Option<&Amount>,
        upwards: bool,
    ) -> Result<Option<String>, Error> {
        let Some(value) = self.read(text) else { return Ok(None) };
        let distance = match tolerance {
            None => Decimal::ZERO,
            Some(Amount::Percent(percent)) => percent_of(value, *percent),
            Some(Amount::Fixed(amount)) => amount.in_unit(&self.unit).ok_or_else(|| {
                Error::invalid(
                    "baseline.tolerance",
                    amount,
                    "which is not in the candidates' units",
                )
            })?,
        };
        let bound = value.saturating_add(if upwards { distance } else { -distance });

        // The rung is the nearest whole step that is no better than the bound.
        let exact = if upwards { ticks_up(bound, self.scale) } else { ticks(bound, self.scale) };
        if let Some((rungs, exact)) = self.rungs.as_mut().zip(exact) {
            let excess = exact.saturating_sub(self.first).rem_euclid(self.step);
            let to_rung = if upwards && excess > 0 { self.step - excess } else { -excess };
            let rung = exact.saturating_add(to_rung);
            if let Err(index) = rungs.binary_search(&rung)
                && (1..rungs.len()).contains(&index)
            {
                rungs.insert(index, rung);
                self.count += 1;
            }
        }
        Ok(Some(bound.to_string()))
    }
}

/// [`ticks`] or [`ticks_up`].
type Rounding = fn(Decimal, u32) -> Option<i128>;
