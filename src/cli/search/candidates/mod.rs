//! The values that a search chooses among, as the floors of a building.
//!
//! Floor 1 is the likeliest to pass: the first candidate, or with `--lowest` the last.

mod amount;
mod range;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

pub(super) use self::amount::Amount;
use self::range::Range;
use super::Verdict;
use super::settings::Settings;
use crate::cli::failure::refuse;

pub(super) struct Candidates {
    values: Values,
    reversed: bool,
    /// Whether the user gave no top.
    pub is_open: bool,
}

enum Values {
    Range(Range),
    /// The values, and the place of each from 1.
    List(Vec<String>, HashMap<String, i64>),
}

impl Candidates {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        let is_open = settings.from.is_some() && settings.to.is_none();
        let values = match &settings.from {
            Some(_) if is_open && settings.lowest => {
                refuse!("--lowest needs --to, since it works down from a value that may pass")
            }
            Some(from) => Values::Range(Range::new(from, settings)?),
            None if settings.values.is_empty() => {
                refuse!("give the candidates, with --from, --values or --values-file")
            }
            None if settings.precision.is_some() || settings.margin.is_some() => {
                refuse!(
                    "--precision and --margin need numbers from --from, since a list has no distances"
                )
            }
            None => list(&settings.values)?,
        };
        Ok(Self { values, reversed: settings.lowest, is_open })
    }

    pub(super) fn len(&self) -> i64 {
        match &self.values {
            Values::Range(range) => range.len(),
            Values::List(values, _) => values.len() as i64,
        }
    }

    /// Turns a floor into a place in the user's order, and back.
    fn flip(&self, floor: i64) -> i64 {
        if self.reversed { self.len() - floor + 1 } else { floor }
    }

    /// The candidate at a floor, or `None` outside the building.
    pub(super) fn get(&self, floor: i64) -> Option<String> {
        let place = (1..=self.len()).contains(&floor).then(|| self.flip(floor))?;
        match &self.values {
            Values::Range(range) => range.get(place),
            Values::List(values, _) => Some(values[place as usize - 1].clone()),
        }
    }

    /// The highest floor at or below a value, or 0, and whether the value is that floor's.
    pub(super) fn locate(&self, value: &str) -> Option<(i64, bool)> {
        match &self.values {
            Values::Range(range) => match range.locate(value)? {
                (place, false) if self.reversed => Some((self.len() - place, false)),
                (place, is_exact) => Some((self.flip(place), is_exact)),
            },
            Values::List(_, places) => Some((self.flip(*places.get(value.trim())?), true)),
        }
    }

    pub(super) fn floor_of(&self, value: &str) -> Option<i64> {
        self.locate(value).and_then(|(floor, is_exact)| is_exact.then_some(floor))
    }

    /// The floor that an outcome speaks for. Under changed settings its value may be no candidate: a
    /// pass then holds for the floor below it, and a failure for the floor above.
    pub(super) fn floor_for(&self, value: &str, verdict: Verdict) -> Option<i64> {
        let floor = match (self.locate(value)?, verdict) {
            ((floor, true), _) | ((floor, false), Verdict::Pass) => floor,
            ((floor, false), Verdict::Fail) => floor.checked_add(1)?,
            (_, Verdict::Skip) => return None,
        };
        (1..=self.len()).contains(&floor).then_some(floor)
    }

    fn range(&self) -> Option<&Range> {
        match &self.values {
            Values::Range(range) => Some(range),
            Values::List(..) => None,
        }
    }

    /// The highest floor to test after `floor`, while there is no top. Where values grow by a
    /// percentage, a modest step in floors could be a wild leap in value.
    pub(super) fn leap_from(&self, floor: i64) -> i64 {
        self.range()
            .filter(|range| !range.is_even())
            .map_or(self.len(), |range| range.doubled(floor))
    }

    /// The floors that a fixed precision spans. A percentage has already chosen the candidates.
    pub(super) fn floors_in(&self, precision: Option<&Amount>) -> Result<i64> {
        match (self.range(), precision) {
            (Some(range), Some(Amount::Fixed(precision))) => range.steps_in(precision),
            _ => Ok(0),
        }
    }

    /// The value that lies `margin` to the safe side of a floor's, if there is one.
    pub(super) fn with_margin(&self, floor: i64, margin: &Amount) -> Result<Option<String>> {
        match self.range() {
            Some(range) if floor > 0 => range.with_margin(self.flip(floor), margin, self.reversed),
            _ => Ok(None),
        }
    }

    /// Whether JSON can show the values as numbers, and lose nothing. `3.10` would be read as 3.1.
    pub(super) fn are_numbers(&self) -> bool {
        let survives = |value: &String| {
            serde_json::from_str::<f64>(value).is_ok_and(|number| number.to_string() == *value)
        };
        match &self.values {
            Values::Range(range) => !range.has_unit(),
            Values::List(values, _) => values.iter().all(survives),
        }
    }

    /// What tells these candidates from others.
    pub(super) fn identity(&self) -> Value {
        match &self.values {
            Values::Range(range) => range.identity(),
            Values::List(values, _) => json!(values),
        }
    }
}

fn list(values: &[String]) -> Result<Values> {
    let values: Vec<String> = values.iter().map(|value| value.trim().into()).collect();
    let mut places = HashMap::new();
    for (place, value) in (1..).zip(&values) {
        if value.is_empty() {
            refuse!("--values has an empty entry");
        }
        if places.insert(value.clone(), place).is_some() {
            refuse!("--values has {value} twice");
        }
    }
    Ok(Values::List(values, places))
}
