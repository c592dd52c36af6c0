//! Numbers with a unit of size or time, such as `64Mi` or `1.5s`.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;

use super::decimal::decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Size,
    Time,
}

/// A unit as it was spelt. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Unit {
    name: String,
    /// What it measures, and how many bytes or nanoseconds it is.
    worth: Option<(Measure, u64)>,
}

impl Unit {
    pub(crate) fn named(name: &str) -> Option<Self> {
        const SECOND: u64 = 1_000_000_000;
        let time = |nanoseconds| Some((Measure::Time, nanoseconds));
        let worth = match name {
            "" => return Some(Self::default()),
            "ns" => time(1),
            "us" | "µs" => time(1_000),
            "ms" => time(1_000_000),
            "s" => time(SECOND),
            "m" | "min" => time(60 * SECOND),
            "h" => time(3_600 * SECOND),
            "d" => time(86_400 * SECOND),
            "B" => Some((Measure::Size, 1)),
            _ => {
                let name = name.strip_suffix('B').unwrap_or(name);
                let (prefix, base) =
                    name.strip_suffix('i').map_or((name, 1_000u64), |prefix| (prefix, 1_024));
                let power = ["K", "M", "G", "T", "P"]
                    .iter()
                    .position(|known| known.eq_ignore_ascii_case(prefix))?;
                Some((Measure::Size, base.pow(power as u32 + 1)))
            }
        };
        Some(Self { name: name.into(), worth })
    }

    pub(crate) fn is_none(&self) -> bool {
        self.worth.is_none()
    }

    /// Whether a fraction of it means something, as one of a byte does not.
    pub(crate) fn can_be_split(&self) -> bool {
        self.worth.is_some_and(|(_, worth)| worth > 1)
    }

    /// The smallest of those that are units.
    pub(crate) fn finest<'a>(units: impl IntoIterator<Item = &'a Self>) -> Self {
        let real = units.into_iter().filter(|unit| !unit.is_none());
        real.min_by_key(|unit| unit.worth.map(|(_, worth)| worth)).cloned().unwrap_or_default()
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// An exact number, and perhaps a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "cli", serde(into = "String", try_from = "String"))]
pub(crate) struct Quantity {
    pub number: Decimal,
    pub unit: Unit,
}

impl Quantity {
    /// How many of `unit` it is, or `None` if that measures something else. A bare number is taken
    /// to be in that unit already.
    pub(crate) fn in_unit(&self, unit: &Unit) -> Option<Decimal> {
        match (self.unit.worth, unit.worth) {
            (ours, theirs) if ours.is_none() || ours == theirs => Some(self.number),
            (Some((ours, worth)), Some((theirs, their_worth))) if ours == theirs => Some(
                self.number.checked_mul(worth.into())?.checked_div(their_worth.into())?.normalize(),
            ),
            _ => None,
        }
    }
}

impl FromStr for Quantity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let number = decimal(digits)?;
        let unit = Unit::named(&text[digits.len()..])
            .ok_or("its unit must be a size, such as k, MB or Gi, or a time, such as ms, s or h")?;
        Ok(Self { number, unit })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, self.unit)
    }
}

impl From<Quantity> for String {
    fn from(quantity: Quantity) -> Self {
        quantity.to_string()
    }
}

impl TryFrom<String> for Quantity {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
