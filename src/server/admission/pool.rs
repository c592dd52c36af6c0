//! The threads for heavy work, on which connections take turns.
//!
//! A call queues twice for each turn: behind the other calls of its connection, and then behind the
//! other connections. So a thousand calls on one connection weigh no more than a few.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::caller::Holder;
use crate::server::threads::Threads;
use crate::server::{bug, shutting_down};
use crate::solver::pace::Pace;
use crate::wire::Refusal;

/// The slices in a turn, until a call is long. From then on its turn is one slice.
const SHORT_CALLS_TURN: usize = 8;

pub(crate) struct Pool {
    pub threads: Threads,
    turns: Arc<Semaphore>,
}

impl Pool {
    /// A pool with one thread more than a connection may use. Some work cannot pause, such as
    /// decoding a large request, and that thread serves the others meanwhile.
    pub(super) fn new(threads_for_one: usize) -> io::Result<Self> {
        let threads = threads_for_one + 1;
        Ok(Self { threads: Threads::for_work(threads)?, turns: Arc::new(Semaphore::new(threads)) })
    }

    /// Runs `work` on the pool. If this future is dropped, the work stops after its current turn.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        call: &Arc<Holder>,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let work = in_turns(Arc::clone(&self.turns), Arc::clone(call), work);
        let task = AbortOnDropHandle::new(self.threads.handle.spawn(work.in_current_span()));
        task.await.map_err(|error| if error.is_panic() { bug() } else { shutting_down() })
    }
}

async fn in_turns<F: Future>(turns: Arc<Semaphore>, call: Arc<Holder>, work: F) -> F::Output {
    let mut work = pin!(work);
    let mut waiting = None;
    // The turn is asked for only when the task is woken, so work that waits for its reader has none.
    poll_fn(|context| {
        let asked = waiting.get_or_insert_with(|| next_turn(&turns, &call).boxed());
        let _permits = std::task::ready!(asked.poll_unpin(context));
        waiting = None;
        take_turn(&call, work.as_mut(), context.waker())
    })
    .await
}

async fn next_turn<'a>(turns: &'a Semaphore, call: &'a Holder) -> impl Send + use<'a> {
    let permits = (call.caller.turns.acquire().await, turns.acquire().await);
    // An empty slice, in which the other ready tasks join these queues. They would otherwise find
    // the permits free again each time, and run in the runtime's order.
    Pace::default().spend(usize::MAX).await;
    permits
}

/// Polls `work` once for each slice, until the turn is over or the work waits for something.
fn take_turn<F: Future>(call: &Holder, mut work: Pin<&mut F>, task: &Waker) -> Poll<F::Output> {
    let relay = Arc::new(Relay { task: task.clone(), was_woken: AtomicBool::new(false) });
    let waker = Waker::from(Arc::clone(&relay));
    for _ in 0..if call.is_long() { 1 } else { SHORT_CALLS_TURN } {
        let polled = work.as_mut().poll(&mut Context::from_waker(&waker));
        // Work that has only come to the end of a slice wakes itself at once.
        if polled.is_ready() || !relay.was_woken.swap(false, Relaxed) {
            return polled;
        }
        call.count_slice();
    }
    Poll::Pending
}

/// Wakes a task, and notes that it did.
struct Relay {
    task: Waker,
    was_woken: AtomicBool,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.was_woken.store(true, Relaxed);
        self.task.wake_by_ref();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU32;

    use super::*;
    use crate::server::Config;
    use crate::server::admission::caller::LONG_SLICES;

    async fn slices(count: u32, done: Arc<AtomicU32>) {
        for _ in 0..count {
            done.fetch_add(1, Relaxed);
            Pace::default().spend(usize::MAX).await;
        }
    }

    #[tokio::test]
    async fn a_hundred_long_calls_on_one_connection_weigh_as_one_and_a_short_call_as_eight() {
        let config = Config { threads: std::num::NonZeroUsize::MIN, ..Config::default() };
        let (turns, busy) = (Arc::new(Semaphore::new(1)), Holder::connection(&config));
        let spawn = |connection: &Holder, work| {
            tokio::spawn(in_turns(Arc::clone(&turns), connection.call(false), work))
        };
        let others = Arc::new(AtomicU32::new(0));
        for _ in 0..100 {
            spawn(&busy, slices(u32::MAX, Arc::clone(&others)));
        }
        while others.load(Relaxed) < 200 * LONG_SLICES {
            tokio::task::yield_now().await;
        }
        others.store(0, Relaxed);
        spawn(&Holder::connection(&config), slices(2_000, Arc::default())).await.unwrap();
        // Its first 104 slices take 13 turns. The runtime may run 61 more before it wakes this test.
        let meanwhile = others.load(Relaxed);
        assert!((1_900..1_980).contains(&meanwhile), "the others ran {meanwhile} slices");
    }
}
