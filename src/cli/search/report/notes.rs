//! What to know before trusting a result: the RPC's notes, and those that only the one who ran the
//! probes can make.

use std::collections::BTreeMap;

use super::standing::Standing;
use crate::cli::search::client::Answer;
use crate::cli::search::ending::Verdict;
use crate::v1::SearchNote;
use crate::words::counted;

/// The most values that the note on failures names for each kind.
const NAMED: usize = 3;
/// The reasons of the notes that are worth knowing before the first probe.
const EARLY: [&str; 4] = ["PLAN", "FEW_FAILURES", "LEFT_OUT", "STEP_TOO_COARSE"];

pub(in crate::cli::search) fn warnings(answer: &Answer) -> impl Iterator<Item = &str> {
    let notes = answer.response.notes.iter();
    let early = notes.filter(|note| EARLY.contains(&note.reason.as_str()));
    early.map(|note| note.message.as_str())
}

pub(super) fn all(standing: &Standing<'_>) -> Vec<String> {
    let own = [one_sided, all_skipped, unlike_failures, lost, unreadable, replay]
        .map(|note| note(standing));
    let from_rpc = standing.response().notes.iter().map(|note| with_flags(standing, note));
    own.into_iter().flatten().chain(from_rpc).collect()
}

/// A note of the RPC, with what a user of the command line can do about it.
fn with_flags(standing: &Standing<'_>, note: &SearchNote) -> String {
    let message = &note.message;
    match note.reason.as_str() {
        "ASSUMED_REPEATABLE" => {
            "This assumed repeatable outcomes. If the test is noisy, use --noise auto.".into()
        }
        "WRONG_NOISE" => format!("{message} The flag is --noise auto."),
        "NOT_ALL_TRIED" => format!("{message} A larger --max-skips tries more."),
        "TOO_MANY_SKIPS" => format!("{message} {}", cause_of_skips(standing)),
        _ => message.clone(),
    }
}

fn cause_of_skips(standing: &Standing<'_>) -> String {
    let endings = standing.log.history.probes.iter().map(|probe| &probe.ending);
    match endings.rev().find(|ending| ending.outcome == Verdict::Skip) {
        Some(ending) if ending.ended_in_setup() => {
            format!("The last was {}, so --setup is probably broken.", ending.how())
        }
        Some(ending) if ending.exit == Some(125) => {
            "The probe exits 125, as docker, podman, env and timeout do when they cannot run their command at all.".into()
        }
        _ => "Check that the probe can run at all, or raise --max-skips.".into(),
    }
}

/// A few candidates can all be skipped before the RPC gives up on skips.
fn all_skipped(standing: &Standing<'_>) -> Option<String> {
    let probes = &standing.log.history.probes;
    let has_only_skips = probes.iter().all(|probe| probe.ending.outcome == Verdict::Skip);
    let has_run = probes.iter().any(|probe| probe.ending.exit.is_some());
    let is_told = standing.answer.is_searching() || standing.has_note("TOO_MANY_SKIPS");
    if is_told || !has_only_skips || !has_run {
        return None;
    }
    Some(format!("Every probe was skipped. {}", cause_of_skips(standing)))
}

/// If the search has ended and every outcome is the same, the probe may test nothing.
fn one_sided(standing: &Standing<'_>) -> Option<String> {
    let settings = standing.settings();
    let expects_both = !(settings.is_bisect() || settings.shift.is_some() || settings.predict);
    if standing.answer.is_searching() || !expects_both {
        return None;
    }
    let probes = &standing.log.history.probes;
    let has_failure =
        !settings.known_fail.is_empty() || probes.iter().any(|it| standing.answer.is_failure(it));
    let has_pass = !settings.known_pass.is_empty()
        || probes.iter().any(|probe| {
            matches!(probe.ending.outcome, Verdict::Pass | Verdict::Measured)
                && !standing.answer.is_failure(probe)
        });
    let direction = if settings.lowest { "--lowest at all" } else { "--lowest" };
    match (has_pass, has_failure) {
        (true, false) => Some(format!(
            "Every probe passed. Check that the probe can fail at all, that the range reaches far enough, and whether you need {direction}."
        )),
        (false, true) => Some(format!(
            "Every probe failed. Check that the probe is not broken, that the range holds a good value, and whether you need {direction}."
        )),
        _ => None,
    }
}

/// Failures that ended in different ways may have different causes, such as an outage.
fn unlike_failures(standing: &Standing<'_>) -> Option<String> {
    let mut kinds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for probe in &standing.log.history.probes {
        if probe.ending.outcome == Verdict::Fail && probe.ending.millis.is_some() {
            let labels = kinds.entry(probe.ending.how()).or_default();
            let label = standing.log.question.label(&probe.value);
            if labels.len() < NAMED && !labels.contains(&label) {
                labels.push(label);
            }
        }
    }
    if kinds.len() < 2 {
        return None;
    }
    let kinds: Vec<_> =
        kinds.iter().map(|(how, labels)| format!("{how} at {}", labels.join(", "))).collect();
    Some(format!(
        "The failures did not all end alike: {}. If an exit code means an outage or a value that cannot be tested, name it in --retry-on or --skip-on.",
        kinds.join("; ")
    ))
}

fn lost(standing: &Standing<'_>) -> Option<String> {
    let history = &standing.log.history;
    match history.probes.len() - history.spent() {
        0 => None,
        lost => Some(format!("Lost, and not counted: {}.", counted(lost, "probe"))),
    }
}

/// Such as numbers in a search that no longer has a limit.
fn unreadable(standing: &Standing<'_>) -> Option<String> {
    let log = standing.log;
    let probes = log.history.probes.iter();
    match probes.filter(|probe| log.question.numbers(&probe.ending).is_err()).count() {
        0 => None,
        count => Some(format!(
            "Left out, since these settings cannot read them: {} from earlier settings.",
            counted(count, "outcome")
        )),
    }
}

fn replay(standing: &Standing<'_>) -> Option<String> {
    if !standing.is_replay || standing.answer.is_searching() {
        return None;
    }
    Some(format!(
        "No probe was run now: this result replays the log {}, whose last outcome is from {}.",
        standing.log.path()?.display(),
        standing.date()?
    ))
}
