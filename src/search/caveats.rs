//! The notes that any search may get, and the statuses that notes rule out.

use std::collections::BTreeSet;

use super::Search;
use super::answer::{Answer, Status};
use super::evidence::Evidence;
use super::note::{Note, Reason};
use crate::solver::threshold::NoiseKind;
use crate::words::quoted;
use crate::words::{counted, listed};

pub(super) fn nothing_to_test() -> Note {
    Note::new(Reason::EndUndecided, "No value that can be tested would tell more.")
}

/// Says that so many values between the two sides were not tried, if there are any.
pub(super) fn not_all_tried(untried: u64, skipped: u64) -> Option<Note> {
    if untried == 0 {
        return None;
    }
    let message = format!(
        "After {} here, it took the other {} in doubt to be untestable too, and did not try them.",
        counted(skipped, "skip"),
        counted(untried, "value")
    );
    Some(Note::new(Reason::NotAllTried, message))
}

/// Finishes an answer whose status is set: what its notes rule out, and the notes that any search may get.
pub(super) fn conclude(search: &Search, evidence: &Evidence<'_>, answer: &mut Answer) {
    let has = |reason| answer.notes.iter().any(|note| note.reason == reason);
    let has_answer = matches!(answer.status, Status::Found | Status::AllPassed | Status::AllFailed);
    let is_unsound = has_answer && (has(Reason::WrongNoise) || has(Reason::TwoStretches));
    if is_unsound || (has(Reason::LooksRandom) && answer.status == Status::Searching) {
        answer.status = Status::Inconclusive;
    }
    if is_unsound {
        answer.confidence = None;
        answer.regressed = None;
    }

    if answer.status != Status::Searching {
        answer.next.clear();
        answer.unaffordable.clear();
        answer.obsolete = evidence.running_values(|_| true);
        if search.gate.is_some() && answer.regressed.is_none() {
            let message =
                "The probes do not show whether the threshold is worse than the baseline.";
            answer.notes.push(Note::new(Reason::BaselineUndecided, message));
        }
    }
    answer.notes.extend(left_out(search, evidence));
    if search.values.has_too_wide_a_step() {
        let message = "The step is wider than the range, so only its first value is searched. Give a finer step.";
        answer.notes.push(Note::new(Reason::StepTooCoarse, message));
    }
    if matches!(answer.status, Status::Searching | Status::OutOfFailures) {
        answer.notes.extend(few_failures(search));
    }
    if search.question.planned_noise().is_none() {
        let message =
            "This assumed repeatable outcomes. If the test is noisy, search with auto noise.";
        answer.notes.push(Note::new(Reason::AssumedRepeatable, message));
    }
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

/// Warns of a cap under which most noisy searches run out of failures.
///
/// Each failure that may be a false one must be repeated before it is believed, and a surer answer needs
/// more repeats. With these counts about four searches in five conclude in `benches/noisy.rs`, on its
/// tests whose good values sometimes fail.
fn few_failures(search: &Search) -> Option<Note> {
    let question = &search.question;
    let cap = question.max_failures?.get();
    let noise = question.noise.filter(|it| it.false_break_rate != Some(0.0))?;
    if question.shift.is_some() || question.limit.is_some() {
        return None;
    }
    let at_95_percent = match noise.kind {
        NoiseKind::Flaky if noise.has_a_rate() => 12.0,
        NoiseKind::Gradual => 15.0,
        NoiseKind::Flaky => 20.0,
        NoiseKind::Auto => 24.0,
    };
    let needed = (at_95_percent + ((1.0 - 0.95) / (1.0 - noise.confidence)).ln()).round() as u32;
    if cap >= needed {
        return None;
    }
    let message = format!(
        "If good values sometimes fail, a search at this confidence will probably need about {needed} failures, and this one may have {cap}."
    );
    Some(Note::new(Reason::FewFailures, message))
}
