//! Drops calls whose reader has stalled.
//!
//! While a reader takes nothing, hyper polls no body, so no body can time it. The timer therefore
//! wraps hyper's own task for the call. Dropping that task resets the one stream, frees its
//! buffers and leaves the connection's other calls alone.

use std::cell::Cell;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep};

use crate::server::telemetry::metrics::Metrics;

tokio::task_local! {
    /// Since when this task's response has waited for its reader.
    static WAITING_SINCE: Cell<Option<Instant>>;
}

/// Starts or stops the stall timer of the current task, if it has one.
pub(crate) fn waiting_for_reader(waiting: bool) {
    WAITING_SINCE.try_with(|since| since.set(waiting.then(Instant::now))).ok();
}

/// Puts stall timers on tasks, and spawns hyper's.
#[derive(Clone, Debug)]
pub(crate) struct Watchdog {
    pub limit: Duration,
    pub metrics: Arc<Metrics>,
}

impl Watchdog {
    /// Runs `task` until it ends, or its reader stalls.
    pub(crate) fn watch<F: Future>(&self, task: F) -> impl Future<Output = ()> + use<F> {
        WAITING_SINCE.scope(Cell::new(None), Watched { task, timer: None, watchdog: self.clone() })
    }
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Watchdog {
    fn execute(&self, task: F) {
        tokio::spawn(self.watch(task));
    }
}

pin_project_lite::pin_project! {
    struct Watched<F> {
        #[pin]
        task: F,
        timer: Option<Pin<Box<Sleep>>>,
        watchdog: Watchdog,
    }
}

impl<F: Future> Future for Watched<F> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        if this.task.poll(context).is_ready() {
            return Poll::Ready(());
        }
        let Some(expiry) =
            WAITING_SINCE.with(Cell::get).and_then(|since| since.checked_add(this.watchdog.limit))
        else {
            return Poll::Pending;
        };
        let timer = this.timer.get_or_insert_with(|| Box::pin(tokio::time::sleep_until(expiry)));
        timer.as_mut().reset(expiry);
        ready!(timer.as_mut().poll(context));
        tracing::debug!("dropping a call whose reader has stalled");
        this.watchdog.metrics.refused("stall");
        Poll::Ready(())
    }
}
