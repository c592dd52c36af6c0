//! Drops calls whose reader has stalled.
//!
//! A client's buffer can hide a slow reader's progress for minutes. So by default a stalled call
//! only offers what it holds, and is dropped when another call needs that.
//!
//! While a reader takes nothing, hyper polls no body, so no body can time it. The timer therefore
//! wraps hyper's own task for the call. Dropping that task resets the one stream, frees its
//! buffers and leaves the connection's other calls alone.

use std::cell::RefCell;
use std::future::pending;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::{BoxFuture, select_all};
use tokio::time::sleep;

use super::gate::Lease;
use super::idle::{Activity, Adjustment};
use crate::server::telemetry::metrics::Metrics;

/// A call that has made no progress for this long offers what it holds. This is less than the
/// default queue timeout, so that a call in the queue outlasts those that block it.
pub(crate) const GRACE: Duration = Duration::from_secs(3);

/// What a call holds until its response is sent.
#[derive(Debug, Default)]
pub(crate) struct Holdings {
    /// Its place among the open calls.
    pub slot: Option<Lease>,
    pub memory: Option<Arc<Lease>>,
}

/// Offers all of `leases`, and completes when one is taken.
pub(crate) async fn offer(leases: [Option<&Lease>; 2]) {
    let offers: Vec<_> =
        leases.into_iter().flatten().map(|lease| Box::pin(lease.offer())).collect();
    if offers.is_empty() {
        return pending().await;
    }
    select_all(offers).await;
}

tokio::task_local! {
    static TASK: RefCell<Task>;
}

/// The state of the call that one of hyper's tasks is serving.
struct Task {
    watchdog: Watchdog,
    /// Keeps the connection from counting as idle.
    working: Option<Adjustment>,
    /// Set while a frame waits for the reader.
    waiting: Option<Arc<Holdings>>,
    /// Completes when the call is to be dropped. It is set only if the wait really blocks.
    timer: Option<BoxFuture<'static, ()>>,
}

/// Counts the current task's call as its connection's activity.
pub(crate) fn working() {
    TASK.try_with(|task| {
        let task = &mut *task.borrow_mut();
        task.working = Some(task.watchdog.activity.work());
    })
    .ok();
}

/// Notes that the current task's response, with these `holdings`, now waits for its reader.
/// `None` ends the wait.
pub(crate) fn waiting_for_reader(holdings: Option<&Arc<Holdings>>) {
    TASK.try_with(|task| {
        let task = &mut *task.borrow_mut();
        task.timer = None;
        task.waiting = holdings.cloned();
    })
    .ok();
}

/// Puts stall timers on the tasks of one connection, and spawns hyper's.
#[derive(Clone, Debug)]
pub(crate) struct Watchdog {
    /// Drop a stalled call after this long, whether or not others need what it holds.
    pub limit: Option<Duration>,
    pub activity: Arc<Activity>,
    pub metrics: Arc<Metrics>,
}

impl Watchdog {
    /// Runs `task` until it ends, or is dropped for a stalled reader.
    pub(crate) fn watch<F: Future>(&self, task: F) -> impl Future<Output = ()> + use<F> {
        let state = Task { watchdog: self.clone(), working: None, waiting: None, timer: None };
        TASK.scope(RefCell::new(state), Watched { task })
    }

    /// Completes when a call that began to wait for its reader just now is to be dropped.
    async fn until_dropped(self, holdings: Arc<Holdings>, is_working: bool) {
        if let Some(limit) = self.limit {
            sleep(limit).await;
        } else {
            sleep(GRACE).await;
            // A stalled call does not keep its connection from being idle.
            let _paused = if is_working { Some(self.activity.pause()) } else { None };
            offer([holdings.slot.as_ref(), holdings.memory.as_deref()]).await;
        }
        tracing::debug!("dropping a call whose reader has stalled");
        self.metrics.refused("stall");
    }
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Watchdog {
    fn execute(&self, task: F) {
        tokio::spawn(self.watch(task));
    }
}

pin_project_lite::pin_project! {
    /// A task that ends early if its stall timer does.
    struct Watched<F> {
        #[pin]
        task: F,
    }
}

impl<F: Future> Future for Watched<F> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        // A call whose share is already taken must not go on, even if its reader has just woken.
        if TASK.with(|task| task.borrow().timer.is_some()) && poll_timer(context).is_ready() {
            return Poll::Ready(());
        }
        if self.project().task.poll(context).is_ready() {
            return Poll::Ready(());
        }
        poll_timer(context)
    }
}

/// If the current task waits for its reader, polls its timer, which starts with the first poll.
fn poll_timer(context: &mut Context<'_>) -> Poll<()> {
    TASK.with(|task| {
        let Task { watchdog, working, waiting, timer } = &mut *task.borrow_mut();
        let Some(holdings) = waiting else { return Poll::Pending };
        let timer = timer.get_or_insert_with(|| {
            Box::pin(watchdog.clone().until_dropped(Arc::clone(holdings), working.is_some()))
        });
        timer.as_mut().poll(context)
    })
}
