//! Turns a number into a double in the search's unit.

use anyhow::Result;
use rust_decimal::Decimal;

use super::Number;
use crate::cli::failure::refuse;
use crate::formats::decimal::decimal;
use crate::formats::quantity::{Quantity, Unit};

/// Parses the value of `--metric-unit`.
pub(crate) fn parse_unit(name: &str) -> Result<Unit, &'static str> {
    // Tools write "micro" with either of two letters that look the same.
    let unit = Unit::named(&name.replace('\u{3bc}', "\u{b5}")).filter(|unit| !unit.is_none());
    unit.ok_or("must be a size, such as kB or Mi, or a time, such as ms or s")
}

/// The nearest double, so that a number that equals the limit is never past it.
pub(crate) fn double(number: Decimal) -> f64 {
    number.to_string().parse().expect("a decimal prints as digits")
}

/// Whether one unit can be converted to the other. No unit fits any.
pub(super) fn fits(unit: &Unit, other: &Unit) -> bool {
    Quantity { number: Decimal::ONE, unit: unit.clone() }.in_unit(other).is_some()
}

#[derive(Clone, Debug)]
pub(super) struct Scale {
    /// The unit of whichever side has none.
    bare: Option<Unit>,
    limit: Option<Quantity>,
}

impl Scale {
    pub(super) fn new(bare: Option<Unit>, limit: Option<&Quantity>) -> Result<Self> {
        if let (Some(bare), Some(limit)) = (&bare, limit)
            && !limit.unit.is_none()
            && !fits(bare, &limit.unit)
        {
            refuse!("--metric-unit {bare} and the limit, {limit}, measure different things");
        }
        Ok(Self { bare, limit: limit.cloned() })
    }

    pub(super) fn unit(&self) -> Unit {
        match &self.limit {
            Some(limit) if !limit.unit.is_none() => limit.unit.clone(),
            _ => self.bare.clone().unwrap_or_default(),
        }
    }

    /// The limit, in [`unit`](Self::unit).
    pub(super) fn limit(&self) -> Option<f64> {
        self.limit.as_ref().map(|limit| double(limit.number))
    }

    pub(super) fn value(&self, number: &Number) -> Result<f64> {
        let from = number.unit.clone().or_else(|| self.bare.clone()).unwrap_or_default();
        let mut to = self.unit();
        match (&self.limit, from.is_none(), to.is_none()) {
            (_, true, true) => return Ok(number.rough),
            (Some(limit), true, false) => refuse!(
                "{number} has no unit but the limit, {limit}, has one; give the number's with \
                 --metric-unit"
            ),
            (Some(limit), false, true) => refuse!(
                "{number} has a unit but the limit, {limit}, has none; give the limit one, or use \
                 --metric-unit"
            ),
            (None, false, true) => {
                let mut bases = ["s", "B"].into_iter().filter_map(Unit::named);
                to = bases.find(|base| fits(&from, base)).unwrap_or_default();
            }
            _ => {}
        }
        let convert = |number| Quantity { number, unit: from.clone() }.in_unit(&to).map(double);
        let Some(factor) = convert(Decimal::ONE) else {
            refuse!("{number} cannot be measured in {to}");
        };
        // Converted as doubles, 1.1s would be past a limit of 1100ms. So a double is used only for
        // a number that no decimal holds.
        let exact = decimal(&number.digits).ok().and_then(convert);
        let value = exact.unwrap_or(number.rough * factor);
        if !value.is_finite() {
            refuse!("{number} is too large");
        }
        Ok(value)
    }
}
