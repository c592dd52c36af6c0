//! The lines on standard error while a search runs.

use super::notes;
use super::standing::Standing;
use crate::cli::output::tell;
use crate::cli::search::client::is_searching;
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::log::Log;
use crate::v1::SearchResponse;
use crate::words::counted;

/// A plan is long if it may take this many times the probes of bisection.
const LONG_PLAN: i64 = 3;

#[derive(Default)]
pub(in crate::cli::search) struct Progress {
    has_opened: bool,
    /// The warnings that have been told.
    warned: Vec<String>,
    /// How many probes have been given a number.
    started: usize,
    /// How many of the log's outcomes have been told.
    told: usize,
    /// The probes that were stopped since then.
    stopped: Vec<String>,
}

impl Progress {
    pub(in crate::cli::search) fn new(log: &Log) -> Self {
        let past = log.history.probes.len();
        Self { started: past, told: past, ..Self::default() }
    }

    /// Counts afresh from the log, as after an outcome has been taken back.
    pub(in crate::cli::search) fn count_from(&mut self, log: &Log) {
        self.started = log.history.probes.len();
        self.told = self.started;
    }

    pub(in crate::cli::search) fn note_stopped(&mut self, label: &str) {
        self.stopped.push(format!("{label} was stopped as no longer needed"));
    }

    pub(in crate::cli::search) fn tell_start(&mut self, log: &Log, values: &[String]) {
        let first = self.started + 1;
        self.started += values.len();
        let has_outcome = |value: &String| {
            log.history.probes.iter().any(|it| it.value == *value && it.outcome != Verdict::Lost)
        };
        let again = if values.iter().all(has_outcome) { " again, as a check" } else { "" };
        let names = &log.question.values;
        match values {
            [value] => tell(format_args!("Probe {first}: {}{again}", names.describe(value))),
            _ => tell(format_args!(
                "Probes {first} to {}: {}{again}",
                self.started,
                names.labels(values)
            )),
        }
    }

    /// Says how the latest probes went, and what is still in doubt.
    pub(in crate::cli::search) fn tell_answer(&mut self, log: &Log, response: &SearchResponse) {
        let standing = Standing { log, response };
        if !std::mem::replace(&mut self.has_opened, true) && is_searching(response) {
            tell(opening(standing));
        }
        let mut ended: Vec<_> = log.history.probes[self.told..].iter().collect();
        self.told = log.history.probes.len();
        ended.sort_by_key(|probe| probe.order);
        let mut news: Vec<_> = ended.iter().map(|probe| outcome(standing, probe)).collect();
        news.append(&mut self.stopped);
        if !news.is_empty() {
            tell(format_args!("  {}; {}.", news.join(", "), standing.doubt()));
        }
        for warning in notes::warnings(response).filter(|_| is_searching(response)) {
            // A warning's figures may change from probe to probe.
            let gist = warning.replace(|letter: char| !letter.is_alphabetic(), "");
            if !self.warned.contains(&gist) {
                tell(warning);
                self.warned.push(gist);
            }
        }
    }
}

fn outcome(standing: Standing<'_>, probe: &Ending) -> String {
    let label = standing.values().label(&probe.value);
    match probe.outcome {
        Verdict::Pass => format!("{label} passed"),
        Verdict::Fail => {
            format!("{label} failed ({})", probe.reported.clone().unwrap_or(probe.how()))
        }
        Verdict::Skip => format!("{label} was skipped ({})", probe.how()),
        Verdict::Lost => format!("{label} was lost ({}), which blames no value", probe.how()),
        Verdict::Measured => {
            let remark = if standing.is_past_limit(probe) { " (past the limit)" } else { "" };
            format!("{label} gave {}{remark}", standing.typical([probe]).unwrap_or_default())
        }
    }
}

/// What is said before the first probe.
fn opening(standing: Standing<'_>) -> String {
    let settings = standing.settings();
    let all = standing.response.candidates.clone().unwrap_or_default();
    let mut line = match (standing.values().commits(), &standing.response.doubt) {
        (Some(commits), _) => {
            format!("Searching {}.", counted(commits.history.suspects.len(), "commit"))
        }
        (None, Some(doubt)) if doubt.count.is_some() => format!("{}.", standing.doubt()),
        _ => format!("Searching from {}.", all.first),
    };
    // The most that the rest of the search can take, skips apart.
    let Some(worst) = standing.response.worst_case else { return line };
    let mut most = match (worst.probes, worst.failures, worst.rounds) {
        (Some(probes), Some(failures), _) => {
            format!("{} and {} at most", counted(probes, "probe"), counted(failures, "failure"))
        }
        (_, _, Some(rounds)) => format!("{} at most", counted(rounds, "round")),
        _ => return line,
    };
    let [pass, failure] = [settings.pass_cost, settings.failure_cost].map(|cost| cost.unwrap_or(1));
    if let Some(cost) = worst.cost.filter(|_| pass != failure) {
        most +=
            &format!(", and a cost of {cost} at most (a pass costs {pass}, a failure {failure})");
    }
    let check = match settings.max_failures {
        _ if settings.is_exact() => "",
        None => ", and then a few to check the answer",
        Some(_) => ", and then a few to check the answer if failures are left",
    };
    line += &format!(" This takes {most}{check}.");
    let bisection = all.count.and_then(i64::checked_ilog2).map(|halvings| i64::from(halvings) + 1);
    let may_climb = settings.to.is_some()
        && !settings.climb
        && !settings.lowest
        && settings.max_failures > Some(1);
    if may_climb
        && worst.probes.zip(bisection).is_some_and(|(ours, least)| ours > LONG_PLAN * least)
    {
        line += " If the answer is probably far below --to, --climb takes fewer.";
    }
    line
}
