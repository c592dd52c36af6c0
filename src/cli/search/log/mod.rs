//! The record of a search, in memory and perhaps in a file of JSON Lines.

mod file;
mod header;
mod history;
mod replay;

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;

pub(super) use self::file::Access;
use self::file::LogFile;
use self::header::{Header, VERSION, identity};
pub(super) use self::history::{Ending, Event, History, Probe};
use super::plan::Search;
use super::settings::Settings;
use crate::cli::failure::refuse;

/// The most characters of a setting that a refusal quotes.
const QUOTED: usize = 200;

pub(super) struct Log {
    pub search: Search,
    pub history: History,
    file: Option<LogFile>,
    version: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(flatten)]
    event: &'a Event,
    unix_time: u64,
}

impl Log {
    pub(super) fn in_memory(search: Search) -> Self {
        Self { search, history: History::default(), file: None, version: VERSION }
    }

    /// Opens a log that must hold a search.
    pub(super) async fn open(path: &Path, access: Access) -> Result<Self> {
        Self::open_or_start(path, access, None).await
    }

    /// Opens a log, and starts it with the `fresh` settings if it holds no search yet.
    pub(super) async fn open_or_start(
        path: &Path,
        access: Access,
        fresh: Option<&Settings>,
    ) -> Result<Self> {
        let (mut file, past) = LogFile::open(path, access).await?;
        match (past, fresh) {
            (Some(past), _) => Ok(Self {
                search: past.search,
                history: past.history,
                file: Some(file),
                version: past.version,
            }),
            (None, Some(settings)) => {
                let search = Search::new(settings.clone())?;
                let header = Header::new(&search, access != Access::Run);
                file.append(&(serde_json::to_string(&header)? + "\n"))?;
                Ok(Self { file: Some(file), version: header.version, ..Self::in_memory(search) })
            }
            (None, None) => refuse!(
                "the log {} holds no search; start one with `search next` and its flags",
                path.display()
            ),
        }
    }

    /// Goes on with `search`, which must be the log's own unless it `may_differ`.
    pub(super) fn adopt(&mut self, search: Search, may_differ: bool) -> Result<()> {
        let (old, new) = (identity(&self.search), identity(&search));
        match old.keys().chain(new.keys()).find(|&key| old.get(key) != new.get(key)) {
            Some(_) if may_differ => {
                self.record([Event::Settings { search: search.settings.to_json() }])?
            }
            Some(key) => {
                let [old, new] = [&old, &new].map(|side| {
                    side.get(key)
                        .unwrap_or_default()
                        .to_string()
                        .chars()
                        .take(QUOTED)
                        .collect::<String>()
                });
                let name = self
                    .file
                    .as_ref()
                    .map(|file| file.path.display().to_string())
                    .unwrap_or_default();
                refuse!(
                    "the log {name} is from a different search: it has {key} {old}, and this one {new}; to keep its outcomes, add --change-settings"
                );
            }
            // Nothing to add, but this mends a torn last line.
            None => self.record([])?,
        }
        self.search = search;
        Ok(())
    }

    /// Returns once the events are on the disk. If that fails, none of them has happened.
    pub(super) fn record(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let mut events: Vec<_> = events.into_iter().collect();
        let upgrades = self.version == 1
            && (events.len() > 1 || events.iter().any(|event| !self.history.fits_version_1(event)));
        if upgrades {
            events.insert(0, Event::Upgrade { version: VERSION });
        }
        if let Some(file) = &mut self.file {
            let unix_time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
            let lines = events
                .iter()
                .map(|event| Ok(serde_json::to_string(&Entry { event, unix_time })? + "\n"));
            file.append(&lines.collect::<Result<String>>()?)?;
        }
        if upgrades {
            self.version = VERSION;
        }
        events.into_iter().for_each(|event| self.history.apply(event));
        Ok(())
    }

    /// The values to test now: those still asked for, or else `planned`. None if nothing is planned.
    pub(super) fn round(&self, planned: &[String]) -> Vec<String> {
        if planned.is_empty() || self.history.pending.is_empty() {
            return planned.to_vec();
        }
        self.history.pending.iter().map(|pending| pending.value.clone()).collect()
    }

    /// Takes back the last outcome, or that of `value`, and says what it was.
    pub(super) fn undo(&mut self, value: Option<&str>) -> Result<Option<String>> {
        let last = self
            .history
            .probes
            .iter()
            .rfind(|probe| value.is_none_or(|value| probe.value == value));
        let Some(Probe { value, ending }) = last.cloned() else { return Ok(None) };
        let told = format!("Took back: {value} {}.", ending.outcome.word());
        self.record([Event::Undo { value }])?;
        Ok(Some(told))
    }
}
