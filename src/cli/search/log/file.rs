//! The log on the disk: lines of JSON, locked while in use, only appended to, and synced write by write.

use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::tell;

/// How long a step waits for the lock. Other steps hold it only for a moment.
const STEP_WAIT: Duration = Duration::from_secs(10);
/// Room for the longest list of values.
const MOST_LINE_BYTES: u64 = 64 << 20;
/// A crash can leave zeros in place of a write, but a longer file of them is something else.
const MOST_ZEROS: usize = 4 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli::search) enum Access {
    /// A whole search, which has the log to itself.
    Run,
    Step,
    /// Only to look, also while a search runs.
    Read,
}

pub(super) struct LogFile {
    reader: BufReader<File>,
    path: PathBuf,
    /// How many whole lines have been read.
    lines: usize,
    /// The length that is known to be whole. What follows is dropped by the next write.
    intact: u64,
    ends_with_newline: bool,
}

impl LogFile {
    /// Nothing is written yet, so a log that is then refused stays as it was.
    pub(super) fn open(path: &Path, access: Access, creates: bool) -> Result<Self> {
        let name = path.display();
        if path.exists() && !path.is_file() {
            refuse!("the log {name} is not a regular file");
        }
        let mut options = File::options();
        options.read(true).write(access != Access::Read).create(creates).truncate(false);
        let file =
            options.open(path).with_context(|| BadInput(format!("cannot open the log {name}")))?;
        let reader = BufReader::new(file);
        Ok(Self { reader, path: path.into(), lines: 0, intact: 0, ends_with_newline: true })
    }

    pub(super) async fn lock(&self, access: Access) -> Result<()> {
        let started = Instant::now();
        while access != Access::Read
            && let Err(error) = self.reader.get_ref().try_lock()
        {
            match error {
                TryLockError::WouldBlock
                    if access == Access::Step && started.elapsed() < STEP_WAIT =>
                {
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(2..20))).await;
                }
                TryLockError::WouldBlock => return Err(self.fault("is in use by another search")),
                TryLockError::Error(error) => {
                    return Err(error)
                        .context(format!("cannot lock the log {}", self.path.display()));
                }
            }
        }
        Ok(())
    }

    /// Whether what was read before the lock still stands: it may have been a write that was under
    /// way, or one that failed and was taken back.
    pub(super) fn go_on(&mut self) -> io::Result<bool> {
        self.reader.seek(SeekFrom::Start(self.intact))?;
        Ok(self.ends_with_newline && self.reader.get_ref().metadata()?.len() >= self.intact)
    }

    pub(super) fn rewound(&mut self) -> io::Result<&mut Self> {
        (self.lines, self.intact, self.ends_with_newline) = (0, 0, true);
        self.reader.rewind()?;
        Ok(self)
    }

    /// `None` if the file is empty, or its first write was cut short.
    pub(super) fn first_line<T: DeserializeOwned>(
        &mut self,
        format: &str,
        is_ours: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        const FOREIGN: &str = "is not a search log; name another file";
        let start = self.reader.fill_buf()?;
        let is_lost_write = start.first() == Some(&0) && start.len() <= MOST_ZEROS;
        if !is_lost_write && start.trim_ascii_start().first().is_some_and(|&first| first != b'{') {
            return Err(self.fault(FOREIGN));
        }
        let line = self.read_line()?;
        if let Some(header) = serde_json::from_slice(&line).ok().filter(is_ours) {
            self.keep(&line);
            return Ok(Some(header));
        }
        let opening = format!(r#"{{"format":"{format}""#);
        let is_torn =
            !line.ends_with(b"\n") && line.iter().zip(opening.bytes()).all(|(a, b)| *a == b);
        if is_torn { Ok(None) } else { Err(self.fault(FOREIGN)) }
    }

    /// `None` at the end, or at a torn last line.
    pub(super) fn next_line<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        loop {
            let line = self.read_line()?;
            let entry = serde_json::from_slice(&line);
            if entry.is_err() && !line.ends_with(b"\n") {
                return Ok(None);
            }
            self.keep(&line);
            if !line.trim_ascii().is_empty() {
                return entry.map(Some).map_err(|_| self.damaged("it is not an entry"));
            }
        }
    }

    /// A line with its newline, or the rest of the file without any zeros at its end.
    fn read_line(&mut self) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        match (&mut self.reader).take(MOST_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(length) if (length as u64) < MOST_LINE_BYTES => {}
            Ok(_) => return Err(self.fault("has a line too long for a search log")),
            Err(error) => return Err(self.fault(format_args!("cannot be read: {error}"))),
        }
        line.truncate(line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Ok(line)
    }

    fn keep(&mut self, line: &[u8]) {
        self.lines += 1;
        self.intact += line.len() as u64;
        self.ends_with_newline = line.ends_with(b"\n");
    }

    pub(super) fn fault(&self, words: impl Display) -> Error {
        BadInput(format!("the log {} {words}", self.path.display())).into()
    }

    /// A fault in the line that was read last.
    pub(super) fn damaged(&self, cause: &str) -> Error {
        self.fault(format_args!("is damaged at line {}: {cause}", self.lines))
    }

    /// Drops a torn last line, and returns once `lines` are on the disk.
    pub(super) fn append(&mut self, lines: &[impl Serialize]) -> Result<()> {
        let mut text = String::from(if self.ends_with_newline { "" } else { "\n" });
        for line in lines {
            text += &(serde_json::to_string(line)? + "\n");
        }
        self.write(&text).with_context(|| format!("cannot write the log {}", self.path.display()))
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let file = self.reader.get_mut();
        if file.metadata()?.len() > self.intact {
            tell(format_args!(
                "The last line of {} was torn, and is dropped.",
                self.path.display()
            ));
            file.set_len(self.intact)?;
        }
        file.seek(SeekFrom::Start(self.intact))?;
        if let Err(error) = file.write_all(text.as_bytes()).and_then(|()| file.sync_all()) {
            // On a full disk, leave no part of what the caller is told was not written.
            file.set_len(self.intact).ok();
            return Err(error);
        }
        if self.intact == 0 && cfg!(unix) {
            // A new file outlives a crash only once its directory is synced.
            File::open(self.path.canonicalize()?.with_file_name("."))?.sync_all()?;
        }
        self.intact += text.len() as u64;
        self.ends_with_newline = true;
        Ok(())
    }
}
