//! Lends the terminal to a probe that needs it, as `sudo` and `ssh` do for a password.
//!
//! A probe has a process group of its own, so the system stops it when it touches the terminal. Like a
//! shell, this then puts that group in the foreground until the probe ends.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use nix::sys::signal::{SigSet, SigmaskHow};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgrp, kill_process_group, waitid};
use rustix::termios::{tcgetpgrp, tcsetpgrp};
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};

use crate::cli::failure::Interrupted;

/// The terminal, which is taken back on drop.
struct Loan(File);

impl Loan {
    /// `None` unless the terminal is ours to lend.
    fn to(group: Pid) -> Option<Self> {
        let terminal =
            File::open("/dev/tty").ok().filter(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))?;
        tcsetpgrp(&terminal, group).ok().map(|()| Self(terminal))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // From the background this would stop us in turn, unless that signal is blocked.
        if let Ok(before) =
            SigSet::from(nix::sys::signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK)
        {
            tcsetpgrp(&self.0, getpgrp()).ok();
            before.thread_set_mask().ok();
        }
    }
}

/// Waits for a probe, and lends it the terminal if it asks and `is_alone`.
pub(super) async fn wait(child: &mut Child, is_alone: bool) -> Result<ExitStatus> {
    let group = child
        .id()
        .and_then(|id| Pid::from_raw(id.cast_signed()))
        .context("the probe has no process")?;
    let (mut changes, mut loan) = (signal(SignalKind::child())?, None);
    loop {
        let change = waitid(WaitId::Pid(group), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG)
            .ok()
            .flatten();
        if let Some(stop) = change.and_then(|change| change.stopping_signal()) {
            if loan.is_none() && [Signal::TTIN, Signal::TTOU].map(Signal::as_raw).contains(&stop) {
                let refusal = "the probe needs the terminal, which it can have only in the foreground and without --jobs; no failure is spent";
                loan = Some(is_alone.then(|| Loan::to(group)).flatten().context(refusal)?);
            }
            // This also undoes a Ctrl-Z, which would leave no one to read the terminal.
            if loan.is_some() {
                kill_process_group(group, Signal::CONT).ok();
            }
        }
        tokio::select! {
            _ = changes.recv() => {}
            status = child.wait() => {
                let status = status?;
                // While it has the terminal, Ctrl-C reaches only the probe.
                let is_interrupted = status.signal() == Some(Signal::INT.as_raw()) || status.code() == Some(130);
                return if loan.is_some() && is_interrupted { Err(Interrupted.into()) } else { Ok(status) };
            }
        }
    }
}
