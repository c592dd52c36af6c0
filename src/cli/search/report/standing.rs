//! Where a search stands, and the phrases about that which the progress lines and the reports share.

use crate::cli::search::client::is_searching;
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::log::Log;
use crate::cli::search::question::Values;
use crate::cli::search::settings::Settings;
use crate::v1::SearchResponse;
use crate::words::{counted, figure, percent, span};

/// A log, and the RPC's answer to it.
#[derive(Clone, Copy)]
pub(in crate::cli::search) struct Standing<'a> {
    pub log: &'a Log,
    pub response: &'a SearchResponse,
}

impl<'a> Standing<'a> {
    pub(super) fn settings(self) -> &'a Settings {
        &self.log.question.settings
    }

    pub(super) fn values(self) -> &'a Values {
        &self.log.question.values
    }

    pub(super) fn probes(self) -> &'a [Ending] {
        &self.log.history.probes
    }

    /// As in `all-passed`.
    pub(super) fn status(self) -> String {
        let name = self.response.status().as_str_name();
        name.trim_start_matches("SEARCH_STATUS_").to_lowercase().replace('_', "-")
    }

    pub(super) fn has_note(self, reason: &str) -> bool {
        self.response.notes.iter().any(|note| note.reason == reason)
    }

    pub(super) fn is_past_limit(self, probe: &Ending) -> bool {
        self.response.past_limit.binary_search(&(probe.order as i32)).is_ok()
    }

    pub(super) fn is_failure(self, probe: &Ending) -> bool {
        probe.outcome == Verdict::Fail || self.is_past_limit(probe)
    }

    /// The last probe of a value whose command failed.
    pub(super) fn failure_of(self, value: &str) -> Option<&'a Ending> {
        let has_failed = |it: &&Ending| it.outcome == Verdict::Fail && it.millis.is_some();
        self.probes().iter().filter(has_failed).rfind(|it| self.values().means(&it.value, value))
    }

    /// Whether the answer is a place where something changed, and not a threshold.
    pub(super) fn has_suspects(self) -> bool {
        self.settings().is_bisect() || self.settings().shift.is_some()
    }

    /// When the last outcome was recorded, as 2026-01-31T12:00:00Z.
    pub(super) fn date(self) -> Option<String> {
        let seconds = self.log.history.last_outcome_at?.try_into().ok()?;
        Some(jiff::Timestamp::from_second(seconds).ok()?.to_string())
    }

    /// A number in the search's unit.
    pub(super) fn number(self, number: f64) -> String {
        const MEBIBYTE: f64 = (1 << 20) as f64;
        match self.log.question.gauge.unit().to_string() {
            unit if unit == "B" && number >= MEBIBYTE => format!("{}Mi", figure(number / MEBIBYTE)),
            unit => format!("{}{unit}", figure(number)),
        }
    }

    /// The median of all the numbers of some probes, if they have any.
    pub(super) fn typical(self, probes: impl IntoIterator<Item = &'a Ending>) -> Option<String> {
        let numbers = probes.into_iter().filter_map(|probe| self.log.question.numbers(probe).ok());
        let mut numbers: Vec<f64> = numbers.flatten().collect();
        numbers.sort_by(f64::total_cmp);
        let upper = *numbers.get(numbers.len() / 2)?;
        Some(self.number(numbers[(numbers.len() - 1) / 2].midpoint(upper)))
    }

    /// What is still in doubt.
    pub(super) fn doubt(self) -> String {
        let response = self.response;
        let may_err = is_searching(response) && !self.settings().is_exact();
        let likeliest = response.suspects.first().filter(|it| may_err && it.probability() >= 0.5);
        if let Some(suspect) = likeliest {
            let label = self.values().label(&suspect.value);
            return format!("the likeliest is {label}, at {}", percent(suspect.probability()));
        }
        // Once outcomes disagree, the plan has no worst case, and the sides move too seldom to show progress.
        if may_err
            && response.worst_case.is_none()
            && response.first_fail.is_some()
            && response.doubt.is_some()
            && let Some(value) = &response.likeliest
        {
            return format!("the best guess is {}", self.values().label(value));
        }
        let Some(doubt) = &response.doubt else {
            return if is_searching(response) {
                "checking the answer"
            } else {
                "the search has ended"
            }
            .into();
        };
        match doubt.count {
            None if response.last_pass.is_none() => "no top yet".into(),
            None => "no failure yet".into(),
            Some(left) if self.settings().is_bisect() => {
                format!("{} left", counted(left, "suspect"))
            }
            Some(left) => {
                let span = span(self.settings().lowest, Some(&doubt.first), doubt.last.as_deref());
                format!("{} left: {span}", counted(left, "candidate"))
            }
        }
    }
}

/// How much `after` differs from `before`, in percent. `None` if that is no finite share.
pub(super) fn percent_change(before: Option<f64>, after: Option<f64>) -> Option<f64> {
    Some(100.0 * (after? - before?) / before?.abs()).filter(|percent| percent.is_finite())
}
