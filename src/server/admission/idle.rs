//! Tells when a connection is idle, so that it can give its place to a newcomer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::gate::Lease;

/// The shortest pause between looks at a busy connection.
const LEAST_PAUSE: Duration = Duration::from_millis(10);

/// Counts a connection's working calls. Endless and stalled calls do not count: they could hold a
/// place for ever.
#[derive(Debug)]
pub(crate) struct Activity {
    working: Mutex<Working>,
    /// Signalled when an idle connection gets a working call.
    resumed: Notify,
}

#[derive(Debug)]
struct Working {
    calls: isize,
    /// When `calls` last fell to 0.
    idle_since: Instant,
}

/// A change to the count, undone on drop.
#[derive(Debug)]
pub(crate) struct Adjustment(Arc<Activity>, isize);

impl Activity {
    pub(crate) fn new() -> Arc<Self> {
        let working = Mutex::new(Working { calls: 0, idle_since: Instant::now() });
        Arc::new(Self { working, resumed: Notify::new() })
    }

    /// Counts one more call as working.
    pub(crate) fn work(self: &Arc<Self>) -> Adjustment {
        self.add(1);
        Adjustment(Arc::clone(self), 1)
    }

    /// Counts one call fewer as working.
    pub(crate) fn pause(self: &Arc<Self>) -> Adjustment {
        self.add(-1);
        Adjustment(Arc::clone(self), -1)
    }

    /// For how long no call has been working, or `None` if one is.
    pub(crate) fn idle_time(&self) -> Option<Duration> {
        let working = self.working();
        if working.calls > 0 {
            return None;
        }
        Some(working.idle_since.elapsed())
    }

    /// Offers `place` whenever the connection has been idle for `least`, until it is taken.
    pub(crate) async fn until_reclaimed(&self, place: &Lease, least: Duration) {
        loop {
            let resumed = self.resumed.notified();
            match self.idle_time() {
                Some(idle) if idle >= least => tokio::select! {
                    biased;
                    () = place.offer() => return,
                    () = resumed => {}
                },
                idle => sleep((least - idle.unwrap_or_default()).max(LEAST_PAUSE)).await,
            }
        }
    }

    fn add(&self, change: isize) {
        let mut working = self.working();
        working.calls += change;
        if working.calls == 0 {
            working.idle_since = Instant::now();
        } else if working.calls == 1 && change > 0 {
            self.resumed.notify_waiters();
        }
    }

    fn working(&self) -> MutexGuard<'_, Working> {
        self.working.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Adjustment {
    fn drop(&mut self) {
        self.0.add(-self.1);
    }
}
