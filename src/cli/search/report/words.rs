//! Where a search stands, for people.

use super::{Standing, Status};
use crate::cli::output::printable;
use crate::cli::search::Verdict;
use crate::words::counted;

/// A chance, rounded down so that it promises no more than it is.
fn percent(chance: f64) -> String {
    let places = if chance > 0.999 && chance < 1.0 { 100.0 } else { 10.0 };
    format!("{}%", (chance * 100.0 * places + 1e-6).floor() / places)
}

impl Standing<'_> {
    /// The values of two floors, in the user's order.
    fn span(&self, low: i64, high: Option<i64>) -> String {
        let show = |floor| self.value(floor).unwrap_or_else(|| "none".into());
        match high.filter(|&high| high <= self.log.search.candidates.len()) {
            None => format!("{} or more", show(low)),
            Some(high) if low == high => show(low),
            Some(high) if low == 0 => {
                format!("{} or {}", show(high), if self.is_lowest() { "later" } else { "earlier" })
            }
            Some(high) if self.is_lowest() => format!("{} to {}", show(high), show(low)),
            Some(high) => format!("{} to {}", show(low), show(high)),
        }
    }

    fn range_and_confidence(&self) -> String {
        let (low, high) = self.bounds();
        format!(
            "{}, with {} confidence",
            self.span(low, high),
            percent(self.position.plan.confidence())
        )
    }

    /// What is still in doubt.
    pub(in crate::cli::search) fn doubt(&self) -> String {
        match self.bounds() {
            (0, None) => "no top yet".into(),
            _ if self.is_noisy() => format!("the threshold is {}", self.range_and_confidence()),
            (_, None) => "no failure yet".into(),
            (low, Some(high)) if low < high => format!(
                "{} left: {}",
                counted(high - low, "candidate"),
                self.span(low + 1, Some(high))
            ),
            _ => "no candidates left".into(),
        }
    }

    /// What is said before the first probe.
    pub(in crate::cli::search) fn opening(&self) -> String {
        let (candidates, plan) = (&self.log.search.candidates, &self.position.plan);
        match self.guarantee() {
            Some(guarantee) => format!("{}. This takes {guarantee}.", self.doubt()),
            None if self.is_noisy()
                || plan.critical_floor.is_some_and(|range| range.high.is_none()) =>
            {
                format!(
                    "Searching {}.",
                    self.span(1, (!candidates.is_open).then(|| candidates.len()))
                )
            }
            None => format!("{}.", self.doubt()),
        }
    }

    /// The most that the rest of the search can take, skips apart.
    fn guarantee(&self) -> Option<String> {
        let (settings, plan, (low, high)) =
            (&self.log.search.settings, &self.position.plan, self.bounds());
        let Some(cost) = plan.worst_case_cost else {
            return Some(format!("{} at most", counted(plan.worst_case_rounds?, "round")));
        };
        let (pass_cost, failure_cost) =
            (settings.pass_cost.unwrap_or(1), settings.failure_cost.unwrap_or(1));
        let probes = (cost / pass_cost.min(failure_cost)).min(high? - low);
        let failures =
            (cost / failure_cost).min(plan.eggs_left.map_or(i64::MAX, i64::from)).min(probes);
        let limits =
            format!("{} and {} at most", counted(probes, "probe"), counted(failures, "failure"));
        if pass_cost == failure_cost {
            return Some(limits);
        }
        Some(format!(
            "{limits}, and a cost of {cost} at most (a pass costs {pass_cost}, a failure {failure_cost})"
        ))
    }

    /// The result, as headings and their values.
    pub(super) fn findings(&self) -> Vec<(&'static str, String)> {
        let (history, plan) = (&self.log.history, &self.position.plan);
        let or_none = |value: Option<String>| value.unwrap_or_else(|| "none".into());
        let [pass, fail] = if self.is_lowest() {
            ["Lowest pass", "Highest fail"]
        } else {
            ["Highest pass", "Lowest fail"]
        };
        let mut findings: Vec<_> = if self.is_noisy() {
            let share = percent(self.log.search.settings.confidence.unwrap_or(0.95));
            let safe = match self.value(self.safe_floor()) {
                Some(safe) => format!("{safe}, which passes at least {share} of the time"),
                None => format!("no value is shown to pass {share} of the time"),
            };
            vec![
                (pass, self.range_and_confidence()),
                ("Best guess", or_none(self.value(plan.likeliest()))),
                ("Safe to run", safe),
            ]
        } else {
            [pass, fail].into_iter().zip(self.edges().map(or_none)).collect()
        };
        if let Some((value, margin)) =
            self.recommended().zip(self.log.search.settings.margin.as_ref())
        {
            findings.push(("Use", format!("{}, with a margin of {margin}", or_none(value))));
        }
        findings.push((
            "Spent",
            format!(
                "{}, {}",
                counted(history.probes.len(), "probe"),
                counted(history.failures(), "failure")
            ),
        ));
        findings
    }

    /// Why the search has no clean answer, if it has none.
    pub(super) fn caveat(&self) -> Option<String> {
        let left = if self.is_noisy() { String::new() } else { format!(", with {}", self.doubt()) };
        Some(match self.status() {
            Status::OutOfFailures => format!("The failures are spent{left}."),
            Status::SkippedAtThreshold => format!("Only skipped values could tell more{left}."),
            Status::Inconclusive if self.position.plan.looks_random => {
                "The search is inconclusive.".into()
            }
            Status::Inconclusive if self.position.plan.floors.is_empty() => {
                "The search is inconclusive: --precision spans the whole range.".into()
            }
            Status::Inconclusive => {
                format!("The search is inconclusive: it reached --max-probes{left}.")
            }
            Status::Searching => format!(
                "The search goes on{left}. Next: {}.",
                self.log.round(&self.position.next).join(", ")
            ),
            Status::Found | Status::AllPassed | Status::AllFailed => return None,
        })
    }

    pub(super) fn summary(&self) -> String {
        let findings = self
            .findings()
            .into_iter()
            .map(|(heading, value)| format!("{:14}{value}", format!("{heading}:")));
        findings.chain(self.caveat()).map(printable).collect::<Vec<_>>().join("\n")
    }

    /// What to know before trusting the result.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = self.position.plan.notes.clone();
        let direction = if self.is_lowest() {
            "whether you need --lowest at all"
        } else {
            "whether you need --lowest"
        };
        let has_ended = self.status() != Status::Searching;
        match [Verdict::Pass, Verdict::Fail].map(|verdict| self.has_seen(verdict)) {
            [true, false] if has_ended => notes.push(format!(
                "Every probe passed. Check that the probe can fail at all, that the range reaches far enough, and {direction}."
            )),
            [false, true] if has_ended => notes.push(format!(
                "Every probe failed. Check that the probe is not broken, that the range holds a good value, and {direction}."
            )),
            _ => {}
        }
        if !self.is_noisy() {
            notes.push("This assumed repeatable outcomes. If the test is noisy, use --noise flaky or gradual.".into());
        }
        notes
    }
}
