//! A duration as a flag's value.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use rust_decimal::prelude::ToPrimitive;

use crate::formats::quantity::{Quantity, Unit};

/// About 31 years. More could overflow a clock.
const MOST: f64 = 1e9;

/// Seconds, with any fraction, or a time with its unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seconds(pub Duration);

impl Seconds {
    /// Parses a time limit, for which 0 would fail everything.
    pub(super) fn positive(text: &str) -> Result<Self, String> {
        let seconds: Self = text.parse()?;
        if seconds.0.is_zero() {
            return Err("must be more than 0".into());
        }
        Ok(seconds)
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = || text.parse::<Quantity>().ok()?.in_unit(&Unit::named("s")?)?.to_f64();
        let seconds = seconds().filter(|seconds| (0.0..=MOST).contains(seconds));
        seconds.map(|seconds| Self(Duration::from_secs_f64(seconds))).ok_or_else(|| {
            format!("must be a number of seconds from 0 to {MOST}, such as 30, 0.5, 200ms or 2m")
        })
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_secs_f64().fmt(f)
    }
}
