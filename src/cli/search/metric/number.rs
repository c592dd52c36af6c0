//! A number as a tool prints it, such as `830.00us`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::scale::parse_unit;
use super::text::quoted;
use crate::formats::quantity::Unit;

/// A finite number, and perhaps a unit. It is stored as it was printed, so that it keeps its
/// meaning when the limit's unit changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Number {
    pub(super) digits: String,
    /// The double nearest to the digits.
    pub(super) rough: f64,
    pub(super) unit: Option<Unit>,
}

impl Number {
    pub(crate) fn is_bare(&self) -> bool {
        self.unit.is_none()
    }

    /// Reads `1.5`, `1.5ms` or `1.5 ms`, and also `NaN` and `inf`.
    fn finite_or_not(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(rough) = text.parse() {
            return Some(Self { digits: text.into(), rough, unit: None });
        }
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = parse_unit(&text[digits.len()..]).ok()?;
        let digits = digits.trim_end();
        Some(Self { digits: digits.into(), rough: digits.parse().ok()?, unit: Some(unit) })
    }

    /// Whether the text is meant as a number, even if as one that cannot be used.
    pub(super) fn is_meant_by(text: &str) -> bool {
        Self::finite_or_not(text).is_some()
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match Self::finite_or_not(text) {
            Some(number) if number.rough.is_finite() => Ok(number),
            Some(_) => Err(format!("{} is not a finite number", quoted(text.trim()))),
            None => Err(format!("{} is not a number", quoted(text.trim()))),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.digits, self.unit.clone().unwrap_or_default())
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
