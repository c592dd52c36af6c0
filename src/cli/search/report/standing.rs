//! Where a search stands: its log, and the RPC's answer to that.

use std::time::{Duration, SystemTime};

use crate::cli::search::client::Answer;
use crate::cli::search::log::Log;
use crate::cli::search::settings::Settings;
use crate::v1::{SearchResponse, SearchStatus};

/// The last second that has a four-digit year. A log may hold any number.
const LAST_UNIX_TIME: u64 = 253_402_300_799;

pub(in crate::cli::search) struct Standing<'a> {
    pub log: &'a Log,
    pub answer: &'a Answer,
    /// The values that are to be tested.
    pub next: &'a [String],
    /// This command made no probe.
    pub is_replay: bool,
}

impl Standing<'_> {
    pub(super) fn settings(&self) -> &Settings {
        &self.log.question.settings
    }

    pub(super) fn response(&self) -> &SearchResponse {
        &self.answer.response
    }

    pub(super) fn status(&self) -> &'static str {
        match self.response().status() {
            SearchStatus::Searching => "searching",
            SearchStatus::Found => "found",
            SearchStatus::AllPassed => "all-passed",
            SearchStatus::AllFailed => "all-failed",
            SearchStatus::SkippedAtThreshold => "skipped-at-threshold",
            SearchStatus::OutOfFailures => "out-of-failures",
            SearchStatus::Predicted => "predicted",
            SearchStatus::NoShift => "no-shift",
            SearchStatus::Inconclusive | SearchStatus::Unspecified => "inconclusive",
        }
    }

    pub(super) fn has_note(&self, reason: &str) -> bool {
        self.response().notes.iter().any(|note| note.reason == reason)
    }

    /// When the last outcome was recorded, as 2026-01-31T12:00:00Z.
    pub(super) fn date(&self) -> Option<String> {
        let seconds = self.log.history.last_outcome_at.filter(|&time| time <= LAST_UNIX_TIME)?;
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        Some(humantime::format_rfc3339_seconds(time).to_string())
    }
}
