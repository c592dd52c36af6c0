//! A log's first line, and its settings in each version.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::cli::search::ending::Verdict;
use crate::cli::search::question::Question;
use crate::cli::search::settings::Settings;
use crate::formats::decimal::decimal;

pub(super) const FORMAT: &str = "eggladder-search-log";
/// The newest. Every later release must go on reading each version that was ever written.
pub(super) const VERSION: u32 = 3;

/// The settings that [`identity`] restates, so that two spellings of one search are equal.
const RESTATED: [&str; 6] = ["from", "to", "step", "knownPass", "knownFail", "knownSkip"];
const VERSION_1_KEYS: usize = 7;
/// The most characters of a setting that a refusal quotes.
const QUOTED: usize = 200;

/// It is written with a map, and read with the text of one, which spares a copy of a long list.
#[derive(Serialize, Deserialize)]
pub(super) struct Header<Search> {
    pub format: String,
    pub version: u32,
    search: Option<Search>,
}

/// What two searches must agree on to be the same one, but for a list of values. For a search that
/// uses nothing newer, this is what version 1 stores.
fn identity(question: &Question) -> Map<String, Value> {
    let settings = &question.settings;
    let range = question
        .range()
        .map(|range| json!({"first": range.first, "step": range.step, "count": range.count}));
    let known =
        question.known.iter().map(|(value, outcome)| json!({"value": value, "outcome": outcome}));
    let mut identity = settings.to_json();
    identity
        .retain(|key, value| !(RESTATED.contains(&key.as_str()) || key == "jobs" && *value == 1));
    let always: [_; VERSION_1_KEYS] = [
        ("candidates", json!(range)),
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

/// How the search in a log differs from another, if it does.
pub(super) fn difference(logged: &Question, other: &Question) -> Option<String> {
    let mut sides = [logged, other].map(identity);
    if logged.settings.list != other.settings.list {
        let lists = [logged, other].map(|question| &question.settings.list);
        let shared = lists[0].iter().zip(lists[1].iter()).take_while(|(a, b)| a == b).count();
        for (side, list) in sides.iter_mut().zip(lists).filter(|(_, list)| !list.is_empty()) {
            // What can be quoted of a long list is the place where it differs.
            let rest = list.iter().skip(if list.is_long() { shared } else { 0 });
            side.insert("candidates".into(), rest.take(QUOTED).collect());
        }
        if sides[0]["candidates"] == sides[1]["candidates"] {
            return Some("it has other candidates".into());
        }
    }
    let [old, new] = &sides;
    let key = old.keys().chain(new.keys()).find(|&key| old.get(key) != new.get(key))?;
    let [old, new] = [old, new].map(|side| {
        side.get(key).unwrap_or_default().to_string().chars().take(QUOTED).collect::<String>()
    });
    Some(format!("it has {key} {old}, and this one {new}"))
}

impl Header<Map<String, Value>> {
    /// In the oldest version that can hold the search, unless it is to be made in steps.
    pub(super) fn new(question: &Question, in_steps: bool) -> Self {
        let settings = &question.settings;
        let mut identity = identity(question);
        let is_plain =
            question.range().is_none_or(|range| settings.to.is_some() && !range.has_unit);
        let is_version_1 = identity.len() == VERSION_1_KEYS
            && settings.max_failures.is_some()
            && is_plain
            && !in_steps;
        if !is_version_1 {
            let version = if settings.needs_version_3() { 3 } else { 2 };
            let search = Some(settings.to_json_with_list());
            return Self { format: FORMAT.into(), version, search };
        }
        if !settings.list.is_empty() {
            identity.insert("candidates".into(), json!(settings.list));
        }
        Self { format: FORMAT.into(), version: 1, search: Some(identity) }
    }
}

impl Header<&RawValue> {
    pub(super) fn settings(&self) -> Option<Settings> {
        let search = self.search?.get();
        if self.version == 1 {
            from_version_1(serde_json::from_str(search).ok()?)
        } else {
            serde_json::from_str(search).ok()
        }
    }
}

fn from_version_1(mut fields: Map<String, Value>) -> Option<Settings> {
    #[derive(Deserialize)]
    struct Known {
        value: String,
        outcome: Verdict,
    }

    let known: Vec<Known> = serde_json::from_value(fields.remove("known")?).ok()?;
    match fields.remove("candidates")? {
        list @ Value::Array(_) => drop(fields.insert("values".into(), list)),
        range => {
            let number = |key: &str| decimal(range[key].as_str()?).ok();
            let first = number("first")?;
            let step = number("step")?;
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
    let mut settings: Settings = serde_json::from_value(fields.into()).ok()?;
    settings.known_pass = with(Verdict::Pass);
    settings.known_fail = with(Verdict::Fail);
    settings.known_skip = with(Verdict::Skip);
    Some(settings)
}
