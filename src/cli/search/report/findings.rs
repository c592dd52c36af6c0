//! The result for people: headings with their values, and why it is no clean answer if it is none.

use super::standing::Standing;
use super::{gate, words};
use crate::cli::output::printable;
use crate::cli::search::ending::Verdict;
use crate::cli::search::question::Commits;
use crate::cli::search::settings::Direction;
use crate::v1::{SearchStatus, Suspect};
use crate::words::counted;

/// How many other suspects are named beside a culprit, and how many where there is none.
const RUNNERS_UP: usize = 3;
const SUSPECTS: usize = 10;
/// A runner-up that is less likely is not worth a line.
const LEAST_CHANCE: f64 = 0.001;

pub(super) type Finding = (&'static str, String);

pub(super) fn summary(standing: &Standing<'_>) -> String {
    let line = |(heading, value): Finding| format!("{:14}{value}", format!("{heading}:"));
    let lines = all(standing).into_iter().map(line).chain(caveat(standing));
    lines.chain(gate::verdict(standing)).map(printable).collect::<Vec<_>>().join("\n")
}

pub(super) fn all(standing: &Standing<'_>) -> Vec<Finding> {
    let question = &standing.log.question;
    let settings = standing.settings();
    let response = standing.response();
    let mut findings = match &question.commits {
        Some(commits) => culprit(standing, commits),
        None if settings.shift.is_some() => shift(standing),
        None if settings.is_noisy() => noisy_sides(standing),
        None => sides(standing),
    };
    if let Some(levels) = response.change {
        let [before, after] =
            [levels.before(), levels.after()].map(|it| words::number(question, it));
        let change = words::change(levels.before(), levels.after());
        let change = change.map(|change| format!("{change}, ")).unwrap_or_default();
        findings.push(("Change", format!("{change}from {before} to {after}")));
    }
    if let Some(limit) = settings.limit() {
        let side = if settings.at_most.is_some() { "most" } else { "least" };
        let unit = if limit.unit.is_none() { question.gauge.unit() } else { limit.unit.clone() };
        findings.push(("Limit", format!("at {side} {}{unit}", limit.number)));
    }
    if response.status() == SearchStatus::Predicted {
        let value = or_none(&response.likeliest);
        findings.push((
            "Predicted",
            format!("{value}, the last value before the curve meets the limit"),
        ));
    }
    if let Some(margin) = &settings.margin {
        findings.push((
            "Use",
            format!("{}, with a margin of {margin}", or_none(&response.recommended)),
        ));
    }
    let probes = counted(standing.log.history.spent(), "probe");
    findings.push(("Spent", format!("{probes}, {}", counted(response.failures(), "failure"))));
    findings
}

fn or_none(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or("none")
}

fn headings(standing: &Standing<'_>) -> [&'static str; 2] {
    match standing.settings().lowest {
        true => ["Lowest pass", "Highest fail"],
        false => ["Highest pass", "Lowest fail"],
    }
}

/// A value with its typical number, if it has been measured.
fn with_number(standing: &Standing<'_>, value: &Option<String>) -> Option<String> {
    let question = &standing.log.question;
    let value = value.as_ref()?;
    let measured = standing.log.history.probes.iter().filter(|probe| {
        probe.ending.outcome == Verdict::Measured && question.means(&probe.value, value)
    });
    let number = words::typical(question, measured.map(|probe| &probe.ending))?;
    Some(format!("{value}, which gave {number}"))
}

fn sides(standing: &Standing<'_>) -> Vec<Finding> {
    let [pass, fail] = headings(standing);
    let response = standing.response();
    let side = |value| with_number(standing, value).unwrap_or_else(|| or_none(value).into());
    vec![(pass, side(&response.last_pass)), (fail, side(&response.first_fail))]
}

fn noisy_sides(standing: &Standing<'_>) -> Vec<Finding> {
    let [pass, fail] = headings(standing);
    let question = &standing.log.question;
    let response = standing.response();
    let range = words::passing_range(question, response);
    let guess = match (&response.likeliest, &response.likeliest_fail) {
        (Some(pass), Some(fail)) => {
            format!("{pass} is the last to pass, and {fail} the first to fail")
        }
        (Some(pass), None) => format!("{pass} passes, and nothing fails"),
        (None, Some(fail)) => format!("{fail} fails, and nothing passes"),
        (None, None) => "unknown".into(),
    };
    let share = words::percent(standing.settings().confidence.unwrap_or(0.95));
    let safe = match &response.safe {
        Some(safe) if standing.has_note("ASSUMED_RARE_FLUKES") => {
            format!("{safe}, which passes at least {share} of the time if flukes are rare")
        }
        Some(safe) => format!("{safe}, which passes at least {share} of the time"),
        None => format!("no value is shown to pass {share} of the time"),
    };
    let mut findings = vec![
        (pass, format!("{range}, {}", words::with_confidence(response))),
        (fail, words::failing_range(question, response)),
        ("Best guess", guess),
        ("Safe to run", safe),
    ];
    let sides = [&response.last_pass, &response.first_fail];
    findings
        .extend(sides.iter().filter_map(|side| Some(("Measured", with_number(standing, side)?))));
    findings
}

fn shift(standing: &Standing<'_>) -> Vec<Finding> {
    let response = standing.response();
    if response.status() == SearchStatus::NoShift {
        return vec![("Shift", format!("none, {}", words::with_confidence(response)))];
    }
    let range = words::failing_range(&standing.log.question, response);
    let mut findings = vec![
        ("Shift at", format!("{range}, {}", words::with_confidence(response))),
        ("Last before", or_none(&response.last_pass).into()),
    ];
    let is_named = |suspect: &&Suspect| {
        response.doubt.is_some() || Some(&suspect.value) != response.first_fail.as_ref()
    };
    let others = response.suspects.iter().filter(is_named);
    let heading = if response.doubt.is_some() { "Suspect" } else { "Runner-up" };
    findings.extend(likely(others).take(RUNNERS_UP).map(|suspect| {
        (heading, format!("{}, at {}", suspect.value, words::percent(suspect.probability())))
    }));
    findings
}

fn likely<'a>(suspects: impl Iterator<Item = &'a Suspect>) -> impl Iterator<Item = &'a Suspect> {
    suspects.filter(|suspect| suspect.probability() >= LEAST_CHANCE)
}

