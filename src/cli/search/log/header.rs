//! A log's first line, and its settings in either version.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cli::search::Verdict;
use crate::cli::search::plan::Search;
use crate::cli::search::settings::Settings;
use crate::formats::decimal::decimal;

pub(super) const FORMAT: &str = "eggladder-search-log";
/// Every later release must go on reading each version that was ever written.
pub(super) const VERSION: u32 = 2;

/// The settings that [`identity`] restates, so that two spellings of one search are equal.
const RESTATED: [&str; 7] = ["from", "to", "step", "values", "knownPass", "knownFail", "knownSkip"];
const VERSION_1_KEYS: usize = 7;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u32,
    #[serde(default)]
    pub search: Value,
}

/// What two searches must agree on to be the same one. For a search that uses nothing newer, this is
/// what version 1 stores.
pub(super) fn identity(search: &Search) -> Map<String, Value> {
    let Search { settings, candidates, known, .. } = search;
    let known = known
        .iter()
        .map(|&(floor, outcome)| json!({"value": candidates.get(floor), "outcome": outcome}));
    let mut identity = settings.to_json();
    identity
        .retain(|key, value| !(RESTATED.contains(&key.as_str()) || key == "jobs" && *value == 1));
    let always: [_; VERSION_1_KEYS] = [
        ("candidates", candidates.identity()),
        ("maxFailures", json!(settings.max_failures)),
        ("passCost", json!(settings.pass_cost.unwrap_or(1))),
        ("failureCost", json!(settings.failure_cost.unwrap_or(1))),
        ("known", known.collect()),
        ("timeoutMillis", json!(settings.timeout_millis)),
        ("command", json!(settings.command)),
    ];
    identity.extend(always.map(|(key, value)| (key.into(), value)));
    identity
}

impl Header {
    /// The oldest version that can hold the search, unless it is to be made in steps.
    pub(super) fn new(search: &Search, in_steps: bool) -> Self {
        let (identity, settings) = (identity(search), &search.settings);
        let has_unit = [&settings.from, &settings.to, &settings.step]
            .into_iter()
            .flatten()
            .any(|value| !value.unit.is_none());
        let is_old = identity.len() == VERSION_1_KEYS
            && settings.max_failures.is_some()
            && !(search.candidates.is_open || has_unit || in_steps);
        let (version, search) = if is_old { (1, identity) } else { (VERSION, settings.to_json()) };
        Self { format: FORMAT.into(), version, search: search.into() }
    }

    pub(super) fn settings(self) -> Option<Settings> {
        if self.version == 1 {
            from_version_1(self.search)
        } else {
            serde_json::from_value(self.search).ok()
        }
    }
}

fn from_version_1(mut search: Value) -> Option<Settings> {
    #[derive(Deserialize)]
    struct Known {
        value: String,
        outcome: Verdict,
    }

    let fields = search.as_object_mut()?;
    let known: Vec<Known> = serde_json::from_value(fields.remove("known")?).ok()?;
    match fields.remove("candidates")? {
        list @ Value::Array(_) => drop(fields.insert("values".into(), list)),
        range => {
            let number = |key: &str| decimal(range[key].as_str()?).ok();
            let (first, step) = (number("first")?, number("step")?);
            let last = step
                .checked_mul(Decimal::from(range["count"].as_u64()?.checked_sub(1)?))?
                .checked_add(first)?;
            fields.extend(
                [("from", first), ("step", step), ("to", last)]
                    .map(|(key, number)| (key.into(), number.to_string().into())),
            );
        }
    }
    let with = |outcome| {
        known
            .iter()
            .filter(|known| known.outcome == outcome)
            .map(|known| known.value.clone())
            .collect()
    };
    let settings = serde_json::from_value(search).ok()?;
    Some(Settings {
        known_pass: with(Verdict::Pass),
        known_fail: with(Verdict::Fail),
        known_skip: with(Verdict::Skip),
        ..settings
    })
}
