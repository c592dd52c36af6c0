//! What to know before trusting a result: the RPC's notes, and those that only the one who ran the
//! probes can make.

use std::collections::BTreeMap;

use super::standing::Standing;
use crate::cli::search::client::{ends_are_alike, is_searching};
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::git::OTHER_CAUSE;
use crate::v1::{SearchNote, SearchResponse};
use crate::words::counted;

/// The most values that the note on failures names for each kind.
const NAMED: usize = 3;
/// The reasons of the notes that are worth knowing before the search ends.
const EARLY: [&str; 3] = ["PLAN", "LEFT_OUT", "STEP_TOO_COARSE"];

pub(in crate::cli::search) fn warnings(response: &SearchResponse) -> impl Iterator<Item = &str> {
    let early = response.notes.iter().filter(|note| EARLY.contains(&note.reason.as_str()));
    early.map(|note| note.message.as_str())
}

pub(super) fn all(standing: Standing<'_>, is_replay: bool) -> Vec<String> {
    let own =
        [other_cause, all_alike, unlike_failures, lost, unreadable].map(|note| note(standing));
    let replay = replay(standing).filter(|_| is_replay);
    let from_rpc = standing.response.notes.iter().map(|note| with_flags(standing, note));
    own.into_iter().flatten().chain(replay).chain(from_rpc).collect()
}

/// A note of the RPC, with what a user of the command line can do about it.
fn with_flags(standing: Standing<'_>, note: &SearchNote) -> String {
    let message = &note.message;
    match note.reason.as_str() {
        "ASSUMED_REPEATABLE" => {
            "This assumed repeatable outcomes. --noise auto checks the answer.".into()
        }
        "OUT_OF_PROBES" => format!("{message} A larger --max-probes goes on."),
        "NOT_ALL_TRIED" => format!("{message} A larger --max-skips tries more."),
        "TOO_MANY_SKIPS" => format!("{message} {}", cause_of_skips(standing)),
        _ => message.clone(),
    }
}

fn cause_of_skips(standing: Standing<'_>) -> String {
    match standing.probes().iter().rfind(|probe| probe.outcome == Verdict::Skip) {
        Some(probe) if probe.ended_in_setup() => {
            format!("The last was {}, so --setup is probably broken.", probe.how())
        }
        Some(probe) if probe.exit == Some(125) => {
            "The probe exits 125, as docker, podman, env and timeout do when they cannot run their command at all.".into()
        }
        _ if standing.settings().failure_matches.is_some() => "Check the pattern of --failure-matches.".into(),
        _ => "Check that the probe can run at all, or raise --max-skips.".into(),
    }
}

fn other_cause(standing: Standing<'_>) -> Option<String> {
    let has_worktree = standing.settings().is_bisect() && !standing.settings().command.is_empty();
    (has_worktree && ends_are_alike(standing.response)).then(|| OTHER_CAUSE.into())
}

/// If the search has ended and every outcome is the same, the probe may test nothing.
fn all_alike(standing: Standing<'_>) -> Option<String> {
    let settings = standing.settings();
    let probes = standing.probes();
    if is_searching(standing.response) || standing.has_note("TOO_MANY_SKIPS") {
        return None;
    }
    let has_run = |it: &Ending| matches!(it.outcome, Verdict::Pass | Verdict::Measured);
    let has_failure =
        !settings.known_fail.is_empty() || probes.iter().any(|it| standing.is_failure(it));
    let has_pass = !settings.known_pass.is_empty()
        || probes.iter().any(|it| has_run(it) && !standing.is_failure(it));
    let direction = if settings.lowest { "--lowest at all" } else { "--lowest" };
    match (has_pass, has_failure) {
        (false, false) if probes.iter().any(|probe| probe.exit.is_some()) => {
            Some(format!("Every probe was skipped. {}", cause_of_skips(standing)))
        }
        _ if standing.has_suspects() || settings.predict => None,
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
fn unlike_failures(standing: Standing<'_>) -> Option<String> {
    let mut kinds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for probe in
        standing.probes().iter().filter(|it| it.outcome == Verdict::Fail && it.millis.is_some())
    {
        let labels = kinds.entry(probe.how()).or_default();
        let label = standing.values().label(&probe.value);
        if labels.len() < NAMED && !labels.contains(&label) {
            labels.push(label);
        }
    }
    let kinds: Vec<_> =
        kinds.iter().map(|(how, labels)| format!("{how} at {}", labels.join(", "))).collect();
    (kinds.len() > 1 && standing.settings().failure_matches.is_none()).then(|| format!(
        "The failures did not all end alike: {}. If an exit code means an outage or a value that cannot be tested, name it in --retry-on or --skip-on.",
        kinds.join("; ")
    ))
}

fn lost(standing: Standing<'_>) -> Option<String> {
    let count = standing.probes().len() - standing.log.history.spent();
    (count > 0).then(|| format!("Lost, and not counted: {}.", counted(count, "probe")))
}

/// Such as numbers in a search that no longer has a limit.
fn unreadable(standing: Standing<'_>) -> Option<String> {
    let count =
        standing.probes().iter().filter(|it| standing.log.question.numbers(it).is_err()).count();
    let outcomes = counted(count, "outcome");
    (count > 0).then(|| {
        format!(
            "Left out, since these settings cannot read them: {outcomes} from earlier settings."
        )
    })
}

fn replay(standing: Standing<'_>) -> Option<String> {
    let path = standing.log.path.as_ref().filter(|_| !is_searching(standing.response))?.display();
    let date = standing.date()?;
    Some(format!(
        "No probe was run now: this result replays the log {path}, whose last outcome is from {date}."
    ))
}
