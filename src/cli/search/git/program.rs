//! Runs `git`.

use std::ffi::OsStr;
use std::io::{ErrorKind, stderr};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::failure::Interrupted;
use crate::cli::search::process::{self, End, Options};

/// Makes any `git` that the command runs find its repository from its folder alone. Git sets these
/// variables for hooks and aliases, and they would aim it at the user's checkout, wherever it runs.
pub(super) fn clear_repository_variables(command: &mut Command) {
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
        command.env_remove(name);
    }
}

/// A `git` command that is being put together.
pub(super) struct Git(Command);

impl Git {
    /// In the user's own folder and environment.
    pub(super) fn in_users(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).stdin(Stdio::null());
        // Submodules are moved one by one.
        Self(command).args(["-c", "submodule.recurse=false", "--no-optional-locks"])
    }

    /// At the top of another checkout, and never in a repository around it.
    pub(super) fn apart(top: &Path) -> Self {
        let mut git = Self::in_users(top).args(["-c", "core.fsmonitor=false"]);
        clear_repository_variables(&mut git.0);
        git.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top))
    }

    /// For work in a worktree of ours, from which a hook could do anything to the user's checkout.
    pub(super) fn without_hooks(mut self) -> Result<Self> {
        // Since git 2.54 the configuration may hold hooks too.
        let folder = self.0.get_current_dir().unwrap_or(Path::new("."));
        let events = ["config", "--name-only", "--get-regexp", r"^hook\..+\.event$"];
        for key in Self::in_users(folder).args(events).answer()?.unwrap_or_default().lines() {
            let hook = key.strip_suffix(".event").unwrap_or(key);
            self = self.args(["-c", &format!("{hook}.enabled=false")]);
        }
        Ok(self.args(["-c", "core.hooksPath=/dev/null"]))
    }

    pub(super) fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub(super) fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(words);
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Keeps Ctrl-C from reaching it, for work that must not be left half done.
    pub(super) fn shielded(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.0, 0);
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
        let complaint = text(&output.stderr).replace("fatal: ", "");
        Ok(Err(complaint.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// For a question to which git may have no answer.
    pub(super) fn answer(self) -> Result<Option<String>> {
        Ok(self.attempt()?.ok().map(|output| text(&output)))
    }

    pub(super) fn bytes(self) -> Result<Vec<u8>> {
        self.attempt()?.map_err(|complaint| anyhow!("git failed: {complaint}"))
    }

    pub(super) fn text(self) -> Result<String> {
        Ok(text(&self.bytes()?))
    }

    /// Runs it to its end, and shows the user what it and its hooks print.
    pub(super) fn show(mut self) -> Result<()> {
        self.0.stdout(stderr()).stderr(stderr());
        self.shielded().attempt()?.map(drop).or_else(|_| bail!("git stopped, for the reason above"))
    }

    /// Runs it as a probe is run, for work that may be long or ask for a password.
    pub(super) async fn run(self, interrupt: &CancellationToken) -> Result<()> {
        let never = CancellationToken::new();
        match process::run(self.0, &Options::default(), interrupt, &never).await?.end {
            End::Exited(0) => Ok(()),
            _ => bail!("git stopped, for the reason above"),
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
