//! When a call must stop.

use std::future::pending;
use std::time::Duration;

use http::HeaderMap;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::scheduler::shutting_down;
use crate::wire::{Reason, Refusal};

/// How long a call may take, by the caller's wish and by the server's limit.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    pub started: Instant,
    pub caller: Option<Duration>,
    pub server: Option<Duration>,
}

impl Deadline {
    fn allowed(self) -> Option<Duration> {
        self.caller.into_iter().chain(self.server).min()
    }

    pub(crate) fn check(self) -> Result<(), Refusal> {
        if self.allowed().is_some_and(|allowed| self.started.elapsed() >= allowed) {
            Err(self.refusal())
        } else {
            Ok(())
        }
    }

    fn refusal(self) -> Refusal {
        let whose = if self.allowed() == self.caller {
            "the caller's deadline"
        } else {
            "the server's limit on a call"
        };
        Refusal::new(
            Reason::DeadlineExceeded,
            format!("{whose}, {:?}, has passed", self.allowed().unwrap_or_default()),
        )
    }

    /// Waits until the call must stop, and says why.
    pub(crate) async fn or_shutdown(self, shutdown: &CancellationToken) -> Refusal {
        let expiry = async {
            match self.allowed() {
                Some(allowed) => sleep(allowed.saturating_sub(self.started.elapsed())).await,
                None => pending().await,
            }
        };
        tokio::select! {
            () = expiry => self.refusal(),
            () = shutdown.cancelled() => shutting_down(),
        }
    }
}

/// Reads the `grpc-timeout` header: digits, then a unit.
pub(crate) fn grpc_timeout(headers: &HeaderMap) -> Result<Option<Duration>, Refusal> {
    let parse = |text: &str| {
        let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3_600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        unit.checked_mul(digits.parse().ok()?)
    };
    let Some(header) = headers.get("grpc-timeout") else { return Ok(None) };
    let malformed = || {
        Refusal::new(
            Reason::MalformedRequest,
            "grpc-timeout is not a number followed by H, M, S, m, u or n",
        )
    };
    header.to_str().ok().and_then(parse).map(Some).ok_or_else(malformed)
}
