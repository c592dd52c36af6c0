//! The record of a search, in memory and perhaps in a file of JSON Lines.

mod file;
mod history;
mod migrate;
mod open;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

pub(super) use self::file::Access;
use self::file::LogFile;
use self::history::Entry;
pub(super) use self::history::{Event, History, Pending};
use super::ending::{Ending, Verdict};
use super::question::Question;
use super::settings::{HOW_A_PROBE_RUNS, Settings};
use crate::cli::failure::refuse;
use crate::cli::output::tell;
use crate::words::counted;

/// The one that is written. Every later release must go on reading each version that ever was.
const VERSION: u32 = 4;

pub(super) struct Log {
    pub question: Question,
    pub history: History,
    pub path: Option<PathBuf>,
    /// With none, what is recorded stays in memory.
    file: Option<LogFile>,
    /// The version of the file's last line.
    version: u32,
}

impl Log {
    pub(super) fn in_memory(question: Question) -> Self {
        Self { question, history: History::default(), path: None, file: None, version: VERSION }
    }

    /// Lets other steps have the file. Nothing that is recorded after this reaches it.
    pub(super) fn close(&mut self) {
        self.file = None;
    }

    /// Goes on with `settings`, which must be the log's own unless they `may_differ`. A search that has
    /// been made by hand so far may always be given a command.
    pub(super) fn adopt(&mut self, settings: Settings, may_differ: bool) -> Result<()> {
        let old = &self.question.settings;
        let same_values = settings.list == old.list;
        if same_values && settings.to_json() == old.to_json() {
            // Even with nothing to add, a write mends a torn last line.
            return self.record([]);
        }
        let question = Question::new(settings)?;
        let changed = self.question.differences(&question);
        let is_of_probe = |key: &&String| HOW_A_PROBE_RUNS.contains(&key.as_str());
        let gains_command = old.command.is_empty() && !question.settings.command.is_empty();
        let refused = changed.iter().find(|key| !(may_differ || gains_command && is_of_probe(key)));
        if let Some(key) = refused {
            refuse!(
                "the log {} is from a different search, with other {}: {}; to keep its outcomes, add --change-settings",
                self.path.as_deref().unwrap_or(Path::new("")).display(),
                old.name_of(key),
                old.command_line()
            );
        }
        let mut events = Vec::new();
        if !changed.is_empty() {
            question.check(!same_values)?;
            if !old.command.is_empty()
                && changed.iter().any(|key| key == "command" || key == "setup")
            {
                events = self.skips_taken_back();
            }
            let settings = &question.settings;
            let search =
                if same_values { settings.to_json() } else { settings.to_json_with_list() };
            events.push(Event::Settings {
                search,
                same_values: same_values && !settings.list.is_empty(),
            });
        }
        self.question = question;
        self.record(events)
    }

    /// What one command could not test, another may.
    fn skips_taken_back(&self) -> Vec<Event> {
        let mut events = Vec::new();
        // An undo takes back a value's last outcome, so it cannot reach a skip before another outcome.
        let mut tested = std::collections::HashSet::new();
        for Ending { value, outcome, millis, setup_millis, .. } in self.history.probes.iter().rev()
        {
            if *outcome != Verdict::Skip || millis.or(*setup_millis).is_none() {
                tested.insert(value);
            } else if !tested.contains(value) {
                events.push(Event::Undo { value: value.clone() });
                events.push(Event::Abandon { value: value.clone() });
            }
        }
        if !events.is_empty() {
            let skips = counted(events.len() / 2, "skip");
            tell(format_args!("Took back {skips}, since the command has changed."));
        }
        events
    }

    /// Returns once the events are on the disk. If that fails, none of them has happened.
    pub(super) fn record(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let mut events: Vec<_> = events.into_iter().collect();
        let version = if events.is_empty() { self.version } else { VERSION };
        if version > self.version {
            events.insert(0, Event::Upgrade { version });
        }
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().ok().map(|elapsed| elapsed.as_secs());
        let entries: Vec<_> = events.into_iter().map(|event| Entry { event, unix_time }).collect();
        if let Some(file) = &mut self.file {
            file.append(&entries)?;
        }
        self.version = version;
        entries.into_iter().for_each(|entry| self.history.apply(entry));
        self.question.learn_unit(&self.history.probes);
        Ok(())
    }

    /// Ends a probe that has begun, with an outcome or with none.
    pub(super) fn conclude(&mut self, value: &str, ending: Option<Ending>) -> Result<()> {
        let abandon = [Event::Abandon { value: value.into() }];
        let Some(ending) = ending else { return self.record(abandon) };
        if let Err(fault) = self.question.numbers(&ending) {
            self.record(abandon)?;
            let label = self.question.values.label(value);
            return Err(fault.context(format!("the probe of {label} has no outcome")));
        }
        let unrecorded =
            format!("the outcome of {value} is {}, but is not recorded", ending.words());
        self.record([Event::End(ending)]).context(unrecorded)
    }

    /// Takes back the last outcome, or the last of `text` in any spelling, and says what it was.
    pub(super) fn undo(&mut self, text: Option<&str>) -> Result<Option<String>> {
        let values = &self.question.values;
        let candidate = text.and_then(|text| values.candidate(text));
        let is_meant = |probe: &&Ending| {
            text.is_none_or(|text| text == probe.value)
                || candidate.as_ref().is_some_and(|it| values.means(&probe.value, it))
        };
        let Some(last) = self.history.probes.iter().rfind(is_meant) else { return Ok(None) };
        let told = format!("Took back: {} {}", values.label(&last.value), last.words());
        self.record([Event::Undo { value: last.value.clone() }])?;
        Ok(Some(told))
    }
}
