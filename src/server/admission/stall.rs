//! Drops calls whose reader has stalled.
//!
//! A client's buffer can hide a slow reader's progress for minutes. So by default a stalled call is
//! dropped only when another needs what it holds.
//!
//! While a reader takes nothing, hyper polls no body, so no body can time it. The timer therefore
//! wraps hyper's own task for the call. Dropping that task resets the one stream, frees its
//! buffers and leaves the connection's other calls alone.

use std::cell::RefCell;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::sleep;

use super::caller::Holder;
use crate::server::telemetry::metrics::Metrics;

/// A call that has made no progress for this long has stalled. This is less than the default queue
/// timeout, so that a call in the queue outlasts those that block it.
pub(super) const GRACE: Duration = Duration::from_secs(3);
/// A call that gave way before it had stalled has this long to take its last frames and its status.
const LAST_READ: Duration = Duration::from_millis(250);

tokio::task_local! {
    /// Set while the response that this task sends waits for its reader.
    static WAIT: RefCell<Option<Wait>>;
}

struct Wait {
    call: Arc<Holder>,
    /// Completes when the call is to be dropped. It is made only if the wait really blocks.
    timer: Option<BoxFuture<'static, ()>>,
}

/// Notes that the current task, which answers `call`, now waits for its reader. `None` ends the wait.
pub(crate) fn waiting_for_reader(call: Option<&Arc<Holder>>) {
    let wait = call.map(|call| Wait { call: Arc::clone(call), timer: None });
    WAIT.try_with(|current| current.replace(wait)).ok();
}

/// Puts stall timers on the tasks of one connection, and spawns hyper's.
#[derive(Clone)]
pub(crate) struct Watchdog {
    /// Drop a stalled call after this long, whether or not others need what it holds.
    pub limit: Option<Duration>,
    pub metrics: Arc<Metrics>,
}

impl Watchdog {
    /// Runs `task` until it ends, which gives its output, or is dropped for a stalled reader.
    pub(crate) fn watch<F: Future>(self, task: F) -> impl Future<Output = Option<F::Output>> {
        let mut task = Box::pin(task);
        let watched = poll_fn(move |context| {
            // A call whose share is already taken must not go on, even if its reader has just woken.
            if self.has_run_out(context, false) {
                return Poll::Ready(None);
            }
            match task.as_mut().poll(context) {
                Poll::Pending if self.has_run_out(context, true) => Poll::Ready(None),
                polled => polled.map(Some),
            }
        });
        WAIT.scope(RefCell::new(None), watched)
    }

    /// Whether the current task is to be dropped. With `may_start`, a wait gets its timer.
    fn has_run_out(&self, context: &mut Context<'_>, may_start: bool) -> bool {
        WAIT.with(|wait| {
            let Some(Wait { call, timer }) = &mut *wait.borrow_mut() else { return false };
            if may_start && timer.is_none() {
                *timer = Some(Box::pin(self.clone().until_dropped(Arc::clone(call))));
            }
            timer.as_mut().is_some_and(|timer| timer.as_mut().poll(context).is_ready())
        })
    }

    /// Completes when a call that began to wait for its reader just now is to be dropped.
    async fn until_dropped(self, call: Arc<Holder>) {
        let _waiting = call.waiting_for_client();
        let stalled = async {
            sleep(self.limit.unwrap_or(GRACE)).await;
            if self.limit.is_some() {
                return self.metrics.refused("stall");
            }
            let _stalled = call.stalled();
            call.evicted.wait().await;
        };
        let evicted = async {
            call.evicted.wait().await;
            sleep(LAST_READ).await;
        };
        tokio::select! {
            () = stalled => {}
            () = evicted => {}
        }
        tracing::debug!("dropping a call whose reader has stalled");
    }
}

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for Watchdog {
    fn execute(&self, task: F) {
        tokio::spawn(self.clone().watch(task));
    }
}
