//! A search, as the picture takes it.

use super::Search;
use super::answer::{Answer, Status};
use super::evidence::Evidence;
use super::finding::Finding;
use super::values::Names;
use crate::render::{NumbersPlot, SearchPlot};
use crate::words::{percent, span};

/// Only the latest so many probes are drawn. More could not be told apart, and would swell the response.
const MOST_PROBES: usize = 1_000;

pub(super) fn draw(
    search: &Search,
    evidence: &Evidence<'_>,
    names: &Names<'_>,
    finding: &Finding,
    answer: &Answer,
) -> String {
    let Search { question, values, .. } = search;
    let entries = evidence.history.iter().zip(&evidence.sources);
    let own = entries.filter(|&(_, &index)| !evidence.probes[index].given);
    let probes: Vec<_> = own.map(|(entry, _)| *entry).collect();
    let is_past = |number| question.limit.is_some_and(|limit| limit.excess(number) > 0.0);
    let latest = evidence.readings.iter().rev().take(MOST_PROBES);
    let numbers = NumbersPlot {
        readings: latest.map(|it| (it.floor, it.number, is_past(it.number))).collect(),
        limit: question.limit.map(|limit| limit.value),
        steps: finding.steps.iter().map(|step| (step.first_after, step.levels)).collect(),
        unit: &question.measurement_unit,
    };
    let is_graph = values.history().is_some();
    let has_belief = !matches!(answer.status, Status::Predicted | Status::NoShift);
    let mut belief: Vec<_> = finding
        .belief
        .iter()
        .filter(|_| has_belief)
        .map(|run| (run.low, run.high, run.chance))
        .collect();
    belief.sort_by_key(|run| run.0);
    let low = if is_graph {
        finding.first_fail.unwrap_or(values.top())
    } else {
        finding.last_pass.unwrap_or(0)
    };
    let range = match (finding.likeliest, finding.doubt) {
        (Some(predicted), _) if answer.status == Status::Predicted => (predicted, predicted),
        (_, Some(doubt)) => (
            if is_graph { doubt.first } else { doubt.first - 1 },
            doubt.last.unwrap_or(values.doubled(low)),
        ),
        (_, None) => (low, low),
    };
    SearchPlot {
        title: &title(search, answer, finding.steps.len()),
        probes: &probes[probes.len().saturating_sub(MOST_PROBES)..],
        first_probe: probes.len().saturating_sub(MOST_PROBES) + 1,
        numbers: Some(numbers).filter(|numbers| !numbers.readings.is_empty()),
        belief: &belief,
        belief_heading: match question.shift {
            _ if answer.status == Status::Predicted => "The prediction, close up",
            _ if answer.status == Status::NoShift => "No step was found",
            _ if is_graph => "The chance that each commit is the culprit",
            Some(_) => "The chance that the step follows each value",
            None => "The chance that each value is the last to pass",
        },
        range: Some(range).filter(|_| answer.status != Status::NoShift),
        top: values.top(),
        label: &|floor| names.of(floor),
        mirrored: values.is_reversed(),
    }
    .draw()
}

/// The answer and its status. One that may be wrong has its range and its confidence.
fn title(search: &Search, answer: &Answer, steps: usize) -> String {
    let status = answer.status;
    let heading = match status {
        Status::Predicted => "Predicted",
        Status::NoShift => "Result",
        _ if search.values.history().is_some() => "Culprit",
        _ if steps > 1 => "Largest shift",
        _ if search.question.shift.is_some() => "Shift at",
        _ if search.question.lowest => "Lowest pass",
        _ => "Highest pass",
    };
    match (value(search, answer), answer.confidence) {
        (None, _) => format!("{heading}: unknown ({status})"),
        (Some(value), None) => format!("{heading}: {value} ({status})"),
        (Some(value), Some(confidence)) => {
            format!("{heading}: {value} ({status}, {} confidence)", percent(confidence))
        }
    }
}

/// The value or the range that the probes point to, if they do yet.
fn value(search: &Search, answer: &Answer) -> Option<String> {
    let question = &search.question;
    let last_pass = answer.last_pass.as_deref();
    let first_fail = answer.first_fail.as_deref();
    let or_none = |value: Option<&str>| Some(value.unwrap_or("none").into());
    let is_graph = search.values.history().is_some();
    match (answer.status, &answer.doubt) {
        (Status::NoShift, _) => Some("the ends do not differ as asked".into()),
        (Status::Predicted, _) => answer.likeliest.clone(),
        (Status::AllPassed | Status::AllFailed, _) if is_graph => or_none(None),
        (Status::Found, _) if is_graph => or_none(first_fail),
        _ if is_graph => None,
        (_, doubt) if question.shift.is_some() => {
            let last = first_fail?;
            let first = doubt.as_ref().map_or(last, |doubt| &doubt.first);
            Some(span(question.lowest, Some(first), Some(last)))
        }
        (_, Some(doubt)) if last_pass.is_none() && doubt.last.is_none() => None,
        (_, Some(doubt)) if question.can_err() || last_pass.is_none() => {
            Some(span(question.lowest, last_pass, doubt.last.as_deref()))
        }
        _ => or_none(last_pass),
    }
}
