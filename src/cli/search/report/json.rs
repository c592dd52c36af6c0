//! The result for programs. A key beyond those of a plain search appears only with the flag that it serves.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::standing::Standing;
use super::{gate, notes, words};
use crate::cli::search::log::Probe;
use crate::cli::search::settings::Noise;
use crate::v1::NoiseKind;

/// JSON text. A decimal must not pass through a double.
type Json = Box<RawValue>;

/// An object whose keys stay in order.
#[derive(Default)]
struct Object(Vec<(&'static str, Json)>);

impl Object {
    fn add(&mut self, key: &'static str, value: impl Serialize) -> Result<()> {
        self.0.push((key, to_raw_value(&value)?));
        Ok(())
    }
}

impl Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A candidate, as a number where that loses nothing.
#[derive(Serialize)]
#[serde(untagged)]
enum Value<'a> {
    Number(&'a RawValue),
    Text(&'a str),
}

struct Writer<'a> {
    standing: &'a Standing<'a>,
    has_numbers: bool,
}

pub(super) fn short(standing: &Standing<'_>) -> Result<String> {
    Ok(serde_json::to_string(&Writer::new(standing).short()?)?)
}

pub(super) fn full(standing: &Standing<'_>) -> Result<String> {
    Ok(serde_json::to_string_pretty(&Writer::new(standing).full()?)?)
}

/// Whether a double would be written as this very text. `3.10` would be read as 3.1.
fn is_exact_number(text: &str) -> bool {
    // Most are plain integers, and a list may have a million.
    let is_integer =
        (1..=15).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    (is_integer && !text.starts_with('0'))
        || serde_json::from_str::<f64>(text).is_ok_and(|number| number.to_string() == text)
}

impl<'a> Writer<'a> {
    fn new(standing: &'a Standing<'a>) -> Self {
        let list = &standing.settings().list;
        let has_numbers = match standing.log.question.range() {
            Some(range) => !range.has_unit,
            None => !list.is_empty() && list.iter().all(is_exact_number),
        };
        Self { standing, has_numbers }
    }

    fn value(&self, text: &'a str) -> Value<'a> {
        // After a change of settings, an old probe's value may be no number.
        let is_number = self.has_numbers && serde_json::from_str::<f64>(text).is_ok();
        match serde_json::from_str(text) {
            Ok(number) if is_number => Value::Number(number),
            _ => Value::Text(text),
        }
    }

    fn optional(&self, text: &'a Option<String>) -> Option<Value<'a>> {
        text.as_deref().map(|text| self.value(text))
    }

    fn values(&self, texts: &'a [String]) -> Vec<Value<'a>> {
        texts.iter().map(|text| self.value(text)).collect()
    }

    fn short(&self) -> Result<Object> {
        let settings = self.standing.settings();
        let response = self.standing.response();
        let [pass_key, fail_key] = if settings.is_bisect() {
            ["lastPass", "firstFail"]
        } else if settings.lowest {
            ["lowestPass", "highestFail"]
        } else {
            ["highestPass", "lowestFail"]
        };
        let mut object = Object::default();
        object.add(pass_key, self.optional(&response.last_pass))?;
        object.add(fail_key, self.optional(&response.first_fail))?;
        object.add("probes", self.standing.log.history.spent())?;
        object.add("failures", response.failures())?;
        Ok(object)
    }

    fn full(&self) -> Result<Object> {
        let standing = self.standing;
        let response = standing.response();
        let mut object = self.short()?;
        object.add("status", standing.status())?;
        object.add("confidence", response.confidence)?;
        object.add("likeliest", self.optional(&response.likeliest))?;
        object.add("safe", self.optional(&response.safe))?;
        object.add("recommended", self.optional(&response.recommended))?;
        if standing.settings().needs_version_3() {
            self.add_newer(&mut object)?;
        }
        object.add("next", self.values(standing.next))?;
        object.add("skipped", self.values(&response.skipped))?;
        let history = standing.log.history.probes.iter().map(|probe| self.probe(probe));
        object.add("history", history.collect::<Result<Vec<_>>>()?)?;
        object.add("notes", notes::all(standing))?;
        Ok(object)
    }

    fn add_newer(&self, object: &mut Object) -> Result<()> {
        let standing = self.standing;
        let settings = standing.settings();
        let response = standing.response();
        object.add("date", standing.date())?;
        if settings.noise == Some(Noise::Auto) {
            object.add("likeliestFail", self.optional(&response.likeliest_fail))?;
            let seen = match response.noise_seen() {
                NoiseKind::Flaky => Some(Noise::Flaky),
                NoiseKind::Gradual => Some(Noise::Gradual),
                _ => None,
            };
            object.add("noiseSeen", seen)?;
        }
        if settings.is_bisect() || settings.shift.is_some() {
            let mut suspects = Vec::new();
            for suspect in &response.suspects {
                let mut entry = Object::default();
                entry.add("value", self.value(&suspect.value))?;
                entry.add("probability", suspect.probability)?;
                suspects.push(entry);
            }
            object.add("suspects", suspects)?;
        }
        if let Some(commits) = &standing.log.question.commits {
            let culprit =
                response.first_fail.as_ref().map(|hash| commits.repository.describe(hash));
            let culprit = culprit.transpose()?.map(|commit| {
                json!({"shortHash": commit.short_id, "subject": commit.subject, "date": commit.date})
            });
            object.add("culprit", culprit)?;
        }
        if settings.takes_numbers() {
            let unit = Some(standing.log.question.gauge.unit()).filter(|unit| !unit.is_none());
            object.add("unit", unit.map(|unit| unit.to_string()))?;
        }
        if settings.shift.is_some() {
            let change = response.change.map(|levels| {
                let percent = words::percent_change(levels.before(), levels.after());
                json!({"before": levels.before, "after": levels.after, "percent": percent})
            });
            object.add("change", change)?;
        }
        if settings.baseline.is_some() {
            object.add("baseline", self.optional(&settings.baseline))?;
            object.add("regressed", response.regressed)?;
            let change =
                gate::numbers(standing).and_then(|(old, new)| words::percent_change(old, new));
            object.add("percentChange", change)?;
        }
        Ok(())
    }

    fn probe(&self, probe: &'a Probe) -> Result<Object> {
        let settings = self.standing.settings();
        let ending = &probe.ending;
        let seconds = |millis: Option<u64>| millis.map(|millis| millis as f64 / 1e3);
        let mut object = Object::default();
        object.add("value", self.value(&probe.value))?;
        object.add("outcome", ending.outcome)?;
        object.add("exit", ending.exit)?;
        object.add("signal", ending.signal)?;
        object.add("timedOut", ending.timed_out)?;
        object.add("seconds", seconds(ending.millis))?;
        if settings.setup.is_some() {
            object.add("setupSeconds", seconds(ending.setup_millis))?;
        }
        if settings.takes_numbers() {
            let numbers = self.standing.log.question.numbers(ending);
            object.add("measurements", numbers.unwrap_or_default())?;
        }
        if settings.limit().is_some() {
            object.add("pastLimit", self.standing.answer.is_past_limit(probe))?;
        }
        Ok(object)
    }
}
