//! Runs `git`.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::failure::Interrupted;
use crate::cli::search::process::{self, End, Options};

/// Git sets these for hooks and aliases. They would aim a command at the user's checkout and index,
/// wherever it runs.
const AIMING_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// Makes any `git` that the command runs find its repository from its folder alone.
pub(super) fn clear_repository_variables(command: &mut Command) {
    for name in AIMING_VARIABLES {
        command.env_remove(name);
    }
}

/// A `git` command that is being put together.
pub(super) struct Git(Command);

impl Git {
    /// In the user's own folder and environment.
    pub(super) fn in_users(folder: &Path) -> Self {
        let mut command = Command::new("git");
        // A hook could do anything to the user's checkout. Submodules are updated in a step apart.
        for setting in ["core.hooksPath=/dev/null", "submodule.recurse=false"] {
            command.args(["-c", setting]);
        }
        command.arg("--no-optional-locks").current_dir(folder).stdin(Stdio::null());
        Self(command)
    }

    /// At the top of a worktree of ours, and never in a repository around it, whatever a probe deleted.
    pub(super) fn in_ours(top: &Path) -> Self {
        let mut git = Self::in_users(top).args(["-c", "core.fsmonitor=false"]);
        clear_repository_variables(&mut git.0);
        git.0.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
        git
    }

    pub(super) fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.0.arg(word);
        self
    }

    pub(super) fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(words);
        self
    }

    /// What git printed, or else its complaint. The outer error is for a git that could not answer.
    pub(super) fn attempt(mut self) -> Result<Result<Vec<u8>, String>> {
        let has_folder = self.0.get_current_dir().is_some_and(Path::is_dir);
        let output = match self.0.output() {
            Err(error) if error.kind() == ErrorKind::NotFound && has_folder => {
                bail!("bisect needs the git program, which is not on the PATH")
            }
            output => output.context("cannot run git")?,
        };
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&output.status) {
            if signal == rustix::process::Signal::INT.as_raw() {
                return Err(Interrupted.into());
            }
            bail!("git was ended by signal {signal}");
        }
        if output.status.success() {
            return Ok(Ok(output.stdout));
        }
        let complaint = text(&output.stderr);
        let lines = complaint.lines().map(|line| line.trim_start_matches("fatal: ").trim());
        Ok(Err(lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")))
    }

    pub(super) fn bytes(self) -> Result<Vec<u8>> {
        self.attempt()?.map_err(|complaint| anyhow!("git failed: {complaint}"))
    }

    pub(super) fn text(self) -> Result<String> {
        Ok(text(&self.bytes()?))
    }

    /// Keeps Ctrl-C from reaching it, for work that must not be left half done.
    pub(super) fn shielded(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.0, 0);
        self
    }

    /// Runs it as a probe is run, for work that may be long or ask for a password.
    pub(super) async fn run(self, interrupt: &CancellationToken) -> Result<()> {
        let never = CancellationToken::new();
        match process::run(self.0, &Options::default(), interrupt, &never).await?.end {
            End::Exited(0) => Ok(()),
            End::Exited(code) => bail!("git exited {code}, for the reason above"),
            _ => bail!("git was ended by a signal"),
        }
    }
}

/// Output as text, without the end of its last line.
pub(super) fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').into()
}

/// Output that is one path.
pub(super) fn path(output: &[u8]) -> PathBuf {
    let bytes = output.strip_suffix(b"\n").unwrap_or(output);
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return text(bytes).into();
}
