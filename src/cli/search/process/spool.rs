//! Where a probe's output goes.
//!
//! It goes to temporary files, and not through pipes. A file takes any amount without
//! slowing the probe, and needs no reader for a child that outlives it.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write, stderr};
use std::process::Command;
use std::time::Duration;

use anstream::adapter::strip_bytes;
use regex::bytes::Regex;

use super::Options;
use crate::cli::output::tell;

/// How far the terminal may lag behind a probe.
const SHOW_EVERY: Duration = Duration::from_millis(50);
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
}

impl Spool {
    pub(super) fn attach(command: &mut Command, options: &Options) -> io::Result<Self> {
        let [(out, stdout), (errors, stderr)] = [nameless_file()?, nameless_file()?];
        command.stderr(if options.keep_output { errors } else { out.try_clone()? }).stdout(out);
        Ok(Self { files: [stdout, stderr], heading: options.heading.clone() })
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
    pub(super) fn finish(mut self) -> Output {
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
            // Opening /dev/stdout to write empties the file.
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
