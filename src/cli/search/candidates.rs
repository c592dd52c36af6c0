//! The values that a search chooses among. Candidate `n`, from 1, is floor `n` of the building.

use std::collections::HashSet;

use anyhow::Result;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::cli::failure::refuse;
use crate::formats::decimal::decimal;

pub(super) enum Candidates {
    /// In units of 10^-scale, so that the arithmetic is exact.
    Range {
        first: i128,
        step: i128,
        count: i64,
        scale: u32,
    },
    List(Vec<String>),
}

/// A number in units of 10^-scale, rounded down.
fn in_units(number: Decimal, scale: u32) -> Option<i128> {
    match scale.checked_sub(number.scale()) {
        Some(more) => number.mantissa().checked_mul(10i128.pow(more)),
        None => Some(number.mantissa().div_euclid(10i128.pow(number.scale() - scale))),
    }
}

impl Candidates {
    pub(super) fn range(from: Decimal, to: Decimal, step: Decimal) -> Result<Self> {
        if step <= Decimal::ZERO {
            refuse!(
                "--step is {step}, but must be more than 0; to search downwards, list the values with --values"
            );
        }
        if from > to {
            refuse!("--from is {from}, which is above --to, {to}");
        }
        let scale = from.scale().max(step.scale());
        let fits = |number| {
            in_units(number, scale)
                .filter(|&units| Decimal::try_from_i128_with_scale(units, scale).is_ok())
        };
        let (Some(first), Some(last), Some(step)) = (fits(from), fits(to), fits(step)) else {
            refuse!("the candidates from {from} to {to} by {step} need more than 28 digits");
        };
        let Ok(count) = i64::try_from((last - first) / step + 1) else {
            refuse!(
                "there are more than {} candidates from {from} to {to}; use a larger --step",
                i64::MAX
            );
        };
        Ok(Self::Range { first, step, count, scale })
    }

    pub(super) fn list(values: &[String]) -> Result<Self> {
        let values: Vec<String> = values.iter().map(|value| value.trim().into()).collect();
        let mut seen = HashSet::new();
        for value in &values {
            if value.is_empty() {
                refuse!("--values has an empty entry");
            }
            if !seen.insert(value) {
                refuse!("--values has {value} twice");
            }
        }
        Ok(Self::List(values))
    }

    pub(super) fn len(&self) -> i64 {
        match self {
            Self::Range { count, .. } => *count,
            Self::List(values) => values.len() as i64,
        }
    }

    /// The candidate at a floor, or `None` outside the building.
    pub(super) fn get(&self, floor: i64) -> Option<String> {
        (1..=self.len()).contains(&floor).then(|| match self {
            Self::Range { first, step, scale, .. } => {
                Decimal::from_i128_with_scale(first + step * i128::from(floor - 1), *scale)
                    .to_string()
            }
            Self::List(values) => values[floor as usize - 1].clone(),
        })
    }

    pub(super) fn floor_of(&self, value: &str) -> Option<i64> {
        match self {
            Self::Range { first, step, count, scale } => {
                let number = decimal(value).ok()?.normalize();
                let offset = in_units(number, *scale)
                    .filter(|_| number.scale() <= *scale)?
                    .checked_sub(*first)?;
                let floor = i64::try_from(offset / step).ok()?.checked_add(1)?;
                (offset % step == 0 && (1..=*count).contains(&floor)).then_some(floor)
            }
            Self::List(values) => {
                Some(values.iter().position(|known| known == value.trim())? as i64 + 1)
            }
        }
    }

    /// The candidate at a floor as JSON, digit for digit.
    pub(super) fn json_at(&self, floor: i64) -> String {
        match self.get(floor) {
            Some(number) if self.are_numbers() => number,
            other => Value::from(other).to_string(),
        }
    }

    /// A list counts as numbers unless that would misread it: in 1.9, 1.10 they are versions.
    fn are_numbers(&self) -> bool {
        let Self::List(values) = self else { return true };
        let numbers: Result<Vec<f64>, _> =
            values.iter().map(|value| serde_json::from_str(value)).collect();
        let padded = values.iter().any(|value| value.contains('.') && value.ends_with('0'));
        numbers.is_ok_and(|numbers| !padded || numbers.is_sorted_by(|a, b| a < b))
    }

    /// What a log's header says of them.
    pub(super) fn identity(&self) -> Value {
        match self {
            Self::Range { step, count, scale, .. } => {
                json!({"first": self.get(1), "step": Decimal::from_i128_with_scale(*step, *scale).to_string(), "count": count})
            }
            Self::List(values) => json!(values),
        }
    }
}
