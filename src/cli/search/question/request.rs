//! Flags as the fields of a request.

use std::collections::BTreeSet;

use super::commits::Commits;
use super::names::sendable;
use crate::cli::search::ending::Verdict;
use crate::cli::search::metric::double;
use crate::cli::search::settings::{Direction, List, Noise, Settings};
use crate::v1::limit::Bound;
use crate::v1::search_request::Candidates;
use crate::v1::{self, ProbeOutcome, SearchRequest};

/// It has no probes, and no candidates if they are a long list. `list` is as it is to be sent.
pub(super) fn build(settings: &Settings, list: &List, commits: Option<&Commits>) -> SearchRequest {
    SearchRequest {
        candidates: candidates(settings, list, commits),
        lowest: settings.lowest,
        precision: text(&settings.precision),
        margin: text(&settings.margin),
        guess: on_wire(&text(&settings.guess), commits),
        max_failures: settings.max_failures,
        max_probes: settings.max_probes.map(|most| most.try_into().unwrap_or(i32::MAX)),
        costs: Some(v1::Costs {
            survived: settings.pass_cost.unwrap_or(1),
            broken: settings.failure_cost.unwrap_or(1),
        }),
        parallel: settings.jobs.unwrap_or(1),
        max_skips: settings.max_skips,
        climb: settings.climb,
        noise: noise(settings),
        limit: limit(settings),
        shift: shift(settings),
        baseline: baseline(settings),
        setup_cost: settings.setup_cost,
        ..SearchRequest::default()
    }
}

pub(super) fn on_wire(value: &str, commits: Option<&Commits>) -> String {
    sendable(commits.map_or(value, |commits| commits.on_wire(value)))
}

fn text(setting: &Option<impl ToString>) -> String {
    setting.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn candidates(settings: &Settings, list: &List, commits: Option<&Commits>) -> Option<Candidates> {
    if let Some(commits) = commits {
        return Some(Candidates::Graph(commits.graph()));
    }
    if settings.from.is_some() {
        return Some(Candidates::Range(v1::ValueRange {
            from: text(&settings.from),
            to: text(&settings.to),
            step: text(&settings.step),
        }));
    }
    if list.is_long() {
        return None;
    }
    Some(Candidates::List(whole_list(list)))
}

pub(super) fn whole_list(list: &List) -> v1::ValueList {
    v1::ValueList { values: list.iter().map(String::from).collect(), ..v1::ValueList::default() }
}

pub(super) fn part_of_list(list: &List, positions: &BTreeSet<usize>) -> v1::ValueList {
    v1::ValueList {
        values: positions.iter().map(|&position| list[position].into()).collect(),
        length: Some(list.len() as i64),
        positions: positions.iter().map(|&position| position as i64).collect(),
    }
}

fn noise(settings: &Settings) -> Option<v1::Noise> {
    let kind = match settings.noise {
        Some(Noise::Flaky) => v1::NoiseKind::Flaky,
        Some(Noise::Gradual) => v1::NoiseKind::Gradual,
        Some(Noise::Auto) => v1::NoiseKind::Auto,
        // A shift takes its confidence from here, whatever the kind.
        None if settings.confidence.is_some() => v1::NoiseKind::Auto,
        None => return None,
    };
    Some(v1::Noise {
        kind: kind.into(),
        false_break_rate: settings.false_fail_rate,
        false_survival_rate: settings.false_pass_rate,
        confidence: settings.confidence,
    })
}

fn limit(settings: &Settings) -> Option<v1::Limit> {
    let number = double(settings.limit()?.number);
    let bound =
        if settings.at_most.is_some() { Bound::AtMost(number) } else { Bound::AtLeast(number) };
    Some(v1::Limit { bound: Some(bound), predict: settings.predict })
}

fn shift(settings: &Settings) -> Option<v1::Shift> {
    let direction = match settings.shift? {
        Direction::Up => v1::ShiftDirection::Up,
        Direction::Down => v1::ShiftDirection::Down,
        Direction::Either => v1::ShiftDirection::Unspecified,
    };
    Some(v1::Shift { direction: direction.into(), least_change: settings.least_change })
}

fn baseline(settings: &Settings) -> Option<v1::Baseline> {
    let tolerance = text(&settings.max_regression);
    Some(v1::Baseline { value: sendable(settings.baseline.as_ref()?), tolerance })
}

pub(super) fn outcome(verdict: Verdict) -> ProbeOutcome {
    match verdict {
        Verdict::Pass => ProbeOutcome::Pass,
        Verdict::Fail => ProbeOutcome::Fail,
        Verdict::Skip => ProbeOutcome::Skip,
        Verdict::Lost => ProbeOutcome::Lost,
        Verdict::Measured => ProbeOutcome::Measured,
    }
}
