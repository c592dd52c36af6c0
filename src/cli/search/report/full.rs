//! The result for programs, and the full reports.

use anyhow::Result;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::Standing;
use crate::cli::output::printable;
use crate::cli::search::Verdict;
use crate::cli::search::log::Probe;

/// JSON text. A decimal must not pass through a double.
type Json = Box<RawValue>;

/// An object whose keys stay in order.
struct Object(Vec<(&'static str, Json)>);

impl Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A value as a number where that loses nothing, and else as a string.
fn value_json(value: Option<String>, as_number: bool) -> Result<Json> {
    // After a change of settings, an old probe's value may be no number.
    let is_number = |text: &String| as_number && serde_json::from_str::<f64>(text).is_ok();
    Ok(match value {
        Some(number) if is_number(&number) => RawValue::from_string(number)?,
        other => to_raw_value(&other)?,
    })
}

impl Standing<'_> {
    fn short_fields(&self) -> Result<Vec<(&'static str, Json)>> {
        let [pass_key, fail_key] = if self.is_lowest() {
            ["lowestPass", "highestFail"]
        } else {
            ["highestPass", "lowestFail"]
        };
        let ([pass, fail], as_number) = (self.edges(), self.log.search.candidates.are_numbers());
        Ok(vec![
            (pass_key, value_json(pass, as_number)?),
            (fail_key, value_json(fail, as_number)?),
            ("probes", to_raw_value(&self.log.history.probes.len())?),
            ("failures", to_raw_value(&self.log.history.failures())?),
        ])
    }

    pub(super) fn short_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&Object(self.short_fields()?))?)
    }

    fn skipped(&self) -> Vec<String> {
        let mut floors: Vec<_> = self
            .position
            .outcomes
            .iter()
            .filter(|outcome| outcome.1 == Verdict::Skip)
            .map(|outcome| outcome.0)
            .collect();
        floors.sort_by_key(|&floor| if self.is_lowest() { -floor } else { floor });
        floors.dedup();
        floors.into_iter().filter_map(|floor| self.value(floor)).collect()
    }

    pub(super) fn full_json(&self) -> Result<String> {
        let (plan, as_number) = (&self.position.plan, self.log.search.candidates.are_numbers());
        let json = |value| value_json(value, as_number);
        let list = |values: Vec<String>| {
            anyhow::Ok(to_raw_value(
                &values.into_iter().map(Some).map(json).collect::<Result<Vec<_>>>()?,
            )?)
        };
        let probe = |Probe { value, ending }: &Probe| {
            Ok(Object(vec![
                ("value", json(Some(value.clone()))?),
                ("outcome", to_raw_value(&ending.outcome)?),
                ("exit", to_raw_value(&ending.exit)?),
                ("signal", to_raw_value(&ending.signal)?),
                ("timedOut", to_raw_value(&ending.timed_out)?),
                ("seconds", to_raw_value(&ending.millis.map(|millis| millis as f64 / 1e3))?),
            ]))
        };
        let mut fields = self.short_fields()?;
        fields.extend([
            ("status", to_raw_value(&self.status())?),
            ("confidence", to_raw_value(&plan.confidence)?),
            ("likeliest", json(plan.likeliest.and_then(|floor| self.value(floor)))?),
            ("safe", json(self.value(self.safe_floor()))?),
            ("recommended", json(self.recommended().flatten())?),
            ("next", list(self.log.round(&self.position.next))?),
            ("skipped", list(self.skipped())?),
            (
                "history",
                to_raw_value(
                    &self.log.history.probes.iter().map(probe).collect::<Result<Vec<_>>>()?,
                )?,
            ),
            ("notes", to_raw_value(&self.notes())?),
        ]);
        Ok(serde_json::to_string_pretty(&Object(fields))?)
    }

    pub(super) fn markdown(&self) -> String {
        let mut lines = vec![format!("## Search: {}\n", <&str>::from(self.status()))];
        let skipped =
            Some(("Skipped", self.skipped().join(", "))).filter(|(_, values)| !values.is_empty());
        lines.extend(
            self.findings()
                .into_iter()
                .chain(skipped)
                .map(|(heading, value)| format!("- **{heading}:** {}", escape(&value))),
        );
        lines.extend(
            self.caveat()
                .into_iter()
                .chain(self.notes())
                .map(|note| format!("\n{}", escape(&note))),
        );
        lines.push("\n| Probe | Value | Outcome | Ended | Seconds |\n|---|---|---|---|---|".into());
        for (number, Probe { value, ending }) in (1..).zip(&self.log.history.probes) {
            let seconds = ending
                .millis
                .map(|millis| format!("{:.3}", millis as f64 / 1e3))
                .unwrap_or_default();
            lines.push(format!(
                "| {number} | {} | {} | {} | {seconds} |",
                escape(value),
                ending.outcome.word(),
                ending.how()
            ));
        }
        lines.join("\n")
    }
}

/// Text that Markdown shows as it is.
fn escape(text: &str) -> String {
    let escaped = |c: char| r"\`*_[]<>|&~#!@$".contains(c).then_some('\\').into_iter().chain([c]);
    printable(text).chars().flat_map(escaped).collect()
}
