//! Starts and ends probes, and suspends them with the search on Ctrl-Z.

use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[cfg(unix)]
use rustix::process::Signal;

use super::family::Family;

/// How long a probe has to clean up before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// How often to look whether it has. Each look reads the system's whole table of processes.
const LOOK_EVERY: Duration = Duration::from_millis(20);

struct Jobs {
    running: Vec<u32>,
    /// How long the search has been suspended in all.
    suspended: Duration,
}

/// Signals are sent to the process as a whole, so this is global too. It is locked throughout a
/// suspension, so that no probe starts and no stopwatch is read halfway through one.
fn jobs() -> MutexGuard<'static, Jobs> {
    static JOBS: Mutex<Jobs> = Mutex::new(Jobs { running: Vec::new(), suspended: Duration::ZERO });
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Measures time, but for what the search spends suspended.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    started: Instant,
    suspended_before: Duration,
}

impl Stopwatch {
    pub(super) fn elapsed(self) -> Duration {
        let jobs = jobs();
        self.started.elapsed().saturating_sub(jobs.suspended - self.suspended_before)
    }
}

/// A probe that has started. Dropping this kills all its processes.
pub(super) struct Job {
    id: u32,
    stopwatch: Stopwatch,
    is_over: bool,
}

impl Job {
    pub(super) fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        #[cfg(unix)]
        {
            suspend_on_signal()?;
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let mut jobs = jobs();
        let stopwatch = Stopwatch { started: Instant::now(), suspended_before: jobs.suspended };
        let child = command.spawn()?;
        jobs.running.push(child.id());
        Ok((Self { id: child.id(), stopwatch, is_over: false }, child))
    }

    pub(super) fn stopwatch(&self) -> Stopwatch {
        self.stopwatch
    }

    /// Leaves alone whatever the probe left running, such as a server for later probes.
    pub(super) fn release(mut self) {
        self.is_over = true;
    }

    /// Asks all the probe's processes to stop, and kills those that outlast the grace.
    pub(super) async fn end(self) {
        let mut family = Family::of(self.id);
        #[cfg(unix)]
        {
            // A stopped process acts on no signal until it is continued.
            family.signal(&[Signal::TERM, Signal::CONT]);
            wait_until_gone(&mut family).await;
        }
        family.kill();
        // The next probe may need their ports and memory.
        wait_until_gone(&mut family).await;
        self.release();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        jobs().running.retain(|&id| id != self.id);
        if !self.is_over {
            Family::of(self.id).kill();
        }
    }
}

/// Gives up after [`GRACE`]: even SIGKILL does not end a process that `sudo` started.
async fn wait_until_gone(family: &mut Family) {
    let deadline = Instant::now() + GRACE;
    while !family.living().is_empty() && Instant::now() < deadline {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// From the first call on, SIGTSTP suspends the probes as well as the search.
#[cfg(unix)]
fn suspend_on_signal() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    static LISTENING: std::sync::Once = std::sync::Once::new();
    if !LISTENING.is_completed() {
        let mut requests = signal(SignalKind::from_raw(Signal::TSTP.as_raw()))?;
        LISTENING.call_once(|| {
            tokio::spawn(async move {
                while requests.recv().await.is_some() {
                    suspend();
                }
            });
        });
    }
    Ok(())
}

/// Returns once the search has been continued.
#[cfg(unix)]
fn suspend() {
    use nix::unistd::{getpgrp, getsid};

    let mut jobs = jobs();
    let mut families: Vec<_> = jobs.running.iter().map(|&id| Family::of(id)).collect();
    // The group that leads a session, as under `ssh -t`, has no shell above it to continue it.
    if getsid(None) != Ok(getpgrp()) {
        families.iter_mut().for_each(|family| family.signal(&[Signal::TSTP]));
        let since = Instant::now();
        nix::sys::signal::raise(nix::sys::signal::SIGSTOP).ok();
        jobs.suspended += since.elapsed();
    }
    families.iter_mut().for_each(|family| family.signal(&[Signal::CONT]));
}
