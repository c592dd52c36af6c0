//! Reads a log. An error is worded to follow the log's name.

use std::io::{BufRead, Read};

use super::header::{FORMAT, Header, VERSION};
use super::history::{Event, History, Probe};
use crate::cli::search::plan::Search;
use crate::cli::search::settings::Settings;

/// Room for the longest list of values.
const MOST_LINE_BYTES: u64 = 64 << 20;
/// A crash can leave zeros in place of a write, but a longer file of them is something else.
const MOST_ZEROS: usize = 4 << 10;

/// What a log holds.
pub(super) struct Past {
    pub version: u32,
    pub search: Search,
    pub history: History,
    /// Its length without any torn last line.
    pub intact: u64,
    pub ends_with_newline: bool,
}

/// `None` if it holds no search yet: it is empty, or its first write was cut short.
pub(super) fn replay(mut source: impl BufRead) -> Result<Option<Past>, String> {
    const FOREIGN: &str = "is not a search log; name another file";
    let start = source.fill_buf().map_err(unreadable)?;
    if !matches!(start.trim_ascii_start().first(), None | Some(b'{'))
        && (start[0] != 0 || start.len() > MOST_ZEROS)
    {
        return Err(FOREIGN.into());
    }
    let first = next_line(&mut source)?;
    let header =
        serde_json::from_slice::<Header>(&first).ok().filter(|header| header.format == FORMAT);
    let Some(header) = header else {
        let opening = format!(r#"{{"format":"{FORMAT}""#);
        let is_torn = !first.ends_with(b"\n")
            && first.iter().zip(opening.bytes()).all(|(ours, theirs)| *ours == theirs);
        return if is_torn { Ok(None) } else { Err(FOREIGN.into()) };
    };
    let version = known_version(header.version)?;
    let search =
        checked(header.settings()).ok_or("is damaged at line 1: its settings are not valid")?;
    let mut past = Past {
        version,
        search,
        history: History::default(),
        intact: first.len() as u64,
        ends_with_newline: first.ends_with(b"\n"),
    };

    for number in 2.. {
        let line = next_line(&mut source)?;
        let damaged = |cause: &str| format!("is damaged at line {number}: {cause}");
        match serde_json::from_slice(&line) {
            Ok(Event::Upgrade { version }) => past.version = known_version(version)?,
            Ok(event) => past.take(event).map_err(damaged)?,
            Err(_)
                if !line.ends_with(b"\n") && source.fill_buf().map_err(unreadable)?.is_empty() =>
            {
                break;
            }
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => return Err(damaged("it is not an entry")),
        }
        (past.intact, past.ends_with_newline) =
            (past.intact + line.len() as u64, line.ends_with(b"\n"));
    }
    Ok(Some(past))
}

impl Past {
    fn take(&mut self, event: Event) -> Result<(), &'static str> {
        if self.version == 1 {
            if let Event::Begin { value } | Event::End(Probe { value, .. }) = &event {
                self.search.candidates.floor_of(value).ok_or("its value is no candidate")?;
            }
            if !self.history.fits_version_1(&event) {
                return Err("it does not follow from the line before");
            }
        }
        if let Event::Settings { search } = &event {
            self.search = checked(serde_json::from_value(search.clone().into()).ok())
                .ok_or("its settings are not valid")?;
        }
        self.history.apply(event);
        Ok(())
    }
}

fn checked(settings: Option<Settings>) -> Option<Search> {
    Search::new(settings?).ok()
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

fn unreadable(error: std::io::Error) -> String {
    format!("cannot be read: {error}")
}
