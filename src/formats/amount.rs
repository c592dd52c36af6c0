//! A distance between values, such as a precision or a margin.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;

use super::decimal::decimal;
use super::quantity::Quantity;

/// More than 0.
#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Fixed(Quantity),
    /// Of the value in question.
    Percent(Decimal),
}

impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let amount = match text.strip_suffix('%') {
            Some(percent) => Self::Percent(decimal(percent)?),
            None => Self::Fixed(text.parse()?),
        };
        match amount {
            Self::Fixed(Quantity { number, .. }) | Self::Percent(number)
                if number <= Decimal::ZERO =>
            {
                Err("must be more than 0")
            }
            Self::Percent(percent) if percent > Decimal::ONE_HUNDRED => Err("must be at most 100%"),
            _ => Ok(amount),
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
