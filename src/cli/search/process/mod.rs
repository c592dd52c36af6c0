//! Runs one command as a probe, and says how it ended. What that means is for the caller to say.
//!
//! Any number of [`run`]s may be under way at once. Each probe has a process group of its own, so
//! that whatever it starts can be ended with it. The terminal's keys then no longer reach it, so
//! [`jobs`] and `terminal` do for it what a shell does for a job.

mod family;
mod jobs;
mod memory;
mod spool;
#[cfg(unix)]
mod terminal;

use std::future::pending;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use wait4::Wait4;

use self::jobs::{Job, Stopwatch};
pub(crate) use self::memory::Memory;
use self::memory::Peak;
pub(crate) use self::spool::Output;
use self::spool::Spool;
use crate::cli::failure::Interrupted;

/// How to run a probe. The default is alone, with no time limit, and with its output in one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Time that the search spends suspended does not count.
    pub timeout: Option<Duration>,
    /// Set if other probes may run beside this one, to a name such as "40, in slot 2". Its output
    /// is then printed in one piece at the end, under that name, and it cannot have the terminal.
    pub heading: Option<String>,
    /// Whether to keep its two streams apart. If not, [`Output::stdout`] has both, in their order.
    pub keep_output: bool,
    /// Whether to fill in [`Finished::peak_memory`].
    pub watch_memory: bool,
}

/// How a probe ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// By itself, with this code.
    Exited(i32),
    /// By this signal, which the search did not send.
    Signalled(i32),
    /// It ran past [`Options::timeout`].
    TimedOut,
    /// The caller no longer wanted it.
    Stopped,
}

/// A probe that is over.
#[derive(Debug)]
pub(crate) struct Finished {
    pub end: End,
    /// How long it ran, without the time that it took to clean up or spent suspended.
    pub time: Duration,
    pub output: Option<Output>,
    /// Only a probe that ended by itself has this.
    pub peak_memory: Option<Memory>,
}

/// Runs `command` with no standard input, and with its output on standard error.
///
/// Cancelling `unwanted` ends the probe as [`End::Stopped`]. `interrupt` is the token of
/// [`cancel_on_signal`](crate::cli::signals::cancel_on_signal), and ends it with the error
/// [`Interrupted`]. Both give it time to clean up, whereas dropping the future kills it at once.
///
/// An error means that nothing was tested: the probe could not start, could not have the terminal
/// that it needs, or was interrupted.
pub(crate) async fn run(
    mut command: Command,
    options: &Options,
    interrupt: &CancellationToken,
    unwanted: &CancellationToken,
) -> Result<Finished> {
    if interrupt.is_cancelled() {
        return Err(Interrupted.into());
    }
    command.stdin(Stdio::null());
    let mut spool =
        Spool::attach(&mut command, options).context("cannot make a file for a probe's output")?;
    let (job, child) = Job::start(&mut command)
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    // It holds the pipes open.
    drop(command);
    let stopwatch = job.stopwatch();
    let mut terminal = terminal::Lender::new(child.id(), options.heading.is_none());
    let mut peak = Peak::of(child.id());
    // A thread that only waits can note the time exactly, however busy this one is.
    let exit = tokio::task::spawn_blocking(move || (child.wait4(), stopwatch.elapsed()));

    let mut peak_memory = None;
    let mut ended = tokio::select! {
        biased;
        () = interrupt.cancelled() => Err(Interrupted.into()),
        exit = exit => {
            let (usage, time) = exit?;
            let usage = usage.context("cannot wait for the probe")?;
            if options.watch_memory {
                peak_memory = Some(peak.with_high_water_mark(usage.rusage.maxrss));
            }
            Ok((End::of(usage.status), time))
        }
        () = unwanted.cancelled() => Ok((End::Stopped, stopwatch.elapsed())),
        time = expiry(stopwatch, options.timeout) => Ok((End::TimedOut, time)),
        error = terminal.serve() => Err(error),
        never = spool.follow() => match never {},
        never = peak.sample(), if options.watch_memory => match never {},
    };
    if let Ok((end @ (End::Exited(_) | End::Signalled(_)), time)) = ended {
        let signalled = tokio::time::timeout(end.doubt(time), interrupt.cancelled());
        if terminal.was_interrupted(end) || signalled.await.is_ok() {
            ended = Err(Interrupted.into());
        }
    }
    match ended {
        Ok((End::Exited(_) | End::Signalled(_), _)) => job.release(),
        _ => job.end().await,
    }
    drop(terminal);
    let output = Some(spool.finish().await);
    let (end, time) = ended?;
    Ok(Finished { end, time, output, peak_memory })
}

/// Waits until the stopwatch passes the limit, and gives its reading.
async fn expiry(stopwatch: Stopwatch, limit: Option<Duration>) -> Duration {
    let Some(limit) = limit else { return pending().await };
    loop {
        let elapsed = stopwatch.elapsed();
        if elapsed >= limit {
            return elapsed;
        }
        sleep(limit - elapsed).await;
    }
}

impl End {
    fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signalled(signal);
        }
        Self::Exited(status.code().unwrap_or(-1))
    }

    /// How long to wait for a signal of our own before this ending is believed.
    ///
    /// CI systems stop a job by signalling each of its processes in turn, so the probe may hear of
    /// it first. A longer wait is surer, and slows every probe that ends this way.
    fn doubt(self, ran_for: Duration) -> Duration {
        // HUP, INT, QUIT and TERM; the same as a shell reports them; and `ssh` for any of them.
        if matches!(self, Self::Signalled(1..=3 | 15) | Self::Exited(129..=131 | 143 | 255)) {
            return Duration::from_millis(500);
        }
        // A program that catches the signal may exit with any code, even 0.
        (ran_for / 10).min(Duration::from_millis(100))
    }
}

/// Elsewhere, a probe shares the console with the search.
#[cfg(not(unix))]
mod terminal {
    pub(super) struct Lender;

    impl Lender {
        pub(super) fn new(_probe: u32, _is_alone: bool) -> Self {
            Self
        }

        pub(super) async fn serve(&mut self) -> anyhow::Error {
            std::future::pending().await
        }

        pub(super) fn was_interrupted(&mut self, end: super::End) -> bool {
            const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
            end == super::End::Exited(STATUS_CONTROL_C_EXIT.cast_signed())
        }
    }
}
