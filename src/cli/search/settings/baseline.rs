//! Takes `--baseline` from an earlier report.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Settings;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::tell;
use crate::formats::file;

/// Room for a report of 100,000 probes.
const REPORT_MIB: u64 = 64;

/// What `--json` and `--report json` print. Values stay text, as a double would round them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    highest_pass: Option<Box<RawValue>>,
    lowest_pass: Option<Box<RawValue>>,
    status: Option<String>,
    /// Only the report of a shift sets this.
    change: Option<IgnoredAny>,
}

impl Settings {
    /// With the report's answer in place of its name, so that a log does not depend on the file.
    pub(super) fn with_baseline_read(mut self) -> Result<Self> {
        let Some(name) = &self.baseline else { return Ok(self) };
        let is_file = Path::new(name).metadata().is_ok_and(|found| !found.is_dir());
        // A list may well be one of files.
        if !(is_file || name.ends_with(".json")) || self.list.contains(name) {
            return Ok(self);
        }
        let bytes = file::read(Path::new(name), REPORT_MIB)
            .with_context(|| BadInput(format!("cannot read --baseline {name}")))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let report: Report = serde_json::from_str(&text).with_context(|| {
            BadInput(format!("--baseline {name} is not what --json or --report json prints"))
        })?;
        if report.change.is_some() {
            refuse!("--baseline {name} is from --shift, which finds no threshold");
        }
        let is_lowest = report.lowest_pass.is_some();
        let Some(answer) = report.highest_pass.or(report.lowest_pass) else {
            refuse!("--baseline {name} has no value that passed");
        };
        // Flags with no candidates only amend a log's, and need not repeat its --lowest.
        if self.has_candidates() && self.lowest != is_lowest {
            refuse!("--baseline {name} and this search differ in --lowest");
        }
        if let Some(status) = report.status.filter(|status| status != "found") {
            tell(format_args!(
                "Warning: the search in {name} ended {status}, so its true answer may be better."
            ));
        }
        let number = || answer.get().to_string();
        self.baseline = Some(serde_json::from_str(answer.get()).unwrap_or_else(|_| number()));
        Ok(self)
    }
}
