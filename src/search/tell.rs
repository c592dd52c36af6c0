//! A finding as an answer: in the user's values, within the budget, and with the notes that any search may get.

use std::collections::BTreeSet;

use super::answer::{Answer, BeliefRun, Change, LevelShift, Span, Status, Suspect};
use super::budget::Budget;
use super::evidence::Evidence;
use super::finding::{Doubt, Finding, MOST_SUSPECTS, Run, Step};
use super::note::{Note, Reason};
use super::values::Names;
use super::{Search, plot};
use crate::solver::eggs::Outcome;
use crate::words::{counted, listed, quoted};

/// An answer lists at most so many skipped values.
const MOST_SKIPPED: usize = 1_000;
/// On a line, it names no suspect that is less likely than this.
const LEAST_CHANCE: f64 = 1e-4;

pub(super) fn answer(
    search: &Search,
    evidence: &Evidence<'_>,
    budget: &Budget,
    mut finding: Finding,
) -> Answer {
    let Search { question, values, .. } = search;
    keep_to_budget(search, evidence, budget, &mut finding);
    let names = Names::new(values);
    let name = |floor: Option<u64>| names.get(floor?);
    let span = |doubt: Doubt| Span {
        first: names.of(doubt.first),
        last: name(doubt.last),
        count: doubt.last.map(|_| doubt.count),
    };
    let first = values.history().map_or(1, |history| history.suspects().start as u64);
    let all = Doubt {
        first,
        last: Some(values.top()).filter(|_| !values.is_open()),
        count: values.top() + 1 - first,
    };
    let is_searching = finding.status == Status::Searching;
    let is_graph = values.history().is_some();
    // While a checked search goes on, or if it gave up, its two sides are only the belief's.
    let is_shown = !question.can_err()
        || finding.confidence.is_some()
        || finding.notes.iter().any(|note| note.reason == Reason::NotChecked);
    let change = |step: &Step| Change { before: step.levels[0], after: step.levels[1] };
    let shift = |step: &Step| LevelShift {
        last_before: names.of(step.last_before),
        first_after: names.of(step.first_after),
        change: change(step),
    };
    let with_margin = |margin| values.with_margin(finding.last_pass?, margin).ok().flatten();

    let mut answer = Answer {
        status: finding.status,
        next: finding.next.iter().map(|&floor| names.of(floor.min(values.top()))).collect(),
        obsolete: evidence.running_values(|floor| {
            !is_searching || floor.is_some_and(|it| finding.obsolete.contains(&it))
        }),
        unaffordable: evidence.running_values(|floor| {
            is_searching && floor.is_some_and(|it| finding.unaffordable.contains(&it))
        }),
        last_pass: name(finding.last_pass),
        first_fail: name(finding.first_fail),
        suspects: suspects(search, &finding)
            .map(|(floor, probability)| Suspect { value: names.of(floor), probability })
            .collect(),
        confidence: finding.confidence,
        likeliest: name(finding.likeliest),
        likeliest_fail: name(finding.likeliest.map(|floor| floor + u64::from(!is_graph))),
        safe: name(safe(search, evidence, &finding).filter(|_| is_shown)),
        recommended: search.margin.as_ref().filter(|_| is_shown).and_then(with_margin),
        failures: evidence.failures,
        failures_left: budget.failures_left,
        probes_left: budget.probes_left,
        regressed: search
            .gate
            .as_ref()
            .filter(|_| is_shown)
            .and_then(|gate| gate.has_regressed(finding.last_pass, finding.first_fail)),
        change: finding.largest_step().map(change),
        shifts: finding.steps.iter().map(shift).collect(),
        candidates: span(all),
        doubt: finding.doubt.map(span),
        noise_seen: finding.noise_seen,
        worst_case: finding.worst_case,
        past_limit: evidence.past_limit.clone(),
        skipped: skipped(search, evidence).map(|floor| names.of(floor)).collect(),
        ..Answer::default()
    };
    if question.include_belief && !is_graph {
        let run = |run: &Run| BeliefRun {
            first: names.get(run.low),
            last: names.get(run.high),
            probability: run.chance,
        };
        answer.belief = finding.belief.iter().map(run).collect();
    }
    answer.notes = [finding.notes.clone(), notes(search, evidence, &finding, &answer)].concat();
    if question.include_svg {
        answer.svg = Some(plot::draw(search, evidence, &names, &finding, &answer));
    }
    answer.unnamed = names.into_unnamed();
    answer
}

/// Ends a search that has no answer, and may begin no more probes.
fn keep_to_budget(
    search: &Search,
    evidence: &Evidence<'_>,
    budget: &Budget,
    finding: &mut Finding,
) {
    finding.next.truncate(budget.places as usize);
    let is_open =
        matches!(finding.status, Status::Searching | Status::Predicted | Status::OutOfFailures);
    if is_open && search.question.predicts() && evidence.failures > 0 {
        let message =
            "A probe failed, which a prediction is meant to avoid, so the search ended at once.";
        finding.notes.push(Note::new(Reason::Prediction, message));
        finding.status = Status::OutOfFailures;
    } else if finding.status == Status::Searching && budget.failures_left == Some(0) {
        finding.status = Status::OutOfFailures;
    } else if finding.status == Status::Searching
        && finding.next.is_empty()
        && evidence.running.is_empty()
    {
        let nothing =
            || Note::new(Reason::EndUndecided, "No value that can be tested would tell more.");
        finding.notes.push(budget.halt.clone().unwrap_or_else(nothing));
        finding.status = Status::Inconclusive;
    }
    if finding.status != Status::Searching {
        finding.next.clear();
    }
}

