//! The events of a search, and what they add up to.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::cli::search::ending::{Ending, Verdict};

/// A line of a log after the first.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    #[serde(flatten)]
    pub event: Event,
    pub unix_time: Option<u64>,
}

/// What happened.
#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub(in crate::cli::search) enum Event {
    /// The probe is about to run.
    Begin { value: String },
    /// It has ended.
    End(Ending),
    /// It was stopped or withdrawn with no outcome, and may run again.
    Abandon { value: String },
    /// `search next` has handed out this value.
    Ask { value: String },
    /// This value's last outcome is taken back.
    Undo { value: String },
    /// The search goes on with these settings.
    Settings {
        search: Map<String, Value>,
        /// The list of values has not changed, so it is left out.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        same_values: bool,
    },
    /// The later lines are of this version.
    Upgrade { version: u32 },
}

/// A value that was handed out or begun, and has no outcome yet.
#[derive(Clone)]
pub(in crate::cli::search) struct Pending {
    pub value: String,
    pub has_begun: bool,
    /// Its place in the order in which probes began.
    pub order: usize,
    /// How many probes had ended when this one was chosen. Undoing one of those withdraws it, unless it has begun.
    basis: usize,
}

impl Pending {
    /// What to say of one that has begun, when no search is running it.
    pub(in crate::cli::search) fn warning(label: &str) -> String {
        format!("The probe of {label} began and never ended, and may have taken the machine down")
    }
}

#[derive(Default)]
pub(in crate::cli::search) struct History {
    /// In the order in which they ended.
    pub probes: Vec<Ending>,
    pub pending: Vec<Pending>,
    /// Values that were handed out before an undo or a change of settings. The plan no longer waits for
    /// them, but their tests may still run, and fail.
    superseded: Vec<Pending>,
    /// When the last outcome was recorded, in seconds since 1970.
    pub last_outcome_at: Option<u64>,
    /// The probes whose `order` is below this began under other settings.
    pub settings_since: usize,
    events: usize,
}

impl History {
    /// How many probes told something.
    pub(in crate::cli::search) fn spent(&self) -> usize {
        self.probes.iter().filter(|probe| probe.outcome != Verdict::Lost).count()
    }

    /// Every value that someone may still be testing.
    pub(in crate::cli::search) fn handed_out(&self) -> impl Iterator<Item = &Pending> {
        self.pending.iter().chain(&self.superseded)
    }

    pub(super) fn apply(&mut self, entry: Entry) {
        self.events += 1;
        let order = self.events;
        let basis = self.probes.len();
        if let Event::Ask { value } | Event::Begin { value } = &entry.event {
            self.superseded.retain(|earlier| earlier.value != *value);
        }
        match entry.event {
            Event::Ask { value } => {
                self.pending.push(Pending { value, has_begun: false, order, basis })
            }
            Event::Begin { value } => {
                match self.pending.iter_mut().find(|asked| asked.value == value && !asked.has_begun)
                {
                    Some(asked) => asked.has_begun = true,
                    None => self.pending.push(Pending { value, has_begun: true, order, basis }),
                }
            }
            Event::End(mut probe) => {
                let pending = self.settle(&probe.value);
                probe.order = pending.as_ref().map_or(order, |pending| pending.order);
                probe.basis = pending.map(|pending| pending.basis);
                self.probes.push(probe);
                self.last_outcome_at = entry.unix_time;
            }
            Event::Abandon { value } => drop(self.settle(&value)),
            Event::Undo { value } => self.undo(value),
            Event::Settings { .. } => {
                self.superseded.extend(self.pending.extract_if(.., |it| !it.has_begun));
                self.settings_since = order;
                self.probes.iter_mut().for_each(|probe| probe.migrated = false);
            }
            Event::Upgrade { .. } => {}
        }
    }

    /// Takes a value off the pending list: an entry that has begun, if there is one.
    fn settle(&mut self, value: &str) -> Option<Pending> {
        [&mut self.pending, &mut self.superseded].into_iter().find_map(|list| {
            let matching = list.iter().enumerate().filter(|(_, pending)| pending.value == value);
            let (index, _) = matching.min_by_key(|(_, pending)| !pending.has_begun)?;
            Some(list.remove(index))
        })
    }

    /// Takes back a value's last outcome. Values that were chosen after it and have not begun are withdrawn,
    /// and the value itself is pending again if it had been asked for.
    fn undo(&mut self, value: String) {
        let Some(index) = self.probes.iter().rposition(|probe| probe.value == value) else {
            return;
        };
        let Ending { order, basis, .. } = self.probes.remove(index);
        let rests_on_it = |pending: &mut Pending| !pending.has_begun && pending.basis > index;
        self.superseded.extend(self.pending.extract_if(.., rests_on_it));
        if let Some(basis) = basis {
            self.pending.insert(0, Pending { value, has_begun: false, order, basis });
        }
    }
}
