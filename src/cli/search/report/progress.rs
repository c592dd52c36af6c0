//! The lines on standard error while a search runs.

use super::{notes, words};
use crate::cli::output::tell;
use crate::cli::search::client::Answer;
use crate::cli::search::ending::Verdict;
use crate::cli::search::log::{Log, Probe};
use crate::cli::search::question::Question;
use crate::v1::SearchResponse;
use crate::words::{counted, span};

pub(in crate::cli::search) struct Progress {
    has_opened: bool,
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
        Self { has_opened: false, started: past, told: past, stopped: Vec::new() }
    }

    /// Starts afresh from the log, as after an outcome has been taken back.
    pub(in crate::cli::search) fn count_from(&mut self, log: &Log) {
        *self = Self { has_opened: self.has_opened, ..Self::new(log) };
    }

    pub(in crate::cli::search) fn note_stopped(&mut self, label: &str) {
        self.stopped.push(format!("{label} was stopped as no longer needed"));
    }

    pub(in crate::cli::search) fn tell_start(&mut self, log: &Log, values: &[String]) {
        let first = self.started + 1;
        self.started += values.len();
        match (values, &log.question.commits) {
            ([commit], Some(commits)) => {
                tell(format_args!("Probe {first}: {}", commits.describe(commit)));
            }
            ([value], None) => tell(format_args!("Probe {first}: {value}")),
            _ => {
                let values = words::labels(log, values);
                tell(format_args!("Probes {first} to {}: {values}", self.started));
            }
        }
    }

    /// Says how the latest probes went, and what is still in doubt.
    pub(in crate::cli::search) fn tell_answer(&mut self, log: &Log, answer: &Answer) {
        let question = &log.question;
        if !self.has_opened && answer.is_searching() {
            tell(opening(question, &answer.response));
            notes::warnings(answer).for_each(tell);
        }
        self.has_opened = true;
        let mut ended: Vec<_> = log.history.probes[self.told..].iter().collect();
        self.told = log.history.probes.len();
        ended.sort_by_key(|probe| probe.order);
        let mut news: Vec<_> = ended.iter().map(|probe| outcome(question, answer, probe)).collect();
        news.append(&mut self.stopped);
        if !news.is_empty() {
            tell(format_args!(
                "  {}; {}.",
                news.join(", "),
                words::doubt(question, &answer.response)
            ));
        }
    }
}

fn outcome(question: &Question, answer: &Answer, probe: &Probe) -> String {
    let label = question.label(&probe.value);
    let ending = &probe.ending;
    match ending.outcome {
        Verdict::Pass => format!("{label} passed"),
        Verdict::Fail => format!("{label} failed ({})", ending.how()),
        Verdict::Skip if ending.ended_in_setup() => {
            format!("{label} was skipped ({})", ending.how())
        }
        Verdict::Skip => format!("{label} was skipped"),
        Verdict::Lost => format!("{label} was lost ({}), which blames no value", ending.how()),
        Verdict::Measured => {
            let number = words::typical(question, [ending]).unwrap_or_default();
            let remark = if answer.is_past_limit(probe) { " (past the limit)" } else { "" };
            format!("{label} gave {number}{remark}")
        }
    }
}

/// What is said before the first probe.
fn opening(question: &Question, response: &SearchResponse) -> String {
    let all = response.candidates.clone().unwrap_or_default();
    let has_top = response.doubt.as_ref().is_none_or(|doubt| doubt.count.is_some());
    let start = if let Some(commits) = &question.commits {
        format!("Searching {}", counted(commits.history.suspects.len(), "commit"))
    } else if question.settings.is_noisy() || !has_top {
        format!(
            "Searching {}",
            span(question.settings.lowest, Some(&all.first), all.last.as_deref())
        )
    } else {
        words::doubt(question, response)
    };
    match guarantee(question, response) {
        Some(guarantee) => format!("{start}. This takes {guarantee}."),
        None => format!("{start}."),
    }
}

/// The most that the rest of the search can take, skips apart.
fn guarantee(question: &Question, response: &SearchResponse) -> Option<String> {
    let worst = response.worst_case?;
    let (Some(probes), Some(failures)) = (worst.probes, worst.failures) else {
        return Some(format!("{} at most", counted(worst.rounds?, "round")));
    };
    let limits =
        format!("{} and {} at most", counted(probes, "probe"), counted(failures, "failure"));
    let pass_cost = question.settings.pass_cost.unwrap_or(1);
    let failure_cost = question.settings.failure_cost.unwrap_or(1);
    Some(match worst.cost.filter(|_| pass_cost != failure_cost) {
        Some(cost) => format!(
            "{limits}, and a cost of {cost} at most (a pass costs {pass_cost}, a failure {failure_cost})"
        ),
        None => limits,
    })
}
