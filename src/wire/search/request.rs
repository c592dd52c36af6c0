//! A `SearchRequest` as a question and its probes. What the values mean is checked by the search itself.

use std::num::NonZeroU32;

use crate::search::{
    Baseline, Candidates, Commit, Direction, Limit, Noise, NoiseKind, Outcome, Probe, Question,
    Shift,
};
use crate::v1::{self, limit::Bound, search_request};
use crate::wire::{Reason, Refusal, check, drops, limits};

pub(super) fn question(request: v1::SearchRequest) -> Result<Question, Refusal> {
    let parallel = check::positive_or("parallel", request.parallel.into(), 1)?;
    check::at_most("parallel", parallel, limits::SEARCH_PARALLEL.into(), "")?;
    Ok(Question {
        candidates: candidates(request.candidates)?,
        lowest: request.lowest,
        precision: unless_empty(request.precision),
        margin: unless_empty(request.margin),
        guess: unless_empty(request.guess),
        max_failures: cap("max_failures", request.max_failures)?,
        max_probes: cap("max_probes", request.max_probes)?,
        max_skips: cap("max_skips", request.max_skips)?,
        costs: drops::costs(request.costs)?,
        parallel: parallel as u32,
        climb: request.climb,
        noise: request.noise.map(noise).transpose()?,
        limit: request.limit.map(limit).transpose()?,
        shift: request.shift.map(shift).transpose()?,
        baseline: request.baseline.map(baseline),
        setup_cost: request.setup_cost,
        measurement_unit: request.measurement_unit,
        include_belief: request.include_belief,
        include_svg: request.include_svg,
    })
}

fn unless_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn cap(path: &str, value: Option<i32>) -> Result<Option<NonZeroU32>, Refusal> {
    match value {
        Some(value) if value < 1 => Err(check::invalid(path, value, "must be at least 1")),
        _ => Ok(value.map(i32::cast_unsigned).and_then(NonZeroU32::new)),
    }
}

fn candidates(candidates: Option<search_request::Candidates>) -> Result<Candidates, Refusal> {
    match candidates {
        None => {
            let message = "the candidates are missing; set one of range, list and graph";
            Err(Refusal::new(Reason::MissingField, message)
                .also("range")
                .also("list")
                .also("graph"))
        }
        Some(search_request::Candidates::Range(v1::ValueRange { from, to, step })) => {
            Ok(Candidates::range(from, to, step))
        }
        Some(search_request::Candidates::List(values)) => list(values),
        Some(search_request::Candidates::Graph(v1::CommitGraph { commits, good, trust_ends })) => {
            // A negative parent becomes one past every entry, which the search refuses.
            let commit = |v1::Commit { id, parents, outside_parents }| Commit {
                id,
                parents: parents.into_iter().map(i32::cast_unsigned).collect(),
                outside_parents,
            };
            Ok(Candidates::graph(commits.into_iter().map(commit).collect(), good, trust_ends))
        }
    }
}

fn list(v1::ValueList { values, length, positions }: v1::ValueList) -> Result<Candidates, Refusal> {
    if length.is_none() && positions.is_empty() {
        return Ok(Candidates::List(values));
    }
    let length = check::count("list.length", length)?;
    if positions.len() != values.len() {
        let fault =
            format_args!("has {} entries, but list.values has {}", positions.len(), values.len());
        return Err(
            Refusal::field(Reason::ConflictingFields, "list.positions", fault).also("list.values")
        );
    }
    if let Some(position) = positions.iter().find(|&&position| position < 0) {
        let fault = format_args!("has {position}, but each must be at least 0");
        return Err(Refusal::field(Reason::InvalidValue, "list.positions", fault));
    }
    let positions = positions.into_iter().map(i64::cast_unsigned);
    Ok(Candidates::part_of_list(length, positions.zip(values).collect()))
}

fn noise(noise: v1::Noise) -> Result<Noise, Refusal> {
    const ALLOWED: &str = "NOISE_KIND_ and one of AUTO, NONE, FLAKY and GRADUAL, or unset";
    let kind = match check::known("noise.kind", noise.kind, ALLOWED)? {
        v1::NoiseKind::Unspecified | v1::NoiseKind::Auto => NoiseKind::Auto,
        v1::NoiseKind::None => NoiseKind::None,
        v1::NoiseKind::Flaky => NoiseKind::Flaky,
        v1::NoiseKind::Gradual => NoiseKind::Gradual,
    };
    let v1::Noise { false_break_rate, false_survival_rate, confidence, .. } = noise;
    let confidence = confidence.unwrap_or(Noise::default().confidence);
    Ok(Noise { kind, false_break_rate, false_survival_rate, confidence })
}

fn limit(v1::Limit { bound, predict }: v1::Limit) -> Result<Limit, Refusal> {
    let limit = match bound {
        Some(Bound::AtMost(value)) => Limit::at_most(value),
        Some(Bound::AtLeast(value)) => Limit::at_least(value),
        _ => {
            return Err(Refusal::field(Reason::MissingField, "limit", "needs at_most or at_least"));
        }
    };
    Ok(Limit { predict, ..limit })
}

fn shift(shift: v1::Shift) -> Result<Shift, Refusal> {
    const ALLOWED: &str = "SHIFT_DIRECTION_UP or SHIFT_DIRECTION_DOWN, or unset";
    let direction = match check::known("shift.direction", shift.direction, ALLOWED)? {
        v1::ShiftDirection::Unspecified => None,
        v1::ShiftDirection::Up => Some(Direction::Up),
        v1::ShiftDirection::Down => Some(Direction::Down),
    };
    Ok(Shift {
        direction,
        least_change: shift.least_change.unwrap_or(Shift::default().least_change),
    })
}

fn baseline(v1::Baseline { value, tolerance }: v1::Baseline) -> Baseline {
    Baseline { value, tolerance: unless_empty(tolerance) }
}

pub(super) fn probes(probes: Vec<v1::Probe>) -> Result<Vec<Probe>, Refusal> {
    probes.into_iter().enumerate().map(probe).collect()
}

fn probe((index, probe): (usize, v1::Probe)) -> Result<Probe, Refusal> {
    const ALLOWED: &str = "PROBE_OUTCOME_ and one of PASS, FAIL, MEASURED, SKIP, RUNNING and LOST";
    let path = |field| format!("probes[{index}].{field}");
    let outcome = match v1::ProbeOutcome::try_from(probe.outcome) {
        Err(_) => {
            return Err(check::invalid(
                &path("outcome"),
                probe.outcome,
                format_args!("must be {ALLOWED}"),
            ));
        }
        Ok(v1::ProbeOutcome::Unspecified) => return Err(check::missing(&path("outcome"), ALLOWED)),
        Ok(v1::ProbeOutcome::Measured) => Outcome::Measured(probe.measurements),
        Ok(_) if !probe.measurements.is_empty() => {
            let fault = "is set, but only PROBE_OUTCOME_MEASURED has numbers";
            return Err(Refusal::field(Reason::ConflictingFields, &path("measurements"), fault));
        }
        Ok(v1::ProbeOutcome::Pass) => Outcome::Pass,
        Ok(v1::ProbeOutcome::Fail) => Outcome::Fail,
        Ok(v1::ProbeOutcome::Skip) => Outcome::Skip,
        Ok(v1::ProbeOutcome::Running) => Outcome::Running,
        Ok(v1::ProbeOutcome::Lost) => Outcome::Lost,
    };
    let v1::Probe { value, given, carried_over, migrated, .. } = probe;
    Ok(Probe { value, outcome, given, carried_over, migrated })
}
