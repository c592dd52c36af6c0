//! Where a probe's output goes.
//!
//! It goes to temporary files. A file takes any amount, and needs no reader of ours for a child
//! that outlives the probe.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write, stderr};
use std::process::Command;
use std::time::Duration;

use anstream::adapter::strip_bytes;
use regex::bytes::Regex;
use tokio::sync::oneshot;

use super::Options;
use crate::cli::output::tell;

/// How far the terminal may lag behind a probe.
const SHOW_EVERY: Duration = Duration::from_millis(50);
/// How long to wait for the end of a probe's output, which a child that it left may hold open.
const LINGER: Duration = Duration::from_secs(1);
/// How much of the end of each stream the summary may show.
const LAST_LINES: usize = 5;
const LAST_BYTES: u64 = 1_000;

/// What a probe printed, in files that vanish when they are dropped. Seek before reading them.
#[derive(Debug)]
pub(crate) struct Output {
    pub stdout: File,
    pub stderr: File,
}

impl Output {
    /// Whether any line matches, without its colours.
    pub(crate) fn matches(&self, pattern: &Regex) -> io::Result<bool> {
        for mut file in [&self.stdout, &self.stderr] {
            file.rewind()?;
            for line in BufReader::new(file).split(b'\n') {
                let plain = strip_bytes(&line?).into_vec();
                if plain.split(|&byte| byte == b'\r').any(|part| pattern.is_match(part)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The last few that are not blank, without their colours.
    pub(crate) fn last_lines(&self) -> io::Result<Vec<String>> {
        let mut lines = Vec::new();
        for mut file in [&self.stdout, &self.stderr] {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LAST_BYTES)))?;
            let mut tail = Vec::new();
            file.take(LAST_BYTES).read_to_end(&mut tail)?;
            let tail = String::from_utf8_lossy(&strip_bytes(&tail).into_vec()).replace('\t', " ");
            lines.extend(
                tail.split(['\n', '\r']).filter(|it| !it.trim().is_empty()).map(String::from),
            );
        }
        Ok(lines.split_off(lines.len().saturating_sub(LAST_LINES)))
    }
}

pub(super) struct Spool {
    /// Each is at the first byte not yet shown.
    files: [File; 2],
    heading: Option<String>,
    /// Each closes when all of a stream is in its file.
    copiers: Vec<oneshot::Receiver<()>>,
}

impl Spool {
    pub(super) fn attach(command: &mut Command, options: &Options) -> io::Result<Self> {
        let [(out, stdout), (errors, stderr)] = [nameless_file()?, nameless_file()?];
        let heading = options.heading.clone();
        let mut spool = Self { files: [stdout, stderr], heading, copiers: Vec::new() };
        let out = spool.behind_pipe(out)?;
        let errors =
            if options.keep_output { spool.behind_pipe(errors)? } else { out.try_clone()? };
        command.stdout(out).stderr(errors);
        Ok(spool)
    }

    /// On Linux, `>/dev/stderr` opens a file anew and empties it, so the probe gets a pipe. Its reader
    /// is `cat`, since a server that the probe starts may write after the search has ended.
    #[cfg(target_os = "linux")]
    fn behind_pipe(&mut self, file: File) -> io::Result<File> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut cat = Command::new("cat");
        cat.stdin(Stdio::piped()).stdout(file.try_clone()?).stderr(Stdio::null()).process_group(0);
        let Ok(mut cat) = cat.spawn() else { return Ok(file) };
        let pipe = cat.stdin.take().expect("it is piped");
        let (running, ended) = oneshot::channel::<()>();
        std::thread::spawn(move || {
            cat.wait().ok();
            drop(running);
        });
        self.copiers.push(ended);
        Ok(File::from(std::os::fd::OwnedFd::from(pipe)))
    }

    #[cfg(not(target_os = "linux"))]
    fn behind_pipe(&mut self, file: File) -> io::Result<File> {
        Ok(file)
    }

    /// Shows a lone probe's output as it comes, until this is dropped.
    pub(super) async fn follow(&mut self) -> Infallible {
        while self.heading.is_none() {
            tokio::time::sleep(SHOW_EVERY).await;
            self.show().ok();
        }
        std::future::pending().await
    }

    /// Shows the rest.
    pub(super) async fn finish(mut self) -> Output {
        let deadline = tokio::time::Instant::now() + LINGER;
        for ended in std::mem::take(&mut self.copiers) {
            tokio::time::timeout_at(deadline, ended).await.ok();
        }
        let has_output = self.files.iter().any(|file| file.metadata().is_ok_and(|it| it.len() > 0));
        match self.heading.take() {
            Some(heading) if has_output => {
                tell(format_args!("--- {heading} ---"));
                self.show().and_then(|()| writeln!(stderr())).ok()
            }
            _ => self.show().ok(),
        };
        let [stdout, stderr] = self.files;
        Output { stdout, stderr }
    }

    fn show(&mut self) -> io::Result<()> {
        for file in &mut self.files {
            let length = file.metadata()?.len();
            // With no `cat`, opening /dev/stdout to write empties the file.
            if file.stream_position()? > length {
                file.rewind()?;
            }
            let unseen = length - file.stream_position()?;
            io::copy(&mut Read::take(&*file, unseen), &mut stderr())?;
        }
        Ok(())
    }
}

/// A handle that appends to a new file, and one that reads it at its own pace.
fn nameless_file() -> io::Result<(File, File)> {
    let file = tempfile::Builder::new().append(true).tempfile()?;
    let reader = file.reopen()?;
    Ok((file.into_file(), reader))
}
