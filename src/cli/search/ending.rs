//! How a probe ended. The names of the fields are part of the log's format.

use std::ops::Not;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::metric::Number;
use crate::cli::failure::BadInput;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Pass,
    Fail,
    Skip,
    /// It told nothing about its value.
    Lost,
    /// It gave numbers.
    Measured,
}

impl Verdict {
    /// What a user may call an outcome.
    pub(super) const WORDS: [(&str, Self); 6] = [
        ("pass", Self::Pass),
        ("fail", Self::Fail),
        ("skip", Self::Skip),
        ("lost", Self::Lost),
        ("good", Self::Pass),
        ("bad", Self::Fail),
    ];

    pub(super) fn word(self) -> &'static str {
        Self::WORDS
            .iter()
            .find(|(_, verdict)| *verdict == self)
            .map_or("measured", |(word, _)| word)
    }
}

/// A finished probe. One that was recorded by hand has only an outcome, and perhaps numbers.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ending {
    pub value: String,
    pub outcome: Verdict,
    /// With any unit, so that they keep their meaning when the limit's unit changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measurements: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub timed_out: bool,
    /// The errors that a measuring tool reported, though it exited 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported: Option<String>,
    /// Unset if the command never ran, as when its setup failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub millis: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_millis: Option<u64>,
    /// It is from version 0.1, which did not check its answers.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub migrated: bool,
    /// What a failure printed last. That may be secret, so no log or report holds it.
    #[serde(skip)]
    pub last_lines: Vec<String>,
    /// Its place in the order in which probes began.
    #[serde(skip)]
    pub order: usize,
    /// How many probes had ended when this one was chosen. `None` if its outcome was given unasked.
    #[serde(skip)]
    pub basis: Option<usize>,
}

impl Ending {
    pub(super) fn new(value: &str, outcome: Verdict) -> Self {
        Self {
            value: value.into(),
            outcome,
            measurements: Vec::new(),
            exit: None,
            signal: None,
            timed_out: false,
            reported: None,
            millis: None,
            setup_millis: None,
            migrated: false,
            last_lines: Vec::new(),
            order: 0,
            basis: None,
        }
    }

    /// Reads what a user typed: one of [`Verdict::WORDS`], git's `old` or `new`, or numbers.
    pub(super) fn typed(value: &str, words: &[String], early_values_fail: bool) -> Result<Self> {
        let [old, new] = if early_values_fail { ["new", "old"] } else { ["old", "new"] };
        let mut named =
            Verdict::WORDS.into_iter().chain([(old, Verdict::Pass), (new, Verdict::Fail)]);
        if let Some((_, verdict)) = named.find(|(word, _)| words == [*word]) {
            return Ok(Self::new(value, verdict));
        }
        let text = words.join(" ");
        let measurements = Number::list(&text).map_err(|fault| {
            let choices = "pass, good, fail, bad, old, new, skip and lost, or numbers";
            BadInput(format!("{text} is no outcome ({fault}); give one of {choices}"))
        })?;
        Ok(Self { measurements, ..Self::new(value, Verdict::Measured) })
    }

    /// As a user would type it.
    pub(super) fn words(&self) -> String {
        let numbers: Vec<_> = self.measurements.iter().map(Number::to_string).collect();
        if numbers.is_empty() { self.outcome.word().into() } else { numbers.join(" ") }
    }

    /// Its exit code, with a signal as a shell would report it.
    pub(super) fn code(&self) -> Option<i32> {
        self.exit.or(self.signal.map(|signal| signal.saturating_add(128)))
    }

    pub(super) fn ended_in_setup(&self) -> bool {
        self.setup_millis.is_some() && self.millis.is_none()
    }

    /// How its process ended, in a few words.
    pub(super) fn how(&self) -> String {
        let how = match (self.exit, self.signal) {
            _ if self.timed_out => "timed out".into(),
            (Some(code), _) => format!("exit {code}"),
            (_, Some(signal)) => format!("signal {signal}"),
            _ => "by hand".into(),
        };
        if self.ended_in_setup() { format!("{how} in the setup") } else { how }
    }
}
