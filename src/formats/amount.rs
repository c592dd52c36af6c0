//! A distance between values, such as a precision or a margin.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;

use super::quantity::Quantity;

/// More than 0.
#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Fixed(Quantity),
    /// Of the value in question.
    Percent(Decimal),
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let quantity: Quantity = text.parse()?;
        if quantity.number <= Decimal::ZERO {
            Err("must be more than 0".into())
        } else if quantity.unit.to_string() != "%" {
            Ok(Self::Fixed(quantity))
        } else if quantity.number > Decimal::ONE_HUNDRED {
            Err("must be at most 100%".into())
        } else {
            Ok(Self::Percent(quantity.number))
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(quantity) => quantity.fmt(f),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
