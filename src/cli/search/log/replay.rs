//! Reads a log.

use std::collections::HashMap;
use std::io::{BufRead, Read};

use serde_json::value::RawValue;

use super::header::{FORMAT, Header, VERSION};
use super::history::{Entry, Event, History};
use crate::cli::search::question::Question;
use crate::cli::search::settings::Settings;

/// Room for the longest list of values.
const MOST_LINE_BYTES: u64 = 64 << 20;
/// A crash can leave zeros in place of a write, but a longer file of them is something else.
const MOST_ZEROS: usize = 4 << 10;

/// Why a log cannot be used.
pub(super) enum Fault {
    /// Worded to follow the log's name.
    InLog(String),
    /// The log may be sound, but its repository cannot be read.
    InRepository(anyhow::Error),
}

impl<Words: Into<String>> From<Words> for Fault {
    fn from(words: Words) -> Self {
        Self::InLog(words.into())
    }
}

/// What a log holds, as far as it has been read.
pub(super) struct Past {
    pub version: u32,
    pub question: Question,
    pub history: History,
    /// Its length without any torn last line.
    pub intact: u64,
    pub ends_with_newline: bool,
}

impl Past {
    /// Reads the first line. `None` if there is no search yet: the log is empty, or its first write
    /// was cut short.
    pub(super) fn from_header(source: &mut impl BufRead) -> Result<Option<Self>, Fault> {
        const FOREIGN: &str = "is not a search log; name another file";
        let start = source.fill_buf().map_err(unreadable)?;
        if !matches!(start.trim_ascii_start().first(), None | Some(b'{'))
            && (start[0] != 0 || start.len() > MOST_ZEROS)
        {
            return Err(FOREIGN.into());
        }
        let first = next_line(source)?;
        let header = serde_json::from_slice::<Header<&RawValue>>(&first).ok();
        let Some(header) = header.filter(|header| header.format == FORMAT) else {
            let opening = format!(r#"{{"format":"{FORMAT}""#);
            let is_torn = !first.ends_with(b"\n")
                && first.iter().zip(opening.bytes()).all(|(ours, theirs)| *ours == theirs);
            return if is_torn { Ok(None) } else { Err(FOREIGN.into()) };
        };
        Ok(Some(Self {
            version: known_version(header.version)?,
            question: question(header.settings(), 1)?,
            history: History::default(),
            intact: first.len() as u64,
            ends_with_newline: first.ends_with(b"\n"),
        }))
    }

    /// Reads the lines after the first.
    pub(super) fn read_events(&mut self, source: &mut impl BufRead) -> Result<(), Fault> {
        // Version 1 holds only candidates. Each value is kept with its line, to look for all at once.
        let mut version_1_values = HashMap::new();
        let first_settings = self.question.settings.clone();
        for number in 2.. {
            let line = next_line(source)?;
            match serde_json::from_slice::<Entry>(&line) {
                Ok(entry) => {
                    if let (1, Event::Begin { value }) = (self.version, &entry.event) {
                        version_1_values.entry(value.clone()).or_insert(number);
                    }
                    self.take(entry, number)?;
                }
                Err(_)
                    if !line.ends_with(b"\n")
                        && source.fill_buf().map_err(unreadable)?.is_empty() =>
                {
                    break;
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) => return Err(damaged(number, "it is not an entry")),
            }
            self.intact += line.len() as u64;
            self.ends_with_newline = line.ends_with(b"\n");
        }
        if version_1_values.is_empty() {
            return Ok(());
        }
        let values: Vec<String> = version_1_values.keys().cloned().collect();
        for candidate in question(Some(first_settings), 1)?.candidates_among(&values) {
            version_1_values.remove(candidate);
        }
        match version_1_values.into_values().min() {
            Some(number) => Err(damaged(number, "its value is no candidate")),
            None => Ok(()),
        }
    }

    fn take(&mut self, entry: Entry, number: usize) -> Result<(), Fault> {
        match &entry.event {
            Event::Upgrade { version } => self.version = known_version(*version)?,
            event if self.version == 1 && !self.history.fits_version_1(event) => {
                return Err(damaged(number, "it does not follow from the line before"));
            }
            Event::Settings { search, same_values } => {
                let mut settings = serde_json::from_value::<Settings>(search.clone().into()).ok();
                if let (Some(settings), true) = (&mut settings, same_values) {
                    settings.list = self.question.settings.list.clone();
                }
                self.question = question(settings, number)?;
            }
            _ => {}
        }
        self.history.apply(entry);
        Ok(())
    }
}

/// The question that the settings on a line ask.
fn question(settings: Option<Settings>, line: usize) -> Result<Question, Fault> {
    let invalid = || damaged(line, "its settings are not valid");
    let settings = settings.ok_or_else(invalid)?;
    let is_bisect = settings.is_bisect();
    Question::new(settings)
        .map_err(|error| if is_bisect { Fault::InRepository(error) } else { invalid() })
}

fn damaged(line: usize, cause: &str) -> Fault {
    format!("is damaged at line {line}: {cause}").into()
}

fn known_version(version: u32) -> Result<u32, String> {
    match version {
        1..=VERSION => Ok(version),
        _ => {
            Err(format!("has version {version}, but this eggladder reads versions 1 to {VERSION}"))
        }
    }
}

/// A line with its newline, or the rest of the file without any zeros at its end.
fn next_line(source: &mut impl BufRead) -> Result<Vec<u8>, String> {
    let mut line = Vec::new();
    if source.take(MOST_LINE_BYTES).read_until(b'\n', &mut line).map_err(unreadable)? as u64
        == MOST_LINE_BYTES
    {
        return Err("has a line too long for a search log".into());
    }
    line.truncate(line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
    Ok(line)
}

pub(super) fn unreadable(error: std::io::Error) -> String {
    format!("cannot be read: {error}")
}
