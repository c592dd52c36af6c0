//! Runs the user's command on one value.

use std::fs::File;
use std::io::{self, Seek, Write, stderr};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use crate::cli::failure::Interrupted;
use crate::cli::output::tell;
use crate::cli::search::Verdict;
use crate::cli::search::log::Ending;
use crate::cli::search::settings::Settings;

/// How the command ended. An error means that the value was not tested.
pub(super) async fn run(
    settings: &Settings,
    value: &str,
    slot: usize,
    stop: &CancellationToken,
) -> Result<Ending> {
    let placeholder = settings.placeholder.as_deref().unwrap_or("{}");
    let words: Vec<String> =
        settings.command.iter().map(|word| word.replace(placeholder, value)).collect();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("EGGLADDER_VALUE", value).env("EGGLADDER_SLOT", slot.to_string());
    command.stdin(Stdio::null()).stdout(stderr());
    let is_alone = settings.jobs.unwrap_or(1) == 1;
    let output = (!is_alone)
        .then(tempfile::tempfile)
        .transpose()
        .context("cannot make a file for a probe's output")?;
    if let Some(file) = &output {
        command.stdout(file.try_clone()?).stderr(file.try_clone()?);
    }
    // A group of its own, so that whatever it starts can be ended with it.
    #[cfg(unix)]
    command.process_group(0);

    let started = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {}", words[0]))?;
    let limit = settings.timeout_millis.map_or(Duration::MAX, Duration::from_millis);
    let waited = tokio::select! {
        biased;
        () = stop.cancelled() => Err(Interrupted.into()),
        waited = tokio::time::timeout(limit, wait(&mut child, is_alone)) => waited.ok().transpose(),
    };
    let millis = Some(started.elapsed().as_millis() as u64);
    if !matches!(waited, Ok(Some(_))) {
        end(&mut child).await?;
    }
    if let Some(file) = output {
        show(file, value, slot).ok();
    }
    let Some(status) = waited? else {
        return Ok(Ending { timed_out: true, millis, ..Ending::by_hand(Verdict::Fail) });
    };
    let outcome = match status.code() {
        Some(0) => Verdict::Pass,
        Some(125) => Verdict::Skip,
        Some(code @ (126 | 127)) => bail!(
            "{} exited {code}, which means that a command could not be run; no failure is spent",
            words[0]
        ),
        _ => Verdict::Fail,
    };
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    Ok(Ending { outcome, exit: status.code(), signal, timed_out: false, millis })
}

#[cfg_attr(not(unix), expect(unused_variables))]
async fn wait(child: &mut Child, is_alone: bool) -> Result<ExitStatus> {
    #[cfg(unix)]
    return super::terminal::wait(child, is_alone).await;
    #[cfg(not(unix))]
    return Ok(child.wait().await?);
}

/// Prints what a probe wrote in one piece, so that it does not mix with the others'.
fn show(mut output: File, value: &str, slot: usize) -> io::Result<()> {
    let length = output.metadata()?.len();
    if length > 0 {
        tell(format_args!("--- {value}, in slot {slot} ---"));
        output.rewind()?;
        io::copy(&mut io::Read::take(output, length), &mut stderr())?;
        writeln!(stderr())?;
    }
    Ok(())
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
            kill_process_group(group, Signal::CONT).ok();
            tokio::time::timeout(GRACE, child.wait()).await.ok();
            kill_process_group(group, Signal::KILL).ok();
        }
    }
    if child.try_wait()?.is_none() {
        child.kill().await?;
    }
    Ok(())
}
