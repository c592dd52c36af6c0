//! Signals: SIGINT and SIGTERM, which ask to stop, and SIGHUP.

use std::io;

use futures_util::future::OptionFuture;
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

/// A token that is cancelled when the process is asked to stop, or loses its terminal.
pub(super) fn cancel_on_signal() -> io::Result<CancellationToken> {
    let (mut stops, token) = (StopSignals::new()?, CancellationToken::new());
    // Listening would undo `nohup`.
    let mut hangups = (!ignores_hangups()).then(Hangups::new).transpose()?;
    let cancel = token.clone().drop_guard();
    tokio::spawn(async move {
        let _cancel = cancel;
        tokio::select! {
            () = stops.next() => {}
            Some(()) = OptionFuture::from(hangups.as_mut().map(Hangups::next)) => {}
        }
    });
    Ok(token)
}

/// Only Linux tells this to safe code. SIGHUP is the lowest bit of the mask.
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| mask.chars().last()?.to_digit(16)).is_some_and(|lowest| lowest % 2 == 1)
}
