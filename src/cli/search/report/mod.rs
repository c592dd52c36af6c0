//! Where a search stands, and how that is told.

mod full;
mod plot;
mod words;

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::Verdict;
use super::args::{Format, Output};
use super::log::Log;
use super::plan::Position;
use crate::cli::failure::NotFound;
use crate::cli::output::{self, tell};
use crate::v1::State;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
enum Status {
    Found,
    AllPassed,
    AllFailed,
    SkippedAtThreshold,
    OutOfFailures,
    Inconclusive,
    Searching,
}

impl From<Status> for &str {
    fn from(status: Status) -> Self {
        match status {
            Status::Found => "found",
            Status::AllPassed => "all-passed",
            Status::AllFailed => "all-failed",
            Status::SkippedAtThreshold => "skipped-at-threshold",
            Status::OutOfFailures => "out-of-failures",
            Status::Inconclusive => "inconclusive",
            Status::Searching => "searching",
        }
    }
}

pub(super) struct Standing<'a> {
    pub log: &'a Log,
    pub position: Position,
}

impl Standing<'_> {
    fn is_noisy(&self) -> bool {
        self.log.search.settings.noise.is_some()
    }

    fn is_lowest(&self) -> bool {
        self.log.search.settings.lowest
    }

    fn value(&self, floor: i64) -> Option<String> {
        self.log.search.candidates.get(floor)
    }

    /// The range of the last floor that passes. It has no upper end while there is no top.
    fn bounds(&self) -> (i64, Option<i64>) {
        let range = self.position.plan.critical_floor.unwrap_or_default();
        (range.low(), range.high)
    }

    /// The last value that surely passes, and the first that surely fails.
    fn edges(&self) -> [Option<String>; 2] {
        let (low, high) = self.bounds();
        [self.value(low), high.and_then(|high| self.value(high.checked_add(1)?))]
    }

    fn has_seen(&self, verdict: Verdict) -> bool {
        self.position.outcomes.iter().any(|outcome| outcome.1 == verdict)
    }

    fn status(&self) -> Status {
        let ((low, high), top) = (self.bounds(), self.log.search.candidates.len());
        match self.position.plan.state() {
            State::Found
                if high == Some(0)
                    || self.has_seen(Verdict::Fail) && !self.has_seen(Verdict::Pass) =>
            {
                Status::AllFailed
            }
            State::Found
                if low == top || self.has_seen(Verdict::Pass) && !self.has_seen(Verdict::Fail) =>
            {
                Status::AllPassed
            }
            // The precision was wider than the whole range.
            State::Found if !self.has_seen(Verdict::Pass) => Status::Inconclusive,
            State::Found => Status::Found,
            State::OutOfEggs => Status::OutOfFailures,
            State::OnlySkippedLeft => Status::SkippedAtThreshold,
            _ if self.position.next.is_empty() => Status::Inconclusive,
            _ => Status::Searching,
        }
    }

    /// The last floor that is safe to run at, or 0.
    fn safe_floor(&self) -> i64 {
        let floor = if self.is_noisy() { self.position.plan.safe_floor() } else { self.bounds().0 };
        floor.min(self.log.search.candidates.len())
    }

    /// The value to use, with the margin. `None` if none was asked for.
    fn recommended(&self) -> Option<Option<String>> {
        let search = &self.log.search;
        // A flaky test may fail too often anywhere for any value to be called safe.
        let floor = Some(self.safe_floor()).filter(|&floor| floor > 0).unwrap_or(self.bounds().0);
        Some(search.candidates.with_margin(floor, search.settings.margin.as_ref()?).ok().flatten())
    }
}

/// Prints the result in the form asked for. Notes go to standard error, unless a report holds them.
pub(super) fn print(standing: &Standing<'_>, how: &Output) -> Result<()> {
    let out = &mut output::stdout();
    let result = match how.report {
        Some(Format::Json) => standing.full_json()?,
        Some(Format::Markdown) => standing.markdown(),
        None if how.json => standing.short_json()?,
        None => standing.summary(),
    };
    // A closed pipe must not hide that nothing was found.
    let printed = writeln!(out, "{result}").and_then(|()| out.flush());
    if how.report.is_none() {
        standing.notes().into_iter().for_each(tell);
    }
    if let Some(path) = &how.plot {
        output::save(out, path, &standing.plot())?;
    }
    match standing.status() {
        status if how.require_found && status != Status::Found => {
            Err(NotFound(status.into()).into())
        }
        _ => Ok(printed.and_then(|()| out.flush())?),
    }
}
