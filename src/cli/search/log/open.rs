//! Reads a log, or starts one.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::file::{Access, LogFile};
use super::history::{Entry, Event};
use super::{Log, VERSION, migrate};
use crate::cli::search::question::Question;
use crate::cli::search::settings::Settings;

const FORMAT: &str = "eggladder-search-log";

/// A log's first line.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    search: Map<String, Value>,
}

impl Log {
    /// Opens a log. If it holds no search yet, it is started with `flags`.
    pub(in crate::cli::search) async fn open(
        path: &Path,
        access: Access,
        flags: Option<&Settings>,
    ) -> Result<Self> {
        let checked = |flags: &Settings| Question::checked(flags.clone());
        // Bad flags must not leave an empty log behind.
        let new = flags.filter(|_| !path.exists()).map(checked).transpose()?;
        let mut file = LogFile::open(path, access, new.is_some())?;
        // A whole first line never changes, and may be slow to read, so no other step waits for it.
        let early = Self::read_header(&mut file).ok().flatten();
        file.lock(access).await?;
        let found = match early {
            Some(log) if file.go_on()? => Some(log),
            _ => Self::read_header(file.rewound()?)?,
        };
        let mut log = match (found, new, flags) {
            (Some(log), ..) => log.with_events(&mut file)?,
            (None, Some(question), _) => Self::start(question, &mut file)?,
            (None, None, Some(flags)) => Self::start(checked(flags)?, &mut file)?,
            _ => return Err(file.fault("holds no search; start one with `next` and its flags")),
        };
        log.path = Some(path.into());
        log.file = Some(file).filter(|_| access != Access::Read);
        Ok(log)
    }

    fn start(question: Question, file: &mut LogFile) -> Result<Self> {
        let search = question.settings.to_json_with_list();
        file.append(&[Header { format: FORMAT.into(), version: VERSION, search }])?;
        Ok(Self::in_memory(question))
    }

    fn read_header(file: &mut LogFile) -> Result<Option<Self>> {
        let Some(header) = file.first_line(FORMAT, |it: &Header| it.format == FORMAT)? else {
            return Ok(None);
        };
        let version = known_version(header.version, file)?;
        let question = read_question(migrate::settings(header.search, version), file)?;
        Ok(Some(Self { version, ..Self::in_memory(question) }))
    }

    fn with_events(mut self, file: &mut LogFile) -> Result<Self> {
        let mut is_unfinished = false;
        while let Some(mut entry) = file.next_line::<Entry>()? {
            match &mut entry.event {
                Event::Upgrade { version } => {
                    migrate::probes(&mut self.history, self.version, is_unfinished);
                    self.version = known_version(*version, file)?;
                }
                Event::Settings { search, same_values } => {
                    let mut settings = migrate::settings(std::mem::take(search), self.version);
                    if let (Some(settings), true) = (&mut settings, same_values) {
                        settings.list = self.question.settings.list.clone();
                    }
                    self.question = read_question(settings, file)?;
                }
                _ => {}
            }
            is_unfinished =
                migrate::is_unfinished(&entry.event, &self.history, &self.question.settings);
            self.history.apply(entry);
        }
        migrate::probes(&mut self.history, self.version, is_unfinished);
        self.question.learn_unit(&self.history.probes);
        Ok(self)
    }
}

fn known_version(version: u32, file: &LogFile) -> Result<u32> {
    if (1..=VERSION).contains(&version) {
        return Ok(version);
    }
    Err(file.fault(format_args!(
        "has version {version}, but this eggladder reads versions 1 to {VERSION}"
    )))
}

/// The question that the settings on the last line ask.
fn read_question(settings: Option<Settings>, file: &LogFile) -> Result<Question> {
    let invalid = || file.damaged("its settings are not valid");
    let settings = settings.ok_or_else(invalid)?;
    // The log of a bisect may be sound where its repository is not.
    let is_bisect = settings.is_bisect();
    Question::new(settings).map_err(|error| if is_bisect { error } else { invalid() })
}
