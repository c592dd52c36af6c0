//! The events of a search, and what they add up to.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::cli::search::Verdict;

/// A line of a log after the first. The last four need version 2.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(in crate::cli::search) enum Event {
    /// The probe is about to run.
    Begin { value: String },
    /// It has ended.
    End(Probe),
    /// It was stopped with no outcome, and may run again.
    Abandon { value: String },
    /// `search next` has handed out this value.
    Ask { value: String },
    /// This value's last outcome is taken back.
    Undo { value: String },
    /// The search goes on with these settings.
    Settings { search: Map<String, Value> },
    /// The later lines are of this version.
    Upgrade { version: u32 },
}

/// A finished probe.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli::search) struct Probe {
    #[serde(flatten)]
    pub ending: Ending,
    pub value: String,
}

/// How a probe ended. Only a command has more than an outcome.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::cli::search) struct Ending {
    pub outcome: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub millis: Option<u64>,
}

impl Ending {
    pub(in crate::cli::search) fn by_hand(outcome: Verdict) -> Self {
        Self { outcome, exit: None, signal: None, timed_out: false, millis: None }
    }

    /// In a few words.
    pub(in crate::cli::search) fn how(&self) -> String {
        match (self.exit, self.signal) {
            _ if self.timed_out => "timed out".into(),
            (Some(code), _) => format!("exit {code}"),
            (_, Some(signal)) => format!("signal {signal}"),
            _ => "by hand".into(),
        }
    }
}

/// A value that was handed out or begun, and has no outcome yet.
pub(in crate::cli::search) struct Pending {
    pub value: String,
    pub has_begun: bool,
    /// How many outcomes it was chosen from.
    basis: usize,
}

#[derive(Default)]
pub(in crate::cli::search) struct History {
    pub probes: Vec<Probe>,
    pub pending: Vec<Pending>,
    /// The basis of each of `probes`, if it had been pending.
    bases: Vec<Option<usize>>,
}

impl History {
    pub(in crate::cli::search) fn failures(&self) -> usize {
        self.probes.iter().filter(|probe| probe.ending.outcome == Verdict::Fail).count()
    }

    /// The outcomes of a value since it was last asked for.
    pub(in crate::cli::search) fn latest_outcomes(&self, value: &str) -> Vec<Verdict> {
        let mut outcomes = Vec::new();
        for (probe, basis) in
            self.probes.iter().zip(&self.bases).rev().filter(|(probe, _)| probe.value == value)
        {
            outcomes.push(probe.ending.outcome);
            if basis.is_some() {
                break;
            }
        }
        outcomes
    }

    /// Whether a log of version 1, which has one probe at a time and nothing else, can hold `event` next.
    pub(super) fn fits_version_1(&self, event: &Event) -> bool {
        match (event, &self.pending[..]) {
            (Event::Begin { .. }, []) => true,
            (Event::End(Probe { value, .. }) | Event::Abandon { value }, [begun]) => {
                begun.value == *value
            }
            _ => false,
        }
    }

    pub(super) fn apply(&mut self, event: Event) {
        let basis = self.probes.len();
        match event {
            Event::Ask { value } => self.pending.push(Pending { value, has_begun: false, basis }),
            Event::Begin { value } => {
                match self.pending.iter_mut().find(|asked| asked.value == value && !asked.has_begun)
                {
                    Some(asked) => asked.has_begun = true,
                    None => self.pending.push(Pending { value, has_begun: true, basis }),
                }
            }
            Event::End(probe) => {
                let basis = self.settle(&probe.value);
                self.bases.push(basis);
                self.probes.push(probe);
            }
            Event::Abandon { value } => drop(self.settle(&value)),
            Event::Undo { value } => self.undo(value),
            Event::Settings { .. } => self.pending.retain(|pending| pending.has_begun),
            Event::Upgrade { .. } => {}
        }
    }

    fn settle(&mut self, value: &str) -> Option<usize> {
        let matching =
            self.pending.iter().enumerate().filter(|(_, pending)| pending.value == value);
        let (index, _) = matching.min_by_key(|(_, pending)| !pending.has_begun)?;
        Some(self.pending.remove(index).basis)
    }

    /// The value is asked for again, and what was asked on the strength of its outcome is not.
    fn undo(&mut self, value: String) {
        let Some(index) = self.probes.iter().rposition(|probe| probe.value == value) else {
            return;
        };
        self.probes.remove(index);
        self.pending.retain(|pending| pending.has_begun || pending.basis <= index);
        if let Some(basis) = self.bases.remove(index) {
            self.pending.insert(0, Pending { value, has_begun: false, basis });
        }
    }
}
