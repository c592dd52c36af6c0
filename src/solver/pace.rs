//! Long work as a value that advances a slice at a time.
//!
//! A long algorithm is an `async fn` that waits for nothing: it reports its work to a [`Pace`], which
//! suspends it after each slice. Polling it runs one slice and dropping it cancels it, and the
//! compiler writes the state machine.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// The steps in a slice. A step is about a nanosecond of work.
const SLICE: usize = 500_000;

/// Counts the steps done in the current slice.
#[derive(Debug, Default)]
pub(crate) struct Pace {
    spent: usize,
}

impl Pace {
    /// Counts `steps`, and suspends the caller once if they end the slice.
    pub(crate) async fn spend(&mut self, steps: usize) {
        self.spent += steps;
        poll_fn(|context| {
            if self.spent < SLICE {
                return Poll::Ready(());
            }
            self.spent = 0;
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }
}

/// Runs paced work to its end on this thread.
pub(crate) fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(value) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

/// What a piece of work may need, estimated before it starts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    /// Steps, as a [`Pace`] counts them.
    pub steps: u64,
    /// Memory at its peak, the answer included.
    pub bytes: u64,
}

impl Demand {
    /// The demand of doing `other` too, while this work's memory is still held.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { steps: self.steps + other.steps, bytes: self.bytes + other.bytes }
    }

    /// The demand of doing `other` too, once this work's memory is free again.
    pub(crate) fn then(self, other: Self) -> Self {
        Self { steps: self.steps + other.steps, bytes: self.bytes.max(other.bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_poll_runs_one_slice() {
        let done = std::cell::Cell::new(0);
        let mut work = pin!(async {
            let mut pace = Pace::default();
            for _ in 0..5 {
                done.set(done.get() + 1);
                pace.spend(SLICE / 2).await;
            }
        });
        let mut poll = || {
            let ready = work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
            (ready, done.get())
        };
        assert_eq!([poll(), poll(), poll()], [(false, 2), (false, 4), (true, 5)]);
    }
}
