//! How long a call may take.

use std::time::Duration;

use http::HeaderMap;
use tokio::time::{Instant, sleep};

use crate::wire::{Reason, Refusal};

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    started: Instant,
    allowed: Duration,
    whose: &'static str,
}

impl Deadline {
    /// The caller's deadline, which is for ever if it names none.
    pub(crate) fn of(headers: &HeaderMap, started: Instant) -> Result<Self, Refusal> {
        let allowed = match headers.get("grpc-timeout") {
            None => Duration::MAX,
            Some(header) => header.to_str().ok().and_then(grpc_timeout).ok_or_else(|| {
                let fault = "grpc-timeout is not a number followed by H, M, S, m, u or n";
                Refusal::new(Reason::MalformedRequest, fault)
            })?,
        };
        Ok(Self { started, allowed, whose: "the caller's deadline" })
    }

    /// This deadline or the server's own limit, whichever comes first.
    pub(crate) fn within(self, allowed: Duration) -> Self {
        let servers = Self { allowed, whose: "the server's limit on a call", ..self };
        if allowed < self.allowed { servers } else { self }
    }

    pub(crate) fn check(self) -> Result<(), Refusal> {
        if self.started.elapsed() < self.allowed { Ok(()) } else { Err(self.refusal()) }
    }

    pub(crate) async fn passed(self) -> Refusal {
        sleep(self.allowed.saturating_sub(self.started.elapsed())).await;
        self.refusal()
    }

    fn refusal(self) -> Refusal {
        let Self { whose, allowed, .. } = self;
        Refusal::new(Reason::DeadlineExceeded, format!("{whose}, {allowed:?}, has passed"))
    }
}

fn grpc_timeout(text: &str) -> Option<Duration> {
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
}
