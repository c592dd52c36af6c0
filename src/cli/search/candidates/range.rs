//! Ascending numbers, evenly spaced or each a few percent above the last.
//!
//! They are held as whole ticks of 10^-scale, so that the arithmetic is exact.

use anyhow::Result;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::{Value, json};

use super::Amount;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::search::settings::Settings;
use crate::formats::quantity::{Quantity, Unit};

/// With no `--to`, the values go on for so many steps, or until they have 28 digits.
const OPEN_STEPS: i128 = 10i128.pow(18);
const MOST_RUNGS: usize = 1_000_000;

pub(super) struct Range {
    first: i128,
    step: i128,
    count: i64,
    /// Every value, where they are spaced by a percentage.
    rungs: Option<Vec<i128>>,
    scale: u32,
    unit: Unit,
}

/// A number in ticks, rounded down.
fn ticks(number: Decimal, scale: u32) -> Option<i128> {
    match scale.checked_sub(number.scale()) {
        Some(more) => number.mantissa().checked_mul(10i128.pow(more)),
        None => Some(number.mantissa().div_euclid(10i128.pow(number.scale() - scale))),
    }
}

/// The largest of 1, 2, 5, 10, 20 and so on that is at most `limit`, or else 1.
fn round_number(limit: i128) -> i128 {
    let power = 10i128.pow(limit.max(1).ilog10());
    [5, 2].into_iter().map(|digit| digit * power).find(|&round| round <= limit).unwrap_or(power)
}

impl Range {
    pub(super) fn new(from: &Quantity, settings: &Settings) -> Result<Self> {
        let fixed_precision = match &settings.precision {
            Some(Amount::Fixed(precision)) if settings.step.is_none() => Some(precision),
            _ => None,
        };
        let given = [Some(from), settings.to.as_ref(), settings.step.as_ref(), fixed_precision];
        let unit = Unit::finest(given.into_iter().flatten().map(|quantity| &quantity.unit));
        let convert = |flag: &str, quantity: &Quantity| {
            let is_bare_end = matches!(flag, "from" | "to")
                && quantity.unit.is_none()
                && !unit.is_none()
                && !quantity.number.is_zero();
            let fault = || {
                BadInput(format!(
                    "--{flag} is {quantity}, but needs a unit like {unit}, as the other flags have"
                ))
            };
            quantity.in_unit(&unit).filter(|_| !is_bare_end).ok_or_else(fault)
        };
        let (from, to) =
            (convert("from", from)?, settings.to.as_ref().map(|to| convert("to", to)).transpose()?);
        let step = match (&settings.step, fixed_precision, &settings.precision) {
            (Some(step), ..) => convert("step", step)?,
            (_, Some(precision), _) => decimal_step(convert("precision", precision)?),
            (_, _, Some(Amount::Percent(percent))) if from.scale() > 0 && !from.is_zero() => {
                decimal_step(from.abs() / Decimal::ONE_HUNDRED * percent)
            }
            _ => Decimal::ONE,
        };
        let mut range = Self::even(from, to, step, unit)?;
        if let Some(Amount::Percent(percent)) = settings.precision {
            range.space_by(percent)?;
        }
        Ok(range)
    }

    fn even(from: Decimal, to: Option<Decimal>, step: Decimal, unit: Unit) -> Result<Self> {
        if step <= Decimal::ZERO {
            refuse!(
                "--step is {step}, but must be more than 0; to find the lowest value that passes, add --lowest"
            );
        }
        if let Some(to) = to.filter(|&to| from > to) {
            refuse!("--from is {from}{unit}, which is above --to, {to}{unit}");
        }
        let (scale, most) = (from.scale().max(step.scale()), Decimal::MAX.mantissa());
        let fits = |number| ticks(number, scale).filter(|ticks| ticks.abs() <= most);
        let (Some(first), Some(last), Some(step)) =
            (fits(from), to.map_or(Some(most), fits), fits(step))
        else {
            refuse!("the candidates from {from} by {step} need more than 28 digits");
        };
        let steps = ((last - first) / step).min(if to.is_some() { i128::MAX } else { OPEN_STEPS });
        let Ok(count) = i64::try_from(steps + 1) else {
            refuse!("there are more than {} candidates up to --to; use a larger --step", i64::MAX);
        };
        Ok(Self { first, step, count, rungs: None, scale, unit })
    }

