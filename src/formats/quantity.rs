//! Numbers as people and tools write them, such as `64Mi`, `1,234.5 ns` or `1m30s`.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;

use super::decimal::decimal;

const NO_NUMBER: &str = "must be a number, such as 250, 0.5 or 64Mi";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Size,
    Time,
    Share,
}

/// A unit as it was spelt. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Unit {
    name: String,
    /// What it measures, and how many bytes, nanoseconds or millionths it is.
    worth: Option<(Measure, Decimal)>,
}

impl Unit {
    pub(crate) fn named(name: &str) -> Option<Self> {
        const SECOND: u64 = 1_000_000_000;
        let time = |nanoseconds: u64| (Measure::Time, nanoseconds.into());
        let worth = match name {
            "" => return Some(Self::default()),
            "ps" => (Measure::Time, Decimal::new(1, 3)),
            "ns" | "nsec" => time(1),
            // "Micro" is written with either of two letters that look the same.
            "us" | "\u{b5}s" | "\u{3bc}s" | "usec" => time(1_000),
            "ms" | "msec" => time(1_000_000),
            "s" | "sec" | "secs" | "seconds" => time(SECOND),
            "m" | "min" => time(60 * SECOND),
            "h" => time(3_600 * SECOND),
            "d" => time(86_400 * SECOND),
            "%" => (Measure::Share, 10_000.into()),
            "B" => (Measure::Size, Decimal::ONE),
            _ => {
                let name = name.strip_suffix('B').unwrap_or(name);
                let (prefix, base) =
                    name.strip_suffix('i').map_or((name, 1_000u64), |prefix| (prefix, 1_024));
                let power = ["K", "M", "G", "T", "P"]
                    .iter()
                    .position(|known| known.eq_ignore_ascii_case(prefix))?;
                (Measure::Size, base.pow(power as u32 + 1).into())
            }
        };
        Some(Self { name: name.into(), worth: Some(worth) })
    }

    pub(crate) fn is_none(&self) -> bool {
        self.worth.is_none()
    }

    /// Whether a fraction of it means something, as one of a byte does not.
    pub(crate) fn can_be_split(&self) -> bool {
        self.worth.is_some_and(|(_, worth)| worth > Decimal::ONE)
    }

    /// What to add to a refusal of units that do not go together. Other programs read `m` otherwise.
    pub(crate) fn advice<'a>(units: impl IntoIterator<Item = &'a Self>) -> &'static str {
        if units.into_iter().all(|unit| unit.name != "m") {
            return "";
        }
        "; m is minutes, so write 512M for megabytes, and for thousandths of a CPU write 0.1, \
         or give bare numbers and put {}m in the command"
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
            (Some((ours, worth)), Some((theirs, their_worth))) if ours == theirs => {
                Some(self.number.checked_mul(worth)?.checked_div(their_worth)?.normalize())
            }
            _ => None,
        }
    }
}

impl FromStr for Quantity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (digits, unit) = split(text)?;
        Ok(Self { number: decimal(&digits)?, unit })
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
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The one reader of numbers. It gives plain digits, which parse as a double, and the unit.
pub(crate) fn split(text: &str) -> Result<(String, Unit), String> {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    // The largest double has 309 digits.
    if !number.contains(|c: char| c.is_ascii_digit()) || number.len() > 400 {
        return Err(NO_NUMBER.into());
    }
    let unit = Unit::named(&text[number.len()..])
        .ok_or("must have a unit of size, such as k, MB or Gi, or of time, such as ms, s or h")?;
    let digits = if number.contains(['d', 'h', 'm']) {
        sum_of_times(number, &unit).ok_or(NO_NUMBER)?.to_string()
    } else {
        ungrouped(number.trim_end(), &unit)?
    };
    digits.parse::<f64>().map_err(|_| NO_NUMBER)?;
    Ok((digits, unit))
}

/// Adds up `1h 2m 3.5`, whose last part is in `unit`.
fn sum_of_times(text: &str, unit: &Unit) -> Option<Decimal> {
    let text = text.replace("min", "m");
    let (mut sum, mut larger) = (Decimal::ZERO, Decimal::MAX);
    for part in text.split_inclusive(['d', 'h', 'm']) {
        let digits = part.trim_end_matches(['d', 'h', 'm']);
        let own = Unit::named(&part[digits.len()..]).filter(|own| !own.is_none());
        let own = own.unwrap_or_else(|| unit.clone());
        let number = decimal(digits.trim()).ok().filter(Decimal::is_sign_positive)?;
        larger = own.worth.map(|(_, worth)| worth).filter(|&worth| worth < larger)?;
        sum = sum.checked_add(Quantity { number, unit: own }.in_unit(unit)?)?;
    }
    Some(sum)
}

/// Takes out the marks between thousands, where they can mean nothing else.
fn ungrouped(number: &str, unit: &Unit) -> Result<String, String> {
    const MARKS: [char; 5] = [',', ' ', '\'', '\u{a0}', '\u{202f}'];

    let plain = number.replace(MARKS, "").replace('_', "");
    if !number.contains(MARKS) || plain.parse::<f64>().is_err() {
        return Ok(plain);
    }
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_grouped = is_thousands(whole.split(MARKS)) && !fraction.contains(MARKS);
    let pointed = number.replace(',', ".");
    match (is_grouped, pointed.parse::<f64>().is_ok()) {
        (true, true) => {
            Err(format!("must be written {plain}{unit} or {pointed}{unit}, whichever is meant"))
        }
        (false, true) => Err(format!("must be written with a point: {pointed}{unit}")),
        (true, false) if number.contains(' ') => {
            Err(format!("must be written with no space: {plain}{unit}"))
        }
        (true, false) => Ok(plain),
        (false, false) => Err("must be one number, with no comma or space, such as 1234.5".into()),
    }
}

/// Whether they are like the 12, 345 and 678 of `12,345,678`.
fn is_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let first = groups.next().unwrap_or_default().trim_start_matches(['-', '+']);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_they_are_written() {
        for (text, plain) in [
            ("64 Mi", "64Mi"),
            ("0.50", "0.50"),
            ("1e3ms", "1000ms"),
            ("-1,234.56 ns", "-1234.56ns"),
            ("1,000,000", "1000000"),
            ("1\u{202f}200 ms", "1200ms"),
            ("10_000", "10000"),
            ("0.5%", "0.5%"),
            ("1m2.5s", "62.5s"),
            ("1min 30s", "90s"),
            ("1h30m", "90m"),
            ("1d 1h 1m 1s", "90061s"),
        ] {
            assert_eq!(text.parse::<Quantity>().map(String::from), Ok(plain.into()));
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_how_to_write_it() {
        for (text, words) in [
            ("5,000", "5000 or 5.000"),
            ("0,125s", "with a point: 0.125s"),
            ("1 200 ms", "no space: 1200ms"),
            ("1.234,5", "one number"),
            ("1,2,3", "one number"),
            ("5 feet", "unit of size"),
            ("1m30", NO_NUMBER),
            ("1m1h", NO_NUMBER),
            ("1m30MB", NO_NUMBER),
            ("-1m30s", NO_NUMBER),
            ("1s 2s", NO_NUMBER),
            ("inf", NO_NUMBER),
        ] {
            let refusal = text.parse::<Quantity>().unwrap_err();
            assert!(refusal.contains(words), "{text}: {refusal}");
        }
    }
}
