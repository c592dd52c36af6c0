//! Flags as the fields of a request.

use crate::cli::search::ending::Verdict;
use crate::cli::search::metric::double;
use crate::cli::search::settings::{Direction, Noise, Settings};
use crate::v1::limit::Bound;
use crate::v1::{self, NoiseKind, ProbeOutcome, SearchRequest};

/// It has no candidates and no probes. `name` gives a value's name in a request.
pub(super) fn build(settings: &Settings, name: impl Fn(&str) -> String) -> SearchRequest {
    let tolerance = text(&settings.max_regression);
    SearchRequest {
        lowest: settings.lowest,
        precision: text(&settings.precision),
        margin: text(&settings.margin),
        guess: name(&text(&settings.guess)),
        max_failures: settings.max_failures,
        max_probes: settings.max_probes.map(|most| most.try_into().unwrap_or(i32::MAX)),
        costs: Some(v1::Costs {
            survived: settings.pass_cost.unwrap_or(1),
            broken: settings.failure_cost.unwrap_or(1),
        }),
        parallel: settings.jobs.unwrap_or(1),
        max_skips: settings.max_skips,
        climb: settings.climb,
        noise: Some(noise(settings)).filter(|noise| *noise != v1::Noise::default()),
        limit: limit(settings),
        shift: shift(settings),
        baseline: settings.baseline.as_ref().map(|it| v1::Baseline { value: name(it), tolerance }),
        setup_cost: settings.setup_cost,
        ..SearchRequest::default()
    }
}

fn text(setting: &Option<impl ToString>) -> String {
    setting.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub(super) fn range(settings: &Settings) -> Option<v1::ValueRange> {
    let from = settings.from.as_ref()?.to_string();
    Some(v1::ValueRange { from, to: text(&settings.to), step: text(&settings.step) })
}

fn noise(settings: &Settings) -> v1::Noise {
    let kind = match settings.noise {
        None => NoiseKind::Unspecified,
        Some(Noise::Auto) => NoiseKind::Auto,
        Some(Noise::None) => NoiseKind::None,
        Some(Noise::Flaky) => NoiseKind::Flaky,
        Some(Noise::Gradual) => NoiseKind::Gradual,
    };
    v1::Noise {
        kind: kind.into(),
        false_break_rate: settings.false_fail_rate,
        false_survival_rate: settings.false_pass_rate,
        confidence: settings.confidence,
    }
}

fn limit(settings: &Settings) -> Option<v1::Limit> {
    let bound = if settings.at_most.is_some() { Bound::AtMost } else { Bound::AtLeast };
    let bound = Some(bound(double(settings.limit()?.number)));
    Some(v1::Limit { bound, predict: settings.predict })
}

fn shift(settings: &Settings) -> Option<v1::Shift> {
    let direction = match settings.shift? {
        Direction::Up => v1::ShiftDirection::Up,
        Direction::Down => v1::ShiftDirection::Down,
        Direction::Either => v1::ShiftDirection::Unspecified,
    };
    Some(v1::Shift { direction: direction.into(), least_change: settings.least_change })
}

pub(super) fn probe(value: String, verdict: Verdict) -> v1::Probe {
    let outcome = match verdict {
        Verdict::Pass => ProbeOutcome::Pass,
        Verdict::Fail => ProbeOutcome::Fail,
        Verdict::Skip => ProbeOutcome::Skip,
        Verdict::Lost => ProbeOutcome::Lost,
        Verdict::Measured => ProbeOutcome::Measured,
    };
    v1::Probe { value, outcome: outcome.into(), ..v1::Probe::default() }
}
