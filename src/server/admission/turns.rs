//! Shares the pool's threads, so that long work slows short work little.
//!
//! The pool polls each ready task in turn, and one poll runs one slice. Two rules are added:
//!
//! - Work that is new runs several slices in each turn. Short work ends while it is still new.
//! - Unary jobs are few, but streams may be hundreds, and would take nearly every turn. So only a
//!   few streams at a time may be ready. They stand in lines by age, so that a short stream does not
//!   wait behind every longer one.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::FutureExt;
use tokio::sync::Semaphore;

/// Work is new for this many slices: about 100 ms. More would favour slower calls, and let a burst of
/// long ones hold up short ones for longer. "Beside long jobs" in the overload benchmark shows both.
pub(super) const NEW_SLICES: usize = 200;
/// The slices that new work runs in one turn. More would give it a larger share of a thread, and make
/// other new work wait longer for its first turn.
pub(super) const SLICES_IN_A_ROW: usize = 8;
/// The ages, in slices, at which a stream moves on to the next line. More lines would part short
/// streams from long ones sooner, and let streams take more of the pool from unary jobs.
const LINE_AGES: [usize; 3] = [16, 64, NEW_SLICES];

/// Runs a unary job, with several slices in each turn while it is new.
pub(super) async fn with_head_start<F: Future>(work: F) -> F::Output {
    let mut work = pin!(work);
    for _ in 0..NEW_SLICES / SLICES_IN_A_ROW {
        if let Turn::Finished(output) = take_turn(work.as_mut(), SLICES_IN_A_ROW).await {
            return output;
        }
        suspend().await;
    }
    work.await
}

/// The right to run, which streams get in order.
#[derive(Clone, Debug)]
pub(crate) struct Turns {
    /// From the newest streams to the oldest.
    lines: Arc<[Semaphore; LINE_AGES.len() + 1]>,
}

impl Turns {
    /// Lets so many streams of each line be ready at once.
    pub(crate) fn new(at_once: usize) -> Self {
        Self { lines: Arc::new(std::array::from_fn(|_| Semaphore::new(at_once))) }
    }

    /// Runs a stream's `work`, a turn at a time.
    pub(crate) async fn run<F: Future>(&self, work: F) -> F::Output {
        let mut work = pin!(work);
        let mut age = 0;
        loop {
            let is_new = age < NEW_SLICES;
            let line = LINE_AGES.partition_point(|&limit| limit <= age);
            let permit = self.lines[line].acquire().await;
            // The permit is held while this task stands in the pool's queue, which is what it limits.
            go_to_back_of_queue().await;
            match take_turn(work.as_mut(), if is_new { SLICES_IN_A_ROW } else { 1 }).await {
                Turn::Finished(output) => return output,
                Turn::Paused { slices } => age += slices,
            }
            drop(permit);
            // `work` wakes this task when it can go on.
            suspend().await;
        }
    }
}

/// How a turn ended.
pub(super) enum Turn<T> {
    Finished(T),
    /// The work ran so many slices, and wakes its task when it can go on.
    Paused {
        slices: usize,
    },
}

/// Runs up to `most` slices of `work`, and stops early if it waits for something, such as its reader.
pub(super) async fn take_turn<F: Future>(mut work: Pin<&mut F>, most: usize) -> Turn<F::Output> {
    let relay = Arc::new(Relay { task: current_waker().await, was_woken: AtomicBool::new(false) });
    let waker = Waker::from(Arc::clone(&relay));
    let mut slices = 0;
    loop {
        if let Poll::Ready(output) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Turn::Finished(output);
        }
        slices += 1;
        // Work that has only come to the end of a slice wakes itself at once.
        let can_go_on = relay.was_woken.swap(false, Relaxed);
        if slices == most || !can_go_on {
            return Turn::Paused { slices };
        }
    }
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

async fn current_waker() -> Waker {
    poll_fn(|context| Poll::Ready(context.waker().clone())).await
}

