//! Lends the terminal to a probe that needs it, as `sudo` and `ssh` do for a password.
//!
//! The system stops a background process group that touches the terminal. Like a shell, this then
//! puts that group in the foreground. Ctrl-C and Ctrl-Z now reach that group alone, and the probe may
//! hide them: `ssh` turns Ctrl-C into exit 255, and `timeout` is never stopped. So the group gets a
//! sentinel: a child of ours that catches no signal, whose fate shows what the group was sent.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::signal::{SIGTTOU, SigSet, SigmaskHow};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpgrp, kill_current_process_group, kill_process, waitid,
};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr, tcsetpgrp};
use sysinfo::ProcessStatus;
use tokio::signal::unix::{SignalKind, signal};

use super::End;
use super::family::{Family, group_of, pid, signal_group};
use crate::cli::failure::Interrupted;

/// How often to look for a stopped group inside the probe, of which no signal tells us. A prompt
/// may be this late, and each look reads the system's whole table of processes.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Watches one probe for its need of the terminal, which is taken back on drop.
pub(super) struct Lender {
    probe: u32,
    is_alone: bool,
    /// Empty if the search has no terminal.
    watched: Vec<Watched>,
    loan: Option<Loan>,
}

impl Lender {
    /// The probe must not have been waited for yet, so that its group exists.
    pub(super) fn new(probe: u32, is_alone: bool) -> Self {
        let mut watched = Vec::new();
        if File::open("/dev/tty").is_ok() {
            watched.push(Watched::group(probe));
        }
        Self { probe, is_alone, watched, loan: None }
    }

    /// Lends the terminal whenever it is needed. Returns only if the probe must be ended.
    pub(super) async fn serve(&mut self) -> anyhow::Error {
        if self.watched.is_empty() {
            return std::future::pending().await;
        }
        let mut changes = match signal(SignalKind::child()) {
            Ok(changes) => changes,
            Err(error) => return error.into(),
        };
        loop {
            if let Err(error) = self.answer_signals() {
                return error;
            }
            if tokio::time::timeout(LOOK_EVERY, changes.recv()).await.is_err() {
                self.watch_inner_groups();
            }
        }
    }

    /// Whether a probe that has ended did so because of a key that the search never saw.
    pub(super) fn was_interrupted(&mut self, end: End) -> bool {
        if self.loan.is_none() {
            return false;
        }
        let fates: Vec<_> = self.watched.iter_mut().filter_map(Watched::dismiss).collect();
        // With the terminal in raw mode, as under `ssh -t`, Ctrl-C is only a byte.
        fates.into_iter().any(pass_on) || matches!(end, End::Exited(130) | End::Signalled(2))
    }

    fn answer_signals(&mut self) -> Result<()> {
        for watched in &mut self.watched {
            let has_terminal = self.loan.as_ref().is_some_and(|loan| loan.group == watched.group);
            if watched.fate().is_some_and(|fate| has_terminal && pass_on(fate)) {
                return Err(Interrupted.into());
            }
            match watched.stopped_by() {
                Some(Signal::TTIN | Signal::TTOU) => {
                    self.loan = None;
                    if self.is_alone {
                        self.loan = Loan::to(watched.group);
                    }
                    self.loan.as_ref().context(
                        "the probe needs the terminal, which it can have only in the foreground \
                         and without --jobs; no failure is spent",
                    )?;
                    signal_group(watched.group, Signal::CONT);
                }
                // Once it is continued, the probe asks again if it still needs the terminal.
                Some(Signal::TSTP) if has_terminal => {
                    self.loan = None;
                    kill_current_process_group(Signal::TSTP).ok();
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Watches each group that looks like a `timeout` whose command waits for the terminal: its leader
    /// runs, and all the rest are stopped. Any other stopped process may be so on purpose.
    fn watch_inner_groups(&mut self) {
        let mut looks_stuck = HashMap::new();
        for process in Family::of(self.probe).living() {
            let Some(group) = group_of(process) else { continue };
            let is_stopped = process.status() == ProcessStatus::Stop;
            if process.pid().as_u32() != group {
                *looks_stuck.entry(group).or_insert(true) &= is_stopped;
            } else if is_stopped {
                looks_stuck.insert(group, false);
            }
        }
        for (group, is_stuck) in looks_stuck {
            if is_stuck && self.watched.iter().all(|watched| watched.group != group) {
                self.watched.push(Watched::group(group));
            }
        }
    }
}

/// If the terminal ended a sentinel, sends that signal to the search's own group, where it would
/// have gone but for the loan. A script that runs the search then stops too.
fn pass_on(fate: ExitStatus) -> bool {
    let Some(signal @ (Signal::INT | Signal::QUIT | Signal::HUP)) =
        fate.signal().and_then(Signal::from_named_raw)
    else {
        return false;
    };
    kill_current_process_group(signal).ok();
    true
}

/// A process group, with our sentinel in it.
struct Watched {
    group: u32,
    /// `None` once it has ended, or if it could not start.
    sentinel: Option<Child>,
}

impl Watched {
    fn group(group: u32) -> Self {
        // It ends when its input closes, so it cannot outlive the search. Ctrl-\ must leave no core.
        let mut sentinel = Command::new("/bin/sh");
        sentinel.args(["-c", "ulimit -c 0; exec cat"]).process_group(group.cast_signed());
        sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // Were the group stopped for the terminal just as the sentinel joins, `spawn` would hang.
        signal_group(group, Signal::STOP);
        let sentinel = sentinel.spawn().ok();
        // A process that was already waiting for the terminal now tries again.
        signal_group(group, Signal::CONT);
        Self { group, sentinel }
    }

    /// The signal that has stopped a child of ours in the group since the last call.
    fn stopped_by(&self) -> Option<Signal> {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        let change = waitid(WaitId::Pgid(Some(pid(self.group)?)), options).ok()??;
        Signal::from_named_raw(change.stopping_signal()?)
    }

    /// How the sentinel ended, if it has since the last call.
    fn fate(&mut self) -> Option<ExitStatus> {
        let fate = self.sentinel.as_mut()?.try_wait().ok()??;
        self.sentinel = None;
        Some(fate)
    }

    /// Lets the sentinel end. A signal that is already on its way gets there first.
    fn dismiss(&mut self) -> Option<ExitStatus> {
        let mut sentinel = self.sentinel.take()?;
        kill_process(Pid::from_child(&sentinel), Signal::CONT).ok();
        sentinel.wait().ok()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        if let Some(sentinel) = &mut self.sentinel {
            sentinel.kill().and_then(|()| sentinel.wait()).ok();
        }
    }
}

/// The terminal, while a group has it.
struct Loan {
    terminal: File,
    group: u32,
    /// To put back, since a probe that is ended at a password prompt leaves the echo off.
    modes: Termios,
}

impl Loan {
    /// `None` unless the terminal is ours to lend.
    fn to(group: u32) -> Option<Self> {
        let terminal = File::open("/dev/tty").ok()?;
        if tcgetpgrp(&terminal) != Ok(getpgrp()) {
            return None;
        }
        let modes = tcgetattr(&terminal).ok()?;
        tcsetpgrp(&terminal, pid(group)?).ok()?;
        Some(Self { terminal, group, modes })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // From the background this would stop us in turn, unless that signal is blocked.
        if let Ok(before) = SigSet::from(SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK) {
            tcsetpgrp(&self.terminal, getpgrp()).ok();
            tcsetattr(&self.terminal, OptionalActions::Now, &self.modes).ok();
            before.thread_set_mask().ok();
        }
    }
}
