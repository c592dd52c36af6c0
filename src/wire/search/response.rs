//! A search's answer as a `SearchResponse`. No count or position is past 2^63-1, so each fits.

use crate::search::{
    Answer, BeliefRun, LevelShift, NoiseKind, Note, Span, Status, Suspect, WorstCase,
};
use crate::v1;

pub(super) fn response(answer: Answer) -> v1::SearchResponse {
    let suspect =
        |Suspect { value, probability }| v1::Suspect { value, probability: Some(probability) };
    let run = |BeliefRun { first, last, probability }| v1::ValueBelief {
        first,
        last,
        probability: Some(probability),
    };
    let note = |Note { reason, message }| v1::SearchNote { reason: reason.name().into(), message };
    let noise_seen = match answer.noise_seen {
        Some(NoiseKind::Gradual) => v1::NoiseKind::Gradual,
        Some(_) => v1::NoiseKind::Flaky,
        None => v1::NoiseKind::Unspecified,
    };
    let shift = |LevelShift { last_before, first_after, change }| v1::LevelShift {
        last_before,
        first_after,
        before: change.before,
        after: change.after,
    };
    v1::SearchResponse {
        status: status(answer.status).into(),
        next: answer.next,
        obsolete: answer.obsolete,
        unaffordable: answer.unaffordable,
        last_pass: answer.last_pass,
        first_fail: answer.first_fail,
        suspects: answer.suspects.into_iter().map(suspect).collect(),
        confidence: answer.confidence,
        likeliest: answer.likeliest,
        likeliest_fail: answer.likeliest_fail,
        safe: answer.safe,
        recommended: answer.recommended,
        failures: Some(answer.failures.cast_signed()),
        failures_left: answer.failures_left.map(u32::cast_signed),
        regressed: answer.regressed,
        change: answer.change.map(|it| v1::Change { before: it.before, after: it.after }),
        candidates: Some(span(answer.candidates)),
        doubt: answer.doubt.map(span),
        worst_case: answer.worst_case.map(worst_case),
        past_limit: answer.past_limit.into_iter().map(|index| index as i32).collect(),
        skipped: answer.skipped,
        noise_seen: noise_seen.into(),
        belief: answer.belief.into_iter().map(run).collect(),
        svg: answer.svg.unwrap_or_default(),
        notes: answer.notes.into_iter().map(note).collect(),
        shifts: answer.shifts.into_iter().map(shift).collect(),
        probes_left: answer.probes_left.map(u32::cast_signed),
        measurement_unit: String::new(),
        unnamed: answer.unnamed.into_iter().map(u64::cast_signed).collect(),
    }
}

fn status(status: Status) -> v1::SearchStatus {
    match status {
        Status::Searching => v1::SearchStatus::Searching,
        Status::Found => v1::SearchStatus::Found,
        Status::AllPassed => v1::SearchStatus::AllPassed,
        Status::AllFailed => v1::SearchStatus::AllFailed,
        Status::SkippedAtThreshold => v1::SearchStatus::SkippedAtThreshold,
        Status::OutOfFailures => v1::SearchStatus::OutOfFailures,
        Status::Inconclusive => v1::SearchStatus::Inconclusive,
        Status::Predicted => v1::SearchStatus::Predicted,
        Status::NoShift => v1::SearchStatus::NoShift,
    }
}

fn span(Span { first, last, count }: Span) -> v1::ValueSpan {
    v1::ValueSpan { first, last, count: count.map(u64::cast_signed) }
}

fn worst_case(worst: WorstCase) -> v1::WorstCase {
    v1::WorstCase {
        probes: worst.probes.map(u64::cast_signed),
        failures: worst.failures.map(u64::cast_signed),
        cost: worst.cost.and_then(|cost| cost.try_into().ok()),
        rounds: worst.rounds.map(u64::cast_signed),
    }
}
