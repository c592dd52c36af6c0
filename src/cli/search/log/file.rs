//! The log on the disk: locked while in use, only appended to, and synced write by write.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::replay::{Fault, Past, unreadable};
use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::tell;

/// How long a step waits for the lock. Other steps hold it only for a moment.
const STEP_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli::search) enum Access {
    /// A whole search, which creates the log or else has it to itself.
    Run,
    /// A step that may create it.
    FirstStep,
    Step,
    /// Only to look, also while a search runs.
    Read,
}

pub(super) struct LogFile {
    file: File,
    pub path: PathBuf,
    /// The length that is known to be whole. What follows is dropped by the next write.
    intact: u64,
    ends_with_newline: bool,
}

impl LogFile {
    /// Nothing is written yet, so a log that is then refused stays as it was.
    pub(super) async fn open(path: &Path, access: Access) -> Result<(Self, Option<Past>)> {
        let name = path.display();
        if path.exists() && !path.is_file() {
            refuse!("the log {name} is not a regular file");
        }
        let creates = matches!(access, Access::Run | Access::FirstStep);
        let opened = OpenOptions::new()
            .read(true)
            .write(access != Access::Read)
            .create(creates)
            .truncate(false)
            .open(path);
        let file = opened.with_context(|| BadInput(format!("cannot open the log {name}")))?;
        let refusal = |fault| match fault {
            Fault::InLog(words) => BadInput(format!("the log {name} {words}")).into(),
            Fault::InRepository(error) => error,
        };
        // A whole first line never changes, and may be slow to read, so no other step waits for it.
        // Anything else may be a write that is under way, and is read again under the lock.
        let early = Past::from_header(&mut BufReader::new(&file)).ok().flatten();
        lock(&file, path, access).await?;
        let past = read(&file, early.filter(|past| past.ends_with_newline)).map_err(refusal)?;
        let (intact, ends_with_newline) =
            past.as_ref().map_or((0, true), |past| (past.intact, past.ends_with_newline));
        Ok((Self { file, path: path.into(), intact, ends_with_newline }, past))
    }

    /// Drops a torn last line, and returns once `lines` are on the disk.
    pub(super) fn append(&mut self, lines: &str) -> Result<()> {
        self.write(lines).with_context(|| format!("cannot write the log {}", self.path.display()))
    }

    fn write(&mut self, lines: &str) -> std::io::Result<()> {
        if self.file.metadata()?.len() > self.intact {
            tell(format_args!(
                "The last line of {} was torn, and is dropped.",
                self.path.display()
            ));
            self.file.set_len(self.intact)?;
        }
        let text = format!("{}{lines}", if self.ends_with_newline { "" } else { "\n" });
        self.file.seek(SeekFrom::Start(self.intact))?;
        if let Err(error) = self.file.write_all(text.as_bytes()).and_then(|()| self.file.sync_all())
        {
            // On a full disk, leave no part of what the caller is told was not written.
            self.file.set_len(self.intact).ok();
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

async fn lock(file: &File, path: &Path, access: Access) -> Result<()> {
    let name = path.display();
    let started = Instant::now();
    while access != Access::Read
        && let Err(error) = file.try_lock()
    {
        match error {
            TryLockError::WouldBlock if access != Access::Run && started.elapsed() < STEP_WAIT => {
                tokio::time::sleep(Duration::from_millis(fastrand::u64(2..20))).await;
            }
            TryLockError::WouldBlock => refuse!("the log {name} is in use by another search"),
            TryLockError::Error(error) => {
                return Err(error).with_context(|| format!("cannot lock the log {name}"));
            }
        }
    }
    Ok(())
}

/// Reads the whole log, or the rest of it if its `header` has been read.
fn read(file: &File, header: Option<Past>) -> Result<Option<Past>, Fault> {
    // A first write that fails is taken back.
    let length = file.metadata().map_err(unreadable)?.len();
    let header = header.filter(|header| header.intact <= length);
    let mut source = BufReader::new(file);
    let start = header.as_ref().map_or(0, |header| header.intact);
    source.seek(SeekFrom::Start(start)).map_err(unreadable)?;
    let mut past = match header {
        Some(header) => Some(header),
        None => Past::from_header(&mut source)?,
    };
    if let Some(past) = &mut past {
        past.read_events(&mut source)?;
    }
    Ok(past)
}
