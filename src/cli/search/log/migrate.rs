//! What the older versions of the log mean today.

use rust_decimal::Decimal;
use serde_json::{Map, Value};

use super::history::{Event, History};
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::settings::{Noise, Settings};
use crate::formats::decimal::decimal;

/// The first version whose searches check their answers.
const CHECKED: u32 = 4;

/// `None` if they are not valid.
pub(super) fn settings(mut fields: Map<String, Value>, version: u32) -> Option<Settings> {
    if version == 1 {
        rename_version_1(&mut fields)?;
    }
    let list = fields.remove("values").map_or(Ok(Vec::new()), serde_json::from_value).ok()?;
    let mut settings: Settings = serde_json::from_value(fields.into()).ok()?;
    settings.list = list.into();
    if version < CHECKED && settings.shift.is_none() {
        settings.noise.get_or_insert(Noise::None);
    }
    Some(settings)
}

/// Marks the probes of a search that was not checked, so that a finished one stays finished.
pub(super) fn probes(history: &mut History, version: u32, is_unfinished: bool) {
    if version < CHECKED {
        history.probes.iter_mut().for_each(|probe| probe.migrated = !is_unfinished);
    }
}

/// Whether a search that ends on `event` cannot have finished. With several probes out at once, a
/// finished one may end by stopping those that are left.
pub(super) fn is_unfinished(event: &Event, history: &History, settings: &Settings) -> bool {
    let is_alone = settings.jobs() == 1 && history.pending.iter().any(|it| it.has_begun);
    match event {
        Event::Ask { .. } | Event::Begin { .. } => true,
        Event::Abandon { .. } | Event::End(Ending { outcome: Verdict::Lost, .. }) => is_alone,
        _ => false,
    }
}

/// Version 1 has `candidates` and `known` in place of their flags.
fn rename_version_1(fields: &mut Map<String, Value>) -> Option<()> {
    let known = fields.remove("known")?;
    for (outcome, key) in [("pass", "knownPass"), ("fail", "knownFail"), ("skip", "knownSkip")] {
        let results = known.as_array()?.iter().filter(|result| result["outcome"] == outcome);
        fields.insert(key.into(), results.map(|result| result["value"].clone()).collect());
    }
    let candidates = fields.remove("candidates")?;
    if candidates.is_array() {
        fields.insert("values".into(), candidates);
        return Some(());
    }
    let number = |key: &str| decimal(candidates[key].as_str()?).ok();
    let (first, step) = (number("first")?, number("step")?);
    let steps = Decimal::from(candidates["count"].as_u64()?.checked_sub(1)?);
    let last = step.checked_mul(steps)?.checked_add(first)?;
    for (key, number) in [("from", first), ("step", step), ("to", last)] {
        fields.insert(key.into(), number.to_string().into());
    }
    Some(())
}