fn culprit(standing: &Standing<'_>, commits: &Commits) -> Vec<Finding> {
    let settings = standing.settings();
    let response = standing.response();
    let heading = if settings.lowest { "Fixed by" } else { "Culprit" };
    let line = |suspect: &Suspect| match settings.is_noisy() {
        true => {
            format!(
                "{}, at {}",
                commits.describe(&suspect.value),
                words::percent(suspect.probability())
            )
        }
        false => commits.describe(&suspect.value),
    };
    match (response.status(), &response.first_fail) {
        (SearchStatus::AllPassed | SearchStatus::AllFailed | SearchStatus::NoShift, _) => {
            vec![(heading, "none".into())]
        }
        (SearchStatus::Found, Some(culprit)) => {
            let mut findings = vec![(heading, commits.describe(culprit))];
            if settings.is_noisy() {
                let chance = response.confidence.map(words::percent);
                findings.push(("Chance", chance.unwrap_or_else(|| "none can be stated".into())));
                let others = response.suspects.iter().filter(|suspect| suspect.value != *culprit);
                findings.extend(likely(others).take(RUNNERS_UP).map(|it| ("Runner-up", line(it))));
            }
            findings
        }
        _ => {
            let left = response.doubt.as_ref().and_then(|doubt| doubt.count);
            let left = left.unwrap_or(response.suspects.len() as i64);
            let mut findings =
                vec![(heading, format!("unknown, among {}", counted(left, "suspect")))];
            // Midway through an exact search, the first few of many suspects are no likelier than the rest.
            if settings.is_noisy() || !standing.answer.is_searching() || left <= SUSPECTS as i64 {
                let named = response.suspects.iter().take(SUSPECTS);
                findings.extend(named.map(|it| ("Suspect", line(it))));
            }
            findings
        }
    }
}

/// Why the search has no clean answer, if it has none.
pub(super) fn caveat(standing: &Standing<'_>) -> Option<String> {
    let question = &standing.log.question;
    let settings = standing.settings();
    let response = standing.response();
    let left = match settings.is_noisy() {
        true => String::new(),
        false => format!(", with {}", words::doubt(question, response)),
    };
    Some(match response.status() {
        SearchStatus::Found => return None,
        SearchStatus::AllPassed | SearchStatus::AllFailed => {
            wrong_end(standing, question.commits.as_ref()?)
        }
        SearchStatus::Searching => {
            format!(
                "The search goes on{left}. Next: {}.",
                words::labels(standing.log, standing.next)
            )
        }
        SearchStatus::OutOfFailures => format!("The failures are spent{left}."),
        SearchStatus::SkippedAtThreshold => format!("Only skipped values could tell more{left}."),
        SearchStatus::Predicted => "The prediction was not tested.".into(),
        SearchStatus::NoShift => {
            let least = words::percent(settings.least_change.unwrap_or(0.05));
            let change = match settings.shift {
                Some(Direction::Up) => "rise",
                Some(Direction::Down) => "fall",
                _ => "shift",
            };
            format!("The number has no {change} of {least} or more.")
        }
        _ if standing.has_note("OUT_OF_PROBES") => {
            format!("The search is inconclusive: it reached --max-probes{left}.")
        }
        _ if standing.has_note("TOO_MANY_SKIPS") => {
            format!("The search is inconclusive: it reached --max-skips{left}.")
        }
        SearchStatus::Inconclusive | SearchStatus::Unspecified => {
            "The search is inconclusive.".into()
        }
    })
}

/// Which end of a range of commits is not what it was said to be.
fn wrong_end(standing: &Standing<'_>, commits: &Commits) -> String {
    let is_fixed = standing.settings().lowest;
    let all_failed = standing.response().status() == SearchStatus::AllFailed;
    let does = if all_failed { "fails" } else { "passes" };
    if all_failed == is_fixed {
        let newest = commits.history.suspects.last().map(|it| commits.describe(&it.id));
        if !standing.settings().path.is_empty() {
            return format!(
                "The last commit that changes those paths {does} too: {}. Check the test, and whether the change is in other paths.",
                newest.unwrap_or_default()
            );
        }
        return format!(
            "The newer end {does} too: {}. Check the test, and the range.",
            newest.unwrap_or_default()
        );
    }
    let is_wrong = |id: &str| {
        let mut probes = standing.log.history.probes.iter().filter(|probe| probe.value == id);
        probes.next_back().is_some_and(|probe| standing.answer.is_failure(probe) == all_failed)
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
