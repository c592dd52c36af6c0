//! Runs the user's command on one value.

use std::io::stderr;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::process::{Child, Command};

use super::Verdict;
use crate::cli::failure::Interrupted;
use crate::cli::signals::StopSignals;

/// The verdict, and how the command ended. An error means that the value was not tested.
pub(super) async fn run(
    command: &[String],
    value: &str,
    limit: Option<Duration>,
    signals: &mut StopSignals,
) -> Result<(Verdict, String)> {
    let words: Vec<String> = command.iter().map(|word| word.replace("{}", value)).collect();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("EGGLADDER_VALUE", value).stdin(Stdio::null()).stdout(stderr());
    // A group of its own, so that whatever it starts can be ended with it.
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", words[0]))?;

    let waited = tokio::select! {
        biased;
        () = signals.next() => None,
        waited = tokio::time::timeout(limit.unwrap_or(Duration::MAX), child.wait()) => Some(waited),
    };
    let Some(Ok(status)) = waited else {
        end(&mut child).await?;
        return if waited.is_some() {
            Ok((Verdict::Fail, "timed out".into()))
        } else {
            Err(Interrupted.into())
        };
    };
    let status = status?;
    let verdict = match status.code() {
        Some(0) => Verdict::Pass,
        Some(125) => Verdict::Skip,
        Some(code @ (126 | 127)) => bail!(
            "{} exited {code}, which means that a command could not be run; no failure is spent",
            words[0]
        ),
        _ => Verdict::Fail,
    };
    Ok((verdict, status.code().map_or_else(|| status.to_string(), |code| format!("exit {code}"))))
}

/// Asks the probe's process group to stop, and then kills what is left of it.
async fn end(child: &mut Child) -> Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        /// How long the probe has to clean up.
        const GRACE: Duration = Duration::from_secs(2);

        if let Some(group) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // These fail only when the group is already gone.
            kill_process_group(group, Signal::TERM).ok();
            tokio::time::timeout(GRACE, child.wait()).await.ok();
            kill_process_group(group, Signal::KILL).ok();
        }
    }
    Ok(child.kill().await?)
}
