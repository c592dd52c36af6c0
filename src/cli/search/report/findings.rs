//! The result for people: headings with their values, and why it is no clean answer if it is none.

use super::gate;
use super::standing::{Standing, percent_change};
use crate::cli::output::printable;
use crate::cli::search::client::{ends_are_alike, is_searching};
use crate::cli::search::question::Commits;
use crate::cli::search::settings::Direction;
use crate::v1::{SearchStatus, Suspect};
use crate::words::{counted, percent};

/// How many suspects are named where there is no culprit.
const SUSPECTS: usize = 10;

pub(super) type Finding = (&'static str, String);

pub(super) fn summary(standing: Standing<'_>) -> String {
    let line = |(heading, value): Finding| format!("{:14}{value}", format!("{heading}:"));
    let mut lines: Vec<_> = all(standing).into_iter().map(line).collect();
    lines.extend(caveat(standing).into_iter().chain(gate::verdict(standing)));
    if standing.response.status() == SearchStatus::Found
        && let Some(failure) =
            standing.response.first_fail.as_ref().and_then(|it| standing.failure_of(it))
        && !failure.last_lines.is_empty()
    {
        lines.push(format!("The last lines from {}:", standing.values().label(&failure.value)));
        lines.extend(failure.last_lines.iter().map(|line| format!("  | {line}")));
    }
    lines.iter().map(printable).collect::<Vec<_>>().join("\n")
}

pub(super) fn all(standing: Standing<'_>) -> Vec<Finding> {
    let Standing { log, response } = standing;
    let settings = standing.settings();
    let mut findings = if standing.has_suspects() { culprits(standing) } else { sides(standing) };
    if standing.has_note("NOT_CHECKED") {
        findings[0].1 += " (not checked)";
    }
    findings.extend(response.confidence.map(|confidence| ("Confidence", percent(confidence))));
    if let Some(limit) = settings.limit() {
        let side = if settings.at_most.is_some() { "most" } else { "least" };
        findings
            .push(("Limit", format!("at {side} {}{}", limit.number, log.question.gauge.unit())));
    }
    if let Some(margin) = &settings.margin {
        let value = response.recommended.as_deref().unwrap_or("none");
        findings.push(("Use", format!("{value}, with a margin of {margin}")));
    }
    let probes = counted(log.history.spent(), "probe");
    findings.push(("Spent", format!("{probes}, {}", counted(response.failures(), "failure"))));
    findings
}

fn sides(standing: Standing<'_>) -> Vec<Finding> {
    let response = standing.response;
    let [pass, fail] = match standing.settings().lowest {
        true => ["Lowest pass", "Highest fail"],
        false => ["Highest pass", "Lowest fail"],
    };
    let side = |value: &Option<String>| {
        let Some(value) = value else { return "none".into() };
        let probes = standing.probes().iter().filter(|it| !it.measurements.is_empty());
        match standing.typical(probes.filter(|it| standing.values().means(&it.value, value))) {
            Some(number) => format!("{value}, which gave {number}"),
            None => value.clone(),
        }
    };
    let mut findings = vec![(pass, side(&response.last_pass)), (fail, side(&response.first_fail))];
    if let Some(value) = &response.likeliest {
        if response.status() == SearchStatus::Predicted {
            findings.push((
                "Predicted",
                format!("{value}, the last value before the curve meets the limit"),
            ));
        } else if response.likeliest != response.last_pass {
            findings.push(("Best guess", format!("{value} is the last to pass")));
        }
    }
    if let Some(safe) = response.safe.as_ref().filter(|_| response.safe != response.last_pass) {
        let share = percent(standing.settings().confidence.unwrap_or(0.95));
        findings
            .push(("Safe to run", format!("{safe}, which passes at least {share} of the time")));
    }
    findings
}

/// The commit to blame or each step of a number, and else the suspects.
fn culprits(standing: Standing<'_>) -> Vec<Finding> {
    let response = standing.response;
    let settings = standing.settings();
    let heading = match (settings.is_bisect(), settings.lowest) {
        (true, true) => "Fixed by",
        (true, false) => "Culprit",
        (false, _) => "Shift at",
    };
    let place = |first: &str, before: Option<&String>| match before {
        Some(before) if !settings.is_bisect() => (heading, format!("{first}, after {before}")),
        _ => (heading, standing.values().describe(first)),
    };
    let mut findings = Vec::new();
    for step in &response.shifts {
        findings.push(place(&step.first_after, Some(&step.last_before)));
        findings.push(change(standing, step.before, step.after));
    }
    match (response.status(), &response.first_fail) {
        _ if !findings.is_empty() => {}
        _ if ends_are_alike(response) => findings.push((heading, "none".into())),
        (SearchStatus::Found, Some(culprit)) => {
            findings.push(place(culprit, response.last_pass.as_ref()));
            findings.extend(response.change.map(|it| change(standing, it.before, it.after)));
            findings.extend(unlike_bad_end(standing, culprit));
        }
        _ => {
            let left = response.doubt.as_ref().and_then(|doubt| doubt.count);
            let left = left.unwrap_or(response.suspects.len() as i64);
            let among = format!(", among {}", counted(left, "suspect"));
            findings.push((heading, format!("unknown{}", if left > 0 { &among } else { "" })));
            // Midway, the first few of many suspects are no likelier than the rest.
            if !is_searching(response) || left <= SUSPECTS as i64 {
                findings.extend(
                    response.suspects.iter().take(SUSPECTS).map(|it| suspect(standing, it)),
                );
            }
        }
    }
    findings
}

fn suspect(standing: Standing<'_>, suspect: &Suspect) -> Finding {
    let mut line = standing.values().describe(&suspect.value);
    if !standing.settings().is_exact() {
        line += &format!(", at {}", percent(suspect.probability()));
    }
    ("Suspect", line)
}

fn change(standing: Standing<'_>, before: Option<f64>, after: Option<f64>) -> Finding {
    let level =
        |it: Option<f64>| it.map_or("a crash or a timeout".into(), |it| standing.number(it));
    let share = percent_change(before, after).map(|percent| format!("{percent:+.1}%, "));
    ("Change", format!("{}from {} to {}", share.unwrap_or_default(), level(before), level(after)))
}

/// A culprit that fails in another way than the bad end may be to blame for another fault.
fn unlike_bad_end(standing: Standing<'_>, culprit: &str) -> Option<Finding> {
    let end = standing.log.question.bad_ends().into_iter().find_map(|end| standing.failure_of(end));
    let [ours, theirs] = [standing.failure_of(culprit)?.how(), end?.how()];
    let advice = "so this may be another fault; --failure-matches tells them apart";
    (ours != theirs)
        .then(|| ("Ended with", format!("{ours}, but the bad end with {theirs}, {advice}")))
}

/// Why the search has no clean answer, if it has none.
pub(super) fn caveat(standing: Standing<'_>) -> Option<String> {
    let settings = standing.settings();
    let response = standing.response;
    let left =
        if response.doubt.is_some() { format!("; {}", standing.doubt()) } else { String::new() };
    let [start, end] = if settings.lowest { ["last", "first"] } else { ["first", "last"] };
    Some(match (response.status(), standing.values().commits()) {
        (SearchStatus::Found, _) => return None,
        (SearchStatus::AllPassed | SearchStatus::AllFailed, Some(commits)) => {
            wrong_end(standing, commits)
        }
        (SearchStatus::AllPassed, _) => {
            format!("Even the {end} value passes, so no threshold was found.")
        }
        (SearchStatus::AllFailed, _) => {
            format!("Even the {start} value fails, so no threshold was found.")
        }
        (SearchStatus::Searching, _) => {
            format!("The search goes on{left}. Next: {}.", standing.values().labels(&response.next))
        }
        (SearchStatus::OutOfFailures, _) => format!("The failures are spent{left}."),
        (SearchStatus::SkippedAtThreshold, _) => {
            format!("Only skipped values could tell more{left}.")
        }
        (SearchStatus::Predicted, _) => "The prediction was not tested.".into(),
        (SearchStatus::NoShift, _) => {
            let least = percent(settings.least_change.unwrap_or(0.05));
            let change = match settings.shift {
                Some(Direction::Up) => "rise",
                Some(Direction::Down) => "fall",
                _ => "shift",
            };
            format!("From one end to the other, the number has no {change} of {least} or more.")
        }
        (SearchStatus::Inconclusive | SearchStatus::Unspecified, _) => {
            format!("The search is inconclusive{left}.")
        }
    })
}

/// Which end of a range of commits is not what it was said to be.
fn wrong_end(standing: Standing<'_>, commits: &Commits) -> String {
    let settings = standing.settings();
    let all_failed = standing.response.status() == SearchStatus::AllFailed;
    let does = if all_failed { "fails" } else { "passes" };
    if all_failed == settings.lowest {
        let newest = commits.history.suspects.last().map(|it| commits.describe(&it.id));
        let [end, doubt] = match settings.path[..] {
            [] => ["The newer end", "the range"],
            _ => {
                ["The last commit that changes those paths", "whether the change is in other paths"]
            }
        };
        return format!(
            "{end} {does} too: {}. Check the test, and {doubt}.",
            newest.unwrap_or_default()
        );
    }
    let is_wrong = |id: &str| {
        let last = standing.probes().iter().rfind(|probe| probe.value == id);
        last.is_some_and(|probe| standing.is_failure(probe) == all_failed)
    };
    match commits.history.good_ends.iter().find(|end| is_wrong(&end.id)) {
        Some(end) if end.is_merge_base => format!(
            "The merge base of the two ends already {does}: {}. So the change is older, and the older end's branch undid it.",
            commits.describe(&end.id)
        ),
        Some(end) => format!(
            "The older end already {does}: {}. Check the test, or start further back.",
            commits.describe(&end.id)
        ),
        None => format!("An older end already {does}. Check the test, or start further back."),
    }
}