/// Polls `future` on behalf of the current task, and does not wait for it.
pub(crate) async fn poll_once<F: Future + Unpin>(mut future: F) -> Poll<F::Output> {
    poll_fn(|context| Poll::Ready(future.poll_unpin(context))).await
}

/// Lets each task that is ready run once. After tokio's `yield_now`, they might run many times.
pub(super) async fn go_to_back_of_queue() {
    current_waker().await.wake();
    suspend().await;
}

/// Returns to the runtime until the task is next woken.
async fn suspend() {
    let mut has_suspended = false;
    poll_fn(|_| {
        if has_suspended {
            return Poll::Ready(());
        }
        has_suspended = true;
        Poll::Pending
    })
    .await;
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;
    use crate::solver::pace::Pace;

    async fn slice() {
        Pace::default().spend(usize::MAX).await;
    }

    #[tokio::test]
    async fn a_hundred_old_streams_share_evenly_and_take_no_more_than_one_job() {
        let turns = Turns::new(1);
        let slices: Arc<[AtomicUsize; 100]> = Arc::new(std::array::from_fn(|_| 0.into()));
        for stream in 0..100 {
            let turns = turns.clone();
            let slices = Arc::clone(&slices);
            let work = async move {
                loop {
                    slices[stream].fetch_add(1, Relaxed);
                    slice().await;
                }
            };
            tokio::spawn(async move { turns.run::<_>(work).await });
        }
        while slices.iter().any(|count| count.load(Relaxed) <= NEW_SLICES) {
            tokio::task::yield_now().await;
        }
        for count in slices.iter() {
            count.store(0, Relaxed);
        }
        let job = async {
            for _ in 0..1_000 {
                slice().await;
            }
        };
        tokio::spawn(job).await.unwrap();
        assert!(slices.iter().all(|count| (3..=11).contains(&count.load(Relaxed))), "{slices:?}");
    }

    /// The slices that 30 streams of about this `age` run, while a new one runs `length`.
    async fn run_beside_a_new_stream(age: usize, length: usize) -> usize {
        let turns = Turns::new(1);
        let others = Arc::new(AtomicUsize::new(0));
        for _ in 0..30 {
            let turns = turns.clone();
            let others = Arc::clone(&others);
            let work = async move {
                loop {
                    others.fetch_add(1, Relaxed);
                    slice().await;
                }
            };
            tokio::spawn(async move { turns.run::<_>(work).await });
        }
        while others.load(Relaxed) < 30 * age {
            tokio::task::yield_now().await;
        }
        let short = async move {
            others.store(0, Relaxed);
            for _ in 0..length {
                slice().await;
            }
            others.load(Relaxed)
        };
        tokio::spawn(async move { turns.run(short).await }).await.unwrap()
    }

    #[tokio::test]
    async fn a_new_stream_does_not_wait_behind_old_ones() {
        let meanwhile = run_beside_a_new_stream(2 * NEW_SLICES, 50).await;
        assert!(meanwhile <= 20, "the old streams ran {meanwhile} slices");
    }

    #[tokio::test]
    async fn a_tiny_stream_does_not_wait_behind_a_burst_of_new_ones() {
        let meanwhile = run_beside_a_new_stream(40, 12).await;
        assert!(meanwhile <= 6 * SLICES_IN_A_ROW, "the burst ran {meanwhile} slices");
    }

    #[tokio::test]
    async fn a_job_has_its_head_start_only_while_it_is_new() {
        let others = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&others);
        tokio::spawn(async move {
            loop {
                counter.fetch_add(1, Relaxed);
                slice().await;
            }
        });
        let job = async move {
            let mut meanwhile = [0; 2];
            for count in &mut meanwhile {
                others.store(0, Relaxed);
                for _ in 0..NEW_SLICES {
                    slice().await;
                }
                *count = others.load(Relaxed);
            }
            meanwhile
        };
        let meanwhile = tokio::spawn(with_head_start(job)).await.unwrap();
        assert_eq!(meanwhile, [NEW_SLICES / SLICES_IN_A_ROW, NEW_SLICES]);
    }
}
