//! The record of a search, in memory and perhaps in a file of JSON Lines.

mod file;
mod header;
mod history;
mod replay;

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

pub(super) use self::file::Access;
use self::file::LogFile;
use self::header::{Header, VERSION, difference};
use self::history::Entry;
pub(super) use self::history::{Event, History, Pending, Probe};
use self::replay::Past;
use super::ending::{Ending, Verdict};
use super::question::Question;
use super::settings::Settings;
use crate::cli::failure::refuse;

pub(super) struct Log {
    pub question: Question,
    pub history: History,
    file: Option<LogFile>,
    version: u32,
}

impl Log {
    pub(super) fn in_memory(question: Question) -> Self {
        Self { question, history: History::default(), file: None, version: VERSION }
    }

    fn resumed(file: LogFile, past: Past) -> Self {
        let Past { question, history, version, .. } = past;
        let mut log = Self { question, history, file: Some(file), version };
        log.learn_unit();
        log
    }

    fn learn_unit(&mut self) {
        if let Some(first) =
            self.history.probes.iter().find_map(|it| it.ending.measurements.first())
        {
            self.question.learn_unit(first);
        }
    }

    /// Opens a log that must hold a search.
    pub(super) async fn open(path: &Path, access: Access) -> Result<Self> {
        match LogFile::open(path, access).await? {
            (file, Some(past)) => Ok(Self::resumed(file, past)),
            (_, None) => refuse!(
                "the log {} holds no search; start one with `next` and its flags",
                path.display()
            ),
        }
    }

    /// Opens a log, and starts it with `settings` if it holds no search yet.
    pub(super) async fn open_or_start(
        path: &Path,
        access: Access,
        settings: &Settings,
    ) -> Result<Self> {
        // Bad flags must not leave an empty log behind.
        let checked = if path.exists() { None } else { Some(Question::checked(settings.clone())?) };
        let (mut file, past) = LogFile::open(path, access).await?;
        let question = match (past, checked) {
            (Some(past), _) => return Ok(Self::resumed(file, past)),
            (None, Some(question)) => question,
            (None, None) => Question::checked(settings.clone())?,
        };
        let header = Header::new(&question, access != Access::Run);
        file.append(&(serde_json::to_string(&header)? + "\n"))?;
        Ok(Self { file: Some(file), version: header.version, ..Self::in_memory(question) })
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Lets other steps have the file. Nothing that is recorded after this reaches it.
    pub(super) fn close(&mut self) {
        self.file = None;
    }

    /// Goes on with `settings`, which must be the log's own unless they `may_differ`.
    pub(super) fn adopt(&mut self, settings: Settings, may_differ: bool) -> Result<()> {
        let old = &self.question.settings;
        let has_same_list = settings.list == old.list;
        if has_same_list && settings.to_json() == old.to_json() {
            // Even with nothing to add, a write mends a torn last line.
            return self.record([]);
        }
        let question = Question::new(settings)?;
        match difference(&self.question, &question) {
            None => self.record([])?,
            Some(_) if may_differ => {
                question.check(!has_same_list)?;
                let settings = &question.settings;
                let same_values = has_same_list && settings.list.is_long();
                let search =
                    if same_values { settings.to_json() } else { settings.to_json_with_list() };
                let version = if same_values || settings.needs_version_3() { 3 } else { 2 };
                self.write(version, vec![Event::Settings { search, same_values }])?;
            }
            Some(difference) => refuse!(
                "the log {} is from a different search: {difference}; to keep its outcomes, add --change-settings",
                self.path().unwrap_or(Path::new("")).display()
            ),
        }
        self.question = question;
        self.learn_unit();
        Ok(())
    }

    /// Returns once the events are on the disk. If that fails, none of them has happened.
    pub(super) fn record(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let events: Vec<_> = events.into_iter().collect();
        let is_new = |event: &Event| {
            let Event::End(probe) = event else { return false };
            matches!(probe.ending.outcome, Verdict::Lost | Verdict::Measured)
        };
        let version = match &events[..] {
            events if events.iter().any(is_new) => 3,
            [] => 1,
            [event] if self.history.fits_version_1(event) => 1,
            _ => 2,
        };
        self.write(version, events)
    }

    /// Ends a probe that has begun, with an outcome or with none.
    pub(super) fn conclude(&mut self, value: &str, ending: Option<Ending>) -> Result<()> {
        let Some(ending) = ending else {
            return self.record([Event::Abandon { value: value.into() }]);
        };
        if let Err(fault) = self.question.numbers(&ending) {
            self.record([Event::Abandon { value: value.into() }])?;
            let label = self.question.label(value);
            return Err(fault.context(format!("the probe of {label} has no outcome")));
        }
        let unrecorded =
            format!("the outcome of {value} is {}, but is not recorded", ending.words());
        self.record([Event::end(value, ending)]).context(unrecorded)
    }

    /// Records events that need at least `version`.
    fn write(&mut self, version: u32, mut events: Vec<Event>) -> Result<()> {
        if version > self.version {
            events.insert(0, Event::Upgrade { version });
        }
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
        let entries: Vec<_> =
            events.into_iter().map(|event| Entry { event, unix_time: Some(unix_time) }).collect();
        if let Some(file) = &mut self.file {
            let lines = entries.iter().map(|entry| Ok(serde_json::to_string(entry)? + "\n"));
            file.append(&lines.collect::<Result<String>>()?)?;
        }
        self.version = self.version.max(version);
        entries.into_iter().for_each(|entry| self.history.apply(entry));
        self.learn_unit();
        Ok(())
    }

    /// Takes back the last outcome, or the last of `value` in any spelling, and says what it was.
    pub(super) fn undo(&mut self, value: Option<&str>) -> Result<Option<String>> {
        let probes = &self.history.probes;
        let last = match value {
            None => probes.last(),
            Some(text) => {
                let value = self.question.candidate(text).unwrap_or_else(|| text.into());
                let is_meant = |logged: &str| logged == text || self.question.means(logged, &value);
                probes.iter().rfind(|probe| is_meant(&probe.value))
            }
        };
        let Some(Probe { value, ending, .. }) = last else { return Ok(None) };
        let told = format!("Took back: {} {}", self.question.label(value), ending.words());
        self.record([Event::Undo { value: value.clone() }])?;
        Ok(Some(told))
    }
}