/// The likeliest culprits, or first values of a new level, with their chances.
fn suspects(search: &Search, finding: &Finding) -> impl Iterator<Item = (u64, f64)> {
    let is_graph = search.values.history().is_some();
    let each = |run: &Run| run.chance / (run.high - run.low + 1) as f64;
    let mut runs = finding.belief.clone();
    runs.retain(|run| is_graph || (search.question.shift.is_some() && each(run) >= LEAST_CHANCE));
    runs.sort_by(|a, b| each(b).total_cmp(&each(a)));
    let floors = move |run: Run| {
        (run.low..=run.high).map(move |floor| (floor + u64::from(!is_graph), each(&run)))
    };
    runs.into_iter().flat_map(floors).take(MOST_SUSPECTS)
}

/// The furthest floor that is shown to pass as often as the confidence says: by given rates, or by so many
/// passes in a row, there or further on, that a floor which failed more often would not have given them.
fn safe(search: &Search, evidence: &Evidence<'_>, finding: &Finding) -> Option<u64> {
    let Search { question, values, .. } = search;
    let last_pass =
        finding.last_pass.filter(|_| question.shift.is_none() && values.history().is_none())?;
    let noise = question.noise();
    let risk = 1.0 - noise.confidence;
    if !question.can_err()
        || (finding.confidence.is_some() && noise.false_break_rate.is_some_and(|rate| rate <= risk))
    {
        return Some(last_pass);
    }
    let lowest_failure = evidence.floors(Outcome::Broken).min().unwrap_or(u64::MAX);
    let mut passes: Vec<u64> =
        evidence.floors(Outcome::Survived).filter(|&floor| floor < lowest_failure).collect();
    passes.sort_unstable_by(|a, b| b.cmp(a));
    passes.get(risk.log(noise.confidence) as usize).map(|&floor| floor.min(last_pass))
}

fn skipped(search: &Search, evidence: &Evidence<'_>) -> impl Iterator<Item = u64> {
    let mut skipped = Vec::from_iter(BTreeSet::from_iter(evidence.floors(Outcome::Skipped)));
    if search.values.is_reversed() {
        skipped.reverse();
    }
    skipped.into_iter().take(MOST_SKIPPED)
}

fn notes(
    search: &Search,
    evidence: &Evidence<'_>,
    finding: &Finding,
    answer: &Answer,
) -> Vec<Note> {
    let Search { question, values, .. } = search;
    let status = answer.status;
    let has_ended = status != Status::Searching;
    let neighbours = finding
        .last_pass
        .zip(finding.first_fail)
        .filter(|_| status == Status::Found && finding.doubt.is_none());
    let failed_below = |pass: u64| evidence.floors(Outcome::Broken).any(|floor| floor <= pass);
    let notes = [
        (
            status == Status::Predicted,
            Reason::Prediction,
            "This is where the fitted curve meets the limit. It was not tested, and a curve that bends further on would move it.",
        ),
        (
            neighbours.is_some_and(|(pass, fail)| values.is_coarse(pass, fail)),
            Reason::StepTooCoarse,
            "The two sides are neighbours, and further apart than the precision. For a closer answer, give a finer step.",
        ),
        (
            has_ended
                && status != Status::Predicted
                && finding.doubt.is_some_and(|doubt| doubt.last.is_none()),
            Reason::NoTopFound,
            "No top was found, so the threshold may be any higher than the last pass.",
        ),
        (
            has_ended
                && answer.recommended.is_some()
                && answer.safe.is_none()
                && finding.last_pass.is_some_and(failed_below),
            Reason::NoSafeValue,
            "Some values before the threshold failed too, so the recommended value may fail now and then.",
        ),
        (
            has_ended && search.gate.is_some() && answer.regressed.is_none(),
            Reason::BaselineUndecided,
            "The probes do not show whether the threshold is worse than the baseline.",
        ),
        (
            values.has_too_wide_a_step(),
            Reason::StepTooCoarse,
            "The step is wider than the range, so only its first value is searched. Give a finer step.",
        ),
        (
            !question.can_err(),
            Reason::AssumedRepeatable,
            "This assumed repeatable outcomes, so one wrong outcome would mislead it.",
        ),
    ];
    let notes = notes
        .into_iter()
        .filter(|(holds, ..)| *holds)
        .map(|(_, reason, message)| Note::new(reason, message));
    left_out(search, evidence).into_iter().chain(notes).collect()
}

/// Names the outcomes from other settings that the answer does not rest on.
fn left_out(search: &Search, evidence: &Evidence<'_>) -> Option<Note> {
    let mut seen = BTreeSet::new();
    let distinct = evidence.left_out.iter().map(|value| value.trim()).filter(|it| seen.insert(*it));
    let values: Vec<String> = distinct.map(quoted).collect();
    let which = match search.values.history() {
        _ if values.is_empty() => return None,
        // Whole hashes would only fill the screen.
        Some(_) => counted(values.len(), "commit"),
        None => listed(&values),
    };
    let message = format!(
        "This ignores anything recorded for {which} under other settings, since these cannot use it."
    );
    Some(Note::new(Reason::LeftOut, message))
}
