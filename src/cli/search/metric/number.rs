//! A measurement, such as `830.00us`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::text::quoted;
use crate::formats::quantity::{self, Unit};

/// A finite number of any size, and perhaps a unit. It is stored with that unit, so that it keeps
/// its meaning when the limit's unit changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Number {
    pub(super) digits: String,
    pub(super) unit: Unit,
}

impl Number {
    pub(crate) fn is_bare(&self) -> bool {
        self.unit.is_none()
    }

    /// Reads typed measurements, with spaces between them. It refuses two that may be meant as one.
    pub(crate) fn list(text: &str) -> Result<Vec<Self>, String> {
        let mut words = text.split_ascii_whitespace().peekable();
        let mut numbers: Vec<Self> = Vec::new();
        while let Some(word) = words.next() {
            let unit = words.next_if(|next| Unit::named(next).is_some()).unwrap_or_default();
            let number: Self = format!("{word}{unit}").parse()?;
            let is_like_000 = word.len() == 3 && word.starts_with('0') && !word.contains('.');
            if let Some(last) = numbers.last()
                && let Ok(one) = format!("{last}{number}").parse::<Self>()
                && (is_like_000 || !number.is_bare())
            {
                return Err(format!(
                    "{last} {number} may be one number or two: write {one}, or write the two alike"
                ));
            }
            numbers.push(number);
        }
        Ok(numbers)
    }

    /// Whether the text is meant as a number, even if as one that cannot be used.
    pub(super) fn is_meant_by(text: &str) -> bool {
        let text = text.replace([',', ' '], "");
        text.trim().parse::<f64>().is_ok() || quantity::split(&text).is_ok()
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let split = quantity::split(text);
        let digits = split.as_ref().map_or(text, |(digits, _)| digits);
        if digits.parse().is_ok_and(|number: f64| !number.is_finite()) {
            return Err(format!("{} is not a finite number", quoted(text)));
        }
        let (digits, unit) = split.map_err(|fault| format!("{} {fault}", quoted(text)))?;
        Ok(Self { digits, unit })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.digits, self.unit)
    }
}

impl From<Number> for String {
    fn from(number: Number) -> Self {
        number.to_string()
    }
}

impl TryFrom<String> for Number {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
