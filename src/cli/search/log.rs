//! The record of a search: JSON Lines, locked while in use, and synced line by line.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Verdict;
use super::candidates::Candidates;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::tell;

const FORMAT: &str = "eggladder-search-log";
/// Every later release must go on reading each version that was ever written.
const VERSION: u32 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    /// Everything that makes this search the one that it is.
    #[serde(default)]
    search: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(super) enum Event {
    /// The probe is about to run.
    Begin,
    /// It has ended.
    End { outcome: Verdict },
    /// It was stopped with no outcome, and may run again.
    Abandon,
}

/// Each later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(flatten)]
    event: Event,
    value: String,
    unix_time: u64,
}

/// What earlier runs did, by floor.
#[derive(Default)]
pub(super) struct Past {
    pub finished: Vec<(i64, Verdict)>,
    /// A probe that began and never ended.
    pub unfinished: Option<i64>,
}

pub(super) struct Log {
    file: File,
    path: PathBuf,
}

impl Log {
    /// Opens or creates the log of `search`. Nothing is written to a file that is refused.
    pub(super) fn open(
        path: &Path,
        search: Value,
        candidates: &Candidates,
    ) -> Result<(Self, Past)> {
        let name = path.display();
        let opened =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = opened.with_context(|| BadInput(format!("cannot open the log {name}")))?;
        if !file.metadata()?.is_file() {
            refuse!("the log {name} is not a regular file");
        }
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => refuse!("the log {name} is in use by another search"),
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock the log {name}"));
            }
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).with_context(|| format!("cannot read the log {name}"))?;

        let header = Header { format: FORMAT.into(), version: VERSION, search };
        let header_line = serde_json::to_vec(&header)?;
        // A crash can leave zeros where the end of a write should be.
        let written =
            &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let mut log = Self { file, path: path.into() };
        if header_line.starts_with(written) && bytes.len() <= header_line.len() + 1 {
            log.rewrite_from(0, &[&header_line, &b"\n"[..]].concat())?;
            log.sync_directory()?;
            return Ok((log, Past::default()));
        }
        let (past, intact) = replay(written, &header, candidates)
            .map_err(|fault| BadInput(format!("the log {name} {fault}")))?;
        if intact < bytes.len() {
            tell(format_args!("The last line of {name} was torn, and is dropped."));
        }
        log.rewrite_from(intact, if written[..intact].ends_with(b"\n") { b"" } else { b"\n" })?;
        Ok((log, past))
    }

    /// Returns once the entry is on the disk.
    pub(super) fn record(&mut self, event: Event, value: &str) -> Result<()> {
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
        let line = serde_json::to_string(&Entry { event, value: value.into(), unix_time })? + "\n";
        self.append(line.as_bytes())
    }

    fn rewrite_from(&mut self, length: usize, bytes: &[u8]) -> Result<()> {
        self.file
            .set_len(length as u64)
            .and_then(|()| self.file.seek(SeekFrom::End(0)))
            .with_context(|| self.cannot_write())?;
        self.append(bytes)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .write_all(bytes)
            .and_then(|()| self.file.sync_all())
            .with_context(|| self.cannot_write())
    }

    /// A new file outlives a crash only once its directory is synced.
    fn sync_directory(&self) -> Result<()> {
        if cfg!(unix) {
            let directory = self.path.canonicalize()?.with_file_name(".");
            File::open(directory)
                .and_then(|directory| directory.sync_all())
                .with_context(|| self.cannot_write())?;
        }
        Ok(())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write the log {}", self.path.display())
    }
}

/// Reads a log that is not empty. Also gives its length without any torn last line.
fn replay(
    bytes: &[u8],
    expected: &Header,
    candidates: &Candidates,
) -> Result<(Past, usize), String> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let first = lines.next().unwrap_or_default();
    check_header(first, expected)?;
    let (mut past, mut intact) = (Past::default(), first.len());
    for (number, line) in (2..).zip(lines) {
        let damaged = |cause: &str| format!("is damaged at line {number}: {cause}");
        match serde_json::from_slice::<Entry>(line) {
            Ok(entry) => {
                let floor = candidates
                    .floor_of(&entry.value)
                    .ok_or_else(|| damaged("its value is no candidate"))?;
                match (entry.event, past.unfinished.take()) {
                    (Event::Begin, None) => past.unfinished = Some(floor),
                    (Event::End { outcome }, Some(begun)) if begun == floor => {
                        past.finished.push((floor, outcome))
                    }
                    (Event::Abandon, Some(begun)) if begun == floor => {}
                    _ => return Err(damaged("it does not follow from the line before")),
                }
            }
            Err(_) if !line.ends_with(b"\n") => break,
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => return Err(damaged("it is not an entry")),
        }
        intact += line.len();
    }
    Ok((past, intact))
}

fn check_header(line: &[u8], expected: &Header) -> Result<(), String> {
    let header =
        serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == FORMAT);
    let header = header.ok_or("is not a search log; name another file")?;
    if header.version != VERSION {
        return Err(format!(
            "has version {}, but this eggladder reads version {VERSION}",
            header.version
        ));
    }
    let mut settings = expected.search.as_object().into_iter().flatten();
    match settings.find(|&(key, value)| &header.search[key] != value) {
        Some((key, value)) => Err(format!(
            "is from a different search: it has {key} {}, and this one {value}",
            header.search[key]
        )),
        None => Ok(()),
    }
}
