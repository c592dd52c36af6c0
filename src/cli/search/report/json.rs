//! The result for programs. Every search has the same keys, with `null` where one does not apply.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::gate;
use super::standing::{Standing, percent_change};
use crate::cli::search::ending::Ending;
use crate::v1::{LevelShift, NoiseKind, Suspect};

/// An object whose keys stay in order, and whose decimals never pass through a double.
struct Object(Vec<(&'static str, Box<RawValue>)>);

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        Object(vec![$(($key, to_raw_value(&$value)?)),*])
    };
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

pub(super) fn report<'a>(
    standing: Standing<'a>,
    notes: &[String],
    is_indented: bool,
) -> Result<String> {
    let Standing { log, response } = standing;
    let settings = standing.settings();
    let has_numbers = match standing.values().range() {
        Some(range) => !range.has_unit,
        None => !settings.list.is_empty() && settings.list.iter().all(|it| is_exact_number(it)),
    };
    // After a change of settings, an old probe's value may be no number.
    let value = |text: &'a String| match serde_json::from_str(text) {
        Ok(number) if has_numbers && serde_json::from_str::<f64>(text).is_ok() => {
            Value::Number(number)
        }
        _ => Value::Text(text),
    };
    let optional = |text: &'a Option<String>| text.as_ref().map(value);
    let side = |text, is_lowest| {
        optional(text).filter(|_| settings.lowest == is_lowest && !settings.is_bisect())
    };
    let seconds = |millis: Option<u64>| millis.map(|millis| millis as f64 / 1e3);
    let probe = |probe: &'a Ending| {
        Ok(object! {
            "value": value(&probe.value),
            "outcome": probe.outcome,
            "exit": probe.exit,
            "signal": probe.signal,
            "timedOut": probe.timed_out,
            "seconds": seconds(probe.millis),
            "setupSeconds": seconds(probe.setup_millis),
            "measurements": log.question.numbers(probe).unwrap_or_default(),
            "pastLimit": standing.is_past_limit(probe),
        })
    };
    let shift = |step: &'a LevelShift| {
        Ok(object! {
            "lastBefore": value(&step.last_before),
            "firstAfter": value(&step.first_after),
            "before": step.before,
            "after": step.after,
            "percent": percent_change(step.before, step.after),
        })
    };
    let suspect =
        |it: &'a Suspect| Ok(object! { "value": value(&it.value), "probability": it.probability });
    let culprit = standing.values().commits().zip(response.first_fail.as_ref());
    let culprit = culprit.map(|(commits, hash)| commits.repository.describe(hash)).transpose()?;
    let unit = Some(log.question.gauge.unit()).filter(|unit| !unit.is_none());
    let result = object! {
        "highestPass": side(&response.last_pass, false),
        "lowestFail": side(&response.first_fail, false),
        "lowestPass": side(&response.last_pass, true),
        "highestFail": side(&response.first_fail, true),
        "lastPass": optional(&response.last_pass),
        "firstFail": optional(&response.first_fail),
        "probes": log.history.spent(),
        "failures": response.failures(),
        "status": standing.status(),
        "confidence": response.confidence,
        "likeliest": optional(&response.likeliest),
        "likeliestFail": optional(&response.likeliest_fail),
        "safe": optional(&response.safe),
        "recommended": optional(&response.recommended),
        "date": standing.date(),
        "noiseSeen": match response.noise_seen() {
            NoiseKind::Flaky => Some("flaky"),
            NoiseKind::Gradual => Some("gradual"),
            _ => None,
        },
        "suspects": response.suspects.iter().map(suspect).collect::<Result<Vec<_>>>()?,
        "culprit": culprit.map(|it| json!({"shortHash": it.short_id, "subject": it.subject, "date": it.date})),
        "unit": unit.map(|unit| unit.to_string()),
        "change": response.change.map(|it| {
            json!({"before": it.before, "after": it.after, "percent": percent_change(it.before, it.after)})
        }),
        "shifts": response.shifts.iter().map(shift).collect::<Result<Vec<_>>>()?,
        "baseline": optional(&settings.baseline),
        "regressed": response.regressed,
        "percentChange": gate::change(standing),
        "percentChangeRange": gate::range(standing),
        "next": response.next.iter().map(value).collect::<Vec<_>>(),
        "skipped": response.skipped.iter().map(value).collect::<Vec<_>>(),
        "history": standing.probes().iter().map(probe).collect::<Result<Vec<_>>>()?,
        "notes": notes,
    };
    let text = if is_indented {
        serde_json::to_string_pretty(&result)
    } else {
        serde_json::to_string(&result)
    }?;
    // JSON lets the control characters from DEL up stand as they are, and some terminals obey them.
    Ok(text.chars().fold(String::new(), |mut text, letter| {
        match letter {
            '\x7f'..='\u{9f}' => text += &format!("\\u{:04x}", u32::from(letter)),
            _ => text.push(letter),
        }
        text
    }))
}

/// Whether a double would be written as this very text. `3.10` would be read as 3.1.
fn is_exact_number(text: &str) -> bool {
    serde_json::from_str::<f64>(text).is_ok_and(|number| number.to_string() == text)
}
