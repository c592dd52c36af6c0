//! Refuses flags that make no sense together, where the request could not show it.

use anyhow::Result;

use super::{SLOT, Settings};
use crate::cli::failure::refuse;

impl Settings {
    pub(in crate::cli::search) fn check(&self) -> Result<()> {
        self.check_candidates()?;
        self.check_numbers()?;
        self.check_exit_codes()?;
        // To the RPC, blank text is no setting at all. Here it is likelier to be an unset variable.
        let texts = [
            ("guess", &self.guess),
            ("baseline", &self.baseline),
            ("max-regression", &self.max_regression),
        ];
        for (flag, text) in texts {
            if text.as_ref().is_some_and(|text| text.trim().is_empty()) {
                refuse!("--{flag} is blank");
            }
        }
        if self.max_regression.is_some() && self.baseline.is_none() {
            refuse!("--max-regression needs --baseline");
        }
        Ok(())
    }

    fn check_candidates(&self) -> Result<()> {
        if !self.has_candidates() {
            refuse!("give the candidates, with --from, --values or --values-file");
        }
        let has_range = self.from.is_some() || self.to.is_some() || self.step.is_some();
        if self.is_bisect() && (has_range || !self.list.is_empty()) {
            refuse!("bisect searches commits; --from, --to, --step and --values are for search");
        }
        Ok(())
    }

    fn check_numbers(&self) -> Result<()> {
        if self.at_most.is_some() && self.at_least.is_some() {
            refuse!("give only one of --at-most and --at-least");
        }
        if self.predict && self.limit().is_none() {
            refuse!("--predict needs --at-most or --at-least");
        }
        if self.least_change.is_some() && self.shift.is_none() {
            refuse!("--least-change needs --shift");
        }
        if self.shift.is_some() && !self.known_pass.is_empty() {
            refuse!("--known-pass means nothing with --shift, which needs numbers");
        }
        if (self.metric.is_some() || self.metric_unit.is_some()) && !self.takes_numbers() {
            refuse!("--metric and --metric-unit need --at-most, --at-least or --shift");
        }
        if self.takes_numbers() && self.metric.is_none() && !self.command.is_empty() {
            refuse!(
                "say where the probe's number is, with --metric: a tool's name, json:PATH, regex:PATTERN, last-line, seconds or peak-memory"
            );
        }
        let Some(file) = &self.metric_file else { return Ok(()) };
        if !self.metric.as_ref().is_some_and(|metric| metric.is_printed()) {
            refuse!(
                "--metric-file needs --metric with a tool's name, json:PATH, regex:PATTERN or last-line"
            );
        }
        let is_in_worktree = self.is_bisect() && std::path::Path::new(file).is_relative();
        let is_shared =
            !(is_in_worktree || file.contains(SLOT) || file.contains(self.placeholder()));
        if is_shared && self.jobs() > 1 {
            refuse!(
                "with --jobs the probes would share --metric-file {file}; put {SLOT} or {} in its name",
                self.placeholder()
            );
        }
        Ok(())
    }

    fn check_exit_codes(&self) -> Result<()> {
        let flags = [("retry", &self.retry_on), ("skip", &self.skip_on), ("stop", &self.stop_on)];
        for (index, (name, codes)) in flags.iter().enumerate() {
            for (other, others) in &flags[index + 1..] {
                if let Some(code) = codes.iter().find(|code| others.contains(code)) {
                    refuse!("exit code {code} is in both --{name}-on and --{other}-on");
                }
            }
        }
        Ok(())
    }
}