    /// Keeps both ends, and between them round values that are at most `percent` apart, or one step.
    fn space_by(&mut self, percent: Decimal) -> Result<()> {
        if self.first < 0 {
            refuse!("--precision is a percentage, so --from must be at least 0");
        }
        let (last, share) =
            (self.ticks_at(self.count), percent.to_f64().unwrap_or_default() / 100.0);
        let mut rungs = vec![self.first];
        while let Some(&rung) = rungs.last().filter(|&&rung| rung < last) {
            let spacing = self.step * round_number((rung as f64 * share) as i128 / self.step);
            let offset = self.first % self.step;
            rungs.push(last.min(((rung - offset) / spacing + 1) * spacing + offset));
            if rungs.len() > MOST_RUNGS {
                refuse!(
                    "--precision {percent}% makes more than {MOST_RUNGS} candidates; use a larger one"
                );
            }
        }
        (self.count, self.rungs) = (rungs.len() as i64, Some(rungs));
        Ok(())
    }

    pub(super) fn len(&self) -> i64 {
        self.count
    }

    pub(super) fn is_even(&self) -> bool {
        self.rungs.is_none()
    }

    pub(super) fn has_unit(&self) -> bool {
        !self.unit.is_none()
    }

    fn ticks_at(&self, place: i64) -> i128 {
        self.rungs.as_ref().map_or_else(
            || self.first + self.step * i128::from(place - 1),
            |rungs| rungs[place as usize - 1],
        )
    }

    fn show(&self, ticks: i128) -> Option<String> {
        Some(format!("{}{}", Decimal::try_from_i128_with_scale(ticks, self.scale).ok()?, self.unit))
    }

    /// The value at a place from 1.
    pub(super) fn get(&self, place: i64) -> Option<String> {
        self.show(self.ticks_at(place))
    }

    /// How many values are at most so many ticks.
    fn count_up_to(&self, ticks: i128) -> i64 {
        match &self.rungs {
            Some(rungs) => rungs.partition_point(|&rung| rung <= ticks) as i64,
            None => {
                (ticks
                    .saturating_sub(self.first)
                    .div_euclid(self.step)
                    .clamp(-1, i128::from(self.count) - 1)
                    + 1) as i64
            }
        }
    }

    /// How many values are at most `text`, and whether it is one of them. `None` if it is no number.
    pub(super) fn locate(&self, text: &str) -> Option<(i64, bool)> {
        let number = text.trim().parse::<Quantity>().ok()?.in_unit(&self.unit)?.normalize();
        let ticks = ticks(number, self.scale)?;
        let place = self.count_up_to(ticks);
        Some((place, place > 0 && number.scale() <= self.scale && self.ticks_at(place) == ticks))
    }

    /// The place of the last value that is at most twice that at `place`, or else the next one.
    pub(super) fn doubled(&self, place: i64) -> i64 {
        let double = if place == 0 { 0 } else { self.count_up_to(2 * self.ticks_at(place)) };
        double.max(place + 1).min(self.count)
    }

    /// A fixed amount in ticks, rounded down.
    fn measure(&self, flag: &str, amount: &Quantity) -> Result<i128> {
        match amount.in_unit(&self.unit).and_then(|number| ticks(number, self.scale)) {
            Some(ticks) => Ok(ticks),
            None => refuse!("--{flag} is {amount}, which is not in the candidates' units"),
        }
    }

    /// How many whole steps fit in the precision.
    pub(super) fn steps_in(&self, precision: &Quantity) -> Result<i64> {
        Ok((self.measure("precision", precision)? / self.step).try_into().unwrap_or(i64::MAX))
    }

    /// The value that is at least `margin` below that at `place`, or above it, in whole steps. `None`
    /// if that would take a positive value to 0 or less.
    pub(super) fn with_margin(
        &self,
        place: i64,
        margin: &Amount,
        upwards: bool,
    ) -> Result<Option<String>> {
        let value = self.ticks_at(place);
        let distance = match margin {
            Amount::Fixed(amount) => self.measure("margin", amount)?.max(1),
            Amount::Percent(percent) => (Decimal::from_i128_with_scale(value.abs(), 2) * percent)
                .ceil()
                .to_i128()
                .unwrap_or(i128::MAX),
        };
        let distance = (distance.saturating_add(self.step - 1) / self.step) * self.step;
        let moved =
            if upwards { value.saturating_add(distance) } else { value.saturating_sub(distance) };
        Ok(self.show(moved).filter(|_| moved > 0 || self.first <= 0))
    }

    /// What tells one range from another.
    pub(super) fn identity(&self) -> Value {
        json!({"first": self.get(1), "step": self.show(self.step), "count": self.count})
    }
}

/// 1, or the largest power of ten that is at most `precision`.
fn decimal_step(precision: Decimal) -> Decimal {
    (0..=28)
        .map(|scale| Decimal::new(1, scale))
        .find(|&step| step <= precision)
        .unwrap_or(Decimal::ONE)
}
