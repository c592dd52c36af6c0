//! A search, as the picture takes it.

use super::Search;
use super::answer::{Answer, Status};
use super::evidence::Evidence;
use super::values::Names;
use crate::render::{NumbersPlot, SearchPlot};
use crate::solver::threshold::Run;
use crate::words::{percent, span};

/// Only the latest so many probes are drawn. More could not be told apart, and would swell the response.
const MOST_PROBES: usize = 1_000;

/// `range` is the answer, in floors.
pub(super) fn draw(
    search: &Search,
    evidence: &Evidence<'_>,
    names: &Names<'_>,
    answer: &Answer,
    belief: &[Run],
    range: (u64, u64),
) -> String {
    let Search { question, values, .. } = search;
    let entries = evidence.history.iter().zip(&evidence.sources);
    let own = entries.filter(|&(_, &index)| !evidence.probes[index].given);
    let probes: Vec<_> = own.map(|(entry, _)| *entry).collect();
    let readings = &evidence.readings;
    let numbers = NumbersPlot {
        readings: &readings[readings.len().saturating_sub(MOST_PROBES)..],
        limit: question.limit.map(|limit| limit.value),
        levels: answer.change.map(|change| [change.before, change.after]),
        unit: &question.measurement_unit,
    };
    let is_graph = values.history().is_some();
    let has_no_belief = matches!(answer.status, Status::Predicted | Status::NoShift);
    SearchPlot {
        title: &title(search, answer),
        probes: &probes[probes.len().saturating_sub(MOST_PROBES)..],
        first_probe: probes.len().saturating_sub(MOST_PROBES) + 1,
        numbers: Some(numbers).filter(|_| !readings.is_empty()),
        belief: if has_no_belief { &[] } else { belief },
        belief_heading: match question.shift {
            _ if answer.status == Status::Predicted => "The prediction, close up",
            _ if answer.status == Status::NoShift => "No value is where the number changes",
            _ if is_graph => "The chance that each commit is the culprit, close up",
            Some(_) => "The chance that each value is the last before the change, close up",
            None => "The chance that each value is the last to pass, close up",
        },
        range,
        top: values.top(),
        label: &|floor| names.of(floor),
        mirrored: values.is_reversed(),
    }
    .draw()
}

/// The answer and its status. One that may be wrong has its range and its confidence.
fn title(search: &Search, answer: &Answer) -> String {
    let status = answer.status;
    let heading = match status {
        Status::Predicted => "Predicted",
        Status::NoShift => "Result",
        _ if search.values.history().is_some() => "Culprit",
        _ if search.question.shift.is_some() => "Changed at",
        _ if search.question.lowest => "Lowest pass",
        _ => "Highest pass",
    };
    match (finding(search, answer), answer.confidence) {
        (None, _) => format!("{heading}: unknown ({status})"),
        (Some(value), None) => format!("{heading}: {value} ({status})"),
        (Some(value), Some(confidence)) => {
            format!("{heading}: {value} ({status}, {} confidence)", percent(confidence))
        }
    }
}

/// The value or the range that the probes point to, if they do yet.
fn finding(search: &Search, answer: &Answer) -> Option<String> {
    let question = &search.question;
    let last_pass = answer.last_pass.as_deref();
    let first_fail = answer.first_fail.as_deref();
    let or_none = |value: Option<&str>| Some(value.unwrap_or("none").into());
    let is_graph = search.values.history().is_some();
    match (answer.status, &answer.doubt) {
        (Status::NoShift, _) => Some("no shift of the size and direction asked".into()),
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
        (_, Some(doubt)) if question.noise.is_some() || last_pass.is_none() => {
            Some(span(question.lowest, last_pass, doubt.last.as_deref()))
        }
        _ => or_none(last_pass),
    }
}
