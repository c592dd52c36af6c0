//! A search in a history: the solver's finding in commits' numbers, told in their names.

use super::answer::{Answer, Change, Span, Status, Suspect};
use super::budget::Budget;
use super::caveats;
use super::error::Error;
use super::evidence::Evidence;
use super::note::Note;
use super::values::Names;
use super::{Search, patterns, plot};
use crate::solver::eggs::Outcome;
use crate::solver::graph::{Bisection, Contradiction, Culprit, Finding, History};
use crate::solver::inference::Setup;
use crate::solver::pace::Pace;
use crate::solver::threshold::{Progress, Run};

pub(super) async fn answer(
    search: &Search,
    history: &History,
    evidence: &Evidence<'_>,
    pace: &mut Pace,
) -> Result<Answer, Error> {
    let question = &search.question;
    let budget = Budget::new(search, evidence);
    let ready = evidence.latest_floors(budget.places);
    let bisection = Bisection {
        history,
        probes: &evidence.history,
        readings: &evidence.readings,
        running: &evidence.running_floors(),
        places: budget.places,
        failures_left: budget.failures_left,
        costs: question.costs,
        noise: question.planned_noise(),
        shift: question.shift,
        setup: question.setup_cost.map(|cost| Setup { cost, ready: &ready }),
        guess: search.guess.map(|guess| guess as usize),
        is_fix: question.lowest,
        trusts_ends: search.values.trusts_ends(),
        max_skips: budget.max_skips.into(),
    };
    let finding = bisection.advise(pace).await.map_err(|it| refusal(search, evidence, it))?;

    let names = Names::new(&search.values);
    let mut answer = budget.answer(search, evidence, &names);
    add_findings(search, history, &finding, &names, &mut answer);
    let is_obsolete = |floor: Option<u64>| floor.is_some_and(|it| finding.obsolete.contains(&it));
    answer.obsolete = evidence.running_values(is_obsolete);
    match finding.progress {
        Progress::Found => answer.status = status(search, finding.likeliest),
        progress => budget.go_on(progress, evidence, &mut answer),
    }
    if question.can_err() {
        answer.notes.extend(patterns::drift(evidence));
    }
    if answer.status == Status::Found {
        answer.notes.extend(several_steps(search, history, evidence, finding.likeliest));
    }
    if answer.status == Status::SkippedAtThreshold {
        answer.notes.extend(not_all_tried(evidence, &finding));
    }
    caveats::conclude(search, evidence, &mut answer);
    if question.include_svg {
        answer.svg = Some(picture(search, evidence, &finding, &names, &answer));
    }
    Ok(answer)
}

fn status(search: &Search, culprit: Culprit) -> Status {
    match (culprit, search.question.lowest) {
        (Culprit::Commit(_), _) => Status::Found,
        (Culprit::Nobody, _) if search.question.shift.is_some() => Status::NoShift,
        (Culprit::Nobody, false) | (Culprit::Earlier, true) => Status::AllPassed,
        (Culprit::Nobody, true) | (Culprit::Earlier, false) => Status::AllFailed,
    }
}

fn add_findings(
    search: &Search,
    history: &History,
    finding: &Finding,
    names: &Names<'_>,
    answer: &mut Answer,
) {
    let name = |commit: usize| names.of(commit as u64);
    let span = |(first, last, count): (usize, usize, usize)| Span {
        first: name(first),
        last: Some(name(last)),
        count: Some(count as u64),
    };
    let suspects = history.suspects();
    let is_found = finding.progress == Progress::Found;
    answer.candidates = span((suspects.start, suspects.end - 1, suspects.len()));
    answer.doubt = finding.left.filter(|_| !is_found).map(span);
    answer.next = finding.next.iter().copied().map(name).collect();
    answer.notes = finding.notes.iter().copied().map(Note::from_solver).collect();
    answer.change = finding.levels.map(|[before, after]| Change { before, after });
    let suspect =
        |&(commit, probability): &(usize, f64)| Suspect { value: name(commit), probability };
    answer.suspects = finding.suspects.iter().map(suspect).collect();

    let is_noisy = search.question.can_err();
    answer.confidence = Some(finding.chance).filter(|_| is_noisy);
    let Culprit::Commit(culprit) = finding.likeliest else { return };
    if is_noisy {
        answer.likeliest = Some(name(culprit));
        answer.likeliest_fail = Some(name(culprit));
    }
    if is_found || is_noisy {
        answer.first_fail = Some(name(culprit));
    }
    if is_found && !search.question.lowest {
        answer.last_pass =
            history.parents(culprit).next().and_then(|parent| names.get(parent as u64));
    }
}

/// Looks for further steps as on a line, with the culprit and its descendants after all other commits.
fn several_steps(
    search: &Search,
    history: &History,
    evidence: &Evidence<'_>,
    culprit: Culprit,
) -> Option<Note> {
    let shift = search.question.shift?;
    let Culprit::Commit(culprit) = culprit else { return None };
    let mut is_changed = vec![false; history.len()];
    for commit in culprit..history.len() {
        is_changed[commit] = commit == culprit || history.parents(commit).any(|it| is_changed[it]);
    }
    let commits = history.len() as u64;
    let mut readings = evidence.readings.clone();
    for reading in readings.iter_mut().filter(|reading| is_changed[reading.floor as usize]) {
        reading.floor += commits;
    }
    patterns::several_steps(&readings, commits - 1, shift)
}

/// The last suspect can be told from the others without a probe, so it does not count as untried.
fn not_all_tried(evidence: &Evidence<'_>, finding: &Finding) -> Option<Note> {
    let (first, last, count) = finding.left?;
    let mut skipped: Vec<u64> = evidence.floors(Outcome::Skipped).collect();
    skipped.retain(|&commit| (first..=last).contains(&(commit as usize)));
    skipped.sort_unstable();
    skipped.dedup();
    caveats::not_all_tried(count.saturating_sub(skipped.len() + 1) as u64, skipped.len() as u64)
}

fn refusal(search: &Search, evidence: &Evidence<'_>, contradiction: Contradiction) -> Error {
    let Contradiction(Some([changed, later])) = contradiction else {
        let message = if search.values.trusts_ends() {
            "no one culprit explains the outcomes, so there are several, or an end that was trusted is wrong"
        } else {
            "no one culprit explains the outcomes, so there are several, on different branches"
        };
        return Error::contradiction(&[], message);
    };
    let (changed, changed_path) = evidence.source(changed);
    let (later, later_path) = evidence.source(later);
    let [before, after] =
        if search.question.lowest { ["passed", "failed"] } else { ["failed", "passed"] };
    let message = if changed == later {
        format!("{later} both passed and failed, so there is no one culprit")
    } else {
        format!("{later} {after} but its ancestor {changed} {before}, so there is no one culprit")
    };
    Error::contradiction(&[&later_path, &changed_path], message)
}

/// Draws the commits along a line, in the order in which they were given.
fn picture(
    search: &Search,
    evidence: &Evidence<'_>,
    finding: &Finding,
    names: &Names<'_>,
    answer: &Answer,
) -> String {
    let run = |&(commit, probability): &(usize, f64)| Run {
        low: commit as u64,
        high: commit as u64,
        probability,
    };
    let mut belief: Vec<Run> = finding.suspects.iter().map(run).collect();
    let top = search.values.top();
    let range = match finding.left {
        Some((first, last, _)) if answer.status != Status::Found => (first as u64, last as u64),
        _ => belief.first().map_or((top, top), |run| (run.low, run.high)),
    };
    belief.sort_by_key(|run| run.low);
    plot::draw(search, evidence, names, answer, &belief, range)
}
