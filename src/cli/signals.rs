//! Signals: SIGINT and SIGTERM, which ask to stop, SIGHUP and SIGQUIT.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};
use tokio_util::sync::CancellationToken;

/// While this exists, those signals no longer end the process, and none is missed.
#[cfg(unix)]
pub(super) struct StopSignals(Signal, Signal);
#[cfg(windows)]
pub(super) struct StopSignals(CtrlC, CtrlBreak);

impl StopSignals {
    pub(super) fn new() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?));
        #[cfg(windows)]
        return Ok(Self(ctrl_c()?, ctrl_break()?));
    }

    pub(super) async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

/// While this exists, SIGHUP no longer ends the process. Only Unix has it.
pub(super) struct Hangups(#[cfg(unix)] Signal);

impl Hangups {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self(
            #[cfg(unix)]
            signal(SignalKind::hangup())?,
        ))
    }

    pub(super) async fn next(&mut self) {
        #[cfg(unix)]
        self.0.recv().await;
        #[cfg(not(unix))]
        std::future::pending::<()>().await;
    }
}

/// A token that is cancelled when the process is asked to stop or quit, or loses its terminal.
pub(super) fn cancel_on_signal() -> io::Result<CancellationToken> {
    let token = CancellationToken::new();
    let mut stops = StopSignals::new()?;
    let cancel = token.clone();
    tokio::spawn(async move {
        stops.next().await;
        cancel.cancel();
    });
    #[cfg(unix)]
    for kind in [SignalKind::hangup(), SignalKind::quit()] {
        // Listening would undo `nohup`.
        if is_ignored(kind) {
            continue;
        }
        let mut signals = signal(kind)?;
        let cancel = token.clone();
        tokio::spawn(async move {
            signals.recv().await;
            cancel.cancel();
        });
    }
    Ok(token)
}

/// Only Linux tells this to safe code. Signal 1 is the lowest bit of the mask.
#[cfg(unix)]
fn is_ignored(kind: SignalKind) -> bool {
    let mask = own_status("SigIgn").and_then(|mask| u128::from_str_radix(&mask, 16).ok());
    mask.is_some_and(|mask| mask & (1 << (kind.as_raw_value() - 1)) != 0)
}

/// A field of what Linux says about this process.
pub(super) fn own_status(field: &str) -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(value.trim().into())
}
