//! Keeps streams from crowding other work out of the pool.
//!
//! The pool gives each ready task a slice in turn. Unary jobs are few, but streams may be hundreds,
//! and would take nearly every slice. So only a few streams at a time may be ready.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use tokio::sync::Semaphore;

/// The right to run one slice, which streams get in order.
#[derive(Clone, Debug)]
pub(crate) struct Turns(Arc<Semaphore>);

impl Turns {
    pub(crate) fn new(at_once: usize) -> Self {
        Self(Arc::new(Semaphore::new(at_once)))
    }

    /// Runs `work`, waiting for a turn before each poll.
    pub(crate) async fn run<F: Future>(&self, work: F) -> F::Output {
        let mut work = pin!(work);
        loop {
            let turn = self.0.acquire().await;
            // The turn is held while this task stands in the pool's queue, which is what it limits.
            poll_fn(|context| Poll::Ready(context.waker().clone())).await.wake();
            suspend().await;
            if let Poll::Ready(output) =
                poll_fn(|context| Poll::Ready(work.as_mut().poll(context))).await
            {
                return output;
            }
            drop(turn);
            // `work` wakes this task when it can go on.
            suspend().await;
        }
    }
}

/// Returns to the runtime until the task is next woken.
async fn suspend() {
    let mut resumed = false;
    poll_fn(
        |_| if std::mem::replace(&mut resumed, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::solver::pace::Pace;

    async fn slice() {
        Pace::default().spend(usize::MAX).await;
    }

    #[tokio::test]
    async fn a_hundred_streams_share_evenly_and_take_no_more_than_one_job() {
        let turns = Turns::new(1);
        let slices: Arc<[AtomicUsize; 100]> = Arc::new(std::array::from_fn(|_| 0.into()));
        for stream in 0..100 {
            let (turns, slices) = (turns.clone(), Arc::clone(&slices));
            let work = async move {
                loop {
                    slices[stream].fetch_add(1, Relaxed);
                    slice().await;
                }
            };
            tokio::spawn(async move { turns.run::<_>(work).await });
        }
        let job = async {
            for _ in 0..1_000 {
                slice().await;
            }
        };
        tokio::spawn(job).await.unwrap();
        assert!(slices.iter().all(|count| (3..=11).contains(&count.load(Relaxed))), "{slices:?}");
    }
}
