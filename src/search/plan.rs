//! Which planner has the next word.

use super::Search;
use super::answer::Status;
use super::budget::Budget;
use super::error::Error;
use super::evidence::Evidence;
use super::exact::graph::Bisection;
use super::exact::line::Situation;
use super::finding::Finding;
use super::history::History;
use super::noisy::threshold::{BLOCK, Lead, not_checked};
use super::noisy::{self, Case, Graph, Line};
use super::note::{Note, Reason};
use crate::solver::pace::Pace;
use crate::words::counted;

pub(super) async fn on_a_line(
    search: &Search,
    evidence: &Evidence<'_>,
    budget: &Budget,
    pace: &mut Pace,
) -> Result<Finding, Error> {
    let question = &search.question;
    let situation = Situation::new(search, evidence, budget);
    if !question.can_err() {
        return situation.advise();
    }
    let case = Case { search, evidence, budget };
    if let Some(limit) = question.limit.filter(|limit| limit.predict && evidence.failures == 0)
        && let Some(finding) = noisy::predict::advise(&situation, limit)
    {
        return Ok(finding);
    }
    if follows_exact_plan(case)
        && let Ok(mut finding) = situation.advise()
    {
        if goes_on(&finding) {
            return Ok(finding);
        }
        if budget.failures_left == Some(0) && evidence.marks.len() > BLOCK {
            finding.notes.push(not_checked(case));
            return Ok(finding);
        }
    }
    let line = Line::new(&situation);
    let lead = match question.shift {
        Some(shift) => noisy::shifts::advise(case, shift, line, pace).await,
        None => noisy::threshold::advise(case, line, pace).await,
    };
    match lead {
        Lead::Finding(finding) => Ok(*finding),
        Lead::OlderFault(_) => unreachable!("a line has no outside parents"),
    }
}

/// An outside parent may turn out to have the change already, as when a branch forked before a fault was mended.
/// The branch's outcomes then mean nothing, and the search is made again without them.
pub(super) async fn on_a_graph(
    search: &Search,
    history: &History,
    evidence: &mut Evidence<'_>,
    budget: &Budget,
    pace: &mut Pace,
) -> Result<Finding, Error> {
    let question = &search.question;
    let mut faulty = Vec::new();
    if !question.can_err() {
        let changed = evidence.marks.iter().filter(|mark| mark.failed == Some(!question.lowest));
        faulty.extend(
            changed
                .map(|mark| mark.floor as usize)
                .filter(|commit| history.outside().contains(commit)),
        );
    }
    loop {
        let untestable = history.inheritors(&faulty);
        evidence.forget(|commit| untestable[commit as usize]);
        let bisection = Bisection { search, history, evidence, budget, untestable: &untestable };
        match lead_on_a_graph(&bisection, pace).await? {
            Lead::OlderFault(parent) => faulty.push(parent as usize),
            Lead::Finding(mut finding) => {
                let commits = counted(
                    history.suspects().filter(|&commit| untestable[commit]).count(),
                    "commit",
                );
                let message = format!(
                    "A branch forked before the range, where the change was already to be seen. So its {commits} cannot be tested."
                );
                finding.notes.extend(
                    Some(Note::new(Reason::OlderFault, message)).filter(|_| !faulty.is_empty()),
                );
                return Ok(*finding);
            }
        }
    }
}

async fn lead_on_a_graph(bisection: &Bisection<'_>, pace: &mut Pace) -> Result<Lead, Error> {
    let Bisection { search, history, evidence, budget, .. } = *bisection;
    let case = Case { search, evidence, budget };
    if !search.question.can_err() {
        let finding = bisection.advise(pace).await?;
        let parent =
            finding.first_fail.filter(|&commit| history.outside().contains(&(commit as usize)));
        return Ok(parent.map_or(finding.into(), Lead::OlderFault));
    }
    if follows_exact_plan(case)
        && let Some(finding) = bisection.advise(pace).await.ok().filter(goes_on)
    {
        return Ok(finding.into());
    }
    Ok(match search.question.shift {
        Some(shift) => noisy::shifts::advise(case, shift, Graph::new(bisection), pace).await,
        None => noisy::threshold::advise(case, Graph::new(bisection), pace).await,
    })
}

/// Whether a checked search follows the exact plan while its outcomes agree. That plan never repeats a probe, so
/// it is a poor buy where the noise is known, or where repeats are far cheaper than moves.
fn follows_exact_plan(case: Case<'_>) -> bool {
    const COSTLY_SETUP: f64 = 4.0;
    let question = &case.search.question;
    let repeats_are_cheap = question.setup_cost.is_some_and(|cost| cost >= COSTLY_SETUP)
        && question.max_failures.is_none();
    let is_known_noisy = question.noise().rates().is_some() || case.evidence.is_migrated();
    question.shift.is_none() && !is_known_noisy && !repeats_are_cheap
}

fn goes_on(finding: &Finding) -> bool {
    matches!(finding.status, Status::Searching | Status::OutOfFailures)
}
