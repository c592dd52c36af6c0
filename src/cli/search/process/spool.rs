//! Where a probe's output goes.
//!
//! What must be kept goes to temporary files, and not through pipes. A file takes any amount without
//! slowing the probe, and needs no reader for a child that outlives it.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read, Seek, Write, stderr};
use std::process::Command;
use std::time::Duration;

use super::Options;
use crate::cli::output::tell;

/// How far the terminal may lag behind a probe whose output is kept.
const SHOW_EVERY: Duration = Duration::from_millis(50);

/// What a probe printed, in files that vanish when they are dropped. Seek before reading them.
#[derive(Debug)]
pub(crate) struct Output {
    pub stdout: File,
    pub stderr: File,
}

pub(super) struct Spool {
    /// None, one for both streams, or one for each. Each is at the first byte not yet shown.
    files: Vec<File>,
    heading: Option<String>,
}

impl Spool {
    pub(super) fn attach(command: &mut Command, options: &Options) -> io::Result<Self> {
        let mut files = Vec::new();
        if options.keep_output {
            command.stdout(add_file(&mut files)?).stderr(add_file(&mut files)?);
        } else if options.heading.is_some() {
            let both = add_file(&mut files)?;
            command.stdout(both.try_clone()?).stderr(both);
        } else {
            command.stdout(stderr());
        }
        Ok(Self { files, heading: options.heading.clone() })
    }

    /// Shows a lone probe's output as it comes, until this is dropped.
    pub(super) async fn follow(&mut self) -> Infallible {
        if self.files.is_empty() || self.heading.is_some() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(SHOW_EVERY).await;
            self.show().ok();
        }
    }

    /// Shows the rest, and gives the output if it was to be kept.
    pub(super) fn finish(mut self) -> Option<Output> {
        let has_output = self.files.iter().any(|file| file.metadata().is_ok_and(|it| it.len() > 0));
        match self.heading.take() {
            Some(heading) if has_output => {
                tell(format_args!("--- {heading} ---"));
                self.show().and_then(|()| writeln!(stderr())).ok()
            }
            _ => self.show().ok(),
        };
        let [stdout, stderr] = self.files.try_into().ok()?;
        Some(Output { stdout, stderr })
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

/// Adds a nameless file to `readers`, and gives a handle that appends to it without moving theirs.
fn add_file(readers: &mut Vec<File>) -> io::Result<File> {
    let file = tempfile::Builder::new().append(true).tempfile()?;
    readers.push(file.reopen()?);
    Ok(file.into_file())
}
